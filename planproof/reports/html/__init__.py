"""Reports as HTML. `page` fills the templates with `cards`, whose pictures are `graph`, `timeline` and `charts`.

`layout` places a graph's parts, `formulas` says where a formula may break, and `rooms` fits a figure to the screen.
"""
