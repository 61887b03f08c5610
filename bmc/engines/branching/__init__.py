"""CTL and COMPUTE, written once over sets of states. `explicit/state_graph` and `bdd/` each supply such sets.

Read `space` (what they supply), `labelling` (CTL), `paths` (counterexamples and witnesses) and `delays` (COMPUTE).
"""
