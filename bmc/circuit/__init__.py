"""What the engines see of a model: latches, inputs and gates.

Read `gates`, then `system`. `simulation` runs a system, `initial` asks about its first states, and `concretisation`
turns a run of a cone of influence into a run of the whole. `lemmas` proves what `sampling`'s random runs suggest.
"""
