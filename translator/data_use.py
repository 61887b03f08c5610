"""Which parts of a task speak of data, as far as their form tells."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ltl.formula import atoms
from translator.expressions import Constant, Count, Keys, Lookup
from translator.task import Assign, Check, Did, Domain, Fact, ForEach, Holds, Parameter, Rule, Task


def nodes_in(*roots: object) -> Iterator[Any]:
    """Each distinct node of these actions, rules, conditions, effects or expressions, however deep it stands."""
    pending, seen = list(roots), set[int]()
    while pending:
        node = pending.pop()
        if id(node) not in seen and (isinstance(node, tuple) or hasattr(node, "__match_args__")):
            seen.add(id(node))
            yield node
            if not isinstance(node, Fact | Parameter | Constant):
                pending += node if isinstance(node, tuple) else [getattr(node, name) for name in node.__match_args__]


def has_data(*roots: object) -> bool:
    return any(
        isinstance(node, Holds | Assign | ForEach | Check) or (isinstance(node, Did) and node.where is not None)
        for node in nodes_in(*roots)
    )


def uses_data(task: Task) -> bool:
    return bool(task.domain.data) or has_data(*_roots(task))


def counted_actions(task: Task) -> set[str]:
    return {action for node in nodes_in(*_roots(task)) if isinstance(node, Count) for action in node.actions}


def hears_turns(rule: Rule, domain: Domain) -> bool:
    """Whether a turn of the user may change one of the rule's conditions. Each turn is then a position of its run."""
    told = {node.fact.predicate for node in nodes_in(domain.on_user) if isinstance(node, Assign)}
    pending: list[object] = [atom for atom in atoms(rule.formula) if not isinstance(atom, Did)] if told else []
    read = set[str]()
    while pending:
        names = {node.predicate for node in nodes_in(*pending) if isinstance(node, Fact | Lookup | Keys)} - read
        read |= names
        pending = [each.condition for each in domain.derivations if each.predicate in names]
        pending += [domain.data[name].means for name in names & domain.data.keys()]
    return not told.isdisjoint(read)


def _roots(task: Task) -> list[object]:
    domain, problem = task.domain, task.problem
    rules = [domain.rules, domain.checks, problem.rules, problem.checks]
    return [
        *domain.actions.values(),
        *domain.data.values(),
        domain.on_result,
        domain.on_user,
        problem.goal,
        task.flow,
        *rules,
    ]
