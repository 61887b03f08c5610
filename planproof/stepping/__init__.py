"""Stepping through a model. Read `model`, the public `load_model`. `parts` holds the plain data that it gives, and
`dependencies` says which variables a spec depends on.
"""
