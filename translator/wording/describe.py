"""A task read back in plain English, for a person to hold against the text that it came from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from kripke.text.limits import deep_recursion
from ltl import formula as ltl
from translator.expressions import Lookup, Variable
from translator.patterns import RuleFormula, recognise
from translator.task import (
    OBJECT,
    UNSET,
    VALUE,
    Action,
    AllOf,
    Binding,
    Check,
    Condition,
    Did,
    Domain,
    Effect,
    Fact,
    Not,
    OneOf,
    Parameter,
    Problem,
    Rule,
    Set,
    Step,
    Task,
)
from translator.timing.clock_time import duration_text, time_words, window_text
from translator.timing.detect import in_clock_time, is_timed
from translator.values import show
from translator.values.display import brief
from translator.wording.expressions import entry_words, expression_words, tools_words
from translator.wording.flow import clause, outline
from translator.wording.phrasing import condition_words, effect_words, fact_words, step_words

_PATTERNS = {
    "always": "it always holds that {}",
    "never": "it never happens that {}",
    "eventually": "at some point {}",
    "at most once": "it happens at most once that {}",
    "at end": "at the end {}",
}
_LIMITS = {"=": "exactly", "<=": "at most", ">=": "at least"}
_OPERATORS: dict[type, str] = {
    ltl.Not: "not {}",
    ltl.Implies: "if {} then {}",
    ltl.Iff: "{} exactly when {}",
    ltl.Next: "after the next step {}",
    ltl.Eventually: "then or later {}",
    ltl.Always: "from then on {}",
    ltl.Until: "{} until {}, which must come",
    ltl.Release: "up to and including the point where {}, {}",
    ltl.Yesterday: "one step earlier {}",
    ltl.WeakYesterday: "one step earlier, if there was one, {}",
    ltl.Once: "then or earlier {}",
    ltl.Historically: "so far always {}",
    ltl.Since: "{} ever since {}",
    ltl.Trigger: "from the last point where {}, {}",
}


@deep_recursion()
def describe_task(task: Task) -> str:
    """Everything that the verdict depends on. Steps are worded from their actions, not copied from their quotes."""
    domain, problem = task.domain, task.problem
    timed = is_timed(task)
    flow = tuple(range(len(task.plan))) if task.flow is None else task.flow
    rules: list[Rule | Check] = [*domain.checks, *domain.rules, *problem.checks, *problem.rules]

    def step(index: int) -> str:
        return f"{index + 1}. {_step(domain, task.plan[index], timed)}"

    lines = [
        *_section("The objects", _objects(domain, problem)),
        *_section("Facts with values, and facts that follow from others", _declared_facts(domain)),
        *(line for action in domain.actions.values() for line in _action(domain, action)),
        *_section("For all calls", _all_calls(domain)),
        *_section("At each turn of the user, in order", _each_effect(domain, domain.on_user, {})),
        *_section("At the start", _start(domain, problem)),
        *_section("At set times", _set_times(task)),
        *_section("The goal", _conditions(domain, problem.goal, {}) or ["nothing"]),
        *_section("The rules", (_rule(domain, rule) for rule in rules if not rule.warning)),
        *_section("Warnings, which a valid plan may break", (_rule(domain, rule) for rule in rules if rule.warning)),
        *_section("Preferences, which a valid plan may miss", _preferences(domain, problem)),
        *_section("The costs", (f"{fact_words(domain, fact)} is {cost}" for fact, cost in problem.costs.items())),
        "The plan:" if flow else "The plan has no steps.",
        *(f"  {line}" for line in outline(flow, step, lambda test: clause(domain, test, {}))),
        *(f"  The user then says {show(turn)}" for turn in task.last_turns),
    ]
    return "\n".join(lines) + "\n"


def _section(title: str, items: Iterable[str]) -> list[str]:
    lines = [f"  - {item}" for item in items]
    return [f"{title}:", *lines, ""] if lines else []


def _objects(domain: Domain, problem: Problem) -> Iterator[str]:
    by_type: dict[str, list[str]] = {}
    for name, types in (*domain.constants.items(), *problem.objects.items()):
        by_type.setdefault(" and ".join(types or (OBJECT,)), []).append(name)
    yield from (f"{kind}: {', '.join(names)}" for kind, names in by_type.items())
    for kind, supertypes in domain.types.items():
        yield from (f"every {kind} is also of type {above}" for above in supertypes if above != OBJECT)


def _declared_facts(domain: Domain) -> Iterator[str]:
    for predicate in domain.predicates.values():
        if (values := predicate.values) is not None:
            span = f"from {values[0]} to {values[-1]}" if isinstance(values, range) else f"one of {', '.join(values)}"
            default = "" if predicate.default is None else f", and starts as {predicate.default} unless stated"
            yield f"{_generic(domain, predicate.name, predicate.parameters)} is {span}{default}"
    for name, parameters, condition in domain.derivations:
        meaning = condition_words(domain, condition, _placeholders(parameters))
        yield f"{_generic(domain, name, parameters)} whenever {meaning}{_typed(parameters)}"
    for fact in domain.data.values():
        named = Lookup(fact.name, tuple(Variable(name) for name, _ in fact.parameters))
        binding = _placeholders(fact.parameters)
        if fact.means is not None:
            about = f"means {expression_words(domain, fact.means, binding)}"
        else:
            start = (
                "has no value until it is set"
                if fact.default == UNSET
                else f"starts as {show(fact.default)} unless stated"
            )
            about = f"is {_kind(fact.kind)}, and {start}"
        yield f"{expression_words(domain, named, binding)} {about}{_typed(fact.parameters)}"


def _kind(kind: str | None) -> str:
    return "any value" if kind is None else "true or false" if kind == "boolean" else f"a {kind}"


def _all_calls(domain: Domain) -> Iterator[str]:
    if domain.other_tools:
        yield "any other tool may be called, and by itself needs and does nothing"
    if domain.other_arguments:
        yield "a call may have other arguments"
    yield from (f"{name} stands for {', '.join(members)}" for name, members in domain.groups.items())
    if domain.fails is not None:
        yield f"unless its action says otherwise, a call has failed if {expression_words(domain, domain.fails, {})}"
    yield from (f"last, from any result: {effect}" for effect in _each_effect(domain, domain.on_result, {}))


def _each_effect(domain: Domain, effects: Sequence[Effect], binding: Binding) -> list[str]:
    return [_effect(domain, effect, binding) for effect in effects]


def _effect(domain: Domain, effect: Effect, binding: Binding) -> str:
    match effect:
        case Set(fact, False):
            return _condition(domain, Not(fact), binding)
        case OneOf(outcomes, fair):
            lines = [f"one of these outcomes{', and each in time if the step is repeated' * fair}:"]
            for number, outcome in enumerate(outcomes, 1):
                changes = _each_effect(domain, outcome, binding) or ["nothing changes"]
                lines += [f"outcome {number}:", *(f"  - {change}" for change in changes)]
            return "\n".join(lines).replace("\n", "\n      ")
    return effect_words(domain, [effect], binding)


def _action(domain: Domain, action: Action) -> list[str]:
    binding = _placeholders(action.parameters)
    effects, told = _each_effect(domain, action.effects, binding), _each_effect(domain, action.on_result, binding)
    heading = _call(domain, action, [binding.get(name) for name, _ in action.parameters])
    needs = _conditions(domain, action.precondition, binding)
    plain = [f"needs: {condition}" for condition in needs or ["nothing"]]
    plain += [f"afterwards: {effect}" for effect in effects or ["nothing changes"] * (not told)]
    costs = [condition_words(domain, cost, binding) if isinstance(cost, Fact) else str(cost) for cost in action.cost]
    return [
        f"To {heading}{_typed(action.parameters)}:",
        *(f"  - takes: {name[1:]}, {_kind(kind)}{', or none' * optional}" for name, kind, optional in action.open),
        *(f"  - {line}" for line in plain if action.span is None),
        *(f"  - {line}" for line in _span(domain, action, binding)),
        *([f"  - returns: {action.returns}"] if action.returns else []),
        *([f"  - has failed if: {expression_words(domain, action.fails, binding)}"] if action.fails else []),
        *(f"  - then, from its result: {effect}" for effect in told),
        *([f"  - costs: {' + '.join(costs)}"] if costs else []),
        "",
    ]


def _span(domain: Domain, action: Action, binding: Binding) -> Iterator[str]:
    if (span := action.span) is None:
        return
    for when, limits in (("", span.limits), (", as of its end", span.end_limits)):
        for sign, limit in limits:
            yield f"lasts: {_LIMITS[sign]} {expression_words(domain, limit, binding)}{when}"
    if domain.case_sensitive:
        used = ["whoever does it"] if span.uses is None else [binding.get(name, name) for name in span.uses]
        yield f"has to itself: {', '.join(used) or 'nothing'}"
    parts = {
        "needs at its start": _conditions(domain, action.precondition, binding),
        "at its start": _each_effect(domain, action.effects, binding),
        "needs throughout": _conditions(domain, span.invariant, binding),
        "while it runs": _each_effect(domain, span.notes, binding),
        "needs at its end": _conditions(domain, span.condition, binding),
        "at its end": _each_effect(domain, span.effects, binding),
    }
    yield from (f"{label}: {text}" for label, texts in parts.items() for text in texts)


def _set_times(task: Task) -> Iterator[str]:
    domain, problem = task.domain, task.problem
    yield from (f"at time {show(time)}: {_each_effect(domain, [effect], {})[0]}" for time, effect in problem.timed)
    yield from (f"{fact_words(domain, each.fact)}, during {window_text(each)}" for each in problem.hours)
    for condition, time in problem.deadlines:
        yield f"it must have held by {time_words(time)} that {_condition(domain, condition, {})}"
    if in_clock_time(task):
        yield "unless its action says otherwise, a step has whoever does it to itself"


def _preferences(domain: Domain, problem: Problem) -> Iterator[str]:
    for name, rules, _ in problem.preferences:
        yield from (_rule(domain, rule._replace(name=name or "with no name")) for rule in rules)


def _call(domain: Domain, action: Action, objects: Sequence[str | None]) -> str:
    """Where no object is given, an argument that takes a value goes by its name."""
    named = tuple(
        given or (name[1:] if VALUE in types else "anything")
        for given, (name, types) in zip(objects, action.parameters, strict=True)
    )
    if action.open and not action.phrase:
        return f"{action.name}({', '.join(named)})"
    return step_words(domain, Step(action.name, named))


def _start(domain: Domain, problem: Problem) -> Iterator[str]:
    for fact, value in problem.initial.items():
        if isinstance(value, bool):
            yield _condition(domain, fact if value else Not(fact), {})
        else:
            yield f"{fact_words(domain, fact)} = {value}"
    yield from (f"{entry_words(domain, *entry)} is {show(value)}" for entry, value in problem.data.items())
    yield from (f"not known: {fact_words(domain, fact)}" for fact in problem.unknown if fact not in problem.initial)
    for entry, (least, most) in problem.ranges.items():
        yield f"not known: {entry_words(domain, *entry)}, anywhere from {show(least)} to {show(most)}"
    yield from (f"assumed: {condition_words(domain, condition, {})}" for condition in problem.assumptions)
    yield "every other fact is false" + ", or starts as is said above" * bool(domain.data)


def _conditions(domain: Domain, condition: Condition, binding: Binding) -> list[str]:
    parts = condition.conditions if isinstance(condition, AllOf) else (condition,)
    return [_condition(domain, part, binding) for part in parts]


def _condition(domain: Domain, condition: Condition, binding: Binding) -> str:
    if isinstance(condition, Not) and isinstance(condition.condition, Fact):
        return f"it is false that {condition_words(domain, condition.condition, binding)}"
    return condition_words(domain, condition, binding)


def _rule(domain: Domain, rule: Rule | Check) -> str:
    if isinstance(rule, Check):
        calls = f"each call of {tools_words(domain, rule.actions)}" if rule.actions else "each call"
        return f"{rule.name}: just before {calls}, {condition_words(domain, rule.condition, {})}"
    binding = _placeholders(rule.parameters)
    if (pattern := recognise(rule.formula)) is None:
        words = _formula(domain, rule.formula, binding)
    else:
        clauses = [
            f"{word} {_formula(domain, part, binding)}, "
            for word, part in (("once", pattern.after), ("until", pattern.until))
            if part is not None
        ]
        clauses += [f"within {pattern.within} steps, "] if pattern.within else []
        template = _PATTERNS[pattern.kind]
        if pattern.times > 1:
            bound = "least" if pattern.kind == "eventually" else "most"
            template = f"it happens at {bound} {pattern.times} times that {{}}"
        words = "".join(clauses) + template.format(_formula(domain, pattern.subject, binding))
    words += "" if rule.within is None else f", each time within {show(rule.within)} units of time"
    return f"{rule.name}: {words}{_typed(rule.parameters)}"


def _formula(domain: Domain, formula: RuleFormula, binding: Binding) -> str:
    words: dict[RuleFormula, str] = {}
    for node in ltl.subformulas(formula):
        parts = [words[part] if _is_simple(part) else f"({words[part]})" for part in node.operands]
        match node:
            case ltl.Atom(Did() as did):
                action = domain.actions[did.action]
                given = [name and binding.get(name, name) for name in did.arguments or [None] * len(action.parameters)]
                where = "" if did.where is None else f" where ({condition_words(domain, did.where, binding)})"
                words[node] = f'a step is "{_call(domain, action, given)}"{where}'
            case ltl.Atom(condition):
                words[node] = condition_words(domain, condition, binding)
            case ltl.Truth(value):
                words[node] = str(value).lower()
            case ltl.And():
                words[node] = " and ".join(parts) or "true"
            case ltl.Or():
                words[node] = " or ".join(parts) or "false"
            case _:
                words[node] = _OPERATORS[type(node)].format(*parts)
    return words[formula]


def _is_simple(formula: RuleFormula) -> bool:
    return isinstance(formula, ltl.Truth) or (isinstance(formula, ltl.Atom) and isinstance(formula.value, Fact | Did))


def _step(domain: Domain, step: Step, timed: bool) -> str:
    notes = [f"by {step.agent}"] if step.agent else []
    if timed and step.start is not None:
        notes.append(f"at {time_words(step.start)}" if domain.case_sensitive else f"at time {show(step.start)}")
    if timed and step.duration is not None:
        notes.append(f"for {(duration_text if domain.case_sensitive else show)(step.duration)}")
    if step.after is not None and not (timed and step.start is not None):
        notes.append(f"after step {', '.join(map(str, step.after))}" if step.after else "at any time")
    if step.fault:
        notes.append(step.fault)
    notes += [f"before it, the user says {show(turn)}" for turn in step.turns]
    if step.result_text is not None:
        notes.append(f"it returns {brief(step.result_text)}")
    words = step_words(domain, step if step.fault else step._replace(text=None), whole=True)
    return f"{words} ({'; '.join(notes)})" if notes else words


def _generic(domain: Domain, predicate: str, parameters: Sequence[Parameter]) -> str:
    return fact_words(domain, Fact(predicate, tuple(_placeholders(parameters).values())))


def _placeholders(parameters: Sequence[Parameter]) -> dict[str, str]:
    return {parameter.name: f"<{parameter.name[1:]}>" for parameter in parameters if VALUE not in parameter.types}


def _typed(parameters: Sequence[Parameter]) -> str:
    """The types that the parameters' names do not already say."""
    kinds = [
        f"<{name[1:]}> is any {' or '.join(types)}"
        for name, types in parameters
        if types not in ((OBJECT,), (VALUE,), (name[1:],))
    ]
    return f" (where {', '.join(kinds)})" if kinds else ""
