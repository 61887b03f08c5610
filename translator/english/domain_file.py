"""Reads one file of the domain library. docs/reference/english.md describes the format."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping, Sequence
from unicodedata import normalize

from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.source import Source, text_source
from translator.english.language import Group, Language
from translator.english.phrases import Namer, Pattern, Phrase, Phrasebook, Slot, literals, template
from translator.english.text.layout import head_sentences
from translator.english.text.sentences import Sentence, split_sentences
from translator.english.text.words import VAGUE, is_name
from translator.task import OBJECT, Action, AllOf, Domain, Fact, Not, Parameter, Predicate, Set

VERSION = 1

_KEYS = ("version", "name", "rules", "rule_digests", "types", "facts", "actions", "exactly_one")
_ACTION_KEYS = ("says", "requires", "forbids", "adds", "removes")
_SLOT = re.compile(r"\{(?:(\w+):)?(\w+(?:\|\w+)*)\}")


class _Fault(Exception):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(f"{key}: {message}")


def read_domain_file(source: Source) -> tuple[Language, list[Sentence], list[str]]:
    """The domain's language, the rules that it gives in plain text, and the digests of those that it does not."""
    try:
        data = tomllib.loads(source.text)
        if type(version := data.get("version")) is not int or version < 1:
            raise _Fault("version", f"start the file with version = {VERSION}")
        if version > VERSION:
            raise _Fault("version", f"the file has version {version}, and this planproof reads {VERSION}; upgrade it")
        _table(data, "the file", _KEYS)
        _, rules = head_sentences(text_source("\n".join(_texts(data.get("rules", []), "rules"))).text)
        digests = _texts(data.get("rule_digests", []), "rule_digests")
        if not rules and not digests:
            raise _Fault("rules", "give the sentences of the rules that this domain stands for")
        return _language(data), rules, digests
    except _Fault as fault:
        raise InputError(Diagnostic(str(fault), source.name)) from None
    except (ValueError, RecursionError) as error:
        place = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
        line, column = map(int, place.groups()) if place else (None, None)
        message = f"a library domain is a TOML file, and this is not: {str(error).partition(' (at line')[0]}"
        raise InputError(Diagnostic(message, source.name, line, column, category="syntax")) from None


def _table(value: object, key: str, allowed: Sequence[str] | None = None) -> dict[str, object]:
    if not isinstance(value, dict):
        raise _Fault(key, "expected a table")
    for name in value:
        if allowed is not None and name not in allowed:
            raise _Fault(key, f"unknown key {name!r}; the keys are {', '.join(allowed)}")
    return value


def _texts(value: object, key: str) -> list[str]:
    values = value if isinstance(value, list) else [value]
    texts = [each for each in values if isinstance(each, str)]
    if len(texts) < len(values):
        raise _Fault(key, "expected a string, or a list of strings")
    return texts


def _language(data: Mapping[str, object]) -> Language:
    name = data.get("name")
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise _Fault("name", 'give the domain a name, as in name = "ferry"')
    types = {
        kind: [normalize("NFC", shape).lower() for shape in _texts(shapes, f"types.{kind}")]
        for kind, shapes in _table(data.get("types", {}), "types").items()
    }
    predicates, actions = {}, {}
    fact_phrases, step_phrases = [], []
    for key, wordings in _table(data.get("facts"), "facts").items():
        parameters, phrase, patterns = _wordings(wordings, f"facts.{key}", types)
        predicates[key] = Predicate(key, parameters, phrase=phrase)
        fact_phrases += [Phrase(key, pattern) for pattern in patterns]
    for key, value in _table(data.get("actions"), "actions").items():
        fields = _table(value, f"actions.{key}", _ACTION_KEYS)
        parameters, phrase, patterns = _wordings(fields.get("says"), f"actions.{key}.says", types)
        actions[key] = _action(Action(key, parameters, phrase=phrase), fields, predicates)
        step_phrases += [Phrase(key, pattern) for pattern in patterns]
    namer = _namer(types)
    longest_name = max((len(shape.split()) for shapes in types.values() for shape in shapes), default=1)
    return Language(
        Domain(name, predicates, actions, {kind: (OBJECT,) for kind in types if kind != OBJECT}),
        Phrasebook(fact_phrases, namer, longest_name),
        Phrasebook(step_phrases, namer, longest_name),
        from_library=True,
        groups=[
            _group(kind, members, types, predicates)
            for kind, members in _table(data.get("exactly_one", {}), "exactly_one").items()
        ],
    )


