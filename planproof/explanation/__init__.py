"""Laying ψ_k open. `run` searches a model or a compiled plan, and `parts` and `formula` write out what it solved."""
