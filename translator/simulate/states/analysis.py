"""What can be told from the form of conditions and derivations, with no state at hand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from translator.task import AllOf, AnyOf, Arithmetic, Compare, Condition, Derivation, Fact, Not, Quantified, TaskTerm


def parts_of(condition: Condition) -> Iterator[tuple[Condition | TaskTerm, bool]]:
    """The condition and all that is in it, down to facts, names and numbers, each with whether it is negated."""
    pending: list[tuple[Condition | TaskTerm, bool]] = [(condition, False)]
    while pending:
        part, negated = pending.pop()
        yield part, negated
        match part:
            case Not(inner) | Quantified(_, _, inner):
                pending.append((inner, negated != isinstance(part, Not)))
            case AllOf(parts) | AnyOf(parts):
                pending += [(inner, negated) for inner in parts]
            case Compare(_, left, right) | Arithmetic(_, left, right):
                pending += [(left, negated), (right, negated)]


def strata(derivations: Sequence[Derivation]) -> dict[str, int]:
    """A derived predicate's stratum is above those of the predicates that it negates."""
    level = {derivation.predicate: 0 for derivation in derivations}
    reads = [
        (predicate, part.predicate, negated)
        for predicate, _, condition in derivations
        for part, negated in parts_of(condition)
        if isinstance(part, Fact) and part.predicate in level
    ]
    for _ in range(len(level)):
        before = dict(level)
        for predicate, read, negated in reads:
            level[predicate] = max(level[predicate], level[read] + negated)
        if level == before:
            break
    return level


def alternatives(condition: Condition) -> Iterator[Condition]:
    match condition:
        case AnyOf(parts) | AllOf((_,) as parts):
            for part in parts:
                yield from alternatives(part)
        case _:
            yield condition


def is_transitivity(derivation: Derivation) -> bool:
    """Whether it says: r(x, z) if r(x, y) and r(y, z) for some y, with one type for all three."""
    match derivation:
        case Derivation(r, (x, z), Quantified("exists", (y,), AllOf(parts))):
            three_alike = len({x.name, y.name, z.name}) == 3 and x.types == y.types == z.types
            return three_alike and set(parts) == {Fact(r, (x.name, y.name)), Fact(r, (y.name, z.name))}
    return False
