"""A call's arguments, matched to its action's parameters. One names an object, or else is a value."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import timedelta

from kripke.text.suggestions import did_you_mean
from translator.documents.data import node_value
from translator.documents.node import Node
from translator.task import VALUE, Action, Domain, Open, Step
from translator.values import Record, Undefined, Value, call, kind_of, number, show
from translator.values.display import brief
from translator.values.literals import literal, literal_kind

#: Each argument with its name, if it is given one.
Arguments = Sequence[tuple[str | None, Node]]

_AMOUNT = r"([0-9]{1,9}(?:\.[0-9]{1,6})?)"
#: ISO 8601, without the years and months, whose length varies.
_DURATION = rf"P(?=.)(?:{_AMOUNT}W)?(?:{_AMOUNT}D)?(?:T(?=.)(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?)?"
_UNITS = ("weeks", "days", "hours", "minutes", "seconds")


def takes_values(name: str, domain: Domain) -> bool:
    action = domain.actions.get(name)
    if action is None:
        return domain.other_tools
    return domain.other_arguments or any(VALUE in parameter.types for parameter in action.parameters)


def bind(name: str, arguments: Arguments, domain: Domain) -> Step:
    """Put named arguments in the order of the action's parameters. One that does not fit makes the step malformed."""
    if not domain.case_sensitive:
        name, arguments = name.lower(), [(key and key.lower(), node) for key, node in arguments]
    action = domain.action(name)
    arguments = [(key, node) for key, node in arguments if not (action and key in action.ignored)]
    as_given = Step(name, tuple(_object(node.value, domain) for _, node in arguments if isinstance(node.value, str)))
    if action is None:
        return as_given
    try:
        return _bound(action, arguments, domain) or as_given
    except ValueError as fault:
        return as_given._replace(fault=str(fault))


def _bound(action: Action, arguments: Arguments, domain: Domain) -> Step | None:
    """None for a plain list of objects, whose length and types are judged with the rest of the plan."""
    names = [parameter.name[1:] for parameter in action.parameters]
    declared = {each.name: each for each in action.open}
    open_ = {p.name[1:]: declared.get(p.name, Open(p.name)) for p in action.parameters if VALUE in p.types}
    is_declared = action.name in domain.actions
    positional = [node for key, node in arguments if key is None]
    given = dict(zip(names, positional, strict=False))
    for key, node in arguments:
        if key is not None and key not in names and is_declared and not domain.other_arguments:
            hint = did_you_mean(key, names, f"it takes ({', '.join(names)})")
            raise ValueError(f"{action.name} has no parameter {key!r}{hint}")
        if key in given:
            raise ValueError(f"the argument {key!r} is given twice")
        if key is not None:
            given[key] = node
        elif not (open_ or isinstance(node.value, str)) and is_declared:
            raise ValueError("an argument is not a single name")
    if is_declared and not open_ and len(positional) == len(arguments) and (positional or not names):
        return None
    if is_declared and open_ and len(positional) > len(names):
        raise ValueError(f"{action.name} takes ({', '.join(names)}), and is given {len(positional)} arguments")
    words: dict[str, str] = {}
    values: dict[str, Value] = {}
    for key, node in given.items():
        if key in open_ or key not in names:
            if (value := _value(key, node, open_[key].kind if key in open_ else None)) is not None:
                values[key] = value
        elif isinstance(node.value, str):
            words[key] = _object(node.value, domain)
        else:
            raise ValueError(f"the argument {key!r} is not a single name")
    for key, each in open_.items():
        if each.optional or key in values:
            words[key] = _value_words(values.get(key), given.get(key))
    if missing := [each for each in names if each not in words]:
        raise ValueError(f"{action.name} lacks an argument for {', '.join(map(repr, missing))}")
    return Step(action.name, tuple(words[each] for each in names), values=Record(values))


def _value_words(value: Value, node: Node | None) -> str:
    """An amount keeps the zeros that it was written with."""
    written = node.value if node is not None and kind_of(value) == "number" else None
    return written if isinstance(written, str) and re.fullmatch(r"-?[0-9]+\.[0-9]+0", written) else show(value)


def _object(name: str, domain: Domain) -> str:
    """Some SDKs write every number as a float, so `30.0` is the object `30` unless it is one itself."""
    name = name if domain.case_sensitive else name.lower()
    whole = re.sub(r"^(-?\d+)\.0$", r"\1", name) if name.endswith(".0") else name
    return whole if name not in domain.constants and whole in domain.constants else name


def _value(key: str, node: Node, kind: str | None) -> Value:
    """JSON has no dates or durations, so a string stands for one where the parameter asks for it."""
    try:
        value = node_value(node)
    except ValueError as error:
        raise ValueError(f"the argument {key!r} cannot be read: {error}") from None
    if value is None or kind in (None, kind_of(value)):
        return value
    if isinstance(value, str) and kind != "number" and literal_kind(value) == kind:
        if not isinstance(written := literal(value), Undefined):
            return written
    elif isinstance(value, str) and kind in ("date", "time", "datetime"):
        if not isinstance(moment := call(kind, [value]), Undefined):
            return moment  # type: ignore[return-value]
    elif isinstance(value, str) and kind == "duration" and (found := re.fullmatch(_DURATION, value)):
        spans = [call(unit, [number(amount)]) for unit, amount in zip(_UNITS, found.groups("0"), strict=True)]
        if not isinstance(total := call("sum", [call("list", spans)]), timedelta):
            raise ValueError(f"the argument {key!r} is too long a duration")
        return total
    raise ValueError(f"the argument {key!r} is {brief(value)}, which is not a {kind}")
