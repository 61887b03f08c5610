"""Verifying a plan.

`verification` is the way in, and `readers` turns an input into a task. `verdict` has the model checker decide the task,
and `confirmation` asks the simulator for a second opinion. `result` is what `verify` returns; `grid` lays a run out.
`quantitative` adds times, ranges and the metric to a verdict, and `course` lays a run out against time.
`fewer_orders` spares the checker most orders of a long plan whose order is open.
"""
