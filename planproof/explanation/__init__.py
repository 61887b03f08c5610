"""Laying ψ_k open. `run` searches the model of a `subject`, and `parts` and `formula` write out what it solved."""
