"""What is wrong with a malformed step."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from itertools import islice

from kripke.text.suggestions import did_you_mean
from translator.objects import Objects
from translator.patterns import RuleFormula, recognise
from translator.reading.wrapping import count_of
from translator.task import OBJECT, VALUE, Action, Domain, Step

_LISTED_AT_MOST = 8


def step_fault(step: Step, domain: Domain, objects: Objects) -> str:
    """What is wrong with a malformed step, then the likely fix."""
    if step.fault is not None:
        return step.fault
    action = domain.action(step.action)
    if action is None:
        return f"there is no action '{step.action}'{_advice(step.action, domain.actions, 'the actions')}"
    wanted = len(action.parameters)
    if len(step.arguments) != wanted:
        takes = count_of(wanted, "argument")
        return f"'{action.name}' takes {takes}, not {len(step.arguments)}; write {_signature(action)}"
    return "; ".join(
        _argument_fault(action, place, argument, objects)
        for place, argument in enumerate(step.arguments)
        if VALUE not in action.parameters[place].types and not objects.fits(argument, action.parameters[place].types)
    )


def _argument_fault(action: Action, place: int, argument: str, objects: Objects) -> str:
    parameter = action.parameters[place]
    wanted, actual = " or ".join(parameter.types), objects.objects.get(argument)
    advice = _advice(argument, objects.members(parameter.types), "the objects that fit")
    if actual is None:
        return f"there is no object '{argument}'{advice}"
    return (
        f"argument {place + 1} of '{action.name}' must be of type {wanted}, "
        f"but '{argument}' is of type {' and '.join(actual) or OBJECT}{advice}"
    )


def _signature(action: Action) -> str:
    holes = [
        f"<{name[1:]}>" if types == (OBJECT,) else f"<{name[1:]}: {' or '.join(types)}>"
        for name, types in action.parameters
    ]
    return " ".join((action.name, *holes))


def _advice(word: str, known: Collection[str], what: str) -> str:
    listing = ", ".join(islice(known, _LISTED_AT_MOST)) + (", ..." if len(known) > _LISTED_AT_MOST else "")
    return did_you_mean(word, known, f"{what} are {listing}") if known else ""


@lru_cache(maxsize=256)
def missed_deadline(formula: RuleFormula) -> tuple[str, ...]:
    """What to say of a rule that a step has broken, if it is `eventually ... within`."""
    pattern = recognise(formula)
    if pattern is None or pattern.kind != "eventually" or (pattern.within or 0) < 2:
        return ()
    return (f"its deadline of {pattern.within} steps has run out",)
