"""PDDL3's constraints, hard and soft, as temporal rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from kripke.text.suggestions import did_you_mean
from ltl.formula import Always, And, Atom, Eventually, Implies, Not, Once, Until, Yesterday
from translator.expressions import Apply, Constant
from translator.patterns import Pattern, RuleFormula
from translator.pddl.forms import Form
from translator.pddl.formulas import MODALITIES, FormulaReader, Parameters, names_of, number
from translator.task import Holds, Number, Preference, Rule
from translator.timing.quantities import NOW


def at_end(condition: RuleFormula) -> RuleFormula:
    return Pattern("at end", condition).formula()


def _time_is(sign: str, time: Number) -> RuleFormula:
    return Atom(Holds(Apply(sign, (NOW, Constant(time)))))


def _within(deadline: Number, p: RuleFormula) -> RuleFormula:
    in_time = _time_is("<=", deadline)
    return Until(in_time, And((p, in_time)))


def _held_from(start: Number, inside: RuleFormula, p: RuleFormula) -> RuleFormula:
    """A state lasts until the next one, so the one that is in force at `start` counts, though it began earlier."""
    early = _time_is("<=", start)
    in_force = Implies(And((Not(early), Yesterday(early))), Yesterday(p))
    return And((Always(Implies(inside, p)), Always(in_force), at_end(Implies(early, p))))


#: Each modal operator: how many times and how many conditions it takes, and its meaning over the states of a plan.
_MEANINGS: dict[str, tuple[int, int, Callable[..., RuleFormula]]] = {
    "always": (0, 1, Always),
    "sometime": (0, 1, Eventually),
    "at end": (0, 1, at_end),
    "at-most-once": (0, 1, lambda p: Pattern("at most once", p).formula()),
    "sometime-after": (0, 2, lambda p, q: Always(Implies(p, Eventually(q)))),
    # Strict: q must hold in an earlier state than p, not in the same one.
    "sometime-before": (0, 2, lambda p, q: Always(Implies(p, Yesterday(Once(q))))),
    "within": (1, 1, _within),
    # The time goes in `Rule.within`.
    "always-within": (1, 2, lambda _, p, q: Always(Implies(p, Eventually(q)))),
    "hold-during": (2, 1, lambda t, u, p: _held_from(t, And((_time_is(">=", t), _time_is("<", u))), p)),
    "hold-after": (1, 1, lambda t, p: _held_from(t, _time_is(">", t), p)),
}


def read_constraints(reader: FormulaReader, sections: Sequence[Form]) -> tuple[list[Rule], list[Preference]]:
    """One rule for each modal operator under `:constraints`, `and` and `forall`."""
    rules, preferences = [], []
    for form, bound in [leaf for section in sections for leaf in reader.leaves(section)]:
        if preference := reader.preference(form):
            name, body = preference
            wanted = tuple([_rule(reader, *leaf) for leaf in reader.leaves(body, bound)])
            preferences.append(Preference(name, wanted, len(bound)))
        else:
            rules.append(_rule(reader, form, bound))
    return rules, preferences


def _rule(reader: FormulaReader, form: Form, parameters: Parameters) -> Rule:
    head = "at end" if form.items[:2] == ["at", "end"] else form.head
    if head not in _MEANINGS:
        raise reader.file.error(form, 0, f"a constraint cannot start with {head!r}{did_you_mean(head, MODALITIES)}")
    time_count, count, meaning = _MEANINGS[head]
    times = []
    for index in range(1, time_count + 1):
        if (time := number(reader.file.word(form, index, "a time"))) is None:
            raise reader.file.error(form, index, f"expected a number, for the time of `{head}`")
        times.append(time)
    parts = reader.operands(form, count, len(head.split()) + time_count)
    atoms = [Atom(reader.condition(part, names_of(parameters))) for part in parts]
    within = times[0] if head == "always-within" else None
    return Rule(reader.file.text(form), meaning(*times, *atoms), parameters, within=within)
