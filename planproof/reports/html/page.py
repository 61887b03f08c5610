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

import jinja2

from kripke.model import Model
from kripke.text.source import Source
from planproof.reports.html.cards import (
    Document,
    check_document,
    explain_document,
    plan_card,
    spec_card,
    verify_document,
)
from planproof.reports.html.formulas import blocks
from planproof.reports.html.timeline import timeline
from planproof.reports.text.explain import alike, conjunction, outcome_words, span_title
from planproof.reports.text.proof import proof_sections
from planproof.reports.text.style import counted, for_terminal, tone
from planproof.results.check import CheckData, SpecData
from planproof.results.explanation import ExplanationData, subscript
from planproof.results.plan import PlanData
from planproof.version import __version__


def explain_page(explanation: ExplanationData) -> str:
    return _page("explain", [explain_document(explanation)])


def check_page(results: Sequence[tuple[Source, Model, CheckData]]) -> str:
    return _page("check", [check_document(*result) for result in results])


def verify_page(results: Sequence[tuple[Source, PlanData]]) -> str:
    return _page("verify", [verify_document(source, result) for source, result in results])


def fragment(result: CheckData | SpecData | PlanData | ExplanationData) -> str:
    """For a notebook: the cards of the page, without its script."""
    if isinstance(result, CheckData):
        return render("fragment.html", cards=[spec_card(spec) for spec in result.specs], warnings=result.warnings)
    if isinstance(result, ExplanationData):
        return render("fragment.html", cards=explain_document(result).cards)
    return render("fragment.html", cards=[spec_card(result) if isinstance(result, SpecData) else plan_card(result)])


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
    environment.filters.update(
        blocks=blocks, subscripted=_subscripted, number="{:,}".format, timeline=timeline, tone=tone
    )
    helpers = (alike, conjunction, counted, outcome_words, proof_sections, span_title, subscript)
    environment.globals.update({helper.__name__: helper for helper in helpers}, version=__version__)
    return environment


def _subscripted(text: str) -> list[str]:
    """Plain text and subscripts in turn. Subscript characters are too small to read in most fonts."""
    pieces = re.split("([₀-₉ᵢₖ₋]+)", text)
    return [unicodedata.normalize("NFKC", piece) if index % 2 else piece for index, piece in enumerate(pieces)]
