"""Scoring a translator on PlanBench's plan verification tasks.

`planbench` reads the tasks, `batch` runs them, `results` stores the answers, `metrics` scores them, and `table` prints.
"""
