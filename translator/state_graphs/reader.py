"""The plan that a `StateGraph` stands for.

LangGraph runs in supersteps: the nodes that are due run side by side, and then all their edges say which are due next.
Each set of nodes that can be due together becomes one node of the plan's graph.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from kripke.deadline import check_time
from kripke.text.diagnostics import InputError
from kripke.text.suggestions import did_you_mean
from translator.plan_text.steps import step_from_text
from translator.state_graphs.answers import Answers, label_of, node_answers, router_answers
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
#: Other ways to write a label in `routes`.
_SPELLINGS = {"end": _END, "END": _END, "True": "true", "False": "false"}
#: The nodes that each answer leads to.
_Table = dict[str, frozenset[str]]


class _Way(NamedTuple):
    targets: frozenset[str]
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
    known = [*domain.actions, *dict(_all_nodes(builder))]
    for source in domain.routes:
        if (name := source.partition("(")[0]) not in (*known, _START):
            raise InputError.at(None, f"in `routes`, there is no action {name!r}{did_you_mean(name, known)}")
    steps: list[Step] = []
    flow = (_Reader(builder, domain, steps, domain.routes).graph(),)
    return Task(domain, problem, tuple(steps), flow=flow)


class _Reader:
    def __init__(
        self, builder: Any, domain: Domain, steps: list[Step], routes: Mapping[str, Mapping[str, Condition | None]]
    ) -> None:
        self._builder, self._domain, self._steps, self._routes = builder, domain, steps, routes
        self._joins = [(frozenset(sources), target) for sources, target in sorted(builder.waiting_edges)]
        for name, node in builder.nodes.items():
            for setting, words in (("defer", "is deferred"), ("is_error_handler", "handles errors")):
                if getattr(node, setting, False):
                    raise Untranslatable(f"the node {name} {words}, which is not supported", "unsupported")
        for name, node in _all_nodes(builder):
            if node_answers(node.runnable).leaves:
                raise Untranslatable(f"the node {name} uses Command.PARENT, which is not supported", "unsupported")
        self._forks = {name: self._forks_of(name) for name in (_START, *builder.nodes)}
        if not self._forks[_START]:
            raise InputError.at(None, "the graph has no edge from START")

    def graph(self) -> Graph:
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
        return Graph(tuple(nodes))

    def _body(self, superstep: _Superstep) -> Flow:
        items = tuple(self._item(name) for name in sorted(superstep.due - {_START}))
        return items if len(items) < 2 else (Parallel(tuple((None, (item,)) for item in items)),)

    def _item(self, name: str) -> int | Graph:
        """A subgraph is one step if the domain has an action for it, and is otherwise spelled out."""
        step, inner = step_from_text(name, self._domain), _subgraph(self._builder.nodes[name])
        if inner is not None and step.action not in self._domain.actions:
            routes = {source: given for source, given in self._routes.items() if source != _START}
            return _Reader(inner, self._domain, self._steps, routes).graph()
        for node, _ in _all_nodes(inner) if inner is not None else ():
            if node != name and step_from_text(node, self._domain).action in self._domain.actions:
                raise Untranslatable(
                    f"the domain has an action for the subgraph {name}, and one for its node {node}; "
                    "give actions to the subgraph or to its nodes"
                )
        self._steps.append(step)
        return len(self._steps) - 1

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
            due = frozenset(joined.union(*[way.targets for way in ways]) - {_END})
            yield _Superstep(due, tuple(arrived)), tests[0] if len(tests) == 1 else AllOf(tuple(tests))

    def _forks_of(self, name: str) -> list[list[_Way]]:
        """After the node has run, one way of each fork is taken."""
        builder = self._builder
        tables = [_router_table(name, *router) for router in builder.branches.get(name, {}).items()]
        if name != _START and (table := _command_table(name, builder.nodes[name])):
            tables.append(table)
        labels, given = [label for table in tables for label in table], {}
        for written, condition in self._routes.get(name, {}).items():
            if (label := written if written in labels else _SPELLINGS.get(written, written)) not in labels:
                hint = did_you_mean(label, labels, f"it has {', '.join(labels) or 'no conditional edge'}")
                raise InputError.at(None, f"`routes` names {written!r} after {name}, but the graph does not{hint}")
            given[label] = condition
        forks = [[_Way(frozenset([target]))] for source, target in sorted(builder.edges) if source == name]
        forks += [list(_ways(table, given)) for table in tables]
        targets = [target for fork in forks for way in fork for target in sorted(way.targets)]
        for target in targets + [target for _, target in self._joins]:
            if target != _END and target not in builder.nodes:
                raise InputError.at(None, f"an edge of the graph leads to {target!r}, which is not a node")
        return forks


def _ways(table: _Table, given: Mapping[str, Condition | None]) -> Iterator[_Way]:
    others = Not(AnyOf(tuple(test for label in table if (test := given.get(label)) is not None)))
    for label, targets in table.items():
        condition = given.get(label, AllOf())
        yield _Way(targets, others if condition is None else condition)


def _router_table(source: str, name: str, router: Any) -> _Table:
    answers, who = router_answers(router.path), f"the router {name} after {source}"
    if not router.ends and not answers.fans_out and (answers.unseen or not answers.seen):
        raise Untranslatable(f"{who} does not say where it may lead; give it a path map or a Literal type")
    declared = {label_of(label): target for label, target in (router.ends or {}).items()}
    if declared:
        # LangGraph raises an error at an answer that is not in the path map.
        answers.seen = {labels for labels in answers.seen if labels <= declared.keys()}
    return _table(who, declared, answers)


def _command_table(name: str, node: Any) -> _Table:
    """Empty if the node returns no `Command` with a `goto`."""
    answers = node_answers(node.runnable)
    if not node.ends and not answers.fans_out:
        if answers.unseen:
            raise Untranslatable(f"the node {name} returns a Command, and does not say where to; give `destinations`")
        if not any(answers.seen):
            return {}
    return _table(f"the node {name}", {target: target for target in node.ends or ()}, answers)


def _table(who: str, declared: Mapping[str, str], answers: Answers) -> _Table:
    """Each declared answer, and each that the code shows. One that picks several nodes is labelled `a + b`."""
    if answers.fans_out:
        raise Untranslatable(f"{who} may start several nodes at once, by Send or a list that it builds", "unsupported")
    # A path map also lists the nodes that are only ever picked together.
    together = {label for labels in answers.seen if len(labels) > 1 and not answers.unseen for label in labels}
    table = {label: frozenset([target]) for label, target in declared.items() if label not in together}
    for labels in sorted(map(sorted, answers.seen)):
        table.setdefault(" + ".join(labels) or _END, frozenset(declared.get(label, label) for label in labels))
    return table


def _subgraph(node: Any) -> Any:
    return getattr(getattr(node.runnable, "bound", node.runnable), "builder", None)


def _all_nodes(builder: Any) -> Iterator[tuple[str, Any]]:
    """With those of its subgraphs."""
    for name, node in builder.nodes.items():
        yield name, node
        if (inner := _subgraph(node)) is not None:
            yield from _all_nodes(inner)


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "'"
    return name
