"""The state graph of a model, for Graphviz."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from kripke.model import Model
from kripke.reference.graph import Budget, StateGraph, TooLarge
from kripke.text.diagnostics import InputError
from kripke.text.limits import deep_recursion
from planproof.reports.text.style import for_terminal
from planproof.reports.text.trace import settings

_MOST_STATES = 5_000
_MOST_INPUTS_ON_AN_EDGE = 3


@deep_recursion()
def model_dot(model: Model) -> str:
    """The reachable states. Initial ones have a double border, dead ends are shaded, and an edge lists its inputs."""
    try:
        graph = StateGraph(model, Budget(300_000))
    except TooLarge:
        graph = None
    if graph is None or len(graph.states) > _MOST_STATES:
        message = "the model has too many states or steps to draw; `planproof simulate` shows one path through it"
        raise InputError.at(None, message, "limit")
    return "".join(f"{line}\n" for line in _lines(graph))


def edge_inputs(graph: StateGraph) -> dict[tuple[int, int], list[str]]:
    """For each pair of states with a step between them, the inputs that take it; the first few, if there are many."""
    edges: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for steps in graph.steps:
        for source, inputs, target in steps:
            edges[source, target] += [", ".join(settings(inputs))] * bool(inputs)
    most = _MOST_INPUTS_ON_AN_EDGE
    return {
        pair: [*ways[:most], *[f"and {len(ways) - most:,} more"] * (len(ways) > most)] for pair, ways in edges.items()
    }


def _lines(graph: StateGraph) -> Iterator[str]:
    yield "digraph states {"
    yield '  node [shape=box, style=rounded, fontname="monospace"];'
    yield '  edge [fontname="monospace"];'
    for number, state in enumerate(graph.states):
        marks = ", peripheries=2" * (number in graph.initial) + ', style="rounded,filled"' * (not graph.steps[number])
        yield f"  s{number} [label={_label(settings(state))}{marks}];"
    for (source, target), inputs in edge_inputs(graph).items():
        yield f"  s{source} -> s{target}{f' [label={_label(inputs)}]' if inputs else ''};"
    yield "}"


def _label(lines: list[str]) -> str:
    """Graphviz reads backslash escapes and HTML entities in a quoted label."""
    escapes = {ord("\\"): "\\\\", ord('"'): '\\"', ord("&"): "&amp;", ord("\n"): " "}
    return '"' + "\\n".join(for_terminal(line).translate(escapes) for line in lines) + '"'
