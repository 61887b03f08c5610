"""Making a well-formed model.

`assembly` gathers and checks the parts for every front end, with `circularity` for assignments that need each other.
`builder` is the Python front end: it is written with `term`'s operators, and `ownership` keeps two models apart.
"""
