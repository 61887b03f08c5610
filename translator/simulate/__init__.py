"""A simulator of planning tasks, which plays one run at a time.

It is the independent check on the compiler and the model checker, and shares only the functions on values with them.
It confirms and explains verdicts, and judges an agent's calls as they come.

Read `session`, which takes one step of a run. `states` says what holds, `steps` and `assignments` what a step changes,
and `rules` with `monitor` what the run breaks. `play` leads a run through a plan, and `flow` through one that branches.
"""

from translator.simulate.play import runs

__all__ = ["runs"]
