"""The kind of value that an expression has, as far as the file alone can tell. It serves only to find slips early."""

from __future__ import annotations

from translator.expressions import Apply, Comprehension, Constant, Count, Expression, Lookup, Variable
from translator.taskfile.language.names import Names, is_open
from translator.values import kind_of

_RESULTS = {
    "boolean": "not and or = != < <= > >= in defined matches occurs_in starts_with ends_with"
    " is_boolean is_number is_string is_list is_record is_integer",
    "number": "len mod round floor ceil number",
    "string": "lower upper trim text weekday join replace",
    "list": "list keys values items set flatten find_all split lines sorted range",
    "duration": "weeks days hours minutes seconds",
    "datetime": "datetime local",
    **{kind: kind for kind in ("date", "time", "record")},
}
_RESULT_OF = {name: kind for kind, names in _RESULTS.items() for name in names.split()}
_ARGUMENTS = {
    "string string": "matches find_all starts_with ends_with split lines lower upper trim",
    "string string string": "replace json",
    "string list": "occurs_in",
    "list string": "join",
    "datetime string": "local",
    "number number": "range mod round floor ceil weeks days hours minutes seconds",
    "list": "sum set sorted flatten",
    "record": "keys values",
    "list|record|string": "len",
    "list|record": "[]",
}
_ARGUMENTS_OF = {name: kinds.split() for kinds, names in _ARGUMENTS.items() for name in names.split()}
_MOMENTS = ("date", "time", "datetime")
_ARITHMETIC: dict[tuple[str | None, str, str | None], str] = {
    **{("number", sign, "number"): "number" for sign in "+-*/"},
    **{(kind, "+", kind): kind for kind in ("string", "list")},
    **{(kind, sign, "duration"): kind for kind in (*_MOMENTS, "duration") for sign in "+-"},
    **{("duration", "+", kind): kind for kind in _MOMENTS},
    **{(kind, "-", kind): "duration" for kind in _MOMENTS},
    **{("duration", sign, "number"): "duration" for sign in "*/"},
    ("number", "*", "duration"): "duration",
    ("duration", "/", "duration"): "number",
}
_CONVERSIONS = ("date", "time", "datetime", "number")


def kind_of_expression(expression: Expression, names: Names) -> str | None:
    match expression:
        case Constant(value):
            return kind_of(value)
        case Variable(name):
            return names.kinds.get(name) if is_open(names.bound.get(name.lstrip("?."))) else "string"
        case Lookup(name) if name in names.symbols.data:
            return names.symbols.data[name].kind
        case Lookup(name):
            values = names.symbols.predicates[name].values
            return "boolean" if values is None else "number" if isinstance(values, range) else "string"
        case Apply("+" | "-" | "*" | "/" as operator, (left, right)):
            return _ARITHMETIC.get((kind_of_expression(left, names), operator, kind_of_expression(right, names)))
        case Apply(function):
            return None if function in names.symbols.functions else _RESULT_OF.get(function)
        case Count():
            return "number"
        case Comprehension("all" | "any"):
            return "boolean"
    return "list"


def argument_fault(function: str, kinds: list[str | None]) -> str | None:
    """Why the function could never have a value for such arguments, if that is so."""
    if function in ("+", "-", "*", "/"):
        left, right = kinds
        if any(sign == function and left in (None, a) and right in (None, b) for a, sign, b in _ARITHMETIC):
            return None
        advice = "; a duration has a unit, as in `90 days`" if "number" in kinds and {*kinds} & {*_MOMENTS} else ""
        return f"there is no `{left or 'x'} {function} {right or 'x'}`{advice}"
    for found, wanted in zip(kinds, _ARGUMENTS_OF.get(function, ()), strict=False):
        if found and found not in wanted.split("|"):
            return f"`{function}` takes a {wanted.replace('|', ' or a ')} here, and this is a {found}"
    return None


def comparison_fault(operator: str, left: str | None, right: str | None) -> str | None:
    """Why the comparison could never be true or false, if that is so."""
    if operator == "in":
        fits = right in (None, "list", "record", "string")
        return None if fits else f"`in` looks in a list, a record or a string, and this is a {right}"
    if None in (left, right) or left == right or ("null" in (left, right) and operator in ("=", "!=")):
        return None
    message = f"a {left} cannot be compared with a {right}"
    if "duration" in (left, right):
        return f"{message}; a duration has a unit, as in `90 days`"
    wanted = next((kind for kind in _CONVERSIONS if kind in (left, right)), None)
    convertible = wanted and {left, right} - {wanted} <= {"string", "datetime"}
    return f"{message}; convert one with `{wanted}(...)`" if convertible else message
