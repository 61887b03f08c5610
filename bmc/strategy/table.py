"""The table of strategies: for each value of `--engine`, which engines run and with what share of the time.

To add an engine, write its module, and give it a row here with a function that starts it. The command line's
choices and help, the portfolios and the differential tests all follow from the row. Engines are imported as they
start, since most checks are over before a proof engine has its first turn.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from bmc.circuit.system import System
from bmc.encodings.tableau import Reachability, fair_product, prefix_product
from bmc.engines.completeness import CompleteSearch, ExhaustiveSearch
from bmc.engines.engine import Engine, Stepwise
from bmc.engines.search import BoundedSearch
from bmc.options import Options, require_one_of
from kripke.text.diagnostics import InputError
from ltl.formula import Formula

if TYPE_CHECKING:
    from bmc.engines.branching.space import Space

#: `safety` asks for a prefix that witnesses the formula, and `liveness` for a fair path that satisfies it.
QuestionKind = Literal["safety", "liveness"]


class Question:
    """What the engines are asked. Each product with the formula's tableau is built once, for all of them."""

    def __init__(self, system: System, formula: Formula[int], options: Options) -> None:
        self.system, self.formula, self.options = system, formula, options

    @cached_property
    def prefixes(self) -> Reachability:
        return prefix_product(self.system, self.formula)

    @cached_property
    def fair_paths(self) -> System:
        return fair_product(self.system, self.formula)


class Prover(NamedTuple):
    """How an engine takes one kind of question. `Slot` explains `weight`, `delay` and `breadth_first`."""

    start: Callable[[Question], Engine]
    #: The portfolios in which it runs too.
    joins: tuple[str, ...] = ()
    weight: float = 1.0
    delay: float = 0.0
    breadth_first: bool = False


class Labeller(NamedTuple):
    """How an engine takes CTL and COMPUTE: it holds a system's states, up to a bound, as sets. Each joins `auto`."""

    make: Callable[[System, int | None], Space[Any]]
    weight: float = 1.0
    delay: float = 0.0
    #: A further delay, where the engines for LTL can take the spec too.
    deference: float = 0.1
    #: On a system with this many latches it is the likeliest winner, and hardly waits.
    suits: range = range(0)


class Strategy(NamedTuple):
    #: For the command line's help.
    summary: str
    #: The bounded search that runs first. With one, counterexamples are shortest.
    search: type[BoundedSearch] | None = None
    #: The kinds of question that its own engine takes.
    takes: Mapping[QuestionKind, Prover] = {}
    labels: Labeller | None = None
    #: Without this module it is left out of the portfolios, and refused if it is asked for by name.
    library: str | None = None
    #: As `NuSMV -bmc`: it never says `true`, ends at a bound, and accepts a prefix that may run into a dead end.
    refutes_only: bool = False
    warns_of_vacuity: bool = True
    #: The strategy that shows that a prefix goes on into a fair path, if this one is not suited to that.
    continues_with: str | None = None
    #: The strategy that proves a spec again when a certificate is wanted and this one's proof has none.
    certifies_with: str | None = None
    #: The strategies that race it on spare cores, the likeliest to beat it first.
    raced_by: tuple[str, ...] = ()

    @property
    def is_available(self) -> bool:
        return self.library is None or _is_installed(self.library)


@cache
def _is_installed(library: str) -> bool:
    return find_spec(library) is not None


def _induction(question: Reachability, options: Options) -> Engine:
    from bmc.engines.induction import Induction

    return Induction(question, options)


def _ic3(question: Reachability, options: Options) -> Engine:
    from bmc.engines.ic3.algorithm import Ic3

    return Ic3(question, options.bound)


def _k_liveness(question: Question) -> Engine:
    from bmc.engines.liveness.kliveness import KLiveness

    return KLiveness(question.fair_paths, question.options.bound)


def _explicit(product: Reachability | System, options: Options) -> Engine:
    from bmc.engines.explicit.reachability import ExplicitSearch

    return ExplicitSearch(product, options.bound)


def _listed_states(system: System, bound: int | None) -> Space[Any]:
    from bmc.engines.explicit.state_graph import ListedStates

    return ListedStates(system, bound)


def _bdd_safety(question: Question) -> Engine:
    from bmc.engines.bdd.search import reach_bad_state

    return Stepwise(reach_bad_state(question.prefixes, question.options.bound))


