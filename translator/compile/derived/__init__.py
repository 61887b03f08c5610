"""Derived facts as defines. `fixpoints` is the method; the rest only keep recursive predicates affordable.

`derivable` rules out facts that never hold, `elimination` solves linear recursion, and `transitive` makes it linear.
"""
