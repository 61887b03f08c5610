"""Plans in time, and quantities. A timed plan is rewritten as a plain one, whose steps are its happenings.

`detect` says whether a plan is timed, and `plain` picks the rewriting. For PDDL, `events` splits each step into its
start and its end, and `happenings` sorts these into the steps of a plain task. It asks `interference` which of them
touch the same facts, and `clock` for what rules with deadlines need. `schedule` does the same for a task file, whose
times are those of `clock_time` and whose rules are read as `instants` says. `blame` reads a failure back in terms of
the timed plan.

`metric` says how good a valid plan is, and `ranges/` finds a few values that stand for all those of an unknown number.
"""
