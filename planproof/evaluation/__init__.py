"""Scoring a translator on tasks with known answers.

`planbench` and `labelled` read the tasks, `batch` runs them, `results` stores the answers, `metrics` scores them, and
`table` prints.
"""
