"""One state, and what holds in it.

Read `state`. It keeps each data fact in a `table`, and `evaluation` gives expressions their values. `explanation` says
why a condition is unmet. `world` holds what no run changes, found with the help of `analysis`.
"""
