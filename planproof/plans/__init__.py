"""Verifying a plan.

`verification` is the way in, or `batch` for many plans, and `readers` turns an input into a task. `verdict` has the
model checker decide the task, `start` makes sure that it has an initial state, and `confirmation` asks the simulator
for a second opinion. `result` is what `verify` returns.

Some plans need more: `branching` if they branch or loop, `fewer_orders` if they are long and their order is open,
`data` if they have values, and `quantitative` for times, ranges and a metric.

`findings` adds every further failure and warning. For the reports, `grid` lays a run out by steps, `course` by time.
"""
