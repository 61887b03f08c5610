"""Laying ψ_k open. `run` searches a model or a compiled plan, and `parts` and `formula` write out what it solved.

Of a true spec, `proof` adds why it holds at every depth. `result` is what `explain` returns.
"""
