"""What can be told of a text before its vocabulary is known.

Read `sentences`, then `layout`, which finds the rules, the start, the goal and the plan. `sections` does that for free
prose. `words` has the English that the reader knows, and `spelling` finds names that are nearly the same.
"""
