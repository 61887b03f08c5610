"""One Chat Completions call through the `openai` package, and what each of its failures means."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from math import inf
from threading import TIMEOUT_MAX, Thread
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from kripke.deadline import TimeLimitReached, check_time, time_left
from kripke.text.diagnostics import Diagnostic, InputError
from translator.llm.faults import ServiceRefused
from translator.llm.options import LlmOptions
from translator.llm.service.cache import Reply
from translator.task import Untranslatable

_SPENT = re.compile(r"insufficient_quota|credit_balance|billing|spend_limit")
_FLAGGED = re.compile(r"content_filter|content_policy|flagged|moderation")
_ABOUT_FORMAT = re.compile(r"(?i)response.format|schema|json.(object|mode)|structured.output")
#: Values of `finish_reason`. One that is not known to be normal may mark a reply that lacks its last spec.
_NORMAL_ENDINGS = ("stop", "stop_sequence", "eos", "eos_token", "end_turn")
_LENGTH_ENDINGS = ("length", "model_length", "max_tokens")
_THOUGHT_PARTS = ("thinking", "reasoning")
_KEY_SHAPED = re.compile(r"\bsk-[\w*.-]{6,}")
_HIDDEN = "[redacted]"
_LONGEST_MESSAGE = 300


class UnusableReply(Untranslatable):
    """A reply that was paid for and cannot be used."""

    def __init__(self, reason: str, category: str, reply: Reply) -> None:
        super().__init__(reason, category)
        self.reply = reply


class FormatRefused(Untranslatable):
    """The server does not take the request's `response_format`."""


def base_url(options: LlmOptions) -> str | None:
    """The server's address. None is OpenAI."""
    url = options.base_url or os.environ.get("OPENAI_BASE_URL")
    if not url:
        return None
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return url.rstrip("/")
    raise InputError.at(None, "the base URL must look like http://127.0.0.1:8080/v1")


def server_name(options: LlmOptions) -> str:
    """The server's host, without the port, the path or any credentials in its address."""
    url = base_url(options)
    return "OpenAI" if url is None else str(urlsplit(url).hostname)


def complete(request: Mapping[str, Any], options: LlmOptions) -> Reply:
    """Send the request. No secret is in the reply, nor in any exception."""
    url = base_url(options)
    key = _key(options, url)
    secrets = _secrets(key, url)
    try:
        return _reply(_send(request, url, key, options), secrets)
    except (UnusableReply, TimeLimitReached):
        raise
    except Exception as error:
        fault = _fault(error, options, secrets)
    check_time()
    # Raised out here, so that the original, which holds the request's headers, is not chained to it.
    raise fault


def _key(options: LlmOptions, url: str | None) -> str:
    key = (options.api_key or os.environ.get("OPENAI_API_KEY") or "").strip()
    if not key and url is None:
        raise _refused("no key for the LLM service; set OPENAI_API_KEY, or name a local server with --base-url")
    if not (key.isascii() and key.isprintable()):
        raise _refused("the key holds a line break or a character that is not ASCII; check OPENAI_API_KEY")
    return key


def _send(request: Mapping[str, Any], url: str | None, key: str, options: LlmOptions) -> object:
    import openai

    address, _, query = (url or "").partition("?")
    with openai.OpenAI(
        # The client insists on a key, though a local server needs none.
        api_key=key or "none",
        base_url=address or None,
        default_query=dict(parse_qsl(query, keep_blank_values=True)),
        timeout=options.request_timeout,
        max_retries=options.retries,
        http_client=openai.DefaultHttpxClient(event_hooks={"response": [_take_status_from_body]}),
    ) as client:
        return _in_time(lambda: client.chat.completions.create(**request))


def _take_status_from_body(response: Any) -> None:
    """A gateway may put a provider's failure in an HTTP 200. With its true status, the client retries it as usual."""
    if response.status_code == 200:
        response.read()
        with suppress(ValueError, AttributeError, RecursionError):
            if error := response.json().get("error"):
                code = str(error.get("code")) if isinstance(error, dict) else ""
                response.status_code = int(code) if re.fullmatch(r"[45]\d\d", code) else 502


def _in_time(call: Callable[[], object]) -> object:
    """Wait for the call no longer than the job may last. Closing the client then ends its retries.

    The client's own timeout would not do: it starts again at each byte, and leaves out the pauses between attempts.
    """
    check_time()
    if time_left() == inf:
        return call()
    answer: Future[object] = Future()

    def run() -> None:
        try:
            answer.set_result(call())
        except Exception as error:
            answer.set_exception(error)

    Thread(target=run, daemon=True).start()
    if not wait([answer], min(time_left(), TIMEOUT_MAX)).done:
        raise TimeLimitReached
    return answer.result()


