"""What the rules read of data: a label on each state for each condition, and on each step for each `Did` with one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import product

from kripke.expr import TRUE, Expr, all_of, any_of, apply, case, const, negate
from kripke.values import RangeDomain
from ltl.formula import atoms
from translator.compile.data.evaluator import Evaluator, Sides
from translator.compile.draft import BOOLEANS
from translator.compile.grounding.facts import FactVariables
from translator.data_use import hears_turns
from translator.task import Binding, Condition, Did, Rule, Step
from translator.values import Unknown
from translator.wording.phrasing import condition_words

#: An atom of a rule, and the objects that the rule's parameters stand for.
_Atom = tuple[Condition | Did, tuple[tuple[str, str], ...]]


class Watching:
    def __init__(
        self, rules: Iterable[Rule], facts: FactVariables, evaluator: Evaluator, reads: set[Hashable], in_order: bool
    ) -> None:
        self._facts = facts
        self._evaluator = evaluator
        self._reads = reads
        self._in_order = in_order
        self._patterns: defaultdict[str, dict[_Atom, Did]] = defaultdict(dict)
        #: How each pattern's condition stands at each step that fits it otherwise.
        self.sightings: defaultdict[_Atom, dict[int, Sides]] = defaultdict(dict)
        #: In a sequence: each condition with how it stands at the start, as step -1, and after each step that matters.
        self._numbers: dict[_Atom, int] = {}
        self._histories: list[tuple[Condition, Binding, dict[int, Sides]]] = []
        self._readers: defaultdict[Hashable, set[int]] = defaultdict(set)
        self._labels: dict[int, Sides] = {}
        self._rule_names: defaultdict[_Atom, list[str]] = defaultdict(list)
        #: For each rule that reads a value which is not known, such a value.
        self.doubts: dict[str | None, Unknown] = {}
        #: How each condition of a rule that hears turns stands after each: by the step that follows, and its place.
        self.hearings: dict[_Atom, defaultdict[int, dict[int, Sides]]] = {}
        for rule in rules:
            names, hears = [parameter.name for parameter in rule.parameters], hears_turns(rule, facts.task.domain)
            for atom in atoms(rule.formula) if hears else filter(evaluator.has_data, atoms(rule.formula)):
                for row in product(*[facts.objects.members(parameter.types) for parameter in rule.parameters]):
                    facts.draft.spend(1)
                    key = atom, tuple(zip(names, row, strict=True))
                    self._rule_names[key].append(rule.name)
                    if hears and not isinstance(atom, Did):
                        self.hearings[key] = defaultdict(dict)
                    if not evaluator.has_data(atom):
                        continue
                    if isinstance(atom, Did):
                        self._patterns[atom.action][key] = atom
                    elif in_order and key not in self._numbers:
                        self._numbers[key] = len(self._histories)
                        self._histories.append((atom, dict(key[1]), {}))
                        self._look(self._numbers[key], -1)

    def sight(self, index: int, step: Step, binding: Binding) -> None:
        for key, did in self._patterns.get(step.action, {}).items():
            own = dict(key[1])
            wanted = zip(did.arguments or (), step.arguments, strict=False)
            if did.where is not None and all(name is None or own.get(name, name) == got for name, got in wanted):
                self.sightings[key][index] = self._evaluator.sides(did.where, {**binding, **own})
                self._note_doubt(key)

    def hear(self, index: int, place: int) -> None:
        for key, found in self.hearings.items():
            assert not isinstance(key[0], Did)
            found[index][place] = self._evaluator.sides(key[0], dict(key[1]), bool(key[1]))
            self._note_doubt(key)

    def changed(self, index: int, written: Iterable[Hashable]) -> None:
        if self._readers:
            for number in sorted({number for each in written for number in self._readers.pop(each, ())}):
                self._look(number, index)

    def label(self, condition: Condition, binding: Binding, does: Sequence[Expr]) -> Sides:
        """How the condition stands, in whichever state."""
        if not self._in_order:
            self._evaluator.doubt, earlier = None, self._evaluator.doubt
            sides = self._evaluator.sides(condition, binding)
            self._note_doubt((condition, tuple(binding.items())))
            self._evaluator.doubt = earlier
            return sides
        number = self._numbers[condition, tuple(binding.items())]
        if number not in self._labels:
            words = condition_words(self._facts.task.domain, condition, binding)
            self._labels[number] = self._label(words, self._histories[number][2], does)
        return self._labels[number]

    def _note_doubt(self, key: _Atom) -> None:
        if self._evaluator.doubt is not None:
            for name in self._rule_names[key]:
                self.doubts.setdefault(name, self._evaluator.doubt)
        self._evaluator.doubt = None

    def _label(self, words: str, history: dict[int, Sides], does: Sequence[Expr]) -> Sides:
        forms = sorted(dict.fromkeys(history.values()), key=lambda sides: sides[0] is TRUE)
        if len(forms) == 1:
            return forms[0]
        draft, is_flag = self._facts.draft, len(forms) == 2
        codes = {sides: const(bool(at) if is_flag else at) for at, sides in enumerate(forms)}
        domain = BOOLEANS if is_flag else RangeDomain(0, len(forms) - 1)
        comment = words if is_flag and forms[1][0] is TRUE else f"on what it depends whether {words}"
        label = draft.variable("label", comment, domain, initial=codes[history[-1]])
        changes = [(does[index], codes[sides]) for index, sides in history.items() if index >= 0]
        draft.next_values[label] = case([*changes, (TRUE, label)])
        due = [negate(label), label] if is_flag else [apply("=", label, code) for code in codes.values()]
        true, false = [
            any_of([all_of([at, sides[side]]) for at, sides in zip(due, forms, strict=True)]) for side in (0, 1)
        ]
        return true, false

    def _look(self, number: int, index: int) -> None:
        condition, binding, history = self._histories[number]
        self._reads.clear()
        sides = self._evaluator.sides(condition, binding, bool(binding), settle=True)
        self._note_doubt((condition, tuple(binding.items())))
        for read in self._reads:
            self._readers[read].add(number)
        if sides != next(reversed(history.values()), None):
            history[index] = sides