def _namer(types: Mapping[str, list[str]]) -> Namer:
    """A name has the types whose shapes it fits. Any other single word has only the type `object`."""
    shapes = [(kind, [word.partition("*") for word in shape.split()]) for kind, each in types.items() for shape in each]

    def fits(word: str, prefix: str, star: str, suffix: str, alone: bool) -> bool:
        if not star:
            return word == prefix
        if word == "the" or not is_name(word) or (word in VAGUE and not alone):
            return False
        return len(word) > len(prefix + suffix) and word.startswith(prefix) and word.endswith(suffix)

    def types_of(name: str) -> tuple[str, ...]:
        words = name.split()
        alone = len(words) == 1
        kinds = [
            kind
            for kind, shape in shapes
            if len(shape) == len(words)
            and all(fits(word, *part, alone) for word, part in zip(words, shape, strict=True))
        ]
        if kinds or (alone and fits(words[0], "", "*", "", alone)):
            kinds.append(OBJECT)
        return tuple(dict.fromkeys(kinds))

    return types_of


def _wordings(value: object, key: str, types: Mapping[str, object]) -> tuple[tuple[Parameter, ...], str, list[Pattern]]:
    """The parameters and the phrase of the first wording, and the pattern of each."""
    wordings = [_wording(text, key, types) for text in _texts(value, key)]
    if not wordings:
        raise _Fault(key, "give at least one phrase")
    parameters = tuple(part for part in wordings[0] if isinstance(part, Parameter))
    if len({parameter.name for parameter in parameters}) < len(parameters):
        raise _Fault(key, "two slots have one name; tell them apart, as in {from:place} and {to:place}")
    slots = {parameter: Slot(at, parameter.types) for at, parameter in enumerate(parameters)}
    patterns = []
    for wording in wordings:
        if sorted(part for part in wording if isinstance(part, Parameter)) != sorted(parameters):
            raise _Fault(key, "every phrase must have the same slots")
        patterns.append(tuple(slots[part] if isinstance(part, Parameter) else part for part in wording))
    bare = [tuple(part for part in pattern if part != "the") for pattern in patterns]
    if not all(map(literals, bare)):
        raise _Fault(key, "a phrase needs a word of its own besides its slots")
    return parameters, template(patterns[0]), bare


def _wording(text: str, key: str, types: Mapping[str, object]) -> list[str | Parameter]:
    sentences = split_sentences(text)  # As the reader will see it in a task.
    if len(sentences) != 1 or not sentences[0].words:
        raise _Fault(key, f"{text!r} is not one phrase")
    parts: list[str | Parameter] = []
    for word in sentences[0].words.split():
        if slot := _SLOT.fullmatch(word):
            kinds = tuple(slot[2].split("|"))
            for kind in kinds:
                if kind != OBJECT and kind not in types:
                    raise _Fault(key, f"{kind!r} is not under [types]; add it, or write {{{kind}:object}} for any name")
            parts.append(Parameter(f"?{slot[1] or '_or_'.join(kinds)}", kinds))
        elif "{" in word or "}" in word:
            raise _Fault(key, f"{word!r} is not a slot; write {{type}} or {{name:type}}, with spaces around it")
        else:
            parts.append(word)
    return parts


def _action(action: Action, fields: Mapping[str, object], predicates: Mapping[str, Predicate]) -> Action:
    def facts(role: str) -> list[Fact]:
        key = f"actions.{action.name}.{role}"
        return [_fact(text, key, action.parameters, predicates) for text in _texts(fields.get(role, []), key)]

    return action._replace(
        precondition=AllOf((*facts("requires"), *map(Not, facts("forbids")))),
        effects=(*(Set(fact, False) for fact in facts("removes")), *map(Set, facts("adds"))),
    )


def _call(text: str, key: str, predicates: Mapping[str, Predicate]) -> tuple[Predicate, list[str]]:
    name, *arguments = text.split() or [""]
    if name not in predicates:
        raise _Fault(key, f"{name!r} is not under [facts]")
    if len(arguments) != len(predicates[name].parameters):
        raise _Fault(key, f"{name} takes {len(predicates[name].parameters)} argument(s), unlike {text!r}")
    return predicates[name], arguments


def _fact(text: str, key: str, parameters: Sequence[Parameter], predicates: Mapping[str, Predicate]) -> Fact:
    predicate, arguments = _call(text, key, predicates)
    types = dict(parameters)
    names = tuple(f"?{argument.lower()}" for argument in arguments)
    for name, wanted in zip(names, predicate.parameters, strict=True):
        if name not in types:
            raise _Fault(key, f"{name[1:]!r} in {text!r} is not a slot of the action")
        if OBJECT not in wanted.types and not set(types[name]) <= set(wanted.types):
            raise _Fault(key, f"{name[1:]!r} in {text!r} must be of type {' or '.join(wanted.types)}")
    return Fact(predicate.name, names)


def _group(kind: str, members: object, types: Mapping[str, object], predicates: Mapping[str, Predicate]) -> Group:
    key = f"exactly_one.{kind}"
    if kind not in types:
        raise _Fault(key, f"{kind!r} is not under [types]")
    positions = []
    for text in _texts(members, key):
        predicate, arguments = _call(text, key, predicates)
        if [argument for argument in arguments if argument != "*"] != [kind]:
            raise _Fault(key, f"in {text!r}, one argument must be {kind} and the others *")
        positions.append((predicate.name, arguments.index(kind)))
    return Group(kind, tuple(positions))
