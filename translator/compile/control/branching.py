"""The sequencer of a plan that branches or loops: a program counter for each thread of its control-flow graph.

Each transition of the model is one move of the graph. A test is a move but no step, so the rules' monitors rest on it.
Where several moves are possible, the inputs `pick` and `choice` say which, and else the first is made.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from kripke.evaluation.evaluator import Evaluator
from kripke.expr import FALSE, TRUE, Expr, Var, all_of, any_of, apply, case, const, negate
from kripke.trace import Trace
from kripke.values import EnumDomain, RangeDomain
from translator.compile.control.sequencers import Schedule
from translator.compile.draft import ModelDraft
from translator.flow import END, FlowGraph, Move
from translator.task import Condition, Flow


class FlowSequencer:
    in_order = False

    def __init__(self, flow: Flow, draft: ModelDraft) -> None:
        self.graph = graph = FlowGraph(flow)
        self.draft = draft
        draft.spend(len(graph.moves))
        self._symbols = [draft.symbol("done" if at == END else f"at_{at}") for at in range(len(graph.thread_at))]
        self._idle = draft.symbol("idle")
        self.counters = [self._program_counter(thread) for thread in range(len(graph.threads))]
        #: For each location, that its thread is there.
        self.at: list[Expr] = [
            apply("=", self.counters[thread], symbol)
            for thread, symbol in zip(graph.thread_at, self._symbols, strict=True)
        ]
        self._rounds = self._round_counters()
        #: For each move: its guard holds; it is possible; it is made now.
        self.guards: list[Expr] = []
        self.enabled: list[Expr] = []
        self.made: list[Expr] = []
        #: For each thread, that it can move, and that the turn is its own.
        self.able: list[Expr] = []
        self.turns: list[Expr] = []

    def read_tests(self, ground: Callable[[Condition], Expr]) -> None:
        """Call this before `schedule`."""
        self.guards = [ground(move.guard) for move in self.graph.moves]

    def schedule(self, applicable: Sequence[Expr], titles: Sequence[str]) -> Schedule:
        graph, define = self.graph, self.draft.define
        can = [define(f"can_{index + 1}", applicable[index], title) for index, title in enumerate(titles)]
        self.enabled = [self._enabled(move, guard) for move, guard in zip(graph.moves, self.guards, strict=True)]
        self._take_turns()
        due: list[Expr] = [FALSE] * len(can)
        does = due.copy()
        for number, (move, picked) in enumerate(zip(graph.moves, self._picked(), strict=True)):
            chosen = all_of([picked, self.turns[graph.thread_of(move)]])
            if move.step is None:
                line = f" (line {move.where.line})" if move.where else ""
                self.made.append(define(f"move_{number + 1}", chosen, move.words + line))
            else:
                self.made.append(define(f"do_{move.step + 1}", all_of([chosen, can[move.step]])))
                due[move.step], does[move.step] = self.enabled[number], self.made[-1]
        self._assign_counters()
        finished = define("finished", self.at[END], "the plan has ended")
        stuck = any_of([all_of([is_due, negate(able)]) for is_due, able in zip(due, can, strict=True)])
        unblocked = all_of([negate(stuck), any_of([finished, *self.able])])
        return Schedule(
            due,
            does,
            finished,
            define("no_step", negate(any_of(does)), "this transition is a test, or the plan is at rest"),
            define("unblocked", unblocked, "every step that is due can be done, and there is no deadlock"),
        )

    def order(self, trace: Trace) -> list[int]:
        steps = [self.graph.moves[number].step for number in self.moves_made(trace) if number is not None]
        return [step for step in steps if step is not None]

    def moves_made(self, trace: Trace) -> list[int | None]:
        """The move of each transition, or None where the run is at rest."""
        evaluator, moves = Evaluator(trace.initial), []
        for state, inputs, change in zip(trace.walk(), trace.inputs, trace.changes, strict=False):
            evaluator.update(inputs)
            near = [number for location in self.locations(state) for number in self.graph.leaving[location]]
            moves.append(next((number for number in near if evaluator.value(self.made[number])), None))
            evaluator.update(change)
        return moves

    def locations(self, state: Mapping[str, object]) -> list[int]:
        """Where the running threads stand."""
        values = [state[counter.name] for counter in self.counters]
        return [self._location_of[value] for value in values if value != self._idle.value]

    def _program_counter(self, thread: int) -> Var:
        graph = self.graph
        self._location_of: dict[object, int] = {symbol.value: at for at, symbol in enumerate(self._symbols)}
        own = [symbol for symbol, owner in zip(self._symbols, graph.thread_at, strict=True) if owner == thread]
        domain = EnumDomain(tuple(str(symbol.value) for symbol in [self._idle] * bool(thread) + own))
        if not thread:
            return self.draft.variable("stage", "where the plan stands", domain, initial=self._symbols[graph.start])
        name = graph.threads[thread] or f"branch {thread}"
        return self.draft.variable(f"stage of {name}", f"where {name} stands", domain, initial=self._idle)

    def _round_counters(self) -> dict[int, Var]:
        """Loops that are never under way together share a variable."""
        sharing: dict[tuple[int, int], dict[int, int]] = {}
        for loop, (limit, _, thread, depth) in enumerate(self.graph.counters):
            if limit is not None:
                sharing.setdefault((thread, depth), {})[loop] = limit
        rounds: dict[int, Var] = {}
        for limits in sharing.values():
            domain = RangeDomain(0, max(1, *limits.values()))
            variable = self.draft.variable("rounds", "how often a loop has gone round", domain, initial=const(0))
            rounds |= dict.fromkeys(limits, variable)
        return rounds

    def _enabled(self, move: Move, guard: Expr) -> Expr:
        needs = [*[self.at[source] for source in move.sources], guard]
        if move.loop in self._rounds:
            limit = const(self.graph.counters[move.loop].limit or 0)
            needs.append(apply("<" if move.kind == "round" else ">=", self._rounds[move.loop], limit))
        return all_of(needs)

    def _take_turns(self) -> None:
        graph, draft = self.graph, self.draft
        own: list[list[Expr]] = [[] for _ in graph.threads]
        for move, enabled in zip(graph.moves, self.enabled, strict=True):
            own[graph.thread_of(move)].append(enabled)
        self.able = [draft.define("can_move", any_of(moves)) for moves in own]
        if len(own) == 1:
            self.turns = [TRUE]
            return
        pick = draft.variable("pick", "the thread that the scheduler prefers", RangeDomain(1, len(own)), role="input")
        self.turns = [draft.define("turn", turn) for turn in _one_of(self.able, pick)]

    def _picked(self) -> list[Expr]:
        """For each move, that its thread would make it. The guards of any other test exclude one another."""
        graph, picked = self.graph, list(self.enabled)
        free = [moves for moves in graph.leaving if len(moves) > 1 and graph.moves[moves[0]].kind in ("choice", "edge")]
        if free:
            domain = RangeDomain(1, max(map(len, free)))
            choice = self.draft.variable("choice", "the way that is preferred, of several", domain, role="input")
            for moves in free:
                for number, taken in zip(moves, _one_of([self.enabled[n] for n in moves], choice), strict=True):
                    picked[number] = taken
        return picked

    def _assign_counters(self) -> None:
        graph = self.graph
        branches: dict[Var, list[tuple[Expr, Expr]]] = {var: [] for var in (*self.counters, *self._rounds.values())}
        for move, made in zip(graph.moves, self.made, strict=True):
            for source in move.sources[1:]:
                branches[self.counters[graph.thread_at[source]]].append((made, self._idle))
            for target in move.targets:
                branches[self.counters[graph.thread_at[target]]].append((made, self._symbols[target]))
            for loop in move.leaves:
                if loop in self._rounds:
                    branches[self._rounds[loop]].append((made, const(0)))
            if move.kind == "round" and move.loop in self._rounds:
                rounds = self._rounds[move.loop]
                branches[rounds].append((made, apply("+", rounds, const(1))))
        for variable, changes in branches.items():
            self.draft.next_values[variable] = case([*changes, (TRUE, variable)]) if changes else variable


def _one_of(possible: Sequence[Expr], preferred: Var) -> list[Expr]:
    """For each option, that it is taken: it is the preferred one, or that is not possible and this is the first."""
    wanted = [all_of([apply("=", preferred, const(number)), each]) for number, each in enumerate(possible, 1)]
    taken, undecided = [], negate(any_of(wanted))
    for is_wanted, is_possible in zip(wanted, possible, strict=True):
        taken.append(any_of([is_wanted, all_of([undecided, is_possible])]))
        undecided = all_of([undecided, negate(is_possible)])
    return taken
