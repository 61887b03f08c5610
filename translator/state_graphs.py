"""A LangGraph `StateGraph` as a plan. It is read through its attributes, so the package is never imported.

LangGraph runs in supersteps: the nodes that are due run side by side, and then all their edges say which are due next.
Each set of nodes that can be due together becomes one node of the plan's graph.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from kripke.deadline import check_time
from kripke.text.diagnostics import InputError
from kripke.text.suggestions import did_you_mean
from translator.plan_text.steps import step_from_text
from translator.task import (
    AllOf,
    AnyOf,
    Condition,
    Domain,
    Edge,
    Flow,
    Graph,
    GraphNode,
    Not,
    Parallel,
    Problem,
    Step,
    Task,
    Untranslatable,
)

_START, _END = "__start__", "__end__"
_MOST_EDGES = 5_000
#: In the annotation of a router that may pick several nodes at once.
_SEVERAL = re.compile(r"\b(?:list|List|Sequence|tuple|Tuple|Iterable|Send)\b")


class _Way(NamedTuple):
    target: str
    condition: Condition = AllOf()


class _Superstep(NamedTuple):
    due: frozenset[str]
    #: For each edge that waits for several nodes, those that have run.
    arrived: tuple[frozenset[str], ...]


def task_with_graph(graph: Any, domain: Domain, problem: Problem) -> Task:
    """`graph` may be compiled or not. Raises Untranslatable where it does not show which nodes may come next."""
    builder = getattr(graph, "builder", graph)
    if not hasattr(builder, "waiting_edges"):
        raise Untranslatable(f"of LangGraph's objects only a StateGraph is read, and this is a {type(graph).__name__}")
    return _Reader(builder, domain).task(problem)


class _Reader:
    def __init__(self, builder: Any, domain: Domain) -> None:
        self._builder, self._domain = builder, domain
        self._steps: list[Step] = []
        self._joins = [(frozenset(sources), target) for sources, target in sorted(builder.waiting_edges)]
        for name, node in builder.nodes.items():
            _refuse_hidden_flow(name, node)
        self._forks = {name: self._forks_of(name) for name in (_START, *builder.nodes)}
        if not self._forks[_START]:
            raise InputError.at(None, "the graph has no edge from START")

    def task(self, problem: Problem) -> Task:
        first = _Superstep(frozenset([_START]), (frozenset(),) * len(self._joins))
        names, pending, nodes, size = {first: "start"}, [first], [], 0
        for superstep in pending:
            edges = []
            for after, condition in self._successors(superstep):
                check_time()
                if (size := size + 1) > _MOST_EDGES:
                    raise Untranslatable("too many sets of the graph's nodes can run side by side", "unsupported")
                if after.due and after not in names:
                    names[after] = _unused(" + ".join(sorted(after.due)), {"end", *names.values()})
                    pending.append(after)
                edges.append(Edge(names[after] if after.due else None, condition))
            nodes.append(GraphNode(names[superstep], self._body(superstep), tuple(dict.fromkeys(edges))))
        if nodes[0].edges == (Edge(nodes[-1].name if len(nodes) == 1 else nodes[1].name),):
            del nodes[0]
        return Task(self._domain, problem, tuple(self._steps), flow=(Graph(tuple(nodes)),))

    def _body(self, superstep: _Superstep) -> Flow:
        first = len(self._steps)
        self._steps += [step_from_text(name, self._domain) for name in sorted(superstep.due - {_START})]
        steps = tuple(range(first, len(self._steps)))
        return steps if len(steps) < 2 else (Parallel(tuple((None, (step,)) for step in steps)),)

    def _successors(self, superstep: _Superstep) -> Iterator[tuple[_Superstep, Condition]]:
        arrived, joined = [], set()
        for (sources, target), earlier in zip(self._joins, superstep.arrived, strict=True):
            if (so_far := earlier | (superstep.due & sources)) == sources:
                joined.add(target)
            arrived.append(frozenset() if so_far == sources else so_far)
        for ways in product(*[fork for name in sorted(superstep.due) for fork in self._forks[name]]):
            tests = [way.condition for way in ways if way.condition != AllOf()]
            if tests and len(superstep.due) > 1:
                raise Untranslatable(
                    f"{' and '.join(sorted(superstep.due))} run side by side, and a router sees only its own node's "
                    "changes; leave them out of `routes`, or join them first",
                    "unsupported",
                )
            due = frozenset(joined.union(way.target for way in ways) - {_END})
            yield _Superstep(due, tuple(arrived)), tests[0] if len(tests) == 1 else AllOf(tuple(tests))

    def _forks_of(self, name: str) -> list[list[_Way]]:
        """After the node has run, one way of each fork is taken."""
        builder, given = self._builder, self._domain.routes.get(name, {})
        tables = [_table(name, *router) for router in builder.branches.get(name, {}).items()]
        if name != _START and (ends := builder.nodes[name].ends):
            tables.append({target: target for target in ends})
        labels = [label for table in tables for label in table]
        for label in given:
            if label not in labels:
                hint = did_you_mean(label, labels, f"it has {', '.join(labels) or 'no conditional edge'}")
                raise InputError.at(None, f"`routes` names {label!r} after {name}, but the graph does not{hint}")
        forks = [[_Way(target)] for source, target in sorted(builder.edges) if source == name]
        forks += [list(_ways(table, given)) for table in tables]
        for target in [way.target for fork in forks for way in fork] + [target for _, target in self._joins]:
            if target != _END and target not in builder.nodes:
                raise InputError.at(None, f"an edge of the graph leads to {target!r}, which is not a node")
        return forks


def _ways(table: Mapping[str, str], given: Mapping[str, Condition | None]) -> Iterator[_Way]:
    others = Not(AnyOf(tuple(test for label in table if (test := given.get(label)) is not None)))
    for label, target in table.items():
        condition = given.get(label, AllOf())
        yield _Way(target, others if condition is None else condition)


def _table(source: str, name: str, router: Any) -> dict[str, str]:
    """The node that each of a router's answers leads to."""
    if not router.ends:
        raise Untranslatable(
            f"the router {name} after {source} does not say where it may lead; give it a path map or a Literal type"
        )
    function = _function(router.path)
    if "Send" in _names_in(function) or _SEVERAL.search(re.sub(r"Literal\[.*?\]", "", _returns(function))):
        raise Untranslatable(f"the router {name} after {source} may start several nodes at once", "unsupported")
    return {str(label): target for label, target in router.ends.items()}


def _refuse_hidden_flow(name: str, node: Any) -> None:
    for setting, words in (("defer", "is deferred"), ("is_error_handler", "handles errors")):
        if getattr(node, setting, False):
            raise Untranslatable(f"the node {name} {words}, which is not supported", "unsupported")
    function = _function(node.runnable)
    used = _names_in(function)
    if used & {"Send", "PARENT"}:
        raise Untranslatable(f"the node {name} uses Send or Command.PARENT, which is not supported", "unsupported")
    if not node.ends and ("Command" in used or "Command" in _returns(function)):
        raise Untranslatable(f"the node {name} returns a Command, and does not say where to; give it `destinations`")


def _function(runnable: Any) -> Any:
    return inspect.unwrap(getattr(runnable, "func", None) or getattr(runnable, "afunc", None) or runnable)


def _returns(function: Any) -> str:
    return str(getattr(function, "__annotations__", {}).get("return", ""))


def _names_in(function: Any) -> set[str]:
    """The globals and attributes that its code mentions, comprehensions included."""
    codes = [function.__code__] if hasattr(function, "__code__") else []
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
    return {name for code in codes for name in (*code.co_names, *code.co_freevars)}


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "'"
    return name
