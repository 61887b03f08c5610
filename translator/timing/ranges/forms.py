"""What a quantity may be, as a function of the unknown starting numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple

from translator.task import Number

MOST_FORMS = 400
EITHER = frozenset([False, True])


class Affine(NamedTuple):
    constant: Number
    #: One for each unknown. Not all are 0.
    slopes: tuple[Number, ...]


class Lost(Enum):
    """A value that is not followed."""

    INDEPENDENT = "the same for all starts that the roots do not tell apart"
    DEPENDENT = "some other function of the unknowns"


class Known(NamedTuple):
    """Any value but a number. The wrapping tells true from 1."""

    value: Any


#: Each is a number, or one of the three above.
Forms = frozenset[Any]
ANY: Forms = frozenset([Lost.INDEPENDENT])
BOOLEANS = frozenset(map(Known, EITHER))


def form_of(value: object) -> Any:
    return value if type(value) in (int, Fraction) else Known(value)


def depends(form: Any) -> bool:
    return isinstance(form, Affine) or form is Lost.DEPENDENT


def lost(forms: Forms) -> Forms:
    return frozenset([Lost.DEPENDENT]) if any(map(depends, forms)) else ANY


def limited(forms: Iterable[Any]) -> Forms:
    found = frozenset(forms)
    return found if len(found) <= MOST_FORMS and Lost.DEPENDENT not in found else lost(found)


def joined(every: bool, parts: Sequence[frozenset[bool]]) -> frozenset[bool]:
    """A conjunction, or else a disjunction."""
    may_stay, may_turn = all(every in part for part in parts), any((not every) in part for part in parts)
    return frozenset([every] * may_stay + [not every] * may_turn)


def scaled(form: Any, factor: Number) -> Any:
    if not isinstance(form, Affine):
        return form * factor
    return Affine(form.constant * factor, tuple([each * factor for each in form.slopes])) if factor else 0


def plus(left: Any, right: Any) -> Any:
    if not isinstance(left, Affine):
        return plus(right, left) if isinstance(right, Affine) else left + right
    if not isinstance(right, Affine):
        return left._replace(constant=left.constant + right)
    slopes = tuple([a + b for a, b in zip(left.slopes, right.slopes, strict=True)])
    return Affine(left.constant + right.constant, slopes) if any(slopes) else left.constant + right.constant
