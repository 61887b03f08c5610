"""Temporal formulas over any kind of atom.

Read `formula` (the operators), then `semantics` (what they mean on a lasso, a finite trace and a prefix), then
`normal` (negation normal form, which the encodings start from). `ctl` finds the CTL formulas that LTL can express.
"""
