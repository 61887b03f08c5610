"""Paths of a system as CNF. This package alone gives a literal of the circuit a time.

Read `unroller`, which is the whole idea, and `transition_cnf`, the clauses that it copies for each step. The rest is
for speed: `simplifying` builds the same paths with fewer clauses, from a `constant_run` and a `sparse_run`.
"""
