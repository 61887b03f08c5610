"""The dialogue of `planproof simulate --interactive`. It runs on standard error, so the trace can be piped."""

from __future__ import annotations

from itertools import islice
from random import Random

from kripke.text.diagnostics import InputError
from kripke.trace import Trace
from planproof.cli.terminal import read_line, show_error, tell
from planproof.reports.text.trace import settings
from planproof.stepping.model import LoadedModel
from planproof.stepping.parts import State, Step, steps_of

_MOST_LISTED = 20
_HELP = "Answer with a number, a condition such as x > 2, nothing for a random choice, undo or quit."


def both(first: str | None, second: str | None) -> str | None:
    """The conjunction of two conditions, either of which may be absent. A condition may end in a comment."""
    return f"({first}\n) & ({second}\n)" if first and second else first or second


class Chooser:
    def __init__(self, model: LoadedModel, start: str | None, where: str | None, trans: str | None, seed: int) -> None:
        self._model, self._start, self._where, self._trans = model, start, where, trans
        self._seeds = Random(seed)
        #: The first leads to the initial state, and has no inputs.
        self._path: list[Step] = []

    def run(self, most_steps: int | None) -> Trace:
        """Asks until the user quits, the input ends, or the trace has that many steps."""
        some_start = self._random().state
        self._model.walk(0, some_start, where=self._where, trans=self._trans)
        tell(_HELP)
        while (most_steps is None or len(self._path) <= most_steps) and self._choose():
            pass
        return self._model.trace(self._path[0].state if self._path else some_start, self._path[1:])

    def _choose(self) -> bool:
        """Takes or undoes one step. False if the user is done."""
        condition, options = None, self._options(None)
        if not self._path and len(options) == 1:
            self._path.append(options[0])
            return True
        self._list(options)
        while (answer := read_line("> ")) not in (None, "quit"):
            if answer == "undo":
                del self._path[-1:]
                return True
            if not options:
                tell("No step can be taken: undo or quit.")
            elif not answer:
                self._path.append(self._random(condition))
                return True
            elif answer.isdecimal():
                numbered = {str(number): option for number, option in enumerate(options[:_MOST_LISTED])}
                if answer in numbered:
                    self._path.append(numbered[answer])
                    return True
                tell(f"The choices count from 0 to {len(numbered) - 1}.")
            elif narrowed := self._narrowed(condition, answer):
                condition, options = both(condition, answer), narrowed
                if len(options) == 1:
                    self._path.append(options[0])
                    return True
                self._list(options)
        return False

    def _narrowed(self, condition: str | None, answer: str) -> list[Step]:
        try:
            # It is read alone first, so that an error points into what was typed.
            if self._path:
                self._model.successors(self._path[-1].state, answer)
            else:
                self._model.initial_states(answer)
            options = self._options(both(condition, answer))
        except InputError as error:
            show_error(error.diagnostic)
            tell(_HELP)
            return []
        if not options:
            tell("No choice satisfies that.")
        return options

    def _options(self, condition: str | None) -> list[Step]:
        """One more than are listed, if there are that many."""
        if self._path:
            steps = self._model.successors(self._path[-1].state, both(self._where, condition), self._trans)
        else:
            steps = (Step({}, state) for state in self._model.initial_states(both(self._start, condition)))
        return list(islice(steps, _MOST_LISTED + 1))

    def _random(self, condition: str | None = None) -> Step:
        seed = self._seeds.getrandbits(32)
        if not self._path:
            return Step({}, self._model.random_state(both(self._start, condition), seed=seed))
        where = both(self._where, condition)
        leg = self._model.walk(1, self._path[-1].state, where=where, trans=self._trans, seed=seed)
        return steps_of(leg)[0]

    def _list(self, options: list[Step]) -> None:
        before: State = self._path[-1].state if self._path else {}
        tell(f"state {len(self._path) - 1}: {', '.join(settings(before))}" if self._path else "initial states:")
        for number, (inputs, state) in enumerate(options[:_MOST_LISTED]):
            changes = settings({name: value for name, value in state.items() if before.get(name) != value})
            cause = f"{', '.join(settings(inputs))} -> " if inputs else ""
            tell(f"{number:>4}) {cause}{', '.join(changes) or 'no change'}")
        if len(options) > _MOST_LISTED:
            tell("      and more: a condition narrows the list")
        if not options:
            tell("      no step leaves this state" + " under the conditions" * bool(self._where or self._trans))
