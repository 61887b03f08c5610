"""Where a model may be ill defined: a value out of range, a `case` with a gap, a bad index, a division by zero.

Read `obligations`, which turns each into a formula for the solver; then `fault_scopes` (which guards excuse a
fault) and `extents` (interval analysis, which spares the solver the plainly safe places).
"""
