"""Reports as HTML.

`page` fills the templates with `cards`, which hold a `graph`, `timeline`, `flowchart`, `gantt` or `charts`. `layout`
places a state graph's parts and `layers` a flowchart's. `formulas` says where a formula may break, and `rooms` fits a
figure to the screen.
"""
