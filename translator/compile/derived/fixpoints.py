"""Derived facts as defines: stratified least fixed points, unrolled.

Only the ground facts that something asks for are derived, with those that they depend on. Each strongly connected
group of them is then solved on its own. Its facts start out false and are recomputed in rounds, in an order in which
only a few, the feedback facts, are read before they are computed. Every round but the last makes at least one more of
those true, so one round more than there are feedback facts reaches the fixed point in every state.
A large group in which no fact needs two others at once is solved by elimination instead, if that takes fewer terms.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from kripke.digraph import strong_components
from kripke.expr import FALSE, TRUE, Apply, Const, Define, Expr, all_of, any_of, negate, variable
from kripke.text.diagnostics import InputError
from kripke.text.limits import limit
from translator.compile.derived.elimination import elimination_order, linear, solve
from translator.compile.derived.transitive import definition
from translator.compile.draft import BOOLEANS
from translator.compile.grounding.facts import FactVariables
from translator.task import Binding, Condition, Derivation, Fact

#: Up to here, rounds are as small as elimination, and easier to read.
_FEW_ROUNDS = 4


class DerivedFacts:
    def __init__(self, facts: FactVariables, ground: Callable[[Condition, Binding, bool], Expr]) -> None:
        self._facts = facts
        self._draft = facts.draft
        self._ground = ground
        derivations: dict[str, list[Derivation]] = {}
        for derivation in facts.task.domain.derivations:
            derivations.setdefault(derivation.predicate, []).append(derivation)
        self._definitions = {name: definition(own) for name, own in derivations.items()}
        self._solved: dict[Fact, Expr] = {}
        self._named: dict[Fact, Define] = {}
        # While a fact is being solved, a placeholder stands for it in the bodies of others.
        self._placeholders: dict[Fact, Expr] = {}
        self._stands_for: dict[Expr, Fact] = {}
        self._unground: list[Fact] = []

    def defines(self, predicate: str) -> bool:
        return predicate in self._definitions

    def expr(self, fact: Fact, fold: bool) -> Expr:
        if fact not in self._solved:
            if self._placeholders:
                return self._placeholder(fact)
            self._solve(fact)
        value = self._solved[fact]
        if fold or not isinstance(value, Const):
            return value
        if fact not in self._named:
            self._named[fact] = self._define(fact, value)
        return self._named[fact]

    def _placeholder(self, fact: Fact) -> Expr:
        if fact not in self._placeholders:
            self._placeholders[fact] = variable("", BOOLEANS)
            self._stands_for[self._placeholders[fact]] = fact
            self._unground.append(fact)
        return self._placeholders[fact]

    def _solve(self, root: Fact) -> None:
        bodies: dict[Fact, Expr] = {}
        reads: dict[Fact, dict[Fact, bool]] = {}
        self._placeholder(root)
        while self._unground:
            fact = self._unground.pop()
            bodies[fact] = self._body(fact)
            reads[fact] = self._reads(bodies[fact])
        values: dict[Expr, Expr] = {}
        for group in strong_components(reads, reads.__getitem__):
            self._solve_group(group, bodies, reads, values)
        self._placeholders.clear()
        self._stands_for.clear()

    def _body(self, fact: Fact) -> Expr:
        if not self._facts.reach.may_derive(fact):
            return FALSE
        options = []
        derivations, transitive_among = self._definitions[fact.predicate]
        for derivation in derivations:
            binding: dict[str, str] = {}
            if len(derivation.parameters) == len(fact.arguments) and all(
                self._facts.objects.fits(argument, types) and binding.setdefault(name, argument) == argument
                for (name, types), argument in zip(derivation.parameters, fact.arguments, strict=True)
            ):
                options.append(self._ground(derivation.condition, binding, True))
            if transitive_among is not None:
                options += self._chains(fact, derivation, transitive_among)
        return any_of(options)

    def _chains(self, fact: Fact, link: Derivation, among: tuple[str, ...]) -> Iterator[Expr]:
        """The ways for a transitive fact to hold by a first link from this derivation, and any more after it."""
        fits, (start, end) = self._facts.objects.fits, fact.arguments
        first, second = link.parameters
        if fits(start, first.types) and fits(start, among) and fits(end, among):
            for binding in self._facts.bindings([second], link.condition, True, {first.name: start}):
                middle = binding[second.name]
                if fits(middle, among) and (holds := self._ground(link.condition, binding, True)) is not FALSE:
                    yield all_of([holds, self.expr(Fact(fact.predicate, (middle, end)), True)])

    def _reads(self, body: Expr) -> dict[Fact, bool]:
        """The unsolved facts in a body, and whether each is ever read under a negation."""
        reads: dict[Fact, bool] = {}
        pending = [(body, False)]
        while pending:
            expr, negated = pending.pop()
            if isinstance(expr, Apply):
                pending += [(part, negated != (expr.operator == "!")) for part in expr.arguments]
            elif expr in self._stands_for:
                reads[self._stands_for[expr]] = negated or reads.get(self._stands_for[expr], False)
        return reads

    def _solve_group(
        self,
        group: Sequence[Fact],
        bodies: Mapping[Fact, Expr],
        reads: Mapping[Fact, Mapping[Fact, bool]],
        values: dict[Expr, Expr],
    ) -> None:
        rounds = len(self._feedback(group, reads)) + 1
        if rounds > _FEW_ROUNDS and self._eliminate(group, bodies, values, rounds * sum(len(reads[f]) for f in group)):
            return
        values.update(dict.fromkeys([self._placeholders[fact] for fact in group], FALSE))
        for number in range(1, rounds + 1):
            for fact in group:
                self._draft.spend(len(reads[fact]) + 1)
                value = _with_values(bodies[fact], values)
                if not isinstance(value, Const):
                    value = self._define(fact, value, number if number < rounds else None)
                values[self._placeholders[fact]] = self._solved[fact] = value

    def _eliminate(
        self, group: Sequence[Fact], bodies: Mapping[Fact, Expr], values: dict[Expr, Expr], most_terms: int
    ) -> bool:
        """Solves the group, unless it is not linear or would take more terms."""
        unknowns = {self._placeholders[fact]: fact for fact in group}
        rows = {}
        for unknown, fact in unknowns.items():
            if (row := linear(_with_values(bodies[fact], values), unknowns)) is None:
                return False
            rows[unknown] = row
        if (order := elimination_order(rows, min(most_terms, limit("expansion")))) is None:
            return False
        for unknown, value in solve(rows, order, self._name_part).items():
            values[unknown] = self._solved[unknowns[unknown]] = value
        return True

    def _name_part(self, unknown: Expr, value: Expr, key: Expr | None) -> Expr:
        self._draft.spend(len(value.operands) + 1)
        fact = self._stands_for[unknown]
        if key is None:
            return value if isinstance(value, Const) else self._define(fact, value)
        if not isinstance(value, Apply):
            return value
        given = "" if key is TRUE else f" if {self._facts.words(self._stands_for[key])}"
        name = " ".join((fact.predicate, *fact.arguments, "way"))
        return self._draft.define(name, value, f"enough for {self._facts.words(fact)}{given}")

    def _feedback(self, group: Sequence[Fact], reads: Mapping[Fact, Mapping[Fact, bool]]) -> set[Fact]:
        place = {fact: number for number, fact in enumerate(group)}
        feedback = set()
        for fact in group:
            for other, negated in reads[fact].items():
                if negated and other in place:
                    message = f"the derived fact '{self._facts.words(other)}' depends on its own negation"
                    raise InputError.at(None, message, "unsupported")
                if place.get(other, -1) >= place[fact]:
                    feedback.add(other)
        return feedback

    def _define(self, fact: Fact, value: Expr, in_round: int | None = None) -> Define:
        suffix = "" if in_round is None else f" round {in_round}"
        name = " ".join((fact.predicate, *fact.arguments))
        return self._draft.define(name + suffix, value, f"{self._facts.words(fact)} (derived{suffix and ','}{suffix})")


def _with_values(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    if not isinstance(expr, Apply) or expr.operator not in ("!", "&", "|"):
        return values.get(expr, expr)
    parts = [_with_values(part, values) for part in expr.arguments]
    return negate(parts[0]) if expr.operator == "!" else all_of(parts) if expr.operator == "&" else any_of(parts)
