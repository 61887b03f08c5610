"""A plan that branches, as the items of a task file. `for` and sub-plans stay spelled out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count
from typing import assert_never

from translator.task import (
    AllOf,
    Choose,
    Condition,
    Edge,
    Flow,
    FlowItem,
    Graph,
    If,
    Parallel,
    Repeat,
    Stop,
    SubPlan,
    Wait,
)


def flow_data(flow: Flow, steps: Sequence[object], condition: Callable[[Condition], str]) -> list[object]:
    """`steps` are the plan's steps as they are to be written."""
    serial = count(1)

    def items(flow: Flow) -> list[object]:
        return [written(item) for item in flow]

    def edge(edge: Edge) -> object:
        target = edge.target or "end"
        if edge.condition is None:
            return {"else": target}
        return target if edge.condition == AllOf() else {"if": condition(edge.condition), "to": target}

    def written(item: FlowItem) -> object:
        match item:
            case int():
                return steps[item]
            case If(test, then, otherwise):
                return {"if": condition(test), "then": items(then)} | ({"else": items(otherwise)} if otherwise else {})
            case Repeat(test, body, tests_first, at_most):
                limit = {} if at_most is None else {"at_most": at_most}
                if tests_first:
                    return {"while": condition(test), "do": items(body), **limit}
                return {"repeat": items(body), "until": condition(test), **limit}
            case Choose(options):
                return {"choose": [items(option) for option in options]}
            case Wait(test, step):
                return {"wait": condition(test)} | ({} if step is None else {"then": steps[step]})
            case Stop(what):
                return {"stop": what}
            case SubPlan(_, body):
                name = f"part_{next(serial)}"
                return [{"define": name, "do": items(body)}, {"call": name}]
            case Parallel(branches):
                if all(agent is not None for agent, _ in branches):
                    return {"agents": {agent: items(branch) for agent, branch in branches}}
                return {"parallel": [items(branch) for _, branch in branches]}
            case Graph(nodes):
                return {
                    "graph": {name: {"do": items(body), "next": [*map(edge, edges)]} for name, body, edges in nodes}
                }
        assert_never(item)

    return items(flow)
