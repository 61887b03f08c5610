"""The table of functions: exact answers, and `Undefined` for whatever does not fit."""

from datetime import date, datetime, time, timedelta
from fractions import Fraction
from itertools import product

import pytest

from translator.values import (
    FUNCTIONS,
    Record,
    Undefined,
    Unknown,
    call,
    from_json,
    identity,
    kind_of,
    number,
    pattern_fault,
    show,
    to_value,
)

DAY, NOON = date(2024, 5, 15), datetime(2024, 5, 15, 12)


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("+", (number("0.1"), number("0.2")), number("0.3")),
        ("*", (number("1.10"), 1000), 1100),
        ("/", (1, 3), Fraction(1, 3)),
        ("-", (DAY, date(2024, 2, 15)), timedelta(days=90)),
        ("+", (timedelta(hours=3), NOON), datetime(2024, 5, 15, 15)),
        ("-", (time(10), timedelta(minutes=90)), time(8, 30)),
        ("/", (timedelta(hours=1), timedelta(minutes=40)), Fraction(3, 2)),
        ("round", (number("2.675"), 2), number("2.68")),
        ("round", (number("-0.5"),), -1),
        ("=", (None, 0), False),
        ("=", ((1, "a"), (2, 3)), False),
        ("in", (1, ("a", 1)), True),
        ("in", ("id", Record({"id": None})), True),
        ("set", ((("b", 1), ("a", 2), ("b", 1)),), (("a", 2), ("b", 1))),
        ("max", ((DAY, date(2023, 1, 1)),), DAY),
        ("sum", ((),), 0),
        ("matches", ("Go AHEAD, é", r"(?i)\b(yes|go ahead)\b"), True),
        ("matches", ("a" * 5000 + "\ud800", "^(a+)+$"), False),
        ("datetime", ("2024-05-15 12:00", "%Y-%m-%d %H:%M"), NOON),
        ("date", (NOON,), DAY),
        ("items", ("bare",), ()),
    ],
)
def test_answers(name, arguments, expected):
    assert identity(call(name, arguments)) == identity(expected)


@pytest.mark.parametrize(
    ("name", "arguments", "why"),
    [
        ("!=", ("0", 0), 'the string "0" cannot be compared with the number 0'),
        ("=", (True, 1), "cannot be compared"),
        ("in", (("evil",), ("evil",)), "cannot be compared"),
        ("<", (None, 3), "null cannot be compared"),
        ("<", (DAY, NOON), "cannot be compared"),
        ("+", (True, 1), "cannot be added"),
        ("+", (DAY, timedelta(hours=1)), "whole number of days"),
        ("/", (1, 0), "division by zero"),
        (".", (Record({"a": 1}), "b"), '{a: 1} has no field "b"'),
        ("date", ("2024-02-30",), "is not a date"),
        ("date", ("20240215",), "is not a date"),
        ("datetime", ("2024-5-15 12:00", "%Y-%m-%d %H:%M"), "of the form"),
        ("sum", ((1, "2"),), '"2" is not a number'),
        ("min", ((),), "empty list"),
    ],
)
def test_what_does_not_fit_is_undefined(name, arguments, why):
    assert why in call(name, arguments).why


def test_no_function_raises_on_any_kind_of_argument():
    samples = [None, True, 0, Fraction(-7, 2), "(", DAY, time(1), NOON, timedelta(-1), (1, None), Record({"a": 1})]
    for name, (_, least, most) in FUNCTIONS.items():
        for count in range(least, (most or 2) + 1):
            for arguments in product(samples, repeat=count):
                answer = call(name, arguments)
                assert isinstance(answer, Undefined) or kind_of(answer) != "undefined", (name, arguments)


def test_an_unknown_argument_gives_an_unknown_that_remembers_how():
    result = Unknown(3)
    assert call("+", (result, 1)) == call("+", (result, 1)) != call("+", (result, 2))
    assert call("+", (result, 1)).origin == 3


def test_a_registered_function_wins_and_cannot_raise():
    assert call("len", (2,), {"len": lambda size: [size / 4]}) == (Fraction(1, 2),)
    assert call("f", (), {"f": lambda: 1 / 0}) == Undefined("f raised ZeroDivisionError: division by zero")


def test_values_cannot_fill_the_memory():
    assert "too large" in call("*", (1 << 200_000, 1 << 200_000)).obstacle
    for text in ("1e999999999", "NaN", "[" * 100_000):
        with pytest.raises(ValueError):
            from_json(text)


def test_numbers_are_read_from_their_digits_and_shown_exactly():
    value = from_json('{"a": [98.70, 7.0, -0.05, 1e3], "b": null}')
    assert show(value) == "{a: [98.7, 7, -0.05, 1000], b: null}"
    assert to_value({"a": [98.7, 7, -0.05, 1000.0], "b": None}) == value
    assert (show(Fraction(1, 3)), show(timedelta(minutes=-61))) == ("1/3", "-1 hour 1 minute")


def test_a_faulty_pattern_is_named():
    assert pattern_fault("a+") is None
    assert "missing )" in pattern_fault("(a")