def _bdd_liveness(question: Question) -> Engine:
    from bmc.engines.bdd.search import find_fair_path

    return Stepwise(find_fair_path(question.fair_paths, question.options.bound))


def _symbolic_states(system: System, bound: int | None) -> Space[Any]:
    from bmc.engines.bdd.space import SymbolicStates

    return SymbolicStates(system, bound)


def _on_prefixes(engine: Callable[[Reachability, Options], Engine]) -> Callable[[Question], Engine]:
    return lambda question: engine(question.prefixes, question.options)


def _on_lassos(engine: Callable[[Reachability, Options], Engine]) -> Callable[[Question], Engine]:
    def start(question: Question) -> Engine:
        from bmc.engines.liveness.liveness_to_safety import LivenessToSafety

        return LivenessToSafety(question.fair_paths, lambda safety: engine(safety, question.options))

    return start


_AUTO, _BOTH = ("auto",), ("auto", "sat")
#: Bounded search goes first, for about ten easy bounds: what it finds is shortest.
_HEAD_START = 0.042
#: With no more latches, every engine is quick.
SMALL_MODEL = 24

STRATEGIES: dict[str, Strategy] = {
    "auto": Strategy("all in turns", CompleteSearch, certifies_with="k-liveness", raced_by=("bdd", "sat", "explicit")),
    "sat": Strategy("those that use a SAT solver, in turns", CompleteSearch),
    "bmc": Strategy("bounded search, which only refutes", BoundedSearch, refutes_only=True),
    "exhaustive": Strategy(
        "bounded search until every run is at rest", ExhaustiveSearch, warns_of_vacuity=False, continues_with="sat"
    ),
    "induction": Strategy(
        "k-induction",
        takes={
            "safety": Prover(_on_prefixes(_induction), _BOTH, weight=0.25, delay=_HEAD_START),
            "liveness": Prover(_on_lassos(_induction)),
        },
    ),
    "ic3": Strategy(
        "also known as PDR",
        takes={
            "safety": Prover(_on_prefixes(_ic3), _BOTH, weight=1.5, delay=_HEAD_START + 0.02),
            "liveness": Prover(_on_lassos(_ic3), _BOTH, weight=0.5, delay=0.3),
        },
    ),
    "k-liveness": Strategy(
        "IC3 with a count of fair rounds",
        takes={
            "safety": Prover(_on_prefixes(_ic3)),
            "liveness": Prover(_k_liveness, _BOTH, weight=1.5, delay=_HEAD_START),
        },
    ),
    "explicit": Strategy(
        "lists the reachable states",
        takes={
            "safety": Prover(_on_prefixes(_explicit), _AUTO, weight=2.5, delay=0.25, breadth_first=True),
            "liveness": Prover(lambda asked: _explicit(asked.fair_paths, asked.options), _AUTO, weight=2.5, delay=0.25),
        },
        labels=Labeller(_listed_states),
    ),
    "bdd": Strategy(
        "sets of states as binary decision diagrams",
        takes={
            "safety": Prover(_bdd_safety, _AUTO, weight=2.5, delay=0.3, breadth_first=True),
            "liveness": Prover(_bdd_liveness, _AUTO, weight=2.5, delay=0.3),
        },
        labels=Labeller(_symbolic_states, weight=3, delay=0.1, suits=range(SMALL_MODEL + 1, 300)),
        library="oxidd",
    ),
}


def strategy_named(name: str) -> Strategy:
    require_one_of(STRATEGIES, "engine", name)
    strategy = STRATEGIES[name]
    if not strategy.is_available:
        raise InputError.at(None, f"the engine '{name}' needs the package {strategy.library}, which is not installed")
    return strategy


def provers(name: str, kind: QuestionKind) -> dict[str, Prover]:
    """The strategy's own engine for that kind of question, or those that join it."""
    offered = {owner: row.takes[kind] for owner, row in STRATEGIES.items() if kind in row.takes and row.is_available}
    return {owner: prover for owner, prover in offered.items() if name in (owner, *prover.joins)}


def labellers(name: str) -> dict[str, Labeller]:
    """As `provers`, for CTL and COMPUTE."""
    rows = STRATEGIES.items()
    return {owner: row.labels for owner, row in rows if row.labels and name in (owner, "auto") and row.is_available}
