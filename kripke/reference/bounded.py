"""The bounded semantics of LTL, by trying every path of exactly k steps.

A counterexample of k steps is one of two things.

- A lasso: state k repeats an earlier state, the loop is fair, and the formula is false on that infinite path.
- A prefix, only if the model has no fairness constraint: its k + 1 states alone show the formula to be false.

An atom that reads an input or `next` counts as `X m`, where the monitor m is a state variable that starts TRUE and
then holds the atom's value on the step just taken. So a lasso must repeat its monitors too, as in NuSMV.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from kripke.expr import Expr
from kripke.reference.graph import Budget, Letter, StateGraph, Step
from kripke.trace import Trace
from ltl.formula import Formula, Not, atoms
from ltl.semantics import holds_on_lasso, witnessed_by_prefix


class _Path(NamedTuple):
    """All that matters about a path. Paths that agree on it need not be told apart."""

    #: One for each step taken.
    letters: tuple[Letter, ...]
    end: int
    #: The position and the state where the path's loop is to start, once that is chosen.
    loop: tuple[int, int] | None


def counterexamples_by_bound(
    graph: StateGraph, formula: Formula[Expr], budget: Budget | None = None
) -> Iterator[Trace | None]:
    """For k = 0, 1, 2 and so on, a counterexample of exactly k steps, or None. Ends only with TooLarge."""
    budget = budget or Budget()
    judge = _Judge(graph, formula)
    moves = graph.moves(list(dict.fromkeys([*atoms(formula), *graph.model.fairness_conditions()])))
    paths: dict[_Path, tuple[Step, ...]] = {_Path((), state, None): () for state in graph.initial}
    while True:
        found = next(filter(judge.is_counterexample, paths), None)
        if found is None:
            yield None
        else:
            steps = paths[found]
            yield graph.trace(steps[0].source if steps else found.end, steps, found.loop[0] if found.loop else None)
        longer: dict[_Path, tuple[Step, ...]] = {}
        for path, steps in paths.items():
            for loop in [path.loop] if path.loop else [None, (len(steps), path.end)]:
                budget.spend(len(moves[path.end]))
                for letter, step in moves[path.end]:
                    longer.setdefault(_Path((*path.letters, letter), step.target, loop), (*steps, step))
        paths = longer


class _Judge:
    def __init__(self, graph: StateGraph, formula: Formula[Expr]) -> None:
        self._model = graph.model
        self._violation = Not(formula)
        listed = atoms(formula)
        self._monitored = frozenset(atom for atom in listed if atom.reads)
        self._state_letters = [graph.state_letter(state, listed) for state in range(len(graph.states))]
        self._harmless: set[tuple[tuple[Letter, ...], int | Letter]] = set()

    def is_counterexample(self, path: _Path) -> bool:
        if path.loop is not None and path.loop[1] != path.end:
            return False
        ending = self._state_letters[path.end] if path.loop is None else path.loop[0]
        if (path.letters, ending) in self._harmless:
            return False
        if self._lasso(path.letters, ending) if isinstance(ending, int) else self._prefix([*path.letters, ending]):
            return True
        self._harmless.add((path.letters, ending))
        return False

    def _prefix(self, letters: list[Letter]) -> bool:
        return not self._model.fairness_conditions() and witnessed_by_prefix(self._violation, letters, self._monitored)

    def _lasso(self, letters: tuple[Letter, ...], loop_start: int) -> bool:
        monitors = [self._monitored, *(letter & self._monitored for letter in letters)]
        recurring = frozenset[Expr]().union(*letters[loop_start:])
        return (
            monitors[loop_start] == monitors[-1]
            and recurring.issuperset(self._model.justice)
            and all(response in recurring for trigger, response in self._model.compassion if trigger in recurring)
            and holds_on_lasso(self._violation, letters, loop_start)
        )
