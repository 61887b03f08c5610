"""SMV text to a `kripke` model, and back to text.

Start at `reader`, which runs `syntax` (text to a tree) and then `elaborate` (the tree to a flat, typed model).
`errors` writes the messages for a model that is refused, and `write` prints a model as SMV.
"""
