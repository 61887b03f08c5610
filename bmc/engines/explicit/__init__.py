"""Explicit-state search. Read `reachability`, then `lassos`. `enumeration` and `retiming` make it fast."""
