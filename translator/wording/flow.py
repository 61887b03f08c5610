"""A plan that branches, as an indented outline in English."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from translator.task import AllOf, Choose, Condition, Flow, Graph, If, Parallel, Repeat, Stop, SubPlan, Wait

_STOPS = {
    "loop": "leave the loop",
    "subplan": "leave the sub-plan",
    "branch": "end this branch",
    "plan": "end the plan",
}


def outline(flow: Flow, step: Callable[[int], str], condition: Callable[[Condition], str]) -> Iterator[str]:
    """`step` words a step, which is counted from 0."""

    def under(heading: str, inner: Flow) -> list[str]:
        return [heading, *[f"  {line}" for line in list(outline(inner, step, condition)) or ["do nothing"]]]

    for item in flow:
        match item:
            case int():
                yield step(item)
            case If(test, then, otherwise):
                yield from under(f"if {condition(test)}:", then)
                yield from under("otherwise:", otherwise) if otherwise else ()
            case Repeat(_, body, False, 1):
                yield from under("one round of a loop:", body)
            case Repeat(test, body, tests_first, at_most):
                limit = "" if at_most is None else f", for at most {at_most:,} round{'s' * (at_most != 1)}"
                opening = "while" if tests_first else "do this, and again until"
                yield from under(f"{opening} {condition(test)}{limit}:", body)
            case Choose(options):
                for number, option in enumerate(options):
                    yield from under("or:" if number else "as something outside the plan picks, either:", option)
            case Wait(test, None):
                yield f"wait until {condition(test)}"
            case Wait(test, int(index)):
                yield from under(f"wait until {condition(test)}, and at once:", (index,))
            case Stop(what):
                yield _STOPS[what]
            case SubPlan(name, body):
                yield from under(f"the sub-plan {name}:", body)
            case Parallel(branches):
                yield "side by side, in any order:"
                for number, (agent, branch) in enumerate(branches, 1):
                    yield from (f"  {line}" for line in under(f"{agent or f'branch {number}'}:", branch))
            case Graph(nodes):
                yield f"a graph, which starts at {nodes[0].name}:"
                for name, body, edges in nodes:
                    yield from (f"  {line}" for line in under(f"at {name}:", body))
                    for edge in edges:
                        way = "leave the graph" if edge.target is None else f"go to {edge.target}"
                        if edge.condition is None:
                            yield f"    then, if no other way is open, {way}"
                        else:
                            when = "" if edge.condition == AllOf() else f", if {condition(edge.condition)},"
                            yield f"    then{when} {'it may ' * (len(edges) > 1)}{way}"
