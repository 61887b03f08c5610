"""The clock that rules with deadlines read. It is a fact that each happening sets."""

from __future__ import annotations

from typing import Any

from ltl import formula as ltl
from translator.expressions import Apply, Constant, Lookup, Variable
from translator.task import AllOf, Assign, DataFact, Effect, Holds, Not, Number, Rule, When
from translator.timing.detect import reads_the_clock
from translator.timing.quantities import NOW


class Clock:
    def __init__(self) -> None:
        self.facts: dict[str, DataFact] = {}
        self._effects: list[Effect] = []

    def tick(self, time: Number) -> tuple[Effect, ...]:
        return (Assign(NOW, Constant(time)), *self._effects) if self.facts else ()

    def watching(self, rule: Rule) -> Rule:
        """The rule without `within`. For that, a fact keeps the deadline of the oldest p that waits for its q."""
        if reads_the_clock(rule):
            self.facts[NOW.predicate] = DataFact(NOW.predicate, default=0)
        if rule.within is None:
            return rule
        trigger, response = [node.value for node in _ends(rule.formula)]
        name = f"deadline number {len(self.facts)}"
        holes = "".join(f" {{{place}}}" for place in range(len(rule.parameters)))
        self.facts[name] = DataFact(name, rule.parameters, None, f"the deadline{holes and ' for'}{holes}")
        deadline = Lookup(name, tuple([Variable(each.name) for each in rule.parameters]))
        waiting = Apply("defined", (deadline,))
        set_it = Assign(deadline, Apply("+", (NOW, Constant(rule.within))))
        self._effects += [
            When(AllOf((trigger, Not(response), Not(Holds(waiting)))), (set_it,), rule.parameters),
            When(AllOf((response, Holds(waiting))), (Assign(deadline, Constant(None)),), rule.parameters),
        ]
        in_time = Holds(Apply("<=", (NOW, Apply("default", (deadline, NOW)))))
        return rule._replace(formula=ltl.And((rule.formula, ltl.Always(ltl.Atom(in_time)))), within=None)


def _ends(formula: ltl.Formula[Any]) -> list[Any]:
    """The p and q of `G (p -> F q)`."""
    trigger, eventually = formula.operands[0].operands
    return [trigger, *eventually.operands]
