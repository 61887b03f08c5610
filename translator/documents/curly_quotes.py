"""Documents in which an editor has curled some of the quotes. One with no straight quotes needs none of this."""

from __future__ import annotations

import re
from dataclasses import replace

from kripke.text.diagnostics import InputError
from translator.documents.node import Node

_CURLY = re.compile("[“”„]")
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[“”„]((?:[^"“”„\\]++|\\.)*+)(["“”])?', re.DOTALL)
_WRAPPED = re.compile(r'[“”„]([^“”„]*)[“”]|[“”„]([^"“”„]*)"|‘([^‘’]*)’')
_UNCLOSED = re.compile("[“„][^“”]*")


def json_readings(text: str) -> list[str]:
    """The text with straight quotes around its strings. Curly ones inside a string may be part of it, or end it."""
    if not _CURLY.search(text):
        return []
    kept_inside = _JSON_STRING.sub(lambda string: f'"{string[1]}"' if string[2] else string[0], text)
    return list(dict.fromkeys([kept_inside, _CURLY.sub('"', text)]))


def unwrap_scalar(node: Node) -> None:
    """To YAML, curly quotes around a whole value are part of it. To its author they are not."""
    if not isinstance(node.value, str) or node.value.isascii():
        return
    if wrapped := _WRAPPED.fullmatch(node.value):
        node.value = wrapped[wrapped.lastindex or 0]
    elif _UNCLOSED.fullmatch(node.value):
        raise node.error("this curly quote is not closed within its value; use straight quotes", "syntax")


def with_likely_cause(error: InputError, text: str) -> InputError:
    """A syntax error, with a word on the quotes if the text mixes them."""
    diagnostic = error.diagnostic
    if diagnostic.category != "syntax" or "curly" in diagnostic.message or not _CURLY.search(text):
        return error
    cause = "the text mixes curly and straight quotes, so try straight ones throughout"
    return InputError(replace(diagnostic, message=f"{diagnostic.message}; {cause}"))
