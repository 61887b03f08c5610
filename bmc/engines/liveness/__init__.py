"""Two ways to ask a safety engine whether there is a fair path.

Read `liveness_to_safety`, then `kliveness`. Its k is kept small by `stabilising_constraints`, which `stabiliser` finds.
"""