def _reply(completion: Any, secrets: list[str]) -> Reply:
    """The client validates nothing, so any field may be missing or of any type."""
    choices = getattr(completion, "choices", None)
    if not isinstance(choices, list) or not choices:
        raise ValueError("no choices")
    usage, message = getattr(completion, "usage", None), getattr(choices[0], "message", None)
    if message is None or not hasattr(message, "content"):
        raise ValueError("no message")
    content, refusal = _text(message.content or ""), getattr(message, "refusal", None)
    # A placeholder key such as `test` is no secret, and hiding it would garble the reply.
    real_secrets = [secret for secret in secrets if len(secret) >= (16 if secret.isalpha() else 8)]
    reply = Reply(
        _without(real_secrets, content),
        _without(real_secrets, str(getattr(completion, "model", None) or "")),
        _count(usage, "prompt_tokens"),
        _count(usage, "completion_tokens"),
        _count(getattr(usage, "completion_tokens_details", None), "reasoning_tokens"),
    )
    ending = str(getattr(choices[0], "finish_reason", None) or "").lower()
    if refusal:
        raise UnusableReply(f"the LLM refused: {_quoted(refusal, secrets)}", "refusal", reply)
    if ending == "content_filter":
        raise UnusableReply("the service's content filter stopped the reply", "refusal", reply)
    # A gateway reports the provider's own word beside its translation of it.
    if ending in _LENGTH_ENDINGS or str(getattr(choices[0], "native_finish_reason", "")).lower() in _LENGTH_ENDINGS:
        reason = "the reply was cut off at the length limit; raise --max-tokens or the server's context size"
        raise UnusableReply(reason, "truncated", reply)
    if error := getattr(choices[0], "error", None):
        raise UnusableReply(f"the reply broke off: {_said(error, secrets)}", "truncated", reply)
    if ending not in _NORMAL_ENDINGS:
        reason = f"the reply did not end normally: its finish_reason is {_quoted(ending or 'missing', secrets)}"
        raise UnusableReply(reason, "truncated", reply)
    if not content.strip():
        raise UnusableReply("the reply is empty", "empty", reply)
    return reply


def _text(content: object) -> str:
    """A reasoning model's content may be a list of parts, with its thoughts among them."""
    match content:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case {"type": kind} if kind in _THOUGHT_PARTS:
            return ""
        case list(parts) if all(isinstance(part, dict) for part in parts):
            return "".join(map(_text, parts))
    raise ValueError("the content is not text")


def _count(holder: object, field: str) -> int:
    count = getattr(holder, field, None)
    return count if type(count) is int else 0


def _fault(error: Exception, options: LlmOptions, secrets: list[str]) -> Exception:
    import openai

    if isinstance(error, openai.APIStatusError):
        answer = f"HTTP {error.status_code}: {_said(error.body, secrets)}"
        if error.status_code == 402 or _SPENT.search(f"{error.type} {error.code}"):
            return _refused(f"the LLM service says that the quota is spent ({answer})")
        if error.status_code in (400, 403) and _FLAGGED.search(str(error.body)):
            return Untranslatable(f"the service's content filter stopped the request ({answer})", "refusal")
        if error.status_code in (401, 403):
            return _refused(f"the LLM service refused the key ({answer}); check OPENAI_API_KEY")
        reason = f"the LLM service answered {answer}"
        if _ABOUT_FORMAT.search(str(error.body)):
            return FormatRefused(reason, "service")
    elif isinstance(error, openai.APITimeoutError):
        reason = f"the LLM service timed out after {options.request_timeout:g} s; raise --request-timeout"
    elif isinstance(error, openai.APIConnectionError):
        reason = f"no connection to the LLM service: {_quoted(error.__cause__ or error, secrets)}"
    else:
        what = "broken JSON" if type(error).__name__ == "JSONDecodeError" else "not a chat completion"
        reason = f"the LLM service's answer is {what} ({_quoted(error, secrets)}); check --base-url"
    return Untranslatable(reason, "service")


def _refused(message: str) -> ServiceRefused:
    return ServiceRefused(Diagnostic(message, category="refused"))


def _secrets(key: str, url: str | None) -> list[str]:
    parts = urlsplit(url or "")
    query = [value for name, value in parse_qsl(parts.query) if name != "api-version"]
    found = [key, unquote(parts.password or ""), *query]
    return sorted(filter(None, found), key=len, reverse=True)


def _without(secrets: list[str], text: str) -> str:
    for secret in secrets:
        text = re.sub(re.escape(secret) if len(secret) >= 8 else rf"\b{re.escape(secret)}\b", _HIDDEN, text)
    return text


def _said(error: object, secrets: list[str]) -> str:
    return _quoted((error.get("message", error) if isinstance(error, dict) else error) or "no message", secrets)


def _quoted(said: object, secrets: list[str]) -> str:
    """What the server said, fit for a message. Servers echo a refused key, whole or in part."""
    text = " ".join(_KEY_SHAPED.sub(_HIDDEN, _without(secrets, str(said))).split())
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + "..."
