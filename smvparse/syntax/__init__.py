"""SMV text to a syntax tree.

Read the grammar, smv.lark, then `tokens`, `parser` and `tree`. tables.json is generated from the grammar.
`identifiers` says which names are legal, and `markdown` finds a model that is wrapped in a document.
"""
