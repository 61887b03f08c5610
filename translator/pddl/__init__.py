"""PDDL domains, problems and plans. docs/plans/pddl.md says what is read."""

from translator.pddl.domain import read_domain
from translator.pddl.plan import read_plan
from translator.pddl.problem import read_problem

__all__ = ["read_domain", "read_plan", "read_problem"]
