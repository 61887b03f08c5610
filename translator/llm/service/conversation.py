"""Asking the LLM: requests, the cache, the count of tokens, and the loop that sends faults back."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.resources import files
from string import Template
from typing import Any, TypeVar

from translator.llm.faults import Finding, Unresolved
from translator.llm.options import LlmOptions, saved_reply
from translator.llm.schemas import Schema
from translator.llm.service.cache import Reply, ReplyCache
from translator.llm.service.wire import FormatRefused, UnusableReply, base_url, complete
from translator.task import Untranslatable

T = TypeVar("T")
Message = Mapping[str, str]

#: The counters of `Service.usage`. Tokens are those of every reply used, from the cache or not.
USAGE = ("requests", "cached", "repairs", "prompt_tokens", "completion_tokens", "reasoning_tokens", "paid_tokens")

#: The paper's settings. Later models of either family take others, so only dated and small variants match.
_PAPER_SETTINGS: dict[str, dict[str, object]] = {
    r"gpt-4o(-mini)?(-\d{4}-\d\d-\d\d)?": {"temperature": 0},
    r"gpt-5(-mini|-nano)?(-\d{4}-\d\d-\d\d)?": {"reasoning_effort": "low"},
}
_FINDINGS_SHOWN = 12


def prompt(name: str, **blanks: str) -> str:
    """The text of prompts/NAME.md, with each `$blank` filled in."""
    text = files("translator.llm").joinpath("prompts", f"{name}.md").read_text(encoding="utf-8")
    return Template(text).substitute(blanks).strip()


def sent_back(name: str, findings: Sequence[Finding]) -> Message:
    """The findings, in the words of the prompt of this name."""
    faults = "\n".join(f"- {finding.message}" for finding in findings[:_FINDINGS_SHOWN])
    return {"role": "user", "content": prompt(name, faults=faults)}


def build_request(options: LlmOptions, messages: Sequence[Message], schema: Schema | None = None) -> dict[str, Any]:
    request: dict[str, Any] = {"model": options.model, "messages": list(messages)}
    for names, settings in _PAPER_SETTINGS.items():
        if re.fullmatch(names, options.model.rpartition("/")[2]):
            request |= settings
    chosen = {
        "temperature": options.temperature,
        "reasoning_effort": options.reasoning_effort,
        options.length_field: options.max_tokens,
    }
    request |= {field: value for field, value in chosen.items() if value is not None}
    if schema is not None:
        described = {"name": schema["title"], "strict": True, "schema": schema}
        request["response_format"] = {"type": "json_schema", "json_schema": described}
    return request


def _plainer(request: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """For a server without structured output: the schema in the prompt, with JSON mode and then without."""
    if "response_format" not in request:
        return []
    plain = dict(request)
    schema = plain.pop("response_format")["json_schema"]["schema"]
    first, *others = request["messages"]
    instructions = f"{first['content']}\n\n{prompt('schema', schema=json.dumps(schema))}"
    plain["messages"] = [{**first, "content": instructions}, *others]
    return [plain | {"response_format": {"type": "json_object"}}, plain]


class Service:
    """The LLM, as one task's translation sees it."""

    def __init__(self, options: LlmOptions) -> None:
        self.options = options
        #: Which of `options.samples` is being made. Each has its own cache entries.
        self.sample = 0
        self.usage: Counter[str] = Counter()
        #: The model that the server says answered.
        self.answered_by: str | None = None
        self.cache_warnings: list[str] = []
        #: Whether a check of meaning has been answered.
        self.compared_meaning = False
        self._formats_refused = 0
        #: The answer to every request, if there is a saved reply.
        self.saved = saved_reply(options)

    def ask(self, messages: Sequence[Message], schema: Schema | None = None) -> str:
        """The reply's text. Raises Untranslatable if the service fails, and ServiceRefused if it always will."""
        if self.saved is not None:
            if not self.saved.strip():
                raise Untranslatable("the saved reply is empty", "empty")
            return self.saved
        request = build_request(self.options, messages, schema)
        call = partial(self._complete, request)
        try:
            if self.options.cache:
                cache = ReplyCache(self.options.cache_dir, self.cache_warnings.append)
                reply, cached = cache.fetch([base_url(self.options), request, self.sample], call)
            else:
                reply, cached = call(), False
        except UnusableReply as fault:
            self._count(fault.reply, cached=False)
            raise Untranslatable(fault.reason, fault.category) from None
        self._count(reply, cached)
        return reply.text

    def translate(
        self,
        instructions: str,
        text: str,
        read: Callable[[str], tuple[T, Sequence[Finding]]],
        schema: Schema | None = None,
        history: list[Message] | None = None,
    ) -> T:
        """What `read` makes of the reply, once it has no fault or the repairs are used up.

        Whatever `read` finds, or raises as Untranslatable, is shown to the LLM. So it must not depend on the verdict.
        `history` is what was said after the text, and grows. If it ends with a reply, that is read before any request.
        """
        opening = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        history = [] if history is None else history
        usable: list[T] = []
        findings: Sequence[Finding] = ()
        for repairs in range(self.options.repairs_allowed + 1):
            if repairs:
                history.append(sent_back("repair", findings))
            if not history or history[-1]["role"] == "user":
                try:
                    reply = self.ask([*opening, *history], schema)
                except Untranslatable:
                    if usable:
                        break
                    raise
                self.usage["repairs"] += bool(history)
                history.append({"role": "assistant", "content": reply})
            try:
                translation, findings = read(history[-1]["content"])
                if all(finding.advisory for finding in findings):
                    usable.append(translation)
            except Untranslatable as fault:
                findings = [Finding(fault.category, fault.reason)]
            if not findings or any(finding.final for finding in findings):
                break
        if usable:
            return usable[-1]
        raise Unresolved.of(findings)

    def _complete(self, request: Mapping[str, Any]) -> Reply:
        """Ask in the strictest form that the server takes."""
        *stricter, plainest = request, *_plainer(request)
        for form in stricter[self._formats_refused :]:
            try:
                return complete(form, self.options)
            except FormatRefused:
                self._formats_refused += 1
        return complete(plainest, self.options)

    def _count(self, reply: Reply, cached: bool) -> None:
        self.answered_by = reply.model or self.answered_by
        self.usage.update(
            requests=1,
            cached=int(cached),
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            reasoning_tokens=reply.reasoning_tokens,
            paid_tokens=0 if cached else reply.prompt_tokens + reply.completion_tokens,
        )
