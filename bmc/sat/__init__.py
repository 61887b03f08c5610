"""Clauses and solvers.

`solver` wraps PySAT and `tseitin` turns gates into clauses. On those two stand `cnf`, the growing formula of a bounded
search, and `query`, for questions about one copy of a circuit.
"""
