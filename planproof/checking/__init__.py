"""Checking a model.

Read `run` first. `selection` picks the specs, `spec_defines` adds their DEFINEs' values to a trace, and `result` is
what `check` returns.
"""
