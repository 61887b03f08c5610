"""Data as labelling: values are worked out while grounding, and only conditions on them reach the model.

Read `guarded` (a value that differs between runs), `store` (what data facts hold, and which need a variable), then
`evaluator`, `assignments`, and `labelling`, which leads them through the plan. `folding` follows the ordinary facts
that data reads, `spread` finds the values that each step may meet where the order is open, `unknowns` makes free atoms
of results that are not known, and `watching` labels states for the rules.
"""
