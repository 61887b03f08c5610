"""The engines. Each does its work in steps, so that a scheduler can share the time among them.

Read `engine` (the protocol), `search`, `induction` and `ic3/`. `liveness/` reduces fair paths to those, and `explicit/`
lists states. `bdd/` holds sets of states as decision diagrams, and `branching/` decides CTL on either kind of set.
`completeness` lets a bounded search end in a proof, and `statistics` records what each bound cost.
`only_run` stands apart: it decides a plan with one run on the model's expressions, before any circuit is built.
"""
