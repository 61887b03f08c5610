"""Derived predicates that read numbers. A derivation holds only facts, so each use is replaced by the definition."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from translator.data_use import has_data, nodes_in
from translator.expressions import Constant, Variable
from translator.reading.consistency import reachable
from translator.task import AllOf, AnyOf, Compare, Condition, Derivation, Fact, Parameter, Predicate, Quantified
from translator.timing.substitution import rewritten

Definitions = Mapping[str, Sequence[Derivation]]


def numeric_definitions(derivations: Sequence[Derivation]) -> tuple[Definitions, str | None]:
    """Those that read a number, perhaps through others; and one of them that is recursive, if any is."""
    readers: defaultdict[str, set[str]] = defaultdict(set)
    for derivation in derivations:
        for node in nodes_in(derivation.condition):
            if isinstance(node, Fact):
                readers[node.predicate].add(derivation.predicate)
    names = sorted(reachable(readers, [each.predicate for each in derivations if has_data(each.condition)]))
    recursive = next((name for name in names if name in reachable(readers, readers[name])), None)
    return {name: [each for each in derivations if each.predicate == name] for name in names}, recursive


def unfolded(fact: Fact, definitions: Definitions, predicates: Mapping[str, Predicate]) -> Condition:
    if fact.predicate not in definitions:
        return fact
    cases = []
    for _, parameters, body in definitions[fact.predicate]:
        names = {parameter.name: name for parameter, name in zip(parameters, fact.arguments, strict=True)}
        narrower = [
            Quantified("exists", (Parameter("?one of them", own.types),), Compare("=", "?one of them", names[own.name]))
            for own, declared in zip(parameters, predicates[fact.predicate].parameters, strict=True)
            if own.types != declared.types
        ]
        body = rewritten(
            _renamed(body, names, fact.predicate),
            lambda part: unfolded(part, definitions, predicates) if isinstance(part, Fact) else None,
        )
        cases.append(AllOf((*narrower, body)) if narrower else body)
    return cases[0] if len(cases) == 1 else AnyOf(tuple(cases))


def _renamed(condition: Condition, names: Mapping[str, str], owner: str) -> Condition:
    """Its own variables get names that none round it can have."""

    def name_of(term: Any) -> Any:
        return names.get(term, term)

    def replacement(part: Any) -> Any:
        match part:
            case Fact(predicate, arguments):
                return Fact(predicate, tuple(map(name_of, arguments)))
            case Compare(sign, left, right):
                return Compare(sign, name_of(left), name_of(right))
            case Variable(name):
                return Variable(names[name]) if names[name][0] == "?" else Constant(names[name])
            case Quantified(kind, parameters, body):
                own = {each.name: f"{each.name} of {owner}" for each in parameters}
                renamed = tuple([each._replace(name=own[each.name]) for each in parameters])
                return Quantified(kind, renamed, _renamed(body, {**names, **own}, owner))
        return None

    return rewritten(condition, replacement)
