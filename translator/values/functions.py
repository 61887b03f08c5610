"""The table of functions and operators. Each is pure, and answers `Undefined` where its arguments do not fit."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from functools import partial, reduce
from itertools import chain, repeat
from typing import Any, NamedTuple

from translator.values import text_search
from translator.values.conversion import from_json, number, simplest, to_value
from translator.values.display import brief, show
from translator.values.kinds import Answer, Record, Undefined, Unknown, Value, identity, kind_of, place

#: These look at an argument only if they need it, or can take an undefined one, so each evaluator has its own.
#: With each, the fewest and the most arguments.
SPECIAL = {"and": (0, None), "or": (0, None), "if": (3, 3), "defined": (1, 1), "default": (2, 2)}

#: These can be undefined even where a result has the fields and the types that are expected of it.
_PARTIAL = {"[]", "number", "date", "time", "datetime", "json", "range", "local"}
#: One value of each kind.
_SAMPLES: tuple[Value, ...] = (
    1,
    "a",
    (),
    Record(),
    True,
    timedelta(1),
    date(2000, 1, 1),
    datetime(2000, 1, 1),
    time(12),
)
_ORDERED = {"number", "string", "date", "time", "datetime", "duration"}
_MOMENTS = {"date", "datetime"}
_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_CLOCK = r"[0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,6})?)?(Z|[-+][0-9]{2}:[0-9]{2})?"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
#: Squaring or doubling at every step would otherwise fill the memory within a few dozen steps.
_MOST_BITS, _MOST_ITEMS, _LONGEST_RANGE = 1 << 18, 1 << 24, 10_000


class Function(NamedTuple):
    #: Raises ValueError, with the reason, where it is undefined.
    compute: Callable[..., Value]
    least: int = 1
    #: None if there is no limit.
    most: int | None = 1


class _TooLarge(Exception):
    """A value is defined, but too large to hold."""


def call(name: str, arguments: Sequence[Answer], own: Mapping[str, Callable[..., object]] | None = None) -> Answer:
    """`own` holds a user's functions, which win over the table's. An exception in one makes its answer undefined."""
    unknown = None
    for argument in arguments:
        if type(argument) is Undefined:
            return argument
        if type(argument) is Unknown and (unknown is None or argument.is_blank):
            unknown = argument
    if unknown:
        return unknown.blank() if name in (own or ()) else _of_unknown(name, arguments, unknown)
    if own and name in own:
        try:
            return to_value(own[name](*arguments))
        except Exception as error:
            return Undefined(f"{name} raised {type(error).__name__}: {error}")
    try:
        return FUNCTIONS[name].compute(*arguments)
    except (ValueError, TypeError, OverflowError) as error:
        return Undefined(str(error))
    except _TooLarge:
        return Unknown(0, "", True, "a value grows too large to be held exactly")


def _of_unknown(name: str, arguments: Sequence[Answer], unknown: Unknown) -> Unknown:
    """A result is taken to be of the kind that is read from it, but that mends no known argument of the wrong kind."""
    known = [argument for argument in arguments if not isinstance(argument, Unknown)]
    if len(known) == len(arguments) - 1 > 0 and name not in _PARTIAL and name != "." and not unknown.obstacle:
        tries = (call(name, [sample if each is unknown else each for each in arguments]) for sample in _SAMPLES)
        if all(isinstance(answer, Undefined) for answer in tries):
            return Unknown(0, "", True, f"'{name}' does not seem to apply to {brief(known[0])}, whatever the result")
    may_fail = name in _PARTIAL or (name in ("min", "max") and len(arguments) == 1)
    may_fail |= name in ("/", "mod") and isinstance(arguments[1], Unknown)
    may_fail |= name == "+" and any(isinstance(argument, str | tuple) for argument in known)
    return unknown.blank() if may_fail else unknown.derived(name, arguments)


def _need(value: Value, *kinds: str) -> Any:
    if kind_of(value) not in kinds:
        raise ValueError(f"{brief(value)} is not a {' or a '.join(kinds)}")
    return value


def _typed(compute: Callable[..., Value], *kinds: str) -> Function:
    """One argument of each kind."""
    return Function(lambda *values: compute(*map(_need, values, kinds)), len(kinds), len(kinds))


def _described(value: Value) -> str:
    return "null" if value is None else f"the {kind_of(value)} {brief(value)}"


def _held(amount: int | Fraction) -> int | Fraction:
    if amount.numerator.bit_length() + amount.denominator.bit_length() > _MOST_BITS:
        raise _TooLarge
    return simplest(amount)


def _add(left: Any, right: Any) -> Value:
    kinds = kind_of(left), kind_of(right)
    if kinds == ("number", "number"):
        return _held(left + right)
    if kinds[0] == kinds[1] in ("string", "list", "duration"):
        if kinds[0] != "duration" and len(left) + len(right) > _MOST_ITEMS:
            raise _TooLarge
        return left + right  # type: ignore[no-any-return]
    if kinds[0] == "duration" != kinds[1]:
        return _add(right, left)
    if kinds[1] == "duration" and kinds[0] in _MOMENTS:
        if kinds[0] == "date" and right % timedelta(days=1):
            raise ValueError(f"{show(right)} is not a whole number of days; use a datetime")
        return left + right  # type: ignore[no-any-return]
    if kinds == ("time", "duration"):
        later = datetime.combine(date(2000, 1, 1), left) + right
        if later.date() != date(2000, 1, 1):
            raise ValueError(f"{show(right)} from {show(left)} is on another day; use a datetime")
        return later.timetz()  # type: ignore[no-any-return]
    raise ValueError(f"{_described(right)} cannot be added to {_described(left)}")


def _subtract(left: Any, right: Any) -> Value:
    kinds = kind_of(left), kind_of(right)
    if kinds == ("number", "number"):
        return _held(left - right)
    if kinds[1] == "duration":
        return _add(left, -right)
    if kinds[0] == kinds[1]:
        _need_alike_zones(left, right)
    if kinds[0] == kinds[1] in _MOMENTS:
        return left - right  # type: ignore[no-any-return]
    if kinds == ("time", "time"):
        return datetime.combine(date(2000, 1, 1), left) - datetime.combine(date(2000, 1, 1), right)
    raise ValueError(f"{_described(right)} cannot be subtracted from {_described(left)}")


def _multiply(left: Value, right: Value) -> Value:
    if isinstance(right, timedelta):
        left, right = right, left
    if not isinstance(left, timedelta):
        return _held(_need(left, "number") * _need(right, "number"))
    ticks = left // timedelta.resolution * _need(right, "number")
    if ticks.denominator != 1:
        raise ValueError("a duration must be a whole number of microseconds")
    return timedelta(microseconds=int(ticks))


def _divide(left: Value, right: Value) -> Value:
    if isinstance(left, timedelta) and isinstance(right, timedelta):
        left, right = left // timedelta.resolution, right // timedelta.resolution
    return _multiply(left, Fraction(1, _divisor(right)))


def _divisor(value: Value) -> Any:
    if _need(value, "number") == 0:
        raise ValueError("division by zero")
    return value


def _round(amount: Value, places: Value = 0) -> Value:
    """Halves go away from zero, as on an invoice."""
    if type(places) is not int or abs(places) > 400:
        raise ValueError(f"{brief(places)} is not a number of decimal places")
    exact, scale = _need(amount, "number"), Fraction(10) ** places
    return simplest(math.floor(abs(exact) * scale + Fraction(1, 2)) / scale * (1 if exact > 0 else -1))


def _equal(left: Value, right: Value) -> bool:
    """Were "0" simply unequal to 0, a string would slip past `amount != 0`."""
    if left is None or right is None:
        return left is right
    if kind_of(left) != kind_of(right):
        raise ValueError(f"{_described(left)} cannot be compared with {_described(right)}")
    if isinstance(left, tuple) and isinstance(right, tuple):
        return len(left) == len(right) and not _some(False, zip(left, right, strict=True))
    if isinstance(left, Record) and isinstance(right, Record):
        return left.keys() == right.keys() and not _some(False, [(left[name], right[name]) for name in left])
    _need_alike_zones(left, right)
    return left == right


def _need_alike_zones(left: Any, right: Any) -> None:
    if isinstance(left, datetime | time) and (left.tzinfo is None) != (right.tzinfo is None):
        raise ValueError(f"only one of {show(left)} and {show(right)} has a time zone; `local` takes it away")


def _some(equal: bool, pairs: Iterable[tuple[Value, Value]]) -> bool:
    """Whether some pair is equal, or unequal. A pair that cannot be compared matters only if no other decides."""
    doubt = None
    for pair in pairs:
        try:
            if _equal(*pair) == equal:
                return True
        except ValueError as error:
            doubt = doubt or error
    if doubt:
        raise doubt
    return False


def _order(relation: Callable[[Any, Any], bool], left: Value, right: Value) -> bool:
    kind = kind_of(left)
    if kind != kind_of(right) or kind not in _ORDERED:
        raise ValueError(f"{_described(left)} cannot be compared with {_described(right)}")
    _need_alike_zones(left, right)
    return relation(left, right)


def _contains(item: Value, whole: Value) -> bool:
    if isinstance(whole, tuple):
        if (type(item) is str and item in whole) or (type(item) in (str, int) and {*map(type, whole)} <= {type(item)}):
            return item in whole
        return _some(True, ((item, each) for each in whole))
    return _need(item, "string") in _need(whole, "list", "record", "string")


def _item(whole: Value, key: Value) -> Value:
    if isinstance(whole, tuple) and type(key) is int:
        if not -len(whole) <= key < len(whole):
            raise ValueError(f"{brief(whole)} has no item {show(key)}")
        return whole[key]
    if not (isinstance(whole, Record) and isinstance(key, str) and key in whole):
        raise ValueError(f"{brief(whole)} has no field {brief(key)}")
    return whole[key]


def _sum(items: tuple[Value, ...]) -> Value:
    if items and isinstance(items[0], timedelta):
        return reduce(_add, [_need(item, "duration") for item in items])  # type: ignore[no-any-return]
    return _held(sum([_need(item, "number") for item in items]))


def _extreme(relation: Callable[[Any, Any], bool], *values: Value) -> Value:
    items: tuple[Value, ...] = _need(values[0], "list") if len(values) == 1 else values
    if not items:
        raise ValueError("an empty list has no least or greatest item")
    return reduce(lambda best, item: item if _order(relation, item, best) else best, items, items[0])


def _set(items: tuple[Value, ...]) -> Value:
    return tuple(sorted({identity(item): item for item in items}.values(), key=place))


def _sorted(items: tuple[Value, ...]) -> Value:
    if len(set(map(kind_of, items))) > 1:
        raise ValueError(f"the items of {brief(items)} are of different kinds")
    return tuple(sorted(items, key=place))


def _range(*ends: Value) -> Value:
    for end in ends:
        if type(end) is not int:
            raise ValueError(f"{brief(end)} is not a whole number")
    if (numbers := range(*ends)).stop - numbers.start > _LONGEST_RANGE:  # type: ignore[arg-type]
        raise _TooLarge
    return tuple(numbers)


def _replace(text: str, old: str, new: str) -> Value:
    if text.count(old) * len(new) > _MOST_ITEMS:
        raise _TooLarge
    return text.replace(old, new)


def _join(texts: tuple[Value, ...], separator: str) -> Value:
    if sum([len(_need(text, "string")) + len(separator) for text in texts]) > _MOST_ITEMS:
        raise _TooLarge
    return separator.join(texts)  # type: ignore[arg-type]


def _text(value: Value, written: Value = None) -> Value:
    if written is None:
        return value if isinstance(value, str) else show(value)
    return str(_need(value, "date", "time", "datetime").strftime(_need(written, "string")))


def _moment(kind: type[date | time], form: str, value: Value, written: Value = None) -> Value:
    if isinstance(value, datetime) and kind is not datetime:
        return value.date() if kind is date else value.timetz()
    if type(value) is kind:
        return value
    text = _need(value, "string")
    try:
        if written is None and re.fullmatch(form, text):
            return kind.fromisoformat(text)
        # strptime alone would also take "2024-5-1".
        if isinstance(written, str) and (found := datetime.strptime(text, written)).strftime(written) == text:
            return _moment(kind, form, found)
    except (ValueError, re.error):
        pass
    if written is None and re.fullmatch(f"{_DAY}[T ]{_CLOCK}", text) and kind is not datetime:
        raise ValueError(f"{brief(text)} is not a {kind.__name__} alone; write `{kind.__name__}(datetime(...))`")
    raise ValueError(f"{brief(text)} is not a {kind.__name__}" + f" of the form {written}" * (written is not None))


def _local(moment: datetime, zone: str) -> Value:
    """What the clocks of a zone show. A moment with no zone is taken to be theirs already."""
    from zoneinfo import ZoneInfo

    try:
        clocks = ZoneInfo(zone)
    except (KeyError, ValueError, OSError):
        raise ValueError(f'{brief(zone)} is not a time zone that is known here, as "Europe/Paris" is') from None
    return moment.astimezone(clocks).replace(tzinfo=None) if moment.tzinfo else moment


def _is(kind: str, value: Value) -> bool:
    return kind_of(value) == kind


def _occurs_in(part: str, texts: tuple[Value, ...]) -> bool:
    try:
        return any(map(str.__contains__, reversed(texts), repeat(part)))  # type: ignore[arg-type]
    except TypeError:
        raise ValueError(f"{brief(texts)} is not a list of strings") from None


FUNCTIONS: Mapping[str, Function] = {
    "not": _typed(operator.not_, "boolean"),
    "=": Function(_equal, 2, 2),
    "!=": Function(lambda left, right: not _equal(left, right), 2, 2),
    "<": Function(partial(_order, operator.lt), 2, 2),
    "<=": Function(partial(_order, operator.le), 2, 2),
    ">": Function(partial(_order, operator.gt), 2, 2),
    ">=": Function(partial(_order, operator.ge), 2, 2),
    "+": Function(_add, 2, 2),
    "-": Function(_subtract, 2, 2),
    "*": Function(_multiply, 2, 2),
    "/": Function(_divide, 2, 2),
    "mod": Function(lambda left, right: simplest(_need(left, "number") % _divisor(right)), 2, 2),
    "neg": Function(lambda value: -_need(value, "number", "duration")),
    "abs": Function(lambda value: abs(_need(value, "number", "duration"))),
    "round": Function(_round, 1, 2),
    "floor": _typed(math.floor, "number"),
    "ceil": _typed(math.ceil, "number"),
    "in": Function(_contains, 2, 2),
    ".": Function(_item, 2, 2),
    "[]": Function(_item, 2, 2),
    "list": Function(lambda *items: items, 0, None),
    "record": Function(lambda *parts: Record(zip(parts[::2], parts[1::2], strict=True)), 0, None),
    "keys": _typed(tuple, "record"),
    "values": _typed(lambda record: tuple(record.values()), "record"),
    "items": Function(lambda value: value if isinstance(value, tuple) else ()),
    "len": Function(lambda value: len(_need(value, "list", "record", "string"))),
    "sum": _typed(_sum, "list"),
    "min": Function(partial(_extreme, operator.lt), 1, None),
    "max": Function(partial(_extreme, operator.gt), 1, None),
    "set": _typed(_set, "list"),
    "sorted": _typed(_sorted, "list"),
    "range": Function(_range, 1, 2),
    "flatten": _typed(lambda lists: tuple(chain.from_iterable(_need(each, "list") for each in lists)), "list"),
    "matches": _typed(text_search.matches, "string", "string"),
    "find_all": _typed(text_search.find_all, "string", "string"),
    "occurs_in": _typed(_occurs_in, "string", "list"),
    "starts_with": _typed(str.startswith, "string", "string"),
    "ends_with": _typed(str.endswith, "string", "string"),
    "lower": _typed(str.lower, "string"),
    "upper": _typed(str.upper, "string"),
    "trim": _typed(str.strip, "string"),
    "split": _typed(lambda text, separator: tuple(text.split(separator)), "string", "string"),
    "lines": _typed(lambda text: tuple(text.splitlines()), "string"),
    "join": _typed(_join, "list", "string"),
    "replace": _typed(_replace, "string", "string", "string"),
    "text": Function(_text, 1, 2),
    "json": _typed(from_json, "string"),
    "number": Function(lambda value: number(value) if isinstance(value, str) else _need(value, "number")),
    "date": Function(partial(_moment, date, _DAY), 1, 2),
    "time": Function(partial(_moment, time, _CLOCK), 1, 2),
    "datetime": Function(partial(_moment, datetime, f"{_DAY}[T ]{_CLOCK}"), 1, 2),
    "local": _typed(_local, "datetime", "string"),
    "weekday": Function(lambda day: _WEEKDAYS[_need(day, "date", "datetime").weekday()]),
    **{
        unit: _typed(partial(_multiply, timedelta(**{unit: 1})), "number")
        for unit in ("weeks", "days", "hours", "minutes", "seconds")
    },
    **{f"is_{kind}": Function(partial(_is, kind)) for kind in ("boolean", "number", "string", "list", "record")},
    "is_integer": Function(lambda value: kind_of(value) == "number" and value.denominator == 1),
}
