"""Named patterns of rules, and their meaning as finite-trace formulas.

A pattern says that something holds always, never, eventually or at most once, within a stretch of the
run that `after` opens and `until` closes. Position i of a run holds both step i and the state that it
produces, and the step is the earlier of the two. That decides which ends belong to the stretch:

- It opens at a position where `after` holds, but steps count only from the next one.
- It closes before the position where `until` holds, but the step that made a fact true came before that fact.
"""

from __future__ import annotations

from itertools import product
from typing import Literal, NamedTuple, get_args

from ltl.formula import Always, And, Atom, Eventually, Formula, Implies, Next, Not, Or, Release, Truth, subformulas
from translator.task import Condition, Did, Fact

RuleFormula = Formula[Condition | Did]
Kind = Literal["always", "never", "eventually", "at most once", "at end"]
KINDS: tuple[Kind, ...] = get_args(Kind)
#: A pattern nests once for each step or time that it counts.
MOST_COUNTED = 100
_COUNTING: tuple[Kind, ...] = ("at most once", "eventually")
_BOUNDED: tuple[Kind, ...] = ("eventually", "never", "always")


class Pattern(NamedTuple):
    """`until` need never come. "at end" takes neither `after` nor `until`."""

    kind: Kind
    subject: RuleFormula
    after: RuleFormula | None = None
    until: RuleFormula | None = None
    #: How often, in place of once: at least for "eventually", and at most for "at most once".
    times: int = 1
    #: In place of `until`: the stretch closes after this many steps.
    within: int | None = None

    def formula(self) -> RuleFormula:
        if self.kind == "at end":
            return Eventually(And((self.subject, Not(Next(Truth(True))))))
        about_steps = _mentions_step(self.subject)
        closes_late = about_steps and self.until is not None and not _mentions_step(self.until)

        def throughout(formula: RuleFormula) -> RuleFormula:
            if self.within is not None:
                rest = formula
                for _ in range(self.within - (self.after is not None and about_steps)):
                    rest = And((formula, Not(Next(Not(rest)))))
                return rest
            if self.until is None:
                return Always(formula)
            return Release(self.until, formula if closes_late else Or((formula, self.until)))

        def from_next_step(formula: RuleFormula) -> RuleFormula:
            later = Not(Next(Not(formula)))
            return later if self.until is None else Or((self.until, later))

        absent = throughout(Not(self.subject))
        body = throughout(self.subject) if self.kind == "always" else absent
        # "At least n times" is the negation of "at most n - 1 times".
        for _ in range(self.times - (self.kind != "at most once")):
            rest = from_next_step(body) if about_steps else throughout(Implies(Not(self.subject), body))
            body = throughout(Implies(self.subject, rest))
        if self.after is not None and about_steps:
            body = from_next_step(body)
        if self.kind == "eventually":
            unbounded = self.until is None and self.within is None
            body = Eventually(self.subject) if body is absent and unbounded else Not(body)
        return body if self.after is None else Always(Implies(self.after, body))


def _mentions_step(formula: RuleFormula) -> bool:
    return any(isinstance(node, Atom) and isinstance(node.value, Did) for node in subformulas(formula))


def recognise(formula: RuleFormula) -> Pattern | None:
    """The pattern whose formula this is, if any. `always` is tried last, since it fits the most."""
    subjects: list[RuleFormula] = [Atom(Fact("subject")), Atom(Did("subject"))]
    afters: list[RuleFormula | None] = [Atom(Fact("after")), None]
    untils: list[RuleFormula | None] = [Atom(Fact("until")), Atom(Did("until")), None]
    # Each further time or step that a pattern counts takes a temporal operator.
    most = sum(isinstance(node, Next | Always | Release) for node in subformulas(formula))
    counts = range(min(most + 1, MOST_COUNTED), 1, -1)
    shapes: list[tuple[Kind, int, int | None]] = [
        *product(_COUNTING, counts, [None]),
        *product(_BOUNDED, [1], counts),
        *product(reversed(KINDS), [1], [None]),
    ]
    for (kind, times, within), subject, after, until in product(shapes, subjects, afters, untils):
        if within and until:
            continue
        holes = _match(Pattern(kind, subject, after, until, times, within).formula(), formula)
        if holes is None or any(hole and hole not in holes for hole in (after, until)):
            continue
        if all(_mentions_step(holes[hole]) == _mentions_step(hole) for hole in (subject, until) if hole):
            return Pattern(kind, holes[subject], after and holes[after], until and holes[until], times, within)
    return None


def _match(template: RuleFormula, formula: RuleFormula) -> dict[RuleFormula, RuleFormula] | None:
    """What stands in `formula` where `template` has atoms, if the two are otherwise alike."""
    holes: dict[RuleFormula, RuleFormula] = {}
    pending = [(template, formula)]
    while pending:
        wanted, found = pending.pop()
        if isinstance(wanted, Atom):
            if holes.setdefault(wanted, found) is not found:
                return None
        elif _shape(wanted) == _shape(found):
            pending += zip(wanted.operands, found.operands, strict=True)
        else:
            return None
    return holes


def _shape(node: RuleFormula) -> tuple[type, int, bool]:
    return type(node), len(node.operands), isinstance(node, Truth) and node.value
