"""What can be told from the form of conditions and derivations, with no state at hand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from translator.task import AllOf, AnyOf, Arithmetic, Compare, Condition, Derivation, Fact, Not, Quantified, Term


def leaves(condition: Condition) -> Iterator[tuple[Term, bool]]:
    """Each fact, name and number in the condition, and whether it stands under a negation."""
    pending: list[tuple[Condition | Term, bool]] = [(condition, False)]
    while pending:
        part, negated = pending.pop()
        match part:
            case Not(inner):
                pending.append((inner, not negated))
            case AllOf(parts) | AnyOf(parts):
                pending += [(inner, negated) for inner in parts]
            case Quantified(_, _, body):
                pending.append((body, negated))
            case Compare(_, left, right) | Arithmetic(_, left, right):
                pending += [(left, negated), (right, negated)]
            case _:
                yield part, negated


def strata(derivations: Sequence[Derivation]) -> dict[str, int]:
    """A derived predicate's stratum is above those of the predicates that it negates."""
    level = {derivation.predicate: 0 for derivation in derivations}
    reads = [
        (predicate, leaf.predicate, negated)
        for predicate, _, condition in derivations
        for leaf, negated in leaves(condition)
        if isinstance(leaf, Fact) and leaf.predicate in level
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
