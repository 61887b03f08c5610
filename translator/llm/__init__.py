"""Translation of free English by an LLM.

`text` numbers a task's sentences, and `service` asks the LLM as `options` say. `extract` and `schemas` find the answer
in a reply, and `faults` classes what is wrong with it. The translators are `to_task`, whose requests are in `parts`;
`to_smv`; and `judge`. `meaning` holds a translation against its text.
"""
