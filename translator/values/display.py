"""Values as a person reads them."""

from __future__ import annotations

import json
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction

from translator.values.kinds import Answer, Record, Undefined, Unknown

_UNITS = {"day": timedelta(days=1), "hour": timedelta(hours=1), "minute": timedelta(minutes=1)}
_BRIEF, _LONGEST_FRACTION = 120, 40


def show(value: Answer) -> str:
    """Exactly, with strings in quotes. A number with no finite decimal form is a fraction, such as 1/3."""
    match value:
        case None | bool() | str():
            return json.dumps(value, ensure_ascii=False)
        case int() | Fraction():
            return _decimal(value)
        case datetime():
            return value.isoformat(" ")
        case date() | time():
            return value.isoformat()
        case timedelta():
            return _duration(value)
        case tuple():
            return f"[{', '.join(map(show, value))}]"
        case Record():
            return "{" + ", ".join(f"{name}: {show(field)}" for name, field in value.items()) + "}"
        case Undefined(why):
            return f"undefined ({why})"
        case Unknown(origin, obstacle=obstacle):
            return f"not known ({obstacle})" if obstacle else f"not known until step {origin} has run"


def brief(value: Answer) -> str:
    """As `show`, but cut short for a message."""
    text = show(value)
    if isinstance(value, int | Fraction) and len(text) > (_BRIEF if value.denominator == 1 else _LONGEST_FRACTION):
        return f"about {Decimal(value.numerator) / value.denominator:.15g}"
    return text if len(text) <= _BRIEF or isinstance(value, Undefined) else f"{text[: _BRIEF - 3]}..."


def _decimal(amount: int | Fraction) -> str:
    # Decimal, unlike `str`, writes an integer of any length.
    places = amount.denominator.bit_length() - 1
    scaled, rest = divmod(abs(amount.numerator) * 10**places, amount.denominator)
    if rest:
        return f"{Decimal(amount.numerator)}/{Decimal(amount.denominator)}"
    digits = str(Decimal(scaled)).rjust(places + 1, "0")
    text = f"{digits[:-places]}.{digits[-places:]}".rstrip("0") if places else digits
    return "-" * (amount < 0) + text


def _duration(span: timedelta) -> str:
    if span < timedelta():
        return f"-{_duration(-span)}"
    parts: list[tuple[int | Fraction, str]] = []
    for unit, length in _UNITS.items():
        count, span = divmod(span, length)
        parts.append((count, unit))
    parts.append((Fraction(span // timedelta.resolution, 10**6), "second"))
    return " ".join(f"{_decimal(count)} {unit}{'s' * (count != 1)}" for count, unit in parts if count) or "0 seconds"
