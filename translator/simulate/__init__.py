"""A simulator of planning tasks, which plays one run at a time.

It is the independent check on the compiler and the model checker, and shares no code with either. It confirms
verdicts, and never gives one. Read `play`, then `steps` (effects), `state` (conditions) and `rules`. `world` holds what
no run changes, found with the help of `analysis`.
"""

from translator.simulate.play import runs

__all__ = ["runs"]
