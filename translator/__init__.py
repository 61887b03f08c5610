"""Planning tasks: from text to a task, and from a task to a Kripke structure and a property.

Read `task` first. `english`, `pddl`, `taskfile` and `llm` each read one kind of input into it, and `plan_text` and
`tool_calls` read a plan alone. `compile` encodes a task, and explains a counterexample as a `failure`. `simulate` is
the independent check on that. `patterns` gives named rules their meaning, and `wording` puts a task into English.
`flow` is the graph of a plan that branches, and `state_graphs` reads such a plan from LangGraph.
`expressions` are the part of a task that speaks of data, and `values` holds that data exactly.
`immutable` makes the classes of both.
`timing` rewrites a plan in time, or one with a number that starts in a range, as plain ones.
"""
