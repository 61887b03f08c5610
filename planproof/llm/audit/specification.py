"""The claims of the specification, tried on runs where the facts are havocked: free to take any value.

On those runs the plan's own fate plays no part.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from kripke.expr import Apply, Expr, Var, all_of, any_of, negate, variables_in
from kripke.model import Model
from kripke.trace import Valuation
from kripke.values import BOOLEAN
from ltl.formula import Always, And, Atom, Eventually, Formula, Not
from planproof.llm.audit.anatomy.layout import Layout
from planproof.llm.audit.questions.folding import factors
from planproof.llm.audit.questions.probe import Probe, equals
from planproof.llm.audit.questions.variants import follows, with_havocked_facts

#: Steps left, after the last stage, for flags that trail it and for the loop to close.
SETTLING = 4


class HavocRuns:
    """The runs that get through every step, when facts may take any values along the way."""

    def __init__(self, model: Model, layout: Layout, start: Valuation) -> None:
        havoc, self._clock = with_havocked_facts(model, layout.facts, start, layout.end)
        self._probe = Probe(havoc, max(len(layout.sequencer.successors), layout.end) + SETTLING)
        self._changing = [fact for fact in layout.facts if fact.role != "frozen"]
        needed = set(variables_in([*model.next_values.values(), *model.trans]))
        self._end = layout.end
        self._free_at_end = [fact for fact in layout.facts if fact.role != "frozen" or fact not in needed]
        arrived = [equals(self._clock, layout.end), layout.sequencer.at(layout.last_stage), negate(layout.failed)]
        self._finishes = Eventually(Atom(all_of(arrived)))

    def allow(self, *formulas: Formula[Expr]) -> bool:
        """Whether one of the runs satisfies all the formulas."""
        return self.ending(*formulas) is not None

    def ending(self, *formulas: Formula[Expr]) -> Valuation | None:
        """The state after the last step, on one of the runs that satisfy all the formulas."""
        run = self._probe.satisfy(And((self._finishes, *formulas)))
        return None if run is None else run.states[self._end]

    def at_end(self, condition: Expr) -> Formula[Expr]:
        return self._at(self._end, condition)

    def all_facts(self, time: int, value: bool) -> Formula[Expr]:
        """At that time, every boolean fact has that value, but for frozen ones that a step may need."""
        free = self._free_at_end if time == self._end else self._changing
        return self._at(time, all_of(equals(fact, value) for fact in free if fact.sort == BOOLEAN))

    def facts_as_in(self, states: Sequence[Valuation]) -> Formula[Expr]:
        return Always(Atom(follows(self._clock, self._changing, states)))

    def _at(self, time: int, condition: Expr) -> Formula[Expr]:
        return Always(Atom(any_of([negate(equals(self._clock, time)), condition])))


def claims_of(spec: Formula[Expr], layout: Layout) -> And[Expr]:
    """The specification's conjuncts but for invariants of the facts, which say nothing of the steps or the goal."""
    facts = set(layout.facts)
    return And(tuple(part for part in _conjuncts(spec) if _invariant(part, facts) is None))


def invariants_of(spec: Formula[Expr], layout: Layout) -> list[Expr]:
    facts = set(layout.facts)
    return [condition for part in _conjuncts(spec) if (condition := _invariant(part, facts))]


def _invariant(part: Formula[Expr], facts: set[Var]) -> Expr | None:
    match part:
        case Always(operand=Atom(Expr() as condition)) if facts.issuperset(variables_in([condition])):
            return condition
    return None


def is_trap(claim: Formula[Expr], layout: Layout) -> bool:
    """Whether it says that some fact never holds at some stage: the usual way to have a checker print a witness."""
    match claim:
        case Always(operand=Atom(Apply("!", (denied,)))):
            asserted = [part for part in factors(denied) if getattr(part, "operator", None) not in ("!", "!=")]
            return any(set(layout.facts).issuperset(variables_in([part])) for part in asserted)
    return False


def _conjuncts(spec: Formula[Expr]) -> Iterator[Formula[Expr]]:
    waiting = [spec]
    while waiting:
        match part := waiting.pop():
            case And(parts):
                waiting += parts
            case Not(operand=Eventually(operand=Atom(condition))):
                yield Always(Atom(negate(condition)))
            case Always(operand=Atom(condition)):
                yield from (Always(Atom(factor)) for factor in factors(condition))
            case _:
                yield part
