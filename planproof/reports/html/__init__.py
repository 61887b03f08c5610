"""Reports as HTML. `page` fills the templates with `cards`, which hold a `graph`, `timeline`, `gantt` or `charts`.

`layout` places a graph's parts, `formulas` says where a formula may break, and `rooms` fits a figure to the screen.
"""
