"""A plan that branches in English: its tests as clauses, and the whole as an indented outline."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from translator.expressions import Apply, Lookup
from translator.task import (
    AllOf,
    AnyOf,
    Binding,
    Choose,
    Condition,
    Domain,
    Effect,
    Fact,
    Flow,
    Graph,
    Holds,
    If,
    Not,
    Parallel,
    Quantified,
    Repeat,
    Set,
    Stop,
    SubPlan,
    Wait,
)
from translator.wording.phrasing import condition_words, effect_words, parameter_words

_STOPS = {
    "loop": "leave the loop",
    "subplan": "leave the sub-plan",
    "branch": "end this branch",
    "plan": "end the plan",
}
#: A verb that `not` can follow. "has" is one only before a participle.
_VERB = re.compile(r"\b(?:is|are|was|were|can|will|ha(?:s|ve)(?= been | \w{3,}ed(?:$| the | its | their )))(?= )")
#: With one of these in a phrase, `not` after the verb might deny only a part of it.
_SCOPE = re.compile(
    r"""["',;]|\b(?:not|no|none|nobody|nothing|never|every\w*|each|all|both|some\w*|any\w*|only|most|many|and|or|but"""
    r"|if|when|while|that|which|who|what|whether|because|least)\b|^(?:an?|one|\d+) ",
    re.IGNORECASE,
)


def clause(domain: Domain, condition: Condition, binding: Binding, positive: bool = True) -> str:
    """The condition, or its negation, in words that can follow "since" or "until"."""

    def nested(part: Condition, sign: bool) -> str:
        words = clause(domain, part, binding, sign)
        return f"({words})" if re.search(r" (?:and|or) |^for |^it is false that ", words) else words

    match condition:
        case Not(inner) | AllOf((inner,)) | AnyOf((inner,)):
            return clause(domain, inner, binding, positive != isinstance(condition, Not))
        case Holds(Apply("not", (operand,))):
            return clause(domain, Holds(operand), binding, not positive)
        case Holds(Apply("and" | "or" as operator, operands)):
            joined = AllOf if operator == "and" else AnyOf
            return clause(domain, joined(tuple(map(Holds, operands))), binding, positive)
        case AllOf(parts) | AnyOf(parts) if parts:
            word = " and " if isinstance(condition, AllOf) == positive else " or "
            return word.join([nested(part, positive) for part in parts])
        case Quantified(quantifier, parameters, body):
            opening = "for every" if (quantifier == "forall") == positive else "for some"
            names = {name: name.lstrip("?") for name, _ in parameters}
            said = clause(domain, body, {**binding, **names}, positive)
            return f"{opening} {parameter_words(parameters).replace('?', '')}, {said}"
        case Fact(name) | Holds(Lookup(name)):
            words = condition_words(domain, condition, binding)
            declared = domain.data.get(name) or domain.predicates.get(name)
            if declared is None or declared.phrase is None:
                return f"{words} is {str(positive).lower()}"
            return words if positive else _denied(words)
    return condition_words(domain, condition, binding, positive)


def outcome_words(domain: Domain, effects: Sequence[Effect], binding: Binding) -> str:
    said = [
        clause(domain, effect.fact, binding, effect.value)
        if isinstance(effect, Set) and isinstance(effect.value, bool)
        else effect_words(domain, [effect], binding)
        for effect in effects
    ]
    return ", ".join(said) or effect_words(domain, [], binding)


def _denied(phrase: str) -> str:
    verbs = list(_VERB.finditer(phrase))
    if len(verbs) != 1 or _SCOPE.search(phrase):
        return f"it is false that {phrase}"
    end = verbs[0].end()
    return f"{phrase[:end]}{'not' if verbs[0][0] == 'can' else ' not'}{phrase[end:]}"


def outline(flow: Flow, step: Callable[[int], str], condition: Callable[[Condition], str]) -> Iterator[str]:
    """`step` words a step, which is counted from 0."""

    def under(heading: str, inner: Flow) -> list[str]:
        return [heading, *[f"  {line}" for line in list(outline(inner, step, condition)) or ["do nothing"]]]

    for item in flow:
        match item:
            case int():
                yield step(item)
            case If(test, then, otherwise):
                yield from under(f"if {condition(test)}:", then)
                yield from under("otherwise:", otherwise) if otherwise else ()
            case Repeat(_, body, False, 1):
                yield from under("a loop, with its rounds spelled out:", body)
            case Repeat(test, body, tests_first, at_most):
                limit = "" if at_most is None else f", for at most {at_most:,} round{'s' * (at_most != 1)}"
                opening = "while" if tests_first else "do this, and again until"
                yield from under(f"{opening} {condition(test)}{limit}:", body)
            case Choose(options):
                for number, option in enumerate(options):
                    yield from under("or:" if number else "as something outside the plan picks, either:", option)
            case Wait(test, None):
                yield f"wait until {condition(test)}"
            case Wait(test, int(index)):
                yield from under(f"wait until {condition(test)}, and at once:", (index,))
            case Stop(what):
                yield _STOPS[what]
            case SubPlan(name, body):
                yield from under(f"the sub-plan {name}:", body)
            case Parallel(branches):
                yield "side by side, in any order:"
                for number, (agent, branch) in enumerate(branches, 1):
                    yield from (f"  {line}" for line in under(f"{agent or f'branch {number}'}:", branch))
            case Graph(nodes):
                yield f"a graph, which starts at {nodes[0].name}:"
                for name, body, edges in nodes:
                    yield from (f"  {line}" for line in under(f"at {name}:", body))
                    for edge in edges:
                        way = "leave the graph" if edge.target is None else f"go to {edge.target}"
                        if edge.condition is None:
                            yield f"    then, if no other way is open, {way}"
                        else:
                            when = "" if edge.condition == AllOf() else f", if {condition(edge.condition)},"
                            yield f"    then{when} {'it may ' * (len(edges) > 1)}{way}"
