"""A task in its own words.

`phrasing` words one fact, condition or step, with `expressions` for data. `describe` words the whole task, with `flow`
for a plan that branches. `faults` says what is wrong with a malformed step.
"""
