"""Turns the syntax of a spec into a temporal formula whose atoms are expressions."""

from __future__ import annotations

from collections.abc import Callable

from kripke.build.assembly import check_condition
from kripke.expr import Expr, negate
from kripke.text.limits import limit, over_limit
from kripke.values import BOOLEAN
from ltl import formula as ltl
from smvparse.elaborate.case_gaps import GapFiller
from smvparse.elaborate.declarations import Elaborator
from smvparse.elaborate.hierarchy import Instance
from smvparse.syntax.tree import Node, start_of

_Formula = ltl.Formula[Expr]

_CONNECTIVES: dict[str, Callable[..., _Formula]] = {
    "!": ltl.Not,
    "&": lambda *parts: ltl.And(parts),
    "|": lambda *parts: ltl.Or(parts),
    "->": ltl.Implies,
    "<->": ltl.Iff,
    "xnor": ltl.Iff,
    "xor": lambda left, right: ltl.Not(ltl.Iff(left, right)),
}
_LTL: dict[str, Callable[..., _Formula]] = {
    "X": ltl.Next, "F": ltl.Eventually, "G": ltl.Always, "U": ltl.Until, "V": ltl.Release,
    "Y": ltl.Yesterday, "Z": ltl.WeakYesterday, "O": ltl.Once, "H": ltl.Historically, "S": ltl.Since, "T": ltl.Trigger,
}  # fmt: skip
_CTL = frozenset(quantifier + operator for quantifier in "AE" for operator in "XFGU")
#: A bounded operator is unrolled with this one-step operator.
_BOUNDED = {
    **{f"bounded {operator}": step for operator, step in zip("FGUOHS", "XXXYZY", strict=True)},
    **{f"bounded {quantifier}B{operator}": f"{quantifier}X" for quantifier in "AE" for operator in "FGU"},
}


class FormulaReader:
    """Reads one spec. `keyword` is LTLSPEC, INVARSPEC, CTLSPEC or COMPUTE."""

    def __init__(self, reader: Elaborator, scope: Instance, keyword: str, gaps: GapFiller) -> None:
        self._reader, self._scope, self._keyword, self._gaps = reader, scope, keyword, gaps
        self._levels_left = limit("nesting")

    def formula(self, node: Node) -> _Formula:
        return self._as_formula(self._read(node), node)

    def _as_formula(self, read: Expr | _Formula, node: Node) -> _Formula:
        if isinstance(read, ltl.Formula):
            return read
        check_condition(self._keyword, read, self._reader.tokens.location(start_of(node)))
        return ltl.Atom(read)

    def _read(self, node: Node) -> Expr | _Formula:
        """An expression, as long as no temporal operator is met."""
        if self._levels_left < 0:
            raise over_limit("nesting", self._reader.tokens.location(node.at))
        self._levels_left -= 1
        read = self._read_by_kind(node)
        self._levels_left += 1
        return read

    def _read_by_kind(self, node: Node) -> Expr | _Formula:
        kind = node.kind
        if kind in _CONNECTIVES:
            return self._connective(node)
        if kind in _BOUNDED:
            self._check_logic(node, _BOUNDED[kind])
            return self._bounded(node)
        if kind in _LTL or kind in _CTL:
            self._check_logic(node, kind)
            operands = [self.formula(part) for part in node.parts]
            return _temporal(kind, list(map(_monitored_negated, operands)) if kind in ("V", "T") else operands)
        proposition = self._reader.expr(node, self._scope)
        if self._keyword == "LTLSPEC" and proposition.sort == BOOLEAN:
            return self._gaps.filled(proposition)
        return proposition

    def _connective(self, node: Node) -> Expr | _Formula:
        parts = [self._read(part) for part in node.parts]
        plain: list[Expr] = []
        for part in parts:
            if not isinstance(part, Expr):
                break
            plain.append(part)
        if len(plain) == len(parts):
            return self._reader.apply(node.kind, plain, node.at)
        nodes = node.parts
        if len(plain) > 1:
            # `a & b & F c` is `(a & b) & F c`.
            parts[: len(plain)] = [self._reader.apply(node.kind, plain, node.at)]
            nodes = [nodes[0], *nodes[len(plain) :]]
        return _CONNECTIVES[node.kind](*map(self._as_formula, parts, nodes))

    def _bounded(self, node: Node) -> _Formula:
        low, high = [end.parts[0] for end in node.parts[0].parts]
        if low > high:
            raise self._reader.tokens.error(node.at, f"the bounds {low} and {high} are in the wrong order", "type")
        if high > limit("temporal_bound"):
            raise over_limit("temporal_bound", self._reader.tokens.location(node.at))
        self._reader.spend(3 * high, node.at)
        *hold, goal = [self.formula(part) for part in node.parts[1:]]
        unrolled = goal
        for position in reversed(range(high)):
            unrolled = _temporal(_BOUNDED[node.kind], [unrolled])
            if hold:
                unrolled = hold[0] & unrolled
            if position >= low:
                unrolled = goal & unrolled if node.kind[-1] in "GH" else goal | unrolled
        return unrolled

    def _check_logic(self, node: Node, operator: str) -> None:
        is_ltl = operator in _LTL
        if self._keyword in (("LTLSPEC",) if is_ltl else ("CTLSPEC", "COMPUTE")):
            return
        written = self._reader.tokens.texts[node.at]
        fix = f"write {'LTLSPEC' if is_ltl else 'CTLSPEC'} instead"
        if self._keyword == "CTLSPEC" and written in ("X", "F", "G", "U"):
            fix = f"{fix}, or quantify it, as in {'A [ p U q ]' if written == 'U' else f'A{written} p'}"
        if self._keyword == "INVARSPEC" and written in ("G", "AG"):
            fix = f"an INVARSPEC already means 'always', so drop the {written} or {fix}"
        message = (
            f"'{written}' is {'an LTL' if is_ltl else 'a CTL'} operator, which {self._keyword} does not take; {fix}"
        )
        raise self._reader.tokens.error(node.at, message, "type")


def _monitored_negated(operand: _Formula) -> _Formula:
    """NuSMV reads `p V q` as `!(!p U !q)`, so a step's monitor records `!q`. That can move the least bound by one."""
    if isinstance(operand, ltl.Atom) and operand.value.reads:
        return ltl.Not(ltl.Atom(negate(operand.value)))
    return operand


def _temporal(operator: str, operands: list[_Formula]) -> _Formula:
    path = _LTL[operator[-1]](*operands)
    if operator in _LTL:
        return path
    return ltl.AllPaths(path) if operator[0] == "A" else ltl.SomePath(path)
