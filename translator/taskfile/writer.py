"""Write a task as a task file that reads back as the same task."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from kripke.text.diagnostics import InputError
from kripke.text.limits import deep_recursion
from translator.expressions import Constant, Expression, Lookup
from translator.task import (
    OBJECT,
    VALUE,
    Action,
    AllOf,
    Assign,
    Charge,
    Check,
    Compare,
    Condition,
    DataFact,
    Derivation,
    Domain,
    Effect,
    Fact,
    ForEach,
    Holds,
    Increase,
    OneOf,
    Open,
    Parameter,
    Predicate,
    Problem,
    Quantified,
    Rule,
    Set,
    Step,
    Task,
    When,
)
from translator.taskfile.flow_writer import flow_data
from translator.taskfile.language.expression_printer import SUM, call, constant, spelled
from translator.taskfile.language.printer import DISJUNCT, LOOSEST, Printer
from translator.taskfile.language.rules import ANY_TOOL
from translator.taskfile.language.syntax import NAME
from translator.taskfile.reader import DATA_VERSION, VERSION, task_from_data
from translator.timing.clock_time import as_minutes, duration_text, time_text, window_text
from translator.timing.detect import in_clock_time, is_timed
from translator.values import Record, Undefined, Value, show

#: The sentence that each item came from. A key is ("fact" | "action" | "rule", name), ("initial" | "unknown", fact),
#: or ("assume" | "goal" | "step", index from 0).
Quotes = Mapping[tuple[str, object], str]
Data = dict[str, Any]
_SHORT_LIST = 100


def write_task(task: Task, quotes: Quotes | None = None) -> str:
    return write_data(task_to_data(task, quotes))


def write_data(data: Mapping[str, object]) -> str:
    """A task's plain data as YAML."""
    import yaml

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: object) -> bool:
            return True

        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, False)

    def represent_list(dumper: Dumper, items: list[object]) -> yaml.Node:
        names = all(re.fullmatch(NAME, str(item)) for item in items)
        return dumper.represent_sequence("tag:yaml.org,2002:seq", items, names and len(str(items)) < _SHORT_LIST)

    def represent_text(dumper: Dumper, text: str) -> yaml.Node:
        # The reader straightens curly quotes in a file that has no straight ones.
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, '"' if re.search("[“”„‘’\n\x85]", text) else None)

    def represent_number(dumper: Dumper, number: Decimal) -> yaml.Node:
        return dumper.represent_scalar(f"tag:yaml.org,2002:{'float' if '.' in f'{number:f}' else 'int'}", f"{number:f}")

    Dumper.add_representer(Decimal, represent_number)
    Dumper.add_representer(list, represent_list)
    Dumper.add_representer(str, represent_text)
    Dumper.add_representer(type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", ""))
    return yaml.dump(dict(data), Dumper=Dumper, sort_keys=False, allow_unicode=True, width=2**30)


@deep_recursion()
def task_to_data(task: Task, quotes: Quotes | None = None) -> Data:
    _refuse_unwritable(task)
    writer = _Writer(task.domain, quotes or {})
    domain, problem = writer.domain_data(task.problem), writer.problem_data(task.problem)
    if task.domain.constants or task.domain.rules or task.domain.checks:
        body = {"domain": _filled(domain), **problem}
    else:
        body = {**domain, **problem}
    has_data = _has_data(task)
    header = {"version": DATA_VERSION if has_data else VERSION, "library_domain": task.library_domain}
    if task.flow is None:
        plan = []
        for step, written in zip(task.plan, writer.plan(task.plan), strict=True):
            plan += [*_turns(step.turns), written]
        plan += _turns(task.last_turns)
    else:
        steps = writer.plan([step._replace(agent=None) for step in task.plan])
        plan = flow_data(task.flow, steps, writer.printer.condition)
    data = {**_filled({**header, **body}), "plan": plan}
    if has_data:
        _check_reads_back(task, data)
    return data


def _has_data(task: Task) -> bool:
    domain, problem = task.domain, task.problem
    return any(
        (
            *(domain.data, domain.checks, problem.checks, domain.fails, domain.other_tools, domain.other_arguments),
            in_clock_time(task),
            *[rule.warning for rule in (*domain.rules, *problem.rules)],
            *[action.open or action.fails or action.returns for action in domain.actions.values()],
        )
    )


def _refuse_unwritable(task: Task) -> None:
    problem = task.problem
    if is_timed(task) and not in_clock_time(task):
        raise InputError.at(None, "a task file cannot hold PDDL's durations and times", "unsupported")
    if problem.preferences:
        raise InputError.at(None, "a task file cannot hold preferences", "unsupported")


def _check_reads_back(task: Task, data: Data) -> None:
    """A name may hide a kind of value, and a result may hold more than its text."""
    try:
        again = () if task.domain.functions else task_from_data(data).plan
    except InputError as error:
        raise InputError.at(
            None, f"a task file cannot hold this task: {error.diagnostic.message}", "unsupported"
        ) from None
    for number, (step, other) in enumerate(zip(task.plan, again, strict=False), 1):
        told = step.failed or step.result == other.result
        if not step.fault and not (told and (step.values, step.failed) == (other.values, other.failed)):
            raise InputError.at(
                None, f"a task file cannot hold the arguments or result of step {number}", "unsupported"
            )


def _turns(texts: Sequence[str]) -> list[object]:
    return [{"role": "user", "content": text} for text in texts]


def _argument(value: Value) -> str:
    """As JSON, which has dates and durations only as strings."""
    match value:
        case Record():
            return "{" + ", ".join([f"{show(name)}: {_argument(field)}" for name, field in value.items()]) + "}"
        case tuple():
            return f"[{', '.join([_argument(item) for item in value])}]"
        case timedelta():
            return f'"PT{show(Fraction(value // timedelta.resolution, 10**6))}S"'
    return show(value.isoformat() if isinstance(value, date | time) else value)


def _filled(data: Data) -> Data:
    return {key: value for key, value in data.items() if key == "actions" or value not in (None, [], {}, "")}


def _conjuncts(condition: Condition) -> Sequence[Condition]:
    return condition.conditions if isinstance(condition, AllOf) else (condition,)


def _objects(objects: Mapping[str, tuple[str, ...]]) -> Data | list[str]:
    by_type: dict[str, list[str]] = {}
    for name, types in objects.items():
        for type_name in types or (OBJECT,):
            by_type.setdefault(type_name, []).append(name)
    return by_type[OBJECT] if list(by_type) == [OBJECT] else by_type


def _phrase(phrase: str | None, parameters: Sequence[Parameter]) -> str | None:
    def named(match: re.Match[str]) -> str:
        name = parameters[int(match[1])].name[1:] if match[1] else ""
        return f"{{{name}}}" if re.fullmatch(r"[^\W\d][\w-]*", name) else match[0]

    return phrase and re.sub(r"\{\{|\}\}|\{(\d+)\}", named, phrase)


class _Writer:
    def __init__(self, domain: Domain, quotes: Quotes) -> None:
        self.domain = domain
        self.quotes = quotes
        self.printer = Printer(domain)
        self.derivations: dict[str, list[Derivation]] = {}
        for derivation in domain.derivations:
            self.derivations.setdefault(derivation.predicate, []).append(derivation)

    def domain_data(self, problem: Problem) -> Data:
        domain = self.domain
        implied = {name for types in (*domain.constants.values(), *problem.objects.values()) for name in types}
        declared: list[Predicate | DataFact | Action] = [
            *domain.predicates.values(),
            *domain.data.values(),
            *domain.actions.values(),
        ]
        used = {name: () for each in declared for parameter in each.parameters for name in parameter.types}
        types = {
            name: list(above)
            for name, above in {**used, **domain.types}.items()
            if name not in (OBJECT, VALUE) and (above or name not in implied)
        }
        return {
            "name": domain.name,
            "types": types if any(types.values()) else list(types),
            "objects": _objects(domain.constants),
            "allow": ["other tools"] * domain.other_tools + ["other arguments"] * domain.other_arguments,
            "fails": domain.fails and self.printer.expression(domain.fails),
            "facts": dict([*map(self._fact, domain.predicates.values()), *map(self._data_fact, domain.data.values())]),
            "actions": dict([self._action(action) for action in domain.actions.values()]),
            "on_user": _effects(domain.on_user, self.printer),
            "on_result": _filled({ANY_TOOL: _effects(domain.on_result, self.printer.at_call(domain.actions))}),
            **self._all_rules(domain.rules, domain.checks),
        }

    def problem_data(self, problem: Problem) -> Data:
        printer = self.printer
        initial = [(fact, printer.change(Set(fact, value))) for fact, value in problem.initial.items()]
        unknown = [(fact, printer.fact(fact)) for fact in problem.unknown if fact not in problem.initial]
        values = [printer.change(Assign(_entry(*entry), Constant(value))) for entry, value in problem.data.items()]
        ranges = [
            f"{printer.expression(_entry(*entry))} in {show(least)}..{show(most)}"
            for entry, (least, most) in problem.ranges.items()
        ]
        hours: dict[str, list[str]] = {}
        for window in problem.hours:
            hours.setdefault(printer.fact(window.fact), []).append(window_text(window))
        return {
            "objects": _objects(problem.objects),
            "initial": [*self._items("initial", initial), *values],
            "unknown": [*self._items("unknown", unknown), *ranges],
            "assume": self._items("assume", enumerate([printer.condition(each) for each in problem.assumptions])),
            "hours": hours,
            "deadlines": {printer.condition(condition): time_text(when) for condition, when in problem.deadlines},
            "costs": {printer.fact(fact): cost for fact, cost in problem.costs.items()},
            "goal": self._items("goal", enumerate([printer.condition(each) for each in _conjuncts(problem.goal)])),
            **self._all_rules(problem.rules, problem.checks),
        }

    def _items(self, kind: str, texts: Iterable[tuple[object, str]]) -> list[object]:
        return [
            {"item": text, "quote": quote} if (quote := self.quotes.get((kind, key))) else text for key, text in texts
        ]

    def _signature(
        self, name: str, parameters: Sequence[Parameter], opened: Sequence[Open] = ()
    ) -> tuple[Printer, str]:
        printer, binders = self.printer.binding(parameters, opened)
        return printer, call(name, [binders] if binders else [])

    def _fact(self, predicate: Predicate) -> tuple[str, object]:
        printer, signature = self._signature(predicate.name, predicate.parameters)
        values = predicate.values
        derivations = self.derivations.get(predicate.name, [])
        meanings = [_meaning(each, predicate, printer, alone=len(derivations) == 1) for each in derivations]
        body = {
            "values": f"{values.start}..{values.stop - 1}" if isinstance(values, range) else list(values or ()),
            "default": predicate.default,
            "means": " or ".join(meanings),
            "phrase": _phrase(predicate.phrase, predicate.parameters),
            "quote": self.quotes.get(("fact", predicate.name)),
        }
        body = _filled(body)
        return signature, body if body.keys() - {"values"} else body.get("values")

    def _data_fact(self, fact: DataFact) -> tuple[str, object]:
        printer, signature = self._signature(fact.name, fact.parameters)
        default = "" if isinstance(fact.default, Undefined) else f" = {constant(fact.default, SUM)}"
        body = {
            "values": (fact.kind or "value") + default,
            "means": fact.means and printer.expression(fact.means),
            "phrase": _phrase(fact.phrase, fact.parameters),
            "quote": self.quotes.get(("fact", fact.name)),
        }
        return signature, body["values"] if len(_filled(body)) == 1 else _filled(body)

    def _action(self, action: Action) -> tuple[str, Data]:
        printer, signature = self._signature(action.name, action.parameters, action.open)
        costs = [printer.fact(cost) if isinstance(cost, Fact) else cost for cost in action.cost]
        body = {
            "ignores": list(action.ignored),
            "requires": [printer.condition(each) for each in _conjuncts(action.precondition)],
            "effects": _effects(action.effects, printer),
            "fails": action.fails and printer.expression(action.fails),
            "returns": action.returns,
            "on_result": _effects(action.on_result, printer),
            "cost": costs[0] if len(costs) == 1 else costs,
            "phrase": _phrase(action.phrase, action.parameters),
            "quote": self.quotes.get(("action", action.name)),
        }
        if (span := action.span) is None:
            return signature, _filled(body)
        body |= {
            "takes": [_limit(sign, limit, printer) for sign, limit in span.limits],
            "throughout": [printer.condition(each) for each in _conjuncts(span.invariant)],
            "at_start": body["effects"],
            "effects": _effects(span.effects, printer),
        }
        uses = {} if span.uses is None else {"uses": [printer.names.get(name, name) for name in span.uses]}
        # An action takes time if it has any of these keys, even an empty one.
        return signature, ({} if uses or body["takes"] else {"takes": []}) | _filled(body) | uses

    def _all_rules(self, rules: Sequence[Rule], checks: Sequence[Check]) -> Data:
        return {
            key: [
                *self._rules([rule for rule in rules if rule.warning == warning]),
                *[self._check(check) for check in checks if check.warning == warning],
            ]
            for key, warning in (("rules", False), ("warnings", True))
        }

    def _check(self, check: Check) -> Data:
        printer = self.printer.at_call(check.actions or self.domain.actions)
        conditions = [printer.condition(each) for each in _conjuncts(check.condition)]
        return {"name": check.name, ", ".join(check.actions) or ANY_TOOL: conditions or "true"}

    def _rules(self, rules: Sequence[Rule]) -> list[object]:
        written: list[object] = []
        for rule in rules:
            printer, binders = Printer(self.domain, in_rule=True).binding(rule.parameters)
            text = printer.rule(rule.formula) + (f" for {binders}" if binders else "")
            quote = self.quotes.get(("rule", rule.name))
            full = _filled({"name": rule.name, "rule": text, "quote": quote})
            written.append(text if rule.name == text and not quote else full)
        return written

    def plan(self, steps: Sequence[Step]) -> list[object]:
        order_is_explicit = any(step.after is not None or step.agent for step in steps)
        waits = [
            step.after if step.after is not None else (index,) if index else () for index, step in enumerate(steps)
        ]
        keep_agents = _agents_work_in_order(steps, waits)
        written: list[object] = []
        for index, step in enumerate(steps):
            arguments = self._arguments(step)
            text = f"{spelled(step.action)}({', '.join(arguments)})"
            text = text if arguments or not re.fullmatch(NAME, step.action) else step.action
            quote = self.quotes.get(("step", index), step.text)
            agent = step.agent if keep_agents else None
            extras = _filled({"agent": agent, "quote": None if quote == text else quote, "malformed": step.fault})
            if step.result_text is not None:
                extras["result"] = step.result_text
            if step.failed:
                extras["failed"] = True
            if self.domain.case_sensitive and step.start is not None:
                extras["start"] = time_text(step.start)
            if self.domain.case_sensitive and step.duration is not None:
                extras["duration"] = duration_text(step.duration)
            if order_is_explicit and "start" not in extras:
                extras["after"] = list(waits[index])
            written.append({"action": text, **extras} if extras else text)
        return written

    def _arguments(self, step: Step) -> list[str]:
        parameters = self.domain.actions[step.action].parameters if step.action in self.domain.actions else ()
        if step.fault or not (step.values or any(VALUE in each.types for each in parameters)):
            return [spelled(argument) for argument in step.arguments]
        objects = {
            each.name[1:]: name
            for each, name in zip(parameters, step.arguments, strict=False)
            if VALUE not in each.types
        }
        return [f"{name}={_argument(value)}" for name, value in {**objects, **step.values}.items()]


def _limit(sign: str, limit: Expression, printer: Printer) -> str:
    bound = {"=": "", "<=": "at most ", ">=": "at least "}[sign]
    if isinstance(limit, Constant) and isinstance(limit.value, timedelta):
        return bound + duration_text(as_minutes(limit.value))
    return bound + printer.expression(limit)


def _entry(name: str, keys: Sequence[Value]) -> Lookup:
    return Lookup(name, tuple(map(Constant, keys)))


def _agents_work_in_order(steps: Sequence[Step], waits: Sequence[tuple[int, ...]]) -> bool:
    """In a file, `agent` also orders that agent's steps, so it may be written only where they are ordered anyway."""
    latest: dict[str, int] = {}
    ancestors: dict[int, int] = {}
    for number, step in enumerate(steps if any(step.agent for step in steps) else (), 1):
        ancestors[number] = 0
        for earlier in waits[number - 1]:
            ancestors[number] |= ancestors.get(earlier, 0) | 1 << earlier
        if step.agent:
            if step.agent in latest and not ancestors[number] >> latest[step.agent] & 1:
                return False
            latest[step.agent] = number
    return True


def _meaning(derivation: Derivation, predicate: Predicate, printer: Printer, alone: bool) -> str:
    """A derivation's condition in terms of its predicate's parameters, whose types may be wider."""
    names, narrowed = {}, []
    for index, (own, declared) in enumerate(zip(derivation.parameters, predicate.parameters, strict=True)):
        names[own.name] = printer.names[declared.name]
        if own.types != declared.types:
            witness = Parameter(f"?narrowed{index}", own.types)
            narrowed.append(Quantified("exists", (witness,), Compare("=", witness.name, own.name)))
    condition = AllOf((*narrowed, derivation.condition)) if narrowed else derivation.condition
    return Printer(printer.domain, names).condition(condition, LOOSEST if alone else DISJUNCT)


def _effects(effects: Sequence[Effect], printer: Printer) -> list[object]:
    return [_effect(effect, printer) for effect in effects]


def _effect(effect: Effect, printer: Printer) -> object:
    if isinstance(effect, Set | Increase | Assign):
        return printer.change(effect)
    if isinstance(effect, Charge):
        raise InputError.at(None, "a task file cannot hold a cost inside `when`, `forall` or `oneof`", "unsupported")
    if isinstance(effect, OneOf):
        outcomes = [_effects(outcome, printer) for outcome in effect.outcomes]
        return {"one_of": [each[0] if len(each) == 1 else each for each in outcomes]} | (
            {"fair": True} if effect.fair else {}
        )
    if isinstance(effect, ForEach):
        inner, binders = printer.loops([loop._replace(condition=None) for loop in effect.loops])
        guards = tuple([Holds(loop.condition) for loop in effect.loops if loop.condition])
        effects = (When(AllOf(guards), effect.effects),) if guards else effect.effects
        return {"for": binders, "then": _effects(effects, inner)}
    inner, binders = printer.binding(effect.parameters)
    condition = "" if effect.condition == AllOf() else inner.condition(effect.condition)
    match effect.effects:
        case (Set() | Increase() | Assign() as change,) if binders or condition:
            return inner.change(change) + (binders and f" for {binders}") + (condition and f" if {condition}")
    return {**_filled({"for": binders, "when": condition}), "then": _effects(effect.effects, inner)}
