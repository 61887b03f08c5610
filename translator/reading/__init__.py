"""What the readers of several formats share.

`wrapping` takes a document out of its code fence. `prose` says what text a reader may skip, for which `mentions` finds
the actions that a text names. `consistency` checks a domain's derived predicates.
"""
