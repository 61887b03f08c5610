"""Numbers, dates, times and durations as people write them."""

from __future__ import annotations

import re
from datetime import timedelta

from translator.values.conversion import number
from translator.values.functions import call
from translator.values.kinds import Undefined, Value

_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_SPAN = rf"({_NUMBER}) +(week|day|hour|minute|second|h|min)s?\b *"
_SHORT_UNITS = {"h": "hour", "min": "minute"}
_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_CLOCK = r"[0-9]{2}:[0-9]{2}(?::[0-9]{2})?(?:Z|[-+][0-9]{2}:[0-9]{2})?"
_FORMS = {
    "number": _NUMBER,
    "date": _DAY,
    "time": _CLOCK,
    "datetime": f"{_DAY}[T ]{_CLOCK}",
    "duration": f"(?:{_SPAN})+",
}


def literal_kind(text: str) -> str | None:
    text = _padded(text)
    return next((kind for kind, form in _FORMS.items() if re.fullmatch(form, text)), None)


def literal(text: str) -> Value | Undefined:
    """The value of a text that has a `literal_kind`. It is undefined if there is no such day or time."""
    kind = literal_kind(text)
    try:
        if kind == "duration":
            return sum([_span(count, unit) for count, unit in re.findall(_SPAN, text)], timedelta())
        return call(kind, [_padded(text)]) if kind else Undefined(f"{text!r} is not a number, a date or a time")  # type: ignore[return-value]
    except (ValueError, OverflowError) as error:
        return Undefined(str(error))


def _span(count: str, unit: str) -> timedelta:
    unit = _SHORT_UNITS.get(unit, unit)
    span = call(f"{unit}s", [number(count)])
    if not isinstance(span, timedelta):
        raise ValueError(f"{count} {unit}s is too long or too fine for a duration")
    return span


def _padded(text: str) -> str:
    """`9:30` is `09:30`."""
    return re.sub(r"(^|[T ])([0-9]:)", r"\g<1>0\2", text, count=1)
