"""Translation of free English by an LLM.

`text` divides a task, and `service` asks the LLM as `options` say. `extract` finds the answer in a reply, and
`faults` classes what is wrong with it. The translators are `to_task`, whose reply is checked by `schemas`, `quotes`
and `steps`; `to_smv`; and `judge`.
"""
