"""Saved replies of version 1, whose entries quote their sentences and whose world is a `domain` and a `problem`."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from translator.llm.extract import extract_json
from translator.llm.parts.citations import cited
from translator.llm.parts.world import EMPTY, merged
from translator.llm.schemas import TEXT, TEXT_OR_NULL, Json, array, fitting, part, record
from translator.llm.text import Sentence, TaskText, words_of
from translator.task import Untranslatable

VERSION = 2

_QUOTED = array(record(quote=TEXT, items=array(TEXT)))
_RULES = array(record(name=TEXT, rule=TEXT, quote=TEXT))
_COMMON = {"objects": array(record(name=TEXT, type=TEXT)), "remarks": array(TEXT), "unsupported": array(TEXT)}
_DOMAIN = part(
    "domain",
    types=array(record(name=TEXT, supertype=TEXT_OR_NULL)),
    facts=array(record(signature=TEXT, values=TEXT_OR_NULL, means=TEXT_OR_NULL, phrase=TEXT, quote=TEXT)),
    actions=array(record(signature=TEXT, phrase=TEXT, quote=TEXT, requires=_QUOTED, effects=_QUOTED)),
    rules=_RULES,
    **_COMMON,
)
_PROBLEM = part("problem", initial=_QUOTED, unknown=_QUOTED, goal=_QUOTED, rules=_RULES, **_COMMON)
_PLAN = part("plan", steps=array(record(quote=TEXT, action=TEXT, arguments=array(TEXT))), **_COMMON)


def upgraded(reply: str, text: TaskText, *, strict: bool) -> str:
    """The reply in today's form. Unless `strict`, a quote that is not in the text is let pass."""
    found = extract_json(reply)
    if found.get("version", VERSION) not in (1, VERSION):
        message = f"the saved reply has version {found['version']}, and this planproof reads up to {VERSION}"
        raise Untranslatable(message, "format")
    if not found.keys() & {"domain", "problem"}:
        return reply
    quotes = _Quotes(text.sentences, strict)
    rules, world = (EMPTY | quotes.part(fitting(reply, schema)) for schema in (_DOMAIN, _PROBLEM))
    for action in rules["actions"]:
        action |= {"outcomes": [], "fair": False}
    # The two parts could each have a rule of one name.
    problem_rules, world["rules"] = world["rules"], []
    world = merged(rules, world) if not text.has_rules_section else world | {"rules": rules["rules"]}
    world["rules"] = [*world["rules"], *problem_rules]
    plan = quotes.plan(fitting(reply, _PLAN)) if text.plan != () else {"remarks": []}
    laid_out = [sentence.number for sentence in text.sentences if sentence.section == "plan"]
    outline = {"steps": laid_out or sorted({*cited(plan), *plan["remarks"]}), "context": []}
    if text.plan is not None:
        # A question after the plan may share no line with it, and is quoted as part of the problem.
        plan["remarks"] += sorted(cited(world).intersection(laid_out))
    parts = {"outline": outline | {"asides": [], "vocabulary": []}, "rules": rules, "world": world, "plan": plan}
    return json.dumps(parts)


class _Quotes:
    """Turns quotes into the numbers of their sentences."""

    def __init__(self, sentences: Sequence[Sentence], strict: bool) -> None:
        self._strict = strict
        self._words = {sentence.number: _spaced(sentence.step or sentence.text) for sentence in sentences}
        self._written = {sentence.number: _spaced(sentence.text) for sentence in sentences}
        self._in_plan = {sentence.number for sentence in sentences if sentence.section == "plan"}

    def part(self, part: Json) -> Json:
        objects = [{"sentences": [], "type": entry["type"], "names": [entry["name"]]} for entry in part["objects"]]
        remarks = [number for remark in part["remarks"] for number in self._numbers(remark)]
        return {key: self._entries(value) for key, value in part.items()} | {"objects": objects, "remarks": remarks}

    def plan(self, part: Json) -> Json:
        """Of several lines that read alike, a step takes the next one."""
        plan, last = self.part(part), 0
        for step in plan["steps"]:
            lines = [number for number in step["sentences"] if number in self._in_plan] or step["sentences"]
            ahead = last if last in lines and last + 1 not in lines else next((n for n in lines if n > last), None)
            step["sentences"] = [last := ahead or lines[0]] if lines else []
        return plan

    def _entries(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._entries(entry) for entry in value]
        if not isinstance(value, dict):
            return value
        entry = {key: self._entries(inner) for key, inner in value.items() if key != "quote"}
        return entry | {"sentences": self._numbers(value["quote"])} if "quote" in value else entry

    def _numbers(self, quote: str) -> list[int]:
        wanted = _spaced(quote)
        whole = [number for number, words in self._words.items() if wanted in (words, self._written[number])]
        numbers = whole or [number for number, words in self._written.items() if wanted.strip() and wanted in words]
        if self._strict and not numbers:
            raise Untranslatable(f"the quote {quote!r} is not a sentence of the text", "misquoted")
        return numbers


def _spaced(text: str) -> str:
    return f" {' '.join(words_of(text))} "
