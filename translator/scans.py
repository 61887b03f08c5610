"""Which walks through the keys of a fact an index can shorten, as far as their form tells.

In `count(o for o in values(order) if o.customer = who)`, `o.customer` depends on the key alone, so it can be kept as a
sorted column, and `who` is the same in every round, so it can be looked up in that column. The rounds that are left
out are those that are certain to add nothing.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from translator.expressions import (
    Apply,
    Comprehension,
    Constant,
    Count,
    Expression,
    Keys,
    Lookup,
    Loop,
    Variable,
    subexpressions,
    valued_fact,
)
from translator.task import Domain

#: The functions of a whole list that an index can answer.
SUMMARIES = frozenset({"in", "occurs_in", "len", "sum", "min", "max"})
_OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_ITEM = Variable("?.item")


class Probe(NamedTuple):
    """`cell` depends on the loop's item alone, and `other` does not depend on it."""

    cell: Expression
    relation: str
    other: Expression = Constant(None)


class Scan(NamedTuple):
    predicate: str
    #: The loop's variable, and whether it stands for the fact's values and not for its keys.
    variable: str
    of_values: bool
    #: The facts on which a row depends, each under the row's own key. The first is `predicate`.
    reads: tuple[str, ...]
    #: One of SUMMARIES, with one probe. Or None: a round can matter only if none of the probes is false.
    function: str | None
    probes: tuple[Probe, ...]


def scan_of(expression: Apply | Comprehension, domain: Domain) -> Scan | None:
    """For a comprehension, or for one of SUMMARIES."""
    function, whole = None, expression
    if isinstance(expression, Apply):
        function, last = expression.function, expression.arguments[-1]
        if function in domain.functions or len(expression.arguments) != 1 + (function in ("in", "occurs_in")):
            return None
        if isinstance(last, Keys) or valued_fact(last):
            whole = Comprehension("list", _ITEM, (Loop(_ITEM.name, last),))
        elif isinstance(last, Comprehension) and last.kind == "list" and len(expression.arguments) == 1:
            whole = last
    if not isinstance(whole, Comprehension) or not whole.loops:
        return None
    variable, source, _ = whole.loops[0]
    if (predicate := source.predicate if isinstance(source, Keys) else valued_fact(source)) is None:
        return None
    by_key = isinstance(source, Keys) and len(domain.data[predicate].parameters) == 1
    form = _Form(variable, by_key, domain)
    probes = tuple(form.summary(expression, whole) if isinstance(expression, Apply) else form.sieve(whole))
    read = [part.predicate for probe in probes for part in subexpressions(probe.cell) if isinstance(part, Lookup)]
    reads = tuple(dict.fromkeys([predicate, *read]))
    return Scan(predicate, variable, not isinstance(source, Keys), reads, function, probes) if probes else None


class _Form(NamedTuple):
    variable: str
    #: The variable is a single key, under which other facts may be read too.
    by_key: bool
    domain: Domain

    def summary(self, applied: Apply, whole: Comprehension) -> Iterator[Probe]:
        function, cell, condition = applied.function, whole.element, whole.loops[0].condition
        if function in ("in", "occurs_in"):
            yield Probe(cell, "=" if function == "in" else function, applied.arguments[0])
        elif len(whole.loops) == 1 and (condition is None or function in ("len", "sum")):
            cell = Apply("len", (Apply("list", (cell,)),)) if function == "len" else cell
            cell = cell if condition is None else Apply("if", (condition, cell, Constant(0)))
            if self._is_cell(cell):
                yield Probe(cell, function)

    def sieve(self, whole: Comprehension) -> Iterator[Probe]:
        if (condition := whole.loops[0].condition) is not None:
            yield from self._needed(condition, True)
        if whole.kind != "list" and len(whole.loops) == 1:
            yield from self._needed(whole.element, whole.kind == "any")

    def _needed(self, condition: Expression, wanted: bool) -> Iterator[Probe]:
        """If one of these is false, the condition is certain to have the other value than the wanted one."""
        if self._is_cell(condition):
            yield Probe(condition, "=", Constant(wanted))
            return
        match condition:
            case Apply("not", (inner,)):
                yield from self._needed(inner, not wanted)
            case Apply("and" | "or" as function, parts) if (function == "and") == wanted:
                for part in parts:
                    yield from self._needed(part, wanted)
            case Apply(function, (left, right)) if function in _OPPOSITE:
                relation = function if wanted else _OPPOSITE[function]
                for cell, sign, other in ((left, relation, right), (right, _MIRRORED[relation], left)):
                    if self._is_cell(cell) and Variable(self.variable) not in subexpressions(other):
                        yield Probe(cell, sign, other)

    def _is_cell(self, expression: Expression, inner: frozenset[str] = frozenset()) -> bool:
        """A user's function may answer differently each time, so what it gives is not kept."""
        match expression:
            case Variable(name):
                return name == self.variable or name in inner
            case Apply(function, arguments):
                return function not in self.domain.functions and all(self._is_cell(each, inner) for each in arguments)
            case Lookup(predicate, keys):
                is_stored = predicate in self.domain.data and self.domain.data[predicate].means is None
                return is_stored and self.by_key and keys == (Variable(self.variable),) and self.variable not in inner
            case Comprehension(_, element, loops):
                for variable, source, condition in loops:
                    if not self._is_cell(source, inner):
                        return False
                    inner |= {variable}
                    if condition is not None and not self._is_cell(condition, inner):
                        return False
                return self._is_cell(element, inner)
        return not isinstance(expression, Keys | Count)
