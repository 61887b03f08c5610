"""Searches for lemmas about the suffixes of fair paths. `stabilising_constraints.py` has the rules that they follow by.

After the stabilising constraints of Claessen and Sörensson, "A Liveness Checking Algorithm that Counts" (2012).

Every latch is tried as a signal, which stops a timer bit by bit, from the top. A variable that walks through its
values in some other order, as a phase does, gets signals of its own (`_rank_bits`).

The rules know nothing of what is reachable, so a signal may swing in suffixes that no path has. The search therefore
takes one *case* at a time: values for the signals that have stopped. It leaves the unreachable cases to IC3.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from bmc.circuit.concretisation import last_state
from bmc.circuit.gates import Circuit
from bmc.circuit.simulation import Simulation
from bmc.circuit.system import Run, System
from bmc.engines.liveness.stabilising_constraints import Cube, Lemma, Stops, Suffix, Unfair

#: A closer look sees this many steps on either side of each step.
_CONTEXT = 2
#: A variable with this many different moves is left to its bits.
_MOST_MOVES = 200


class Stabiliser:
    def __init__(self, system: System) -> None:
        self._system, self.suffix = system, Suffix(system, context=0)
        self._search: _CaseSearch | None = _CaseSearch(self.suffix)
        self._lemmas_given = 0
        #: The signals of the first look, and the cases that have been searched.
        self._first_signals = 0
        self._cases: list[Cube] = []

    def new_conditions(self, run: Run | None, deadline: float) -> list[int]:
        """The first call has a quick look. Later ones search the case that `run` ends in, or else an untried one.

        Raises OutOfTime at the deadline, and goes on from there when called again.
        """
        if self._search is None:
            if self.suffix.context == 0:
                self._first_signals = len(self.suffix.stopped)
                self.suffix = Suffix(self._system, _CONTEXT, self.suffix.proof().lemmas)
            case = self._next_case(run, deadline)
            if case is None:
                return []
            self._cases.append(case)
            self._search = _CaseSearch(self.suffix, case, _words(self._system))
        self._search.run(deadline)
        self._search = None
        conditions = self.suffix.conditions[self._lemmas_given :]
        self._lemmas_given += len(conditions)
        return conditions

    def _next_case(self, run: Run | None, deadline: float) -> Cube | None:
        system = self._system
        if run is not None:
            holds = Simulation(system, last_state(system, run, deadline)).holds
            case = tuple([signal if holds(signal) else -signal for signal in self.suffix.stopped])
            if case not in self._cases:
                return case
        if self.suffix.has_step([-system.circuit.all_of(case) for case in self._cases], deadline):
            return self.suffix.stopped_values()[: self._first_signals]
        return None


class _CaseSearch:
    """A signal that stops only in this case is learnt in conjunction with the part of the case that it needs."""

    def __init__(self, suffix: Suffix, case: Cube = (), words: Iterable[tuple[int, ...]] = ()) -> None:
        self._suffix, self._case, self._words = suffix, case, list(words)
        self._stopped = set(suffix.stopped)
        self._fair_values: set[Cube] = set()
        self._tasks: deque[Callable[[float], None]] = deque([self._try_case])
        self._untried_words = deque(self._words)
        self._learnt = True
        self._is_unfair = False

    def run(self, deadline: float) -> None:
        while not self._is_unfair and (self._tasks or self._plan()):
            self._tasks[0](deadline)
            self._tasks.popleft()

    def _plan(self) -> bool:
        """Each lemma may allow more. A word costs the most, so it waits until the latches yield nothing."""
        if self._learnt:
            self._tasks += [partial(self._try_signal, latch) for latch in reversed(list(self._suffix.system.latches))]
            self._untried_words = deque(self._words)
        elif self._untried_words:
            self._tasks.append(partial(self._try_word, self._untried_words.popleft()))
        self._learnt = False
        return bool(self._tasks)

    def _try_case(self, deadline: float) -> None:
        self._is_unfair = self._rules_out(self._case, deadline)

    def _try_signal(self, signal: int, deadline: float) -> None:
        suffix = self._suffix
        if abs(signal) in self._stopped:
            return
        while suffix.may_swing(signal, self._case, deadline):
            if not self._rules_out(suffix.stopped_values(), deadline):
                return
        needed = self._least(self._case, lambda given: suffix.may_swing(signal, given, deadline))
        in_case = suffix.system.circuit.all_of((signal, *needed))
        self._stopped.add(abs(signal))
        if abs(in_case) not in suffix.stopped:
            self._learn(Stops(in_case))

    def _try_word(self, word: tuple[int, ...], deadline: float) -> None:
        if self._stopped.issuperset(word):
            return
        moves = list(islice(self._suffix.moves(word, self._case, deadline), _MOST_MOVES))
        if len(moves) < _MOST_MOVES:
            for signal in _rank_bits(self._suffix.system.circuit, moves):
                self._try_signal(signal, deadline)

    def _rules_out(self, values: Cube, deadline: float) -> bool:
        """Whether these values of stopped signals turn out to be unfair."""
        if values in self._fair_values:
            return False
        for justice in self._suffix.system.justice:

            def allows_justice(given: Cube, justice: int = justice) -> bool:
                return self._suffix.has_step([justice, *given], deadline)

            if not allows_justice(values):
                self._learn(Unfair(self._least(values, allows_justice), justice))
                return True
        self._fair_values.add(values)
        return False

    def _least(self, values: Cube, is_possible: Callable[[Cube], bool]) -> Cube:
        """After a query said no to `values`: a minimal part of them that it still says no to."""
        needed = self._suffix.needed_part(values)
        for value in reversed(needed):
            fewer = tuple([other for other in needed if other != value])
            if value in needed and not is_possible(fewer):
                needed = self._suffix.needed_part(fewer)
        return needed

    def _learn(self, lemma: Lemma) -> None:
        self._suffix.learn(lemma)
        self._fair_values.clear()
        self._learnt = True


def _words(system: System) -> list[tuple[int, ...]]:
    """The narrowest first: they are the quickest to try, and a phase tends to govern a timer."""
    words = [tuple(filter(system.latches.__contains__, word)) for word in system.words]
    return sorted([word for word in words if len(word) > 1], key=len)


def _rank_bits(circuit: Circuit, moves: list[tuple[Cube, Cube]]) -> list[int]:
    """The bits of a variable's rank, highest first: the number of other values that it can still reach.

    No move raises the rank, and a move that cannot be undone lowers it. Without such a move there are no bits.
    """
    targets: defaultdict[Cube, set[Cube]] = defaultdict(set)
    for source, target in moves:
        targets[source].add(target)
    ranks = {}
    for source in list(targets):
        reached, pending = {source}, [source]
        for value in pending:
            pending += targets[value] - reached
            reached |= targets[value]
        ranks[source] = len(reached) - 1
    if all(ranks[source] == ranks.get(target) for source, target in moves):
        return []
    places = reversed(range(max(ranks.values()).bit_length()))
    return [circuit.any_of([circuit.all_of(value) for value in ranks if ranks[value] >> at & 1]) for at in places]
