"""The public `view`: a model, a trace or a search as a picture in a notebook."""

from __future__ import annotations

from collections.abc import Sequence

from bmc.result import BoundStats
from kripke.model import Model
from kripke.replay import replay
from kripke.text.diagnostics import InternalError
from kripke.trace import Trace
from planproof.reports.html.cards import search
from planproof.reports.html.graph import drawing, small_graph
from planproof.reports.html.page import render
from planproof.reports.html.timeline import timeline
from planproof.reports.text.tables import stats_table
from planproof.reports.text.trace import trace_table
from smvparse.write.printer import print_model

_MOST_MODEL_CHARACTERS = 20_000


class View:
    """What `view` returns. A notebook shows it as HTML, and a console as text."""

    def __init__(self, html: str, text: str) -> None:
        self._html, self._text = html, text

    def _repr_html_(self) -> str:
        return self._html

    def __repr__(self) -> str:
        return self._text


def view(subject: Model | Trace | Sequence[BoundStats], trace: Trace | None = None) -> View:
    """A picture for a notebook: a model's state graph, with `trace` marked on it; a trace; or a result's `bounds`."""
    if isinstance(subject, Model):
        return _model_view(subject, trace)
    if trace is not None:
        raise TypeError("trace= marks a path in a model's graph, so it needs a model")
    if isinstance(subject, Trace):
        return View(render("fragment.html", timeline=timeline(subject)), trace_table(subject))
    if isinstance(subject, list | tuple) and all(isinstance(row, BoundStats) for row in subject):
        return View(render("fragment.html", search=search(subject)), stats_table(subject))
    raise TypeError(f"view() takes a model, a trace or the bounds of a result, not {type(subject).__name__}")


def _model_view(model: Model, trace: Trace | None) -> View:
    if trace is not None:
        try:
            replay(model, trace)
        except InternalError as fault:
            raise ValueError(str(fault)) from None
    text, graph = print_model(model), small_graph(model)
    text = text[:_MOST_MODEL_CHARACTERS] + "\n..." * (len(text) > _MOST_MODEL_CHARACTERS)
    return View(render("fragment.html", graph=graph and drawing(graph, trace), text=text), text)
