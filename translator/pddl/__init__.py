"""PDDL domains, problems and plans. docs/plans/pddl.md says what is read.

`forms` parses the text into nested lists, and `sections` finds the parts of a `define`. `formulas` reads conditions,
terms and effects, `durative` the actions that take time, and `constraints` those of PDDL3. From these, `domain` and
`problem` build the task, with `unfolding` for derived predicates that read numbers. `plan` reads a planner's output.
"""

from translator.pddl.domain import PddlDomain, read_domain, with_numbers
from translator.pddl.plan import read_plan
from translator.pddl.problem import read_problem

__all__ = ["PddlDomain", "read_domain", "read_plan", "read_problem", "with_numbers"]
