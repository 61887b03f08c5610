"""Scoring a translator on tasks with known answers.

`planbench` and `labelled` read the tasks, and `batch` runs them, for an LLM on `threads`. `results` stores the answers,
`metrics` scores them, and `table` prints.
"""
