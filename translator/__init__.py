"""Planning tasks: from text to a task, and from a task to a Kripke structure and a property.

Read `task` first. Its parts are `objects`, `expressions` over exact `values`, rules made of `patterns`, and the `flow`
graph of a plan that branches. `immutable` makes their classes, `data_use` says which parts speak of data, and
`scans` which loops over it an index can shorten.

`english`, `pddl`, `taskfile` and `llm` each read one kind of input into a task. `plan_text`, `tool_calls` and
`state_graphs` (LangGraph) read a plan alone. The readers share `documents` and `reading`.

`timing` rewrites a plan in time, or one with a number that starts in a range, as plain ones. `compile` encodes a task,
and explains a counterexample as a `failure`. `simulate` is the independent check on that. `vacuous_rules` finds rules
that guard nothing, and `wording` puts a task into English.
"""
