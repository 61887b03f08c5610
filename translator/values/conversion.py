"""Values from text and from Python data. A number is read from its digits, so 0.1 is exactly a tenth."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction

from translator.values.kinds import Record, Value

#: The bounds keep `1e999999999` from filling the memory.
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,400}(?:\.[0-9]{0,400})?|\.[0-9]{1,400})(?:[eE][-+]?[0-9]{1,3})?")
_DEEPEST = 100


def number(text: str) -> int | Fraction:
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{text[:40]!r} is not a decimal number")
    return simplest(Fraction(text))


def simplest(amount: int | Fraction) -> int | Fraction:
    """Arithmetic on integers is many times faster."""
    return amount.numerator if amount.denominator == 1 else amount


def to_value(data: object, depth: int = 0) -> Value:
    """Raises ValueError for what is no value, such as NaN."""
    if data is None or type(data) in (bool, int, str, date, time, datetime, timedelta, Record):
        return data  # type: ignore[return-value]
    if depth > _DEEPEST:
        raise ValueError(f"the data is nested more than {_DEEPEST} deep")
    match data:
        case str():
            return str.__str__(data)
        case int() | Fraction():
            return simplest(Fraction(data))
        case float():
            return number(float.__repr__(data))
        case Decimal():
            return number(str(data))
        case Mapping():
            return Record((str(name), to_value(field, depth + 1)) for name, field in data.items())
        case list() | tuple():
            return tuple([to_value(item, depth + 1) for item in data])
    raise ValueError(f"a {type(data).__name__} is not a value")


def from_json(text: str) -> Value:
    """Raises ValueError if the text is not JSON."""
    try:
        return to_value(json.loads(text, parse_float=number, parse_int=number, parse_constant=number))
    except RecursionError:
        raise ValueError(f"the data is nested more than {_DEEPEST} deep") from None
