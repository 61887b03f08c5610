"""Rules that no plan could break. Such a rule guards nothing, so it is nearly always a slip.

The argument looks at one position of a run at a time, and uses only the facts' declared values, that a position holds
one step, and what that step always does. So it holds for every problem and plan, and misses what needs more.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from kripke.text.limits import deep_recursion
from ltl import formula as ltl
from translator import task as tasks
from translator.data_use import has_data
from translator.patterns import RuleFormula
from translator.simulate.states.analysis import parts_of
from translator.simulate.states.state import State
from translator.simulate.states.world import GroundFact, World, ground
from translator.task import Condition, Did, Fact, FactValue, Rule, Set, Task

#: What is true or false whatever the plan. None if that depends.
_Answer = bool | None
#: The values that some facts are sure to have.
_Known = Mapping[GroundFact, FactValue]

_MOST_VALUATIONS = 256
_MOST_CASES = 5_000


@deep_recursion()
def vacuous_rules(task: Task) -> list[str]:
    """A sentence or two on each such rule."""
    # With no derivations, a derived fact is one more that may have either value.
    world = World(replace(task, domain=replace(task.domain, derivations=())))
    # A step that failed has no effects, so its action can promise none.
    attempted = {step.action for step in task.plan if step.failed}
    found = []
    for rule in (*task.domain.rules, *task.problem.rules):
        nodes = ltl.subformulas(rule.formula)
        steps = [
            *dict.fromkeys(node.value for node in nodes if isinstance(node, ltl.Atom) and isinstance(node.value, Did))
        ]
        if (
            len(nodes) * len(steps) > _MOST_CASES
            or has_data(rule)
            or not task.domain.actions.keys() >= {step.action for step in steps}
        ):
            continue
        after = {step: {} if step.action in attempted else _certain_effects(world, step) for step in steps}
        if _always_kept(world, nodes, after):
            found.append(f"no plan can break the rule '{rule.name}': {_advice(world, rule, nodes, after)}")
    return found


def _always_kept(world: World, nodes: Sequence[RuleFormula], after: Mapping[Did, _Known]) -> bool:
    """Each position falls under a case: its step is one that the rule names, or, as at the start, it is none."""
    cases: dict[Did | None, _Known] = {None: {}}
    cases.update(after.items())
    answers: dict[RuleFormula, list[_Answer]] = {}
    for node in nodes:
        if isinstance(node, ltl.Atom) and isinstance(node.value, Did):
            answers[node] = [_is_step(node.value, step) for step in cases]
        elif isinstance(node, ltl.Atom) and not isinstance(node.value, Did):
            answers[node] = [_settled(world, node.value, known) for known in cases.values()]
        else:
            rows = [answers[operand] for operand in node.operands]
            everywhere = _agreed(rows[-1]) if rows else None
            answers[node] = [_answer(node, [row[case] for row in rows], everywhere) for case in range(len(cases))]
    return answers[nodes[-1]][0] is True


def _answer(node: RuleFormula, here: Sequence[_Answer], everywhere: _Answer) -> _Answer:
    """From the operands at this position, and from the last operand at all positions."""
    match node:
        case ltl.Truth(value):
            return value
        case ltl.Not():
            return None if here[0] is None else not here[0]
        case ltl.And() | ltl.Or():
            deciding = isinstance(node, ltl.Or)
            return deciding if deciding in here else None if None in here else not deciding
        case ltl.Implies():
            return True if here[0] is False or here[1] else None if None in here else False
        case ltl.Iff():
            return None if None in here else here[0] == here[1]
        case ltl.Next() | ltl.Yesterday():
            return False if everywhere is False else None
        case ltl.WeakYesterday():
            return everywhere or None
        case ltl.Eventually() | ltl.Until() | ltl.Once() | ltl.Since():
            return here[-1] or everywhere
    return False if here[-1] is False else everywhere


def _agreed(answers: Sequence[_Answer]) -> _Answer:
    return answers[0] if len(set(answers)) == 1 else None


def _is_step(pattern: Did, step: Did | None) -> _Answer:
    if step is None or step.action != pattern.action or _differ(pattern.arguments or (), step.arguments or ()):
        return False
    return pattern == step or not any(pattern.arguments or ()) or None


def _differ(some: Sequence[str | None], others: Sequence[str | None]) -> bool:
    """Whether two lists of arguments name different objects, however their parameters are bound."""
    return any(
        _is_constant(one) and _is_constant(other) and one != other for one, other in zip(some, others, strict=False)
    )


def _is_constant(term: object) -> bool:
    return isinstance(term, int) or (isinstance(term, str) and not term.startswith("?"))


def _settled(world: World, condition: Condition, known: _Known) -> _Answer:
    """Tries every value of the facts that are not known."""
    parts = [part for part, _ in parts_of(condition)]
    if any(isinstance(part, tasks.Quantified | str) and not _is_constant(part) for part in parts):
        return None
    keys = dict.fromkeys(ground(part, {}) for part in parts if isinstance(part, Fact))
    free = [key for key in keys if key not in known]
    choices = [world.values(predicate) for predicate, _ in free]
    if prod(map(len, choices)) > _MOST_VALUATIONS:
        return None
    states = (State(world, {**known, **dict(zip(free, row, strict=True))}) for row in product(*choices))
    first = next(states).holds(condition, {})
    return first if all(state.holds(condition, {}) == first for state in states) else None


def _certain_effects(world: World, step: Did) -> dict[GroundFact, FactValue]:
    """The values that facts have after every such step."""
    action = world.task.domain.actions[step.action]
    given = zip(action.parameters, step.arguments or (), strict=False)
    binding = {parameter.name: name for parameter, name in given if name is not None}
    # An argument that the rule leaves open gets a name that no rule can use.
    binding = {parameter.name: "?" for parameter in action.parameters} | binding
    added = list(_possible_adds(action.effects, binding))
    known: dict[GroundFact, FactValue] = {}
    for effect in action.effects:
        if isinstance(effect, Set) and isinstance(effect.value, int | str):
            key = ground(effect.fact, binding)
            value = binding.get(effect.value, effect.value) if isinstance(effect.value, str) else effect.value
            added_back = any(other[0] == key[0] and not _differ(key[1], other[1]) for other in added)
            if _is_constant(value) and not (value is False and added_back):
                known[key] = value
    return known


def _possible_adds(effects: Sequence[tasks.Effect], binding: Mapping[str, str]) -> Iterator[GroundFact]:
    pending = [(effect, binding) for effect in effects]
    while pending:
        effect, binding = pending.pop()
        match effect:
            case Set(fact, True):
                yield ground(fact, binding)
            case tasks.When(_, inner, parameters):
                pending += [(each, {**binding, **{name: "?" for name, _ in parameters}}) for each in inner]
            case tasks.ForEach(_, inner):
                pending += [(each, binding) for each in inner]
            case tasks.OneOf(outcomes):
                pending += [(each, binding) for outcome in outcomes for each in outcome]


def _advice(world: World, rule: Rule, nodes: Sequence[RuleFormula], after: Mapping[Did, _Known]) -> str:
    from translator.taskfile.language.printer import LOOSEST, Printer

    printer, _ = Printer(world.task.domain, in_rule=True).binding(rule.parameters)
    conditions = [node.value for node in nodes if isinstance(node, ltl.Atom) and not isinstance(node.value, Did)]
    awaited = [n.operand.value for n in nodes if isinstance(n, ltl.Eventually) and isinstance(n.operand, ltl.Atom)]
    if not _always_kept(world, nodes, {step: {} for step in after}):
        for condition, (step, known) in product(conditions, after.items()):
            if (answer := _settled(world, condition, known)) != _settled(world, condition, {}):
                words, action = printer.condition(condition), printer.formula(ltl.Atom(step), LOOSEST)
                shift = ltl.Next if condition in awaited else ltl.Yesterday
                aim = "wait for a later step" if condition in awaited else "read it before the step"
                meant = ltl.map_atoms(
                    rule.formula,
                    lambda atom: shift(ltl.Atom(atom)) if atom == condition else ltl.Atom(atom),  # noqa: B023
                )
                return (
                    f"a rule reads facts after the step, and `{words}` is always {str(answer).lower()} "
                    f"after `{action}`. To {aim}, write `{printer.rule(meant)}`"
                )
    for condition in conditions:
        if (answer := _settled(world, condition, {})) is not None:
            return (
                f"`{printer.condition(condition)}` is {str(answer).lower()} for all values that its facts can have. "
                "Check the condition against their declarations"
            )
    if len(after) > 1:
        return "each position of a run holds one step. To relate two steps, use `before` or `after`"
    return "it is true of every run. Check its `not`, `and` and `or`"
