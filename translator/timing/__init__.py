"""Plans in time, and quantities. A timed plan is rewritten as a plain one, whose steps are its happenings.

`detect` says whether a plan is timed, `plain` picks its `rewriting`, and `blame` reads a failure back in terms of the
timed plan. `metric` says how good a valid plan is, and `ranges` finds a few values that stand for all those of an
unknown number.

The readers share `clock_time` (times and durations), `quantities` (the built-in numbers) and `substitution`.
"""
