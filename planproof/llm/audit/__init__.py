"""The audit of an LLM's SMV. Each check is a question that the checker answers about the model, or a variant of it.

`review` looks at the model's structure, and its findings can go back to the LLM, since they do not say whether the
plan is valid. `outcome` holds the verdict against the model's one run, and its findings never go back.

They rest on `probe`, which asks the checker, and `variants`, which builds the models to ask about. In the order of use:
`determinism` finds the one run; `stages`, `names` and `layout` find the steps and the facts; `specification` and
`guards` each look for one kind of fault. `slices` and `folding` cut the model down to one step, which keeps the
questions small, and lets `read_back` and `unmet` put a step into words.
"""
