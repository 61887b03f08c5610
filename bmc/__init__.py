"""The model checker: from a Kripke structure and a spec to a verdict with its evidence.

`checker` is the way in; it takes `options` and gives a `result`. The folders follow a spec on its way:
`lowering` turns the model into a `circuit`; `unroll` and `encodings` make ψ_k of it, for the solver in `sat`;
`engines` find a run or a proof; `strategy` shares the time among them; and `evidence` checks what they return.
`sanity` warns about the model itself, `export` writes AIGER and DIMACS, and `stepping` walks through a model.
"""
