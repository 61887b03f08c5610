"""Which step comes next: `sequencers`, and for a partial order its `dependencies` and their `reduction`.

For a plan that branches: `branching`, then `ending` and `story`.
"""
