"""The expressions in a task file, such as `tested(s) for s in service`.

`syntax` parses one by the grammar in task.lark. `conditions` resolves its names in the `symbols` table and checks its
types; `effects` and `rules` build on that. `printer` goes the other way.
"""
