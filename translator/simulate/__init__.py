"""A simulator of planning tasks, which plays one run at a time.

It is the independent check on the compiler and the model checker, and shares only the functions on values with them.
It confirms and explains verdicts, and judges an agent's calls as they come. Read `session` (one step of a run), then
`steps` and `assignments` (effects), `state` (conditions), `evaluation` and `table` (data), and `rules` with `monitor`.
`play` and `flow` lead a run through a plan, and `explanation` says why a condition is unmet. `world` holds what no run
changes, found with the help of `analysis`.
"""

from translator.simulate.play import runs

__all__ = ["runs"]
