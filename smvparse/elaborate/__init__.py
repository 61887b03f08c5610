"""A syntax tree of modules to one flat, typed model.

Read `hierarchy` (instances and names), `flatten` (the main pass), `expressions` with `declarations`, then `specs`
with `formulas`. They draw on `arrays`, `constants` and `case_gaps`. `flat_scope` reads a spec against a finished model.
"""
