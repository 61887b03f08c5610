"""The values of expressions in given states, in plain Python.

Read `operators` (what each computes), then `evaluator`. `cells` is its cache, which recomputes only what changed.
"""
