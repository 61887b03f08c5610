"""The numbers that every timed or numeric task has. A name with a space in it cannot be one of PDDL's."""

from __future__ import annotations

from translator.expressions import Constant, Lookup, Variable
from translator.task import Fact

TOTAL_COST = "total-cost"
#: In a metric: when the last step ends.
TOTAL_TIME = "total-time"
#: How often the preferences of one name are missed.
VIOLATIONS = "violations of"
#: In a rule: the time at which the state began.
NOW = Lookup("the time")
#: In a durative action: how long the step lasts, and its number in the plan.
DURATION, STEP = "?duration", "?the step"


def lookup(fact: Fact) -> Lookup:
    return Lookup(fact.predicate, tuple([Variable(a) if a[0] == "?" else Constant(a) for a in fact.arguments]))


def violations(name: str) -> Lookup:
    return Lookup(VIOLATIONS, (Constant(name),))
