"""Checks on a domain's declarations, whatever format they were read from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from translator.task import AllOf, AnyOf, Condition, Derivation, Fact, Not, Quantified


def reachable(edges: Mapping[str, Iterable[str]], start: Iterable[str]) -> set[str]:
    found = set(start)
    pending = list(found)
    while pending:
        fresh = set(edges.get(pending.pop(), ())) - found
        found |= fresh
        pending += fresh
    return found


def unstratified(derivations: Sequence[Derivation]) -> str | None:
    """A derived predicate that depends on its own negation, if there is one."""
    reads: defaultdict[str, set[str]] = defaultdict(set)
    negates: defaultdict[str, set[str]] = defaultdict(set)
    for derivation in derivations:
        for predicate, positive in _literals(derivation.condition):
            reads[derivation.predicate].add(predicate)
            if not positive:
                negates[derivation.predicate].add(predicate)
    return next((name for name, negated in negates.items() if name in reachable(reads, negated)), None)


def _literals(condition: Condition) -> Iterator[tuple[str, bool]]:
    pending = [(condition, True)]
    while pending:
        condition, positive = pending.pop()
        match condition:
            case Fact(predicate):
                yield predicate, positive
            case Not(operand):
                pending.append((operand, not positive))
            case AllOf(parts) | AnyOf(parts):
                pending += [(part, positive) for part in parts]
            case Quantified(_, _, body):
                pending.append((body, positive))
