"""Derives a model's obligations: the faults that take a solver to rule out.

As in NuSMV, a fault is judged over all values of the declared types, reachable or not, and only the
expression around it can excuse it (see `kripke.faults.fault_scopes`).

A fault spreads outwards from its site until a `case` takes another branch, or until `&`, `|` or `->` is settled by
its other operand, on either side. Two linear passes turn that rule into formulas: one upwards for when each node
fails, one downwards for when its failure reaches the root. Sites that `extents` shows to be safe are skipped.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kripke.expr import (
    FALSE,
    TRUE,
    Apply,
    ArrayRead,
    Case,
    Choice,
    Const,
    Define,
    Expr,
    Interval,
    NextValue,
    Var,
    all_of,
    any_of,
    apply,
    case,
    choice,
    const,
    interval,
    negate,
    next_value,
    subexpressions,
)
from kripke.faults.extents import Extents
from kripke.model import Obligation
from kripke.text.diagnostics import Location
from kripke.text.limits import deep_recursion
from kripke.values import BOOLEAN, EnumDomain, RangeDomain, Word, describe

_MOST_SHOWN, _MOST_SEARCHED = 8, 60
_EXAMPLE = ". Reachable or not, this happens when"
_Shown = tuple[tuple[str, Expr], ...]


class _Site(NamedTuple):
    fault: Expr
    message: str
    where: Location | None
    #: The value to blame, if there is one.
    shown: _Shown = ()


class Faults:
    """Finds the obligations of one model."""

    def __init__(self) -> None:
        self._extents = Extents()
        self._failures: dict[Expr, _Failure] = {}

    @deep_recursion()
    def in_evaluating(self, roots: Sequence[Expr]) -> list[Obligation]:
        """Case gaps, bad indexes, divisions by zero and bad shift amounts; the innermost first."""
        nodes = subexpressions(roots)
        sites: dict[Expr, _Site] = {node: site for node in nodes if (site := self._site(node))}
        if not sites:
            return []
        self._failures = _failures(nodes, sites)
        exposure = _exposure(roots, self._failures)
        return [
            _obligation(site, exposed, in_next)
            for node, site in sites.items()
            for in_next in (False, True)
            if (exposed := exposure.get((node, in_next), FALSE)) is not FALSE
        ]

    def in_assigning(self, target: str, var: Var, value: Expr, when: Expr, where: Location | None) -> list[Obligation]:
        """The value must lie in the variable's domain. `target` is the assignment's left side, as written.

        Call `in_evaluating` first: where evaluating the value fails, it has none to be out of range.
        Recurses: use under `deep_recursion`.
        """
        domain = var.domain
        if not isinstance(domain, RangeDomain | EnumDomain) or self._extents.fits(value, domain):
            return []
        strays = _Strays(domain)
        culprit = strays.member_of(value)
        if isinstance(value, Const):
            message = f"cannot assign {value.value} to {var.name}, which is {describe(domain)}; change one or the other"
            return [Obligation(when, message, where)]
        message = (
            f"cannot assign this to {var.name}: it may lie outside {describe(domain)};"
            f" guard it with a case, or widen the type{_EXAMPLE}"
        )
        shown = ((target, culprit), *_variables_in(culprit))
        fails = self._failures[value].condition if value in self._failures else FALSE
        return [Obligation(all_of([when, negate(fails), strays.is_stray(culprit)]), message, where, shown)]

    def _site(self, node: Expr) -> _Site | None:
        if isinstance(node, Case):
            return self._bad_index(node.array_read, node.where) if node.array_read else _gap(node)
        if not isinstance(node, Apply):
            return None
        if node.operator in ("/", "mod"):
            return self._zero_divisor(node)
        return self._bad_shift(node) if node.operator in ("<<", ">>") else None

    def _bad_index(self, read: ArrayRead, where: Location | None) -> _Site | None:
        array, position, low, high = read
        if self._extents.of(position).within(low, high):
            return None
        message = f"array access out of bounds: the indexes of {array} are {low}..{high}; guard it with a case"
        return _Site(negate(apply("in", position, interval(low, high))), message, where, (("index", position),))

    def _zero_divisor(self, division: Apply) -> _Site | None:
        divisor = division.arguments[1]
        extent = self._extents.of(divisor)
        if not extent.low <= 0 <= extent.high:
            return None
        message = f"division by zero: the right side of '{division.operator}' may be 0; guard it with a case"
        return _Site(apply("=", divisor, _number_like(divisor, 0)), message, division.where)

    def _bad_shift(self, shift: Apply) -> _Site | None:
        amount, width = shift.arguments[1], shift.sort.width
        extent = self._extents.of(amount)
        faults = [apply("<", amount, _number_like(amount, 0))] if extent.low < 0 else []
        faults += [apply(">", amount, _number_like(amount, width))] if extent.high > width else []
        message = f"the shift amount may lie outside 0..{width}; guard it with a case"
        return _Site(any_of(faults), message, shift.where, (("amount", amount),)) if faults else None


def _gap(cases: Case) -> _Site | None:
    if cases.branches[-1][0] is TRUE:
        return None
    fault = negate(any_of(guard for guard, _ in cases.branches))
    message = "case conditions are not exhaustive; add a last branch 'TRUE : ...;'"
    return None if fault is FALSE else _Site(fault, message, cases.where)


def _number_like(model: Expr, number: int) -> Expr:
    return const(Word(number, model.sort.width, model.sort.signed) if model.sort.kind == "word" else number)


class _Failure(NamedTuple):
    #: When evaluating the node fails.
    condition: Expr
    #: Each operand that can fail, and when its failure becomes the node's.
    causes: list[tuple[Expr, Expr]]


def _failures(nodes: Sequence[Expr], sites: Mapping[Expr, _Site]) -> dict[Expr, _Failure]:
    """The nodes that can fail, operands first."""
    failures: dict[Expr, _Failure] = {}
    for node in nodes:
        if node in sites or not failures.keys().isdisjoint(node.operands):
            causes = [(operand, matters) for operand, matters in _relevance(node, failures) if operand in failures]
            spread = any_of([all_of([matters, failures[operand].condition]) for operand, matters in causes])
            own = sites[node].fault if node in sites else FALSE
            failures[node] = _Failure(any_of([own, _shifted(spread, isinstance(node, NextValue))]), causes)
    return failures


def _relevance(node: Expr, failures: Mapping[Expr, _Failure]) -> Iterator[tuple[Expr, Expr]]:
    """Each operand, and when the node's value depends on it."""
    if isinstance(node, Case):
        reached: Expr = TRUE
        last = max(
            (at for at, branch in enumerate(node.branches) if not failures.keys().isdisjoint(branch)), default=-1
        )
        for guard, value in node.branches[: last + 1]:
            yield guard, reached
            yield value, all_of([reached, guard])
            reached = all_of([reached, negate(guard)])
        return
    unsettled: Expr = TRUE
    if isinstance(node, Apply) and node.operator in ("&", "|", "->") and node.sort == BOOLEAN:
        undecided = []
        for position, operand in enumerate(node.arguments):
            settles_when_false = node.operator == "&" or (node.operator == "->" and position == 0)
            fails = failures[operand].condition if operand in failures else FALSE
            undecided.append(any_of([fails, operand if settles_when_false else negate(operand)]))
        unsettled = all_of(undecided)
    for operand in node.operands:
        yield operand, unsettled


