"""The messages for a refused model, each with its likely fix. They are imported only once an error is met.

There is a module for each stage: `syntax_errors` (with its table, `common_mistakes`), `name_errors`, `type_errors`.
"""
