"""Every tiny formula on every tiny lasso: the part of `check_encoding` that needs no luck.

One model stands for all the lassos, since frozen variables hold a lasso's shape and labels. So a formula is
encoded once, and each lasso is a set of assumptions for the solver.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import product
from math import inf
from typing import Literal, NamedTuple

from bmc.encodings.encoding import Encoding
from bmc.lowering.model import LoweredModel
from bmc.sat.cnf import Cnf, CnfSolver
from bmc.unroll.unroller import Unroller
from kripke.text.source import Source
from ltl import formula as ltl
from ltl.formula import And, Atom, Eventually, Formula, Not, Or, atoms, map_atoms
from ltl.normal import negation_normal_form
from ltl.semantics import holds_on_lasso, witnessed_by_prefix
from planproof.testing.formulas import Lasso
from planproof.testing.shrinking import Case
from planproof.testing.structures import KripkeStructure
from smvparse.reader import read_model

Fairness = Literal["", "JUSTICE q", "COMPASSION (p, q)"]

_P, _Q = Atom("p"), Atom("q")
_MAX_POSITIONS, _MAX_TOWER = 3, 5
_ALL_LASSOS = """
MODULE main
FROZENVAR last : 0..2; back : 0..2; p_at : array 0..2 of boolean; q_at : array 0..2 of boolean;
VAR state : 0..2;
ASSIGN init(state) := 0; next(state) := state < last ? state + 1 : back;
DEFINE p := p_at[state]; q := q_at[state];
"""
_CHOICES = [f"{name}{at}" for name in ("last", "back", "p", "q") for at in range(_MAX_POSITIONS)]
_CHOICE_DEFINES = "".join(
    f"last{at} := last = {at}; back{at} := back = {at}; p{at} := p_at[{at}]; q{at} := q_at[{at}];"
    for at in range(_MAX_POSITIONS)
)


class Disagreement(NamedTuple):
    case: Case
    k: int
    #: What the encoding said of ψ_k, or raised.
    answer: bool | Exception


def first_disagreement(
    encoding: Encoding, past: bool, justice: bool, compassion: bool, max_bound: int
) -> Disagreement | None:
    wanted: dict[Fairness, bool] = {"JUSTICE q": justice, "COMPASSION (p, q)": compassion}
    questions: list[tuple[Formula[str], Fairness]] = [(Not(_P), kind) for kind in wanted if wanted[kind]]
    questions += [(formula, "") for formula in _formulas(past)]
    found = (_disagreement(encoding, *question, min(max_bound, _MAX_POSITIONS)) for question in questions)
    return next(filter(None, found), None)


def _formulas(past: bool) -> Iterator[Formula[str]]:
    """What a counterexample is to satisfy: each operator, each one inside each other, and towers of one kind."""
    unary = [ltl.Next, Eventually, ltl.Always] + [ltl.Yesterday, ltl.WeakYesterday, ltl.Once, ltl.Historically] * past
    binary = [ltl.Until, ltl.Release] + [ltl.Since, ltl.Trigger] * past

    def over(left: Formula[str], right: Formula[str]) -> list[Formula[str]]:
        return [And((left, right)), Or((left, right)), *(operator(left, right) for operator in binary)]

    def around(atom: Formula[str]) -> list[Formula[str]]:
        return [Not(atom), *(operator(atom) for operator in unary), *over(_P, _Q)]

    yield from (_P, *around(_P))
    for left, right in zip(around(_P), around(_Q), strict=True):
        yield from (*(operator(left) for operator in unary), *over(left, _Q), *over(_P, right))
    # A tower of n past operators can tell the first n laps of a loop apart.
    towers: list[Formula[str]] = [_P] * 5
    for height in range(_MAX_TOWER):
        now = _P if height % 2 else Not(_P)
        towers = [
            ltl.Next(towers[0]),
            ltl.Yesterday(towers[1]),
            ltl.WeakYesterday(towers[2]),
            And((now, ltl.Once(towers[3]))),
            And((now, ltl.Since(_Q, towers[4]))),
        ]
        for tower in towers if past else towers[:1]:
            yield from (Eventually(tower), Not(Eventually(tower)))


def _disagreement(encoding: Encoding, formula: Formula[str], fairness: Fairness, max_bound: int) -> Disagreement | None:
    lowered, literals = _lowered(fairness)
    violation = negation_normal_form(map_atoms(formula, lambda name: Atom(literals[name])))
    cnf = Cnf()
    path, solver = Unroller(lowered.system, literals.values(), cnf), CnfSolver(cnf)
    at_start = {name: path.at(literals[name], 0) for name in _CHOICES}
    least_bounds = _least_bounds(formula, fairness)
    pins = {lasso: [sign * at_start[name] for name, sign in _choices(lasso)] for lasso in least_bounds}
    encoder = None
    for k in range(max_bound + 1):
        if k > 0:
            path.extend()
        try:
            encoder = encoder or encoding(path, violation)
            holds = encoder.witness().holds
        except Exception as error:
            return Disagreement(_case(next(iter(pins)), formula, fairness), k, error)
        for lasso, least in least_bounds.items():
            if (answer := solver.solve([holds, *pins[lasso]], inf)) != (k >= least):
                return Disagreement(_case(lasso, formula, fairness), k, answer)
    return None


@cache
def _lowered(fairness: Fairness) -> tuple[LoweredModel, dict[str, int]]:
    model = read_model(Source(_ALL_LASSOS + _CHOICE_DEFINES + fairness))
    lowered = LoweredModel(model)
    return lowered, {define.name: lowered.literal(define) for define in model.defines}


@cache
def _choices(lasso: Lasso) -> list[tuple[str, int]]:
    """The value, 1 or -1, of each define that picks this lasso."""
    chosen = {f"last{len(lasso.positions) - 1}", f"back{lasso.loop_start}"}
    chosen |= {f"{atom}{at}" for at, label in enumerate(lasso.positions) for atom in label}
    return [(name, 1 if name in chosen else -1) for name in _CHOICES]


@cache
def _least_bounds(formula: Formula[str], fairness: Fairness) -> dict[Lasso, float]:
    """For each lasso, the least k at which it witnesses the formula. It has one path, so every later k does too."""
    has_two_atoms = fairness or len(atoms(formula)) > 1
    labels = [frozenset(label) for label in ("", "p", "q", "pq")[: 4 if has_two_atoms else 2]]
    # Two atoms give 228 lassos of up to three positions, which is too many for all but the smallest formulas.
    longest = 2 if has_two_atoms and len(ltl.subformulas(formula)) > 3 else _MAX_POSITIONS
    is_shown_by = cache(lambda prefix: not fairness and witnessed_by_prefix(formula, prefix))

    def least_bound(positions: tuple[frozenset[str], ...], start: int) -> float:
        recurring = frozenset[str]().union(*positions[start:])
        is_fair = not fairness or "q" in recurring or (fairness != "JUSTICE q" and "p" not in recurring)
        if not (is_fair and holds_on_lasso(formula, positions, start)):
            return inf
        return next((k for k in range(len(positions)) if is_shown_by(positions[: k + 1])), len(positions))

    return {
        Lasso(positions, start): least_bound(positions, start)
        for length in range(1, longest + 1)
        for positions in product(labels, repeat=length)
        for start in range(length)
    }


def _case(lasso: Lasso, formula: Formula[str], fairness: Fairness) -> Case:
    successors = tuple(frozenset({state}) for state in (*range(1, len(lasso.positions)), lasso.loop_start))
    p, q = (frozenset(state for state, label in enumerate(lasso.positions) if atom in label) for atom in "pq")
    justice, compassion = (q,) * (fairness == "JUSTICE q"), ((p, q),) * (fairness == "COMPASSION (p, q)")
    structure = KripkeStructure(("p", "q"), frozenset({0}), successors, lasso.positions, justice, compassion)
    return Case(structure, negation_normal_form(Not(formula)))
