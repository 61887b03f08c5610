"""The control-flow graph of a plan that branches or loops: a program graph, as in Baier and Katoen's "Principles of
Model Checking", section 2.1.2.

Each thread of control stands at one location. A move may be made when threads stand at all its sources and its guard
holds. It does at most one step, and a move that does none changes no fact and is unseen by the rules.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, assert_never

from kripke.digraph import strong_components
from kripke.text.diagnostics import Location
from translator.task import (
    AllOf,
    AnyOf,
    Choose,
    Condition,
    Flow,
    FlowItem,
    Graph,
    If,
    Not,
    Parallel,
    Repeat,
    Stop,
    SubPlan,
    Wait,
)

MoveKind = Literal["step", "branch", "round", "leave", "give up", "choice", "edge", "wait", "stop", "fork", "join"]
#: The first two locations of every graph.
END, START = 0, 1
ALWAYS = AllOf()


class Arm(NamedTuple):
    """A part of the plan that is done only if a test says so. The copies that `for` and `call` make share one."""

    words: str
    where: Location | None
    origin: str
    within: Arm | None


class Move(NamedTuple):
    kind: MoveKind
    #: The first is the location of the thread that moves. Only a join has more.
    sources: tuple[int, ...]
    #: Only a fork has more than one.
    targets: tuple[int, ...]
    guard: Condition = ALWAYS
    #: Counts from 0.
    step: int | None = None
    #: What the move means, such as "take `else`".
    words: str = ""
    where: Location | None = None
    #: The loop of which it starts another round, or which it gives up. Either needs the right count of rounds.
    loop: int | None = None
    #: The loops whose counts go back to 0.
    leaves: tuple[int, ...] = ()
    arm: Arm | None = None


class Counter(NamedTuple):
    """Counts the `round` moves of one loop."""

    #: None if there is no limit, and so nothing to count.
    limit: int | None
    #: The rounds that are under way before any such move: 1 for `repeat`.
    head_start: int
    thread: int
    #: How many loops of the same thread are round it.
    depth: int


class _Context(NamedTuple):
    thread: int
    #: For each kind of `Stop`, where it leads and how many of `loops` it stays within.
    exits: dict[str, tuple[int, int]]
    loops: tuple[int, ...] = ()
    arm: Arm | None = None


class FlowGraph:
    def __init__(self, flow: Flow) -> None:
        self.moves: list[Move] = []
        self.counters: list[Counter] = []
        #: Each thread's agent, if it has one. Thread 0 is the plan's own.
        self.threads: list[str | None] = [None]
        #: Each location's thread.
        self.thread_at = [0, 0]
        #: Where each thread is done.
        self.ends = {END}
        #: The nodes of graphs to which no edges lead from the start.
        self.cut_off: list[Arm] = []
        self.start = START if flow else END
        self._sequence(flow, START, END, _Context(0, {"plan": (END, 0)}))
        #: For each location, the moves that its thread can make from it.
        self.leaving: list[list[int]] = [[] for _ in self.thread_at]
        for number, move in enumerate(self.moves):
            self.leaving[move.sources[0]].append(number)

    def thread_of(self, move: Move) -> int:
        return self.thread_at[move.sources[0]]

    def is_counted(self, move: Move) -> bool:
        return move.loop is not None and self.counters[move.loop].limit is not None

    @cached_property
    def has_loops(self) -> bool:
        return any(self.cycles(range(len(self.moves))))

    @cached_property
    def may_not_end(self) -> bool:
        """Whether some cycle has no `at_most` of its own. If none has, every run makes finitely many moves."""
        uncounted = [n for n, move in enumerate(self.moves) if move.kind != "round" or not self.is_counted(move)]
        return any(self.cycles(uncounted))

    def cycles(self, among: Sequence[int]) -> Iterator[list[int]]:
        """The moves of each strongly connected component that these moves form."""
        after: dict[int, list[int]] = {}
        for number in among:
            for source in self.moves[number].sources:
                after.setdefault(source, []).append(number)

        def successors(number: int) -> list[int]:
            return [later for target in self.moves[number].targets for later in after.get(target, ())]

        for component in strong_components(among, successors):
            if len(component) > 1 or component[0] in successors(component[0]):
                yield sorted(component)

    def _location(self, thread: int) -> int:
        self.thread_at.append(thread)
        return len(self.thread_at) - 1

    def _entry(self, flow: Flow, target: int, context: _Context) -> int:
        """A location from which `flow` leads to `target`."""
        if not flow:
            return target
        entry = self._location(context.thread)
        self._sequence(flow, entry, target, context)
        return entry

    def _sequence(self, flow: Flow, source: int, target: int, context: _Context) -> None:
        for place, item in enumerate(flow, 1):
            after = target if place == len(flow) else self._location(context.thread)
            self._item(item, source, after, context)
            source = after

    def _item(self, item: FlowItem, source: int, target: int, context: _Context) -> None:
        here = (source,)
        match item:
            case int():
                self.moves.append(Move("step", here, (target,), step=item))
            case If(condition, then, otherwise):
                for word, guard, flow in (("then", condition, then), ("else", Not(condition), otherwise)):
                    arm = Arm(f"`{word}`", item.where, item.origin, context.arm) if flow else None
                    entry = self._entry(flow, target, context._replace(arm=arm))
                    words = f"take `{word}`" if flow else "skip the `if`"
                    self.moves.append(Move("branch", here, (entry,), guard, None, words, item.where, arm=arm))
            case Repeat():
                self._loop(item, source, target, context)
            case Choose(options):
                for number, flow in enumerate(options, 1):
                    words = f"choice {number} of {len(options)} is picked"
                    entry = self._entry(flow, target, context)
                    self.moves.append(Move("choice", here, (entry,), words=words, where=item.where))
            case Wait(condition, step):
                self.moves.append(Move("wait", here, (target,), condition, step, "the wait is over", item.where))
            case Stop(what):
                exit_, kept = context.exits[what]
                stop = Move("stop", here, (exit_,), words=f"stop the {what}", where=item.where)
                self.moves.append(stop._replace(leaves=context.loops[kept:]))
            case SubPlan(_, body):
                exits = {**context.exits, "subplan": (target, len(context.loops))}
                self._sequence(body, source, target, context._replace(exits=exits))
            case Parallel():
                self._parallel(item, source, target, context)
            case Graph():
                self._graph(item, source, target, context)
            case _:
                assert_never(item)

    def _loop(self, loop: Repeat, source: int, target: int, context: _Context) -> None:
        exits = {**context.exits, "loop": (target, len(context.loops))}
        if not loop.tests_first and loop.at_most == 1:
            self._sequence(loop.body or (Stop("loop"),), source, target, context._replace(exits=exits))
            return
        number, head_start = len(self.counters), int(not loop.tests_first)
        limit = None if loop.at_most is None else loop.at_most - head_start
        self.counters.append(Counter(limit, head_start, context.thread, len(context.loops)))
        inside = context._replace(exits=exits, loops=(*context.loops, number))
        goes_on, ends, arm = loop.condition, Not(loop.condition), None
        if loop.tests_first:
            arm = Arm("the body of `while`", loop.where, loop.origin, context.arm)
            test, body = source, self._entry(loop.body, source, inside._replace(arm=arm))
        else:
            test, body = self._location(context.thread) if loop.body else source, source
            self._sequence(loop.body, source, test, inside)
        again, done = (goes_on, ends) if loop.tests_first else (ends, goes_on)
        leave = Move("leave", (test,), (target,), done, None, "leave the loop", loop.where, leaves=(number,))
        self.moves += [
            Move("round", (test,), (body,), again, None, "another round", loop.where, number, arm=arm),
            leave,
        ]
        if limit is not None:
            words = f"leave the loop after {loop.at_most:,} round{'s' * (loop.at_most != 1)}"
            self.moves.append(leave._replace(kind="give up", guard=again, words=words, loop=number))

    def _parallel(self, parallel: Parallel, source: int, target: int, context: _Context) -> None:
        waiting = self._location(context.thread)
        entries, ends = [waiting], [waiting]
        for agent, flow in parallel.branches:
            thread = len(self.threads)
            self.threads.append(agent or self.threads[context.thread])
            ends.append(self._location(thread))
            entries.append(self._entry(flow, ends[-1], _Context(thread, {"branch": (ends[-1], 0)}, (), context.arm)))
        self.ends.update(ends[1:])
        self.moves.append(Move("fork", (source,), tuple(entries), words="split", where=parallel.where))
        self.moves.append(Move("join", tuple(ends), (target,), words="all are done", where=parallel.where))

    def _graph(self, graph: Graph, source: int, target: int, context: _Context) -> None:
        entries = {node.name: self._location(context.thread) if n else source for n, node in enumerate(graph.nodes)}
        ways = {node.name: [edge.target for edge in node.edges if edge.target is not None] for node in graph.nodes}
        reached, outer = [graph.nodes[0].name], context
        for name in reached:
            reached += set(ways[name]).difference(reached)
        for node in graph.nodes:
            entry, context = entries[node.name], outer
            if node.name not in reached:
                self.cut_off.append(Arm(f"the node {node.name}", graph.where, graph.origin, outer.arm))
                context = outer._replace(arm=self.cut_off[-1])
            targets = [target if edge.target is None else entries[edge.target] for edge in node.edges]
            if node.body and [edge.condition for edge in node.edges] == [ALWAYS]:
                self._sequence(node.body, entry, targets[0], context)
                continue
            test = self._location(context.thread) if node.body else entry
            self._sequence(node.body, entry, test, context)
            others = Not(AnyOf(tuple(edge.condition for edge in node.edges if edge.condition is not None)))
            for edge, location in zip(node.edges, targets, strict=True):
                way = f"from {node.name} to {edge.target or 'the end'}"
                guard = others if edge.condition is None else edge.condition
                arm = None if guard == ALWAYS else Arm(f"the edge {way}", edge.where, graph.origin, context.arm)
                self.moves.append(Move("edge", (test,), (location,), guard, None, way, edge.where, arm=arm))
