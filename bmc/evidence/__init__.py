"""Why a verdict can be believed, whichever engine found it.

For `false`, read `counterexample`. For `true`, `proofs` has the kinds of evidence and `confirmation` hands each to its
check: `certificate`, `complete_search` or `state_list`. `reference` is a second opinion on small models.
"""
