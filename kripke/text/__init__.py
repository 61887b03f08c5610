"""What all readers of text share.

Read `diagnostics` (located errors), then `source` (bytes to text). The others stand alone: `limits` on an input's
size, `suggestions` for a misspelt name, `markdown` fences, atomic writing in `files`, and the `lalr` parser.
"""
