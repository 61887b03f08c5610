"""Grounding: a step's parameters are replaced by its objects, and its conditions and effects become expressions.

Read `facts`, `conditions`, `terms` and `actions`, in that order. `objects` checks a step's arguments, and `costs` adds
up its cost. A quantifier ranges only over the `bindings` that can matter, given what the `relaxation` finds possible.
"""
