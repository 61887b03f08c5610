"""The expressions in a task file, such as `tested(s) for s in service`.

`syntax` parses one by the grammar in task.lark. `names` resolves its names in the `symbols` table. `conditions` reads
what speaks of objects and their facts, and `expressions` what speaks of data, with `literals` and `kinds`. `effects`
and `rules` build on those. `printer` and `expression_printer` go the other way.
"""
