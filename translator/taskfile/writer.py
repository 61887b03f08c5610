"""Write a task as a task file that reads back as the same task."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kripke.text.diagnostics import InputError
from kripke.text.limits import deep_recursion
from translator.task import (
    OBJECT,
    Action,
    AllOf,
    Charge,
    Compare,
    Condition,
    Derivation,
    Domain,
    Effect,
    Fact,
    Increase,
    OneOf,
    Parameter,
    Predicate,
    Problem,
    Quantified,
    Rule,
    Set,
    Step,
    Task,
)
from translator.taskfile.flow_writer import flow_data
from translator.taskfile.language.printer import DISJUNCT, LOOSEST, Printer, call, spelled
from translator.taskfile.language.syntax import NAME
from translator.taskfile.reader import VERSION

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

    Dumper.add_representer(list, represent_list)
    Dumper.add_representer(str, represent_text)
    Dumper.add_representer(type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", ""))
    return yaml.dump(dict(data), Dumper=Dumper, sort_keys=False, allow_unicode=True, width=2**30)


@deep_recursion()
def task_to_data(task: Task, quotes: Quotes | None = None) -> Data:
    writer = _Writer(task.domain, quotes or {})
    domain, problem = writer.domain_data(task.problem), writer.problem_data(task.problem)
    if task.domain.constants or task.domain.rules:
        body = {"domain": _filled(domain), **problem}
    else:
        body = {**domain, **problem}
    header = {"version": VERSION, "library_domain": task.library_domain}
    if task.flow is None:
        plan = writer.plan(task.plan)
    else:
        steps = writer.plan([step._replace(agent=None) for step in task.plan])
        plan = flow_data(task.flow, steps, writer.printer.condition)
    return {**_filled({**header, **body}), "plan": plan}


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
        declared: list[Predicate | Action] = [*domain.predicates.values(), *domain.actions.values()]
        used = {name: () for each in declared for parameter in each.parameters for name in parameter.types}
        types = {
            name: list(above)
            for name, above in {**used, **domain.types}.items()
            if name != OBJECT and (above or name not in implied)
        }
        return {
            "name": domain.name,
            "types": types if any(types.values()) else list(types),
            "objects": _objects(domain.constants),
            "facts": dict([self._fact(predicate) for predicate in domain.predicates.values()]),
            "actions": dict([self._action(action) for action in domain.actions.values()]),
            "rules": self._rules(domain.rules),
        }

    def problem_data(self, problem: Problem) -> Data:
        printer = self.printer
        initial = [(fact, printer.change(Set(fact, value))) for fact, value in problem.initial.items()]
        unknown = [(fact, printer.fact(fact)) for fact in problem.unknown if fact not in problem.initial]
        return {
            "objects": _objects(problem.objects),
            "initial": self._items("initial", initial),
            "unknown": self._items("unknown", unknown),
            "assume": self._items("assume", enumerate([printer.condition(each) for each in problem.assumptions])),
            "costs": {printer.fact(fact): cost for fact, cost in problem.costs.items()},
            "goal": self._items("goal", enumerate([printer.condition(each) for each in _conjuncts(problem.goal)])),
            "rules": self._rules(problem.rules),
        }

    def _items(self, kind: str, texts: Iterable[tuple[object, str]]) -> list[object]:
        return [
            {"item": text, "quote": quote} if (quote := self.quotes.get((kind, key))) else text for key, text in texts
        ]

    def _signature(self, name: str, parameters: Sequence[Parameter]) -> tuple[Printer, str]:
        printer, binders = self.printer.binding(parameters)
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

    def _action(self, action: Action) -> tuple[str, Data]:
        printer, signature = self._signature(action.name, action.parameters)
        costs = [printer.fact(cost) if isinstance(cost, Fact) else cost for cost in action.cost]
        body = {
            "ignores": list(action.ignored),
            "requires": [printer.condition(each) for each in _conjuncts(action.precondition)],
            "effects": _effects(action.effects, printer),
            "cost": costs[0] if len(costs) == 1 else costs,
            "phrase": _phrase(action.phrase, action.parameters),
            "quote": self.quotes.get(("action", action.name)),
        }
        return signature, _filled(body)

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
            text = f"{spelled(step.action)}({', '.join(map(spelled, step.arguments))})"
            text = text if step.arguments or not re.fullmatch(NAME, step.action) else step.action
            quote = self.quotes.get(("step", index), step.text)
            agent = step.agent if keep_agents else None
            extras = _filled({"agent": agent, "quote": None if quote == text else quote, "malformed": step.fault})
            if step.failed:
                extras["failed"] = True
            if order_is_explicit:
                extras["after"] = list(waits[index])
            written.append({"action": text, **extras} if extras else text)
        return written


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
    if isinstance(effect, Set | Increase):
        return printer.change(effect)
    if isinstance(effect, Charge):
        raise InputError.at(None, "a task file cannot hold a cost inside `when`, `forall` or `oneof`", "unsupported")
    if isinstance(effect, OneOf):
        outcomes = [_effects(outcome, printer) for outcome in effect.outcomes]
        return {"one_of": [each[0] if len(each) == 1 else each for each in outcomes]} | (
            {"fair": True} if effect.fair else {}
        )
    inner, binders = printer.binding(effect.parameters)
    condition = "" if effect.condition == AllOf() else inner.condition(effect.condition)
    match effect.effects:
        case (Set() | Increase() as change,) if binders or condition:
            return inner.change(change) + (binders and f" for {binders}") + (condition and f" if {condition}")
    return {**_filled({"for": binders, "when": condition}), "then": _effects(effect.effects, inner)}