def _exposure(roots: Sequence[Expr], failures: Mapping[Expr, _Failure]) -> dict[tuple[Expr, bool], Expr]:
    """When a failure of each node, outside or inside `next`, would reach a root."""
    ways: dict[tuple[Expr, bool], list[Expr]] = {(root, False): [TRUE] for root in roots}
    exposure = {}
    for node, failure in reversed(list(failures.items())):
        for in_next in (False, True):
            if (node, in_next) in ways:
                exposed = exposure[node, in_next] = any_of(ways.pop((node, in_next)))
                for operand, matters in failure.causes:
                    way = all_of([exposed, _shifted(matters, in_next)])
                    ways.setdefault((operand, in_next or isinstance(node, NextValue)), []).append(way)
    return exposure


def _obligation(site: _Site, exposed: Expr, in_next: bool) -> Obligation:
    fault = _shifted(site.fault, in_next)
    shown = (*((label, _shifted(value, in_next)) for label, value in site.shown), *_variables_in(fault))
    return Obligation(all_of([fault, exposed]), site.message + (_EXAMPLE if shown else ""), site.where, shown)


def _shifted(expr: Expr, in_next: bool) -> Expr:
    return next_value(expr) if in_next and expr is not TRUE and expr is not FALSE else expr


class _Strays:
    """Picks from a set a member that lies outside a domain, if it has one."""

    def __init__(self, domain: RangeDomain | EnumDomain) -> None:
        self._domain = domain
        self._picked: dict[Expr, Expr] = {}
        self._held: dict[str, Expr | None] = {}

    def is_stray(self, value: Expr) -> Expr:
        kind = value.sort.kind
        if kind not in self._held:
            self._held[kind] = _as_set(self._domain, kind)
        held = self._held[kind]
        return TRUE if held is None else negate(apply("in", value, held))

    def member_of(self, values: Expr) -> Expr:
        if values.sort.is_set and values not in self._picked:
            self._picked[values] = self._pick(values)
        return self._picked.get(values, values)

    def _pick(self, values: Expr) -> Expr:
        match values:
            case Define():
                return self.member_of(values.body)
            case NextValue():
                return next_value(self.member_of(values.operand))
            case Case():
                return case([(guard, self.member_of(value)) for guard, value in values.branches])
            case Choice():
                members = [self.member_of(option) for option in values.options]
                return case([(self.is_stray(member), member) for member in members])
        assert isinstance(values, Interval)
        if isinstance(self._domain, RangeDomain):
            return const(values.low if values.low < self._domain.low else values.high)
        held = set(self._domain.values)
        return const(next((each for each in range(values.low, values.high + 1) if each not in held), values.low))


def _as_set(domain: RangeDomain | EnumDomain, kind: str) -> Expr | None:
    """Those of the domain's values that an expression of this kind can be compared with, if any."""
    if isinstance(domain, RangeDomain):
        return interval(domain.low, domain.high)
    other_kind = {"integer": str, "symbolic": int}.get(kind)
    held = [const(each) for each in domain.values if type(each) is not other_kind]
    return choice(held) if held else None


def _variables_in(expr: Expr) -> _Shown:
    """The first few variables near the top of the expression."""
    found: dict[str, Expr] = {}
    queue = [(expr, False)]
    for node, in_next in queue:
        if isinstance(node, Var):
            found.setdefault(f"next({node.name})" if in_next else node.name, _shifted(node, in_next))
        elif len(queue) < _MOST_SEARCHED:
            shifted = in_next or isinstance(node, NextValue)
            queue += [(operand, shifted) for operand in node.operands[:_MOST_SEARCHED]]
    return tuple(found.items())[:_MOST_SHOWN]
