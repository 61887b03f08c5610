"""A timed plan as a plain task.

For PDDL, `events` splits each step into its start and its end, and `happenings` sorts these into steps. It asks
`interference` which of them touch the same facts, and `clock` for what rules with deadlines need. `schedule` does the
same for a task file, whose rules are read as `instants` says.
"""
