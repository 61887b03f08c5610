"""Explicit-state search. Read `reachability`, then `lassos`. `enumeration` and `retiming` make it fast.

`state_graph` lists the states for CTL and COMPUTE.
"""
