"""The audit of an LLM's SMV. Each check is a question that the checker answers about the model, or a variant of it.

`review` looks at the model's structure, and its findings can go back to the LLM, since they do not say whether the
plan is valid. `outcome` holds the verdict against the model's one run, and its findings never go back.

`anatomy` finds the run, the steps and the facts. `specification` and `guards` each look for one kind of fault, and
`read_back` and `unmet` put a step into words. All of them ask through `questions`.
"""
