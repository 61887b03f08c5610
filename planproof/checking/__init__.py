"""Checking a model. Read `run` first; `selection` picks the specs, and `result` is what `check` returns."""
