"""The public `view`: a model, a trace, a formula or a search as a picture in a notebook."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from bmc.result import BoundStats
from kripke.expr import Const, Expr
from kripke.model import Model
from kripke.replay import replay
from kripke.text.diagnostics import InputError, InternalError
from kripke.text.source import Source
from kripke.trace import Trace
from kripke.values import BOOLEAN
from ltl.formula import Atom, Formula, atoms, map_atoms, postorder
from planproof.checking.selection import HasModel, Selection, origin_of
from planproof.inputs import PathName, located_in
from planproof.plans.readers import is_smv
from planproof.reports.html.cards import search
from planproof.reports.html.graph import drawing, small_graph
from planproof.reports.html.page import render
from planproof.reports.html.timeline import timeline
from planproof.reports.text.style import for_terminal
from planproof.reports.text.tables import stats_table
from planproof.reports.text.trace import trace_table
from planproof.stepping.model import load_model
from smvparse.write.printer import print_formula, print_model
from translator.task import Untranslatable

_MOST_MODEL_CHARACTERS = 20_000
_MOST_FORMULA_NODES = 5_000


class View:
    """What `view` returns. A notebook shows it as HTML, and a console as text."""

    def __init__(self, html: str, text: str) -> None:
        self._html, self._text = html, text

    def _repr_html_(self) -> str:
        return self._html

    def __repr__(self) -> str:
        return self._text


def view(
    subject: PathName | Model | HasModel | Trace | Formula[Any] | Sequence[BoundStats], trace: Trace | None = None
) -> View:
    """A picture for a notebook: a model's state graph, with `trace` marked on it; a trace; a formula; or `bounds`.

    A model may be given as a path or as text, of SMV or of a task, or as a result that holds one.
    """
    if isinstance(subject, str | os.PathLike | Model | HasModel):
        origin = origin_of(subject, None)
        return _model_view(origin if isinstance(origin, Model) else _model_in(origin), trace)
    if trace is not None:
        raise TypeError("trace= marks a path in a model's graph, so it needs a model")
    if isinstance(subject, Trace):
        return View(render("fragment.html", timeline=timeline(subject)), trace_table(subject))
    if isinstance(subject, Formula):
        text = _formula_text(subject)
        return View(render("fragment.html", text=text), for_terminal(text))
    if isinstance(subject, list | tuple) and all(isinstance(row, BoundStats) for row in subject):
        return View(render("fragment.html", search=search(subject)), stats_table(subject))
    raise TypeError(f"view() takes a model, a trace, a formula or the bounds of a result, not {type(subject).__name__}")


def _model_in(source: Source) -> Model:
    if is_smv(source) or source.text.lstrip().startswith("MODULE"):
        return load_model(source).model
    from planproof.explanation.run import DEFAULT_TIMEOUT, read_subject

    with located_in(source):
        try:
            return read_subject(source, Selection(), (), None, DEFAULT_TIMEOUT).model
        except Untranslatable as doubt:
            raise InputError.at(None, f"there is no model to show: {doubt.reason}") from None


def _model_view(model: Model, trace: Trace | None) -> View:
    if trace is not None:
        try:
            replay(model, trace)
        except InternalError as fault:
            raise ValueError(str(fault)) from None
    text, graph = print_model(model), small_graph(model)
    text = text[:_MOST_MODEL_CHARACTERS] + "\n..." * (len(text) > _MOST_MODEL_CHARACTERS)
    return View(render("fragment.html", graph=graph and drawing(graph, trace), text=text), text)


def _formula_text(formula: Formula[Any]) -> str:
    """As in SMV. An atom that is no expression is written as `str` has it."""
    named: Formula[Expr] = map_atoms(
        formula, lambda atom: Atom(atom if isinstance(atom, Expr) else Const(str(atom), BOOLEAN))
    )
    # Shared parts are written out each time, so a small graph may make a vast text.
    sizes: dict[Formula[Expr] | Expr, int] = {}
    roots: list[Formula[Expr] | Expr] = [*atoms(named), named]
    for node in postorder(roots):
        parts = (node.value,) if isinstance(node, Atom) else node.operands
        sizes[node] = 1 + sum(sizes[part] for part in parts)
    return print_formula(named) if sizes[named] <= _MOST_FORMULA_NODES else "a formula that is too large to write out"
