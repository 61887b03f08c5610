"""How the audit asks the checker.

`probe` asks for an example, and `variants` builds the models to ask about. `slices` and `folding` cut a model down to
one step, which keeps the questions small.
"""
