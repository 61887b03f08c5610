"""Results as one page that needs no other file and no network.

Users' text reaches the page only through Jinja's escaping, and never a script or a style. Should that fail, the
page's content security policy still lets no script run but its own, and lets nothing load.
"""

from __future__ import annotations

import base64
import hashlib
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import jinja2

from planproof import __version__
from planproof.explanation.result import Explanation, subscript
from planproof.reports.html.cards import Document, check_document, explain_document, verify_document
from planproof.reports.text.explain import alike, conjunction, outcome_words, span_title
from planproof.reports.text.style import counted, for_terminal, tone

if TYPE_CHECKING:
    from kripke.text.source import Source
    from planproof.checking.result import CheckResult
    from planproof.plans.result import VerifyResult


def explain_page(explanation: Explanation) -> str:
    return _page("explain", [explain_document(explanation)])


def check_page(results: Sequence[tuple[Source, CheckResult]]) -> str:
    return _page("check", [check_document(source, result) for source, result in results])


def verify_page(results: Sequence[tuple[Source, VerifyResult]]) -> str:
    return _page("verify", [verify_document(source, result) for source, result in results])


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(style=_asset("style.css"), **values)


def _page(command: str, documents: list[Document]) -> str:
    script = _asset("stepper.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return render("page.html", command=command, documents=documents, script=script, digest=digest)


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: for_terminal(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(subscripted=_subscripted, number="{:,}".format, tone=tone)
    helpers = (alike, conjunction, counted, outcome_words, span_title, subscript)
    environment.globals.update({helper.__name__: helper for helper in helpers}, version=__version__)
    return environment


def _subscripted(text: str) -> list[str]:
    """Plain text and subscripts in turn. Subscript characters are too small to read in most fonts."""
    pieces = re.split("([₀-₉ᵢ]+)", text)
    return [unicodedata.normalize("NFKC", piece) if index % 2 else piece for index, piece in enumerate(pieces)]
