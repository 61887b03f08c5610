"""Which engines work on a question, and when.

Read `table` (one row for each value of `--engine`), `schedule` (turns), then `decision` (the loop that runs them).
`ctl` asks that loop once for each initial state, for formulas such as `EF p`. `labelling` puts CTL and COMPUTE to
the engines that hold sets of states.
"""
