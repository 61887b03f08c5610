"""Which proof engines work on a question, and with what share of the time."""

from __future__ import annotations

from functools import cache

from bmc.circuit.system import System
from bmc.encodings.tableau import Reachability, fair_product, prefix_product
from bmc.engines.engine import Engine
from bmc.result import Options
from bmc.strategy.schedule import Slot
from ltl.formula import Formula

#: Bounded search goes first, for about ten easy bounds: what it finds is shortest.
_HEAD_START = 0.042


def proof_slots(system: System, formula: Formula[int], options: Options, by_prefix: bool) -> list[Slot]:
    """Engines that look for a prefix that witnesses the formula, or else for a fair path that satisfies it."""
    # Imported here, since most runs are over before a proof engine is needed.
    from bmc.engines.ic3.algorithm import Ic3
    from bmc.engines.induction import Induction
    from bmc.engines.liveness.kliveness import KLiveness
    from bmc.engines.liveness.liveness_to_safety import LivenessToSafety

    prefixes = cache(lambda: prefix_product(system, formula))
    fair_paths = cache(lambda: fair_product(system, formula))

    def ic3(question: Reachability) -> Engine:
        return Ic3(question, options.bound)

    def induction(question: Reachability) -> Engine:
        return Induction(question, options)

    def explicit() -> Engine:
        from bmc.engines.explicit.reachability import ExplicitSearch

        return ExplicitSearch(prefixes() if by_prefix else fair_paths(), options.bound)

    if by_prefix:
        slots = {
            "induction": Slot(lambda: induction(prefixes()), weight=0.25, delay=_HEAD_START),
            "ic3": Slot(lambda: ic3(prefixes()), weight=1.5, delay=_HEAD_START + 0.02),
        }
        named = {**slots, "k-liveness": slots["ic3"]}
    else:
        slots = {
            "k-liveness": Slot(lambda: KLiveness(fair_paths(), options.bound), weight=1.5, delay=_HEAD_START),
            "ic3": Slot(lambda: LivenessToSafety(fair_paths(), ic3), weight=0.5, delay=0.3),
        }
        named = {**slots, "induction": Slot(lambda: LivenessToSafety(fair_paths(), induction))}
    named["explicit"] = Slot(explicit, weight=2.5, delay=0.25, breadth_first=by_prefix)
    if options.engine in ("auto", "sat"):
        return [*slots.values(), named["explicit"]] if options.engine == "auto" else list(slots.values())
    return [named[options.engine]]
