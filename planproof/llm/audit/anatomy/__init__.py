"""What in a model stands for what in the plan.

`determinism` finds the one run, `stages` the sequencer and its steps, and `layout` the part that each variable plays,
with hints from `names`.
"""
