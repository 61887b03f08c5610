"""The checker's formulas, for people and other tools.

`inspection` builds ψ_k with nothing simplified away, and `dimacs` writes it. `aiger` writes circuits and certificates.
`subformulas` lists the states that satisfy each part of a CTL spec, and `proof_rounds` watches a proof grow.
"""
