"""From a `kripke` model to a circuit: variables become bits, and expressions become gates.

Read `model` first, then `codes` (a variable as bits) and `expressions` (bit-blasting). Below those are `bit_values`,
`operators`, and the arithmetic of `integers` and `bits`. `obligations` refuses a model in which a fault can happen.
"""
