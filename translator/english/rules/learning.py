"""Learns a domain from rules that spell out every action's conditions and effects."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from translator.english.language import Language
from translator.english.phrases import Namer, Phrase, Phrasebook, template
from translator.english.rules.doubts import find_doubts
from translator.english.rules.predicates import Mention, PredicateTable, parameter_name, read_mention
from translator.english.rules.rule_sentences import RuleSentence, read_rule_sentences
from translator.english.rules.signatures import Signature, read_signature
from translator.english.text.sentences import Sentence, quoted, unreadable
from translator.english.text.words import FUNCTION, QUALIFIERS, VAGUE, is_name, split_list, split_words
from translator.task import OBJECT, Action, AllOf, Condition, Domain, Not, Parameter, Set


def learn(sentences: Sequence[Sentence]) -> Language:
    rules, others = read_rule_sentences(sentences)
    rules_of: dict[str, list[RuleSentence]] = {}
    for rule in rules:
        rules_of.setdefault(rule.action, []).append(rule)
    signatures = _signatures(others, rules_of)
    mentions = {
        action: [
            read_mention(rule, item, signature) for rule in rules_of[action] for item in split_list(rule.facts.words)
        ]
        for action, signature in signatures.items()
    }
    parameters = [parameter for signature in signatures.values() for parameter in signature.parameters]
    nouns = _nouns(parameters)
    namer = _namer(nouns)
    all_mentions = [mention for each in mentions.values() for mention in each]
    table = PredicateTable(all_mentions, {word for words in parameters for word in words} - VAGUE, namer)
    actions = {name: _action(name, signatures[name], mentions[name], table) for name in signatures}
    roles: dict[str, list[set[str]]] = {
        name: [{each.rule.role for each in mentions[name] if slot.name in each.arguments} for slot in action.parameters]
        for name, action in actions.items()
    }
    longest_name = 2 if nouns else 1
    return Language(
        Domain("english", table.predicates, actions, constants=dict.fromkeys(table.constants, (OBJECT,))),
        Phrasebook((Phrase(name, pattern) for pattern, name in table.names.items()), namer, longest_name),
        Phrasebook((Phrase(name, signature.pattern) for name, signature in signatures.items()), namer, longest_name),
        nouns=nouns,
        parameter_roles=roles,
        doubts=list(find_doubts(all_mentions, table, nouns)),
    )


def _signatures(sentences: list[Sentence], rules_of: Mapping[str, list[RuleSentence]]) -> dict[str, Signature]:
    """Each sentence that is not a rule must list one action, and each action must be listed once."""
    listed: dict[str, Sentence] = {}
    signatures = {}
    longest = max((len(action.split()) for action in rules_of), default=0)
    for sentence in sentences:
        words = split_words(sentence.words)
        starts = (" ".join(words[:count]) for count in range(min(longest, len(words)), 0, -1))
        action = next((start for start in starts if start in rules_of), None)
        if action is None:
            raise unreadable(sentence, "it is neither a rule in a known form, nor an action that has such rules")
        if action in listed:
            raise unreadable(sentence, f"it is not a rule, and line {listed[action].line} already lists that action")
        listed[action] = sentence
        facts = [split_words(item) for rule in rules_of[action] for item in split_list(rule.facts.words)]
        signatures[action] = read_signature(sentence, action, facts)
    for action, rules in rules_of.items():
        if action not in listed:
            raise unreadable(rules[0].facts.sentences[0], f"{quoted(action)} is not in the list of actions")
        if not all(map(is_name, action.split())) or action.split()[0] == "the":
            raise unreadable(rules[0].facts.sentences[0], f"{quoted(action)} is not the name of one action")
    if listed and not any(rule.role in ("adds", "removes") for rules in rules_of.values() for rule in rules):
        raise unreadable(next(iter(listed.values())), 'no rule "Once ... is performed" says what any action does')
    return signatures


def _nouns(parameters: list[tuple[str, ...]]) -> frozenset[str]:
    """The noun of "block", "block_a", "block1" and "other block"."""
    stems = {word.partition("_")[0].rstrip("0123456789") for words in parameters for word in words}
    nouns = {stem for stem in stems if stem.isalpha() and len(stem) > 1}
    nouns.update(words[1] for words in parameters if len(words) == 2 and words[0] in QUALIFIERS)
    return frozenset(nouns - VAGUE - FUNCTION)


def _namer(nouns: frozenset[str]) -> Namer:
    """A name is one word, or one word beside a noun of the parameters: "api", "object a", "red block"."""

    def types(name: str) -> tuple[str, ...]:
        words = name.split()
        if len(words) == 2:
            first, second = words
            label = second if first in nouns else first if second in nouns else None
            if label is None or label in VAGUE or (label in FUNCTION and label != "a"):
                return ()
        return (OBJECT,) if all(is_name(word) and word != "the" for word in words) else ()

    return types


def _action(name: str, signature: Signature, mentions: list[Mention], table: PredicateTable) -> Action:
    conditions: list[Condition] = []
    effects = []
    for role, fact in dict.fromkeys((mention.rule.role, table.fact(mention)) for mention in mentions):
        if role in ("adds", "removes"):
            effects.append(Set(fact, role == "adds"))
        else:
            conditions.append(fact if role == "requires" else Not(fact))
    parameters = tuple(Parameter(parameter_name(words)) for words in signature.parameters)
    return Action(name, parameters, AllOf(tuple(conditions)), tuple(effects), phrase=template(signature.pattern))
