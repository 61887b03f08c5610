"""A durative action: its conditions and effects, sorted by when they apply."""

from __future__ import annotations

from collections.abc import Mapping

from translator.expressions import Apply, Expression, Variable
from translator.pddl.forms import Form
from translator.pddl.formulas import FormulaReader, Parameters, for_all, names_of
from translator.task import Action, AllOf, Condition, Effect, Fact, Holds, Not, Parameter, Predicate, Set, Span, When
from translator.timing.quantities import DURATION, STEP

_TIMES = (["at", "start"], ["at", "end"], ["over", "all"])


class DurativeReader:
    def __init__(self, reader: FormulaReader) -> None:
        self._reader = reader
        self._file = reader.file
        #: The facts that carry a condition from earlier in a step to an effect at its end.
        self.memories: dict[str, Predicate] = {}

    def action(self, name: str, section: Form, parts: Mapping[str, Form]) -> Action:
        if ":duration" not in parts:
            raise self._file.error(section, 1, f"{name!r} has no duration; add :duration (= {DURATION} ...)")
        empty = Form([], section.offset)
        parameters = self._reader.parameters(parts.get(":parameters", empty))
        self._variables = names_of(parameters) | {DURATION}
        self._effects: dict[str, list[Effect]] = {"start": [], "all": [], "end": []}
        needs = self._conditions(parts.get(":condition", empty), (), soft=True)
        self._add_effects(parts.get(":effect", empty), (), {"start": [], "all": [], "end": []})
        limits = self._limits(parts[":duration"])
        span = Span(
            tuple(limits["start"]),
            AllOf(tuple(needs["all"])),
            AllOf(tuple(needs["end"])),
            tuple(self._effects["end"]),
            tuple(limits["end"]),
            tuple(self._effects["all"]),
        )
        return Action(name, parameters, AllOf(tuple(needs["start"])), tuple(self._effects["start"]), span=span)

    def _timed(self, form: Form, wanted: str) -> tuple[str, Form]:
        """`start`, `end` or `all`, and what applies then."""
        if form.items[:2] not in _TIMES or self._reader.is_fact(form):
            raise self._file.error(form, 0, f"in a durative action, put this inside {wanted}")
        return str(form.items[1]), self._reader.operands(form, 1, 2)[0]

    def _limits(self, form: Form) -> dict[str, list[tuple[str, Expression]]]:
        limits: dict[str, list[tuple[str, Expression]]] = {"start": [], "end": []}
        for leaf, _ in self._reader.leaves(form):
            time, body = self._timed(leaf, "(at start ...)") if leaf.head == "at" else ("start", leaf)
            for part, _ in self._reader.leaves(body):
                match self._reader.condition(part, self._variables):
                    case Holds(Apply("=" | "<=" | ">=" as sign, (Variable(name), limit))) if name == DURATION:
                        limits[time].append((sign, limit))
                    case _:
                        raise self._file.error(part, 0, f"expected (= {DURATION} ...), or the same with <= or >=")
        return limits

    def _conditions(self, form: Form, outer: Parameters, soft: bool) -> dict[str, list[Condition]]:
        reader = self._reader
        needs: dict[str, list[Condition]] = {"start": [], "all": [], "end": []}
        for leaf, bound in reader.leaves(form):
            variables = self._variables | names_of((*outer, *bound))
            preference = reader.preference(leaf) if soft else None
            if preference is None:
                time, body = self._timed(leaf, "(at start ...), (over all ...) or (at end ...)")
                hard, wishes = (
                    reader.hard_and_soft(body, variables) if soft else (reader.condition(body, variables), [])
                )
                needs[time].append(for_all(bound, hard))
            else:
                time, body = self._timed(preference[1], "(at start ...), (over all ...) or (at end ...)")
                wishes = [(preference[0], (), reader.condition(body, variables))]
            for name, inner, condition in wishes:
                met = self._throughout(condition, (*bound, *inner)) if time == "all" else condition
                self._effects["end" if time == "all" else time].append(reader.penalty(name, (*bound, *inner), met))
        return needs

    def _add_effects(self, form: Form, outer: Parameters, guards: Mapping[str, list[Condition]]) -> None:
        reader = self._reader
        for leaf, bound in reader.leaves(form, outer):
            variables = self._variables | names_of(bound)
            if bound[: len(outer)] != outer:
                raise self._file.error(leaf, 0, "a variable is declared twice round this effect; rename one", "name")
            if leaf.head == "when":
                condition, body = reader.operands(leaf, 2)
                more = self._conditions(condition, bound, soft=False)
                self._add_effects(body, bound, {time: guards[time] + more[time] for time in guards})
                continue
            if leaf.head in ("increase", "decrease") and len(leaf.items) == 3:
                reader.update(leaf, variables)  # refuses a continuous effect by name
            time, body = self._timed(leaf, "(at start ...) or (at end ...)")
            if time == "all" or (time == "start" and (guards["all"] or guards["end"])):
                raise self._file.error(leaf, 0, "an effect happens at start or at end, and not before its condition")
            guard = guards[time]
            if time == "end" and guards["start"]:
                guard = [self._remembered("start", AllOf(tuple(guards["start"])), bound), *guard]
            if guards["all"]:
                guard = [self._throughout(AllOf(tuple(guards["all"])), bound), *guard]
            effects = reader.effects(body, variables, None)
            self._effects[time] += [When(AllOf(tuple(guard)), tuple(effects), bound)] if guard or bound else effects

    def _throughout(self, condition: Condition, bound: Parameters) -> Condition:
        return Not(self._remembered("all", Not(condition), bound))

    def _remembered(self, time: str, condition: Condition, bound: Parameters) -> Fact:
        """A fact that says, at the end of a step, whether the condition held at its start, or at some time since."""
        name, parameters = f"memory number {len(self.memories) + 1}", (Parameter(STEP), *bound)
        self.memories[name] = Predicate(name, parameters)
        fact = Fact(name, tuple([parameter.name for parameter in parameters]))
        self._effects[time].append(When(condition, (Set(fact),), bound))
        return fact
