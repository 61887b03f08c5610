"""A quick over-estimate of the values that an expression can take, so that plainly safe places need no solver."""

from __future__ import annotations

from typing import NamedTuple

from kripke.expr import Apply, Case, Choice, Const, Define, Expr, Interval, NextValue, Var
from kripke.values import INTEGER_RANGE, Domain, EnumDomain, RangeDomain, Sort, Word

_LEAST, _MOST = INTEGER_RANGE[0], INTEGER_RANGE[-1]


class Extent(NamedTuple):
    """The numbers from `low` to `high`; none if `low` is the greater."""

    low: int
    high: int

    def within(self, low: int, high: int) -> bool:
        return self.low > self.high or (low <= self.low and self.high <= high)


#: A domain, its members, and whether each node met so far fits.
_Enumeration = tuple[EnumDomain, frozenset[int | str], dict[Expr, bool]]


class Extents:
    """Remembers each node's extent. A word counts as its number, and a boolean as 0 or 1. Recurses."""

    def __init__(self) -> None:
        self._known: dict[Expr, Extent] = {}
        #: By the domain's id, since hashing a domain takes time in its size.
        self._enumerations: dict[int, _Enumeration] = {}

    def of(self, expr: Expr) -> Extent:
        extent = self._known.get(expr)
        if extent is None:
            extent = self._known[expr] = self._estimate(expr)
        return extent

    def fits(self, expr: Expr, domain: RangeDomain | EnumDomain) -> bool:
        """Whether every value of `expr` is sure to lie in the domain."""
        if isinstance(domain, RangeDomain):
            return self.of(expr).within(domain.low, domain.high)
        if id(domain) not in self._enumerations:
            self._enumerations[id(domain)] = domain, frozenset(domain.values), {}
        return self._among(expr, self._enumerations[id(domain)])

    def _among(self, expr: Expr, enumeration: _Enumeration) -> bool:
        domain, members, known = enumeration
        if expr in known:
            return known[expr]
        match expr:
            case Const():
                fits = expr.value in members
            case Var(domain=EnumDomain() as own):
                fits = own is domain or members.issuperset(own.values)
            case Define() | NextValue() | Choice() | Case():
                results = [value for _, value in expr.branches] if isinstance(expr, Case) else expr.operands
                fits = False not in [self._among(result, enumeration) for result in results]
            case _:
                low, high = self.of(expr)
                fits = high - low < len(members) and members.issuperset(range(low, high + 1))
        known[expr] = fits
        return fits

    def _estimate(self, expr: Expr) -> Extent:
        match expr:
            case Const(Word(number)) | Const(int(number)):
                return Extent(number, number)
            case Var():
                return _of_domain(expr.domain)
            case Interval():
                return Extent(expr.low, expr.high)
            case Define() | NextValue():
                return self.of(expr.operands[0])
            case Case() if expr.sort.kind != "boolean":
                return _hull([self.of(value) for _, value in expr.branches])
            case Choice():
                return _hull([self.of(option) for option in expr.options])
            case Apply("count"):
                return Extent(0, len(expr.arguments))
            case Apply() if expr.sort.kind == "integer":
                extent = _arithmetic(expr.operator, [self.of(argument) for argument in expr.arguments])
                if extent.within(_LEAST, _MOST):
                    return extent
        return _of_sort(expr.sort)


def _of_domain(domain: Domain) -> Extent:
    if isinstance(domain, RangeDomain):
        return Extent(domain.low, domain.high)
    if isinstance(domain, EnumDomain):
        numbers = [value for value in domain.values if isinstance(value, int)]
        return Extent(min(numbers, default=_MOST), max(numbers, default=_LEAST))
    return _of_sort(domain.sort)


def _of_sort(sort: Sort) -> Extent:
    if sort.kind == "word":
        low = -(1 << (sort.width - 1)) if sort.signed else 0
        return Extent(low, low + (1 << sort.width) - 1)
    return Extent(0, 1) if sort.kind == "boolean" else Extent(_LEAST, _MOST)


def _hull(extents: list[Extent]) -> Extent:
    return Extent(min(extent.low for extent in extents), max(extent.high for extent in extents))


def _arithmetic(operator: str, operands: list[Extent]) -> Extent:
    """Without wrapping: the caller gives up on an extent that leaves the 32-bit integers."""
    (low, high), (other_low, other_high) = operands[0], operands[-1]
    match operator:
        case "toint":
            return Extent(low, high)
        case "neg":
            return Extent(-high, -low)
        case "abs":
            return Extent(max(0, low, -high), max(high, -low))
        case "+":
            return Extent(low + other_low, high + other_high)
        case "-":
            return Extent(low - other_high, high - other_low)
        case "*":
            corners = (low * other_low, low * other_high, high * other_low, high * other_high)
            return Extent(min(corners), max(corners))
        case "min":
            return Extent(min(low, other_low), min(high, other_high))
        case "max":
            return Extent(max(low, other_low), max(high, other_high))
        case "/" if other_low > 0:
            return Extent(min(0, -(-low // other_low)), max(0, high // other_low))
        case "/":
            return Extent(-max(high, -low), max(high, -low))
        case "mod" if other_low > 0:
            return Extent(min(0, max(low, 1 - other_high)), max(0, min(high, other_high - 1)))
        case "mod":
            return Extent(min(0, low), max(0, high))
    return Extent(_LEAST, _MOST)
