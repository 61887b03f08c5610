"""IC3. Read `algorithm` first; `frames` has its SAT queries, and `generalisation` makes its clauses short."""
