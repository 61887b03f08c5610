"""The Kripke structure: what every front end produces, and what the model checker takes.

Read `values` and `sorts` (types), `expr` (expressions), `model` (K itself), then `trace` and `replay` (a path, and
the check that it is one). `build` makes a model, `faults` finds where it may be ill defined, `evaluation` computes
expressions in a state, and `reference` is a second, explicit-state checker. `text`, `digraph`, `deadline` and
`memory` are utilities that every package above this one shares.
"""
