"""What the page asks of planproof. A request and its events are JSON; `src/protocol.ts` describes them."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import planproof
from bmc.result import BoundStats
from kripke.model import Model
from kripke.text.diagnostics import InputError
from kripke.text.source import read_source
from planproof.checking.result import CheckedSpec
from planproof.cli.exits import diagnose
from planproof.plans.result import with_grid
from planproof.reports.html.cards import explain_document, plan_card, spec_card
from planproof.reports.html.graph import drawing, small_graph
from planproof.reports.html.page import check_page, render, verify_page
from planproof.reports.html.timeline import timeline
from planproof.reports.text.style import spec_title
from planproof.reports.text.trace import settings
from playground.opening import opened

Json = dict[str, Any]
Emit = Callable[[Json], None]
#: What can be downloaded after a job: for each file's name, how to write its text.
Downloads = dict[str, Callable[[], str]]

_MOST_MOVES = 50


class Session:
    """Answers requests, and keeps the last result so that a download need not work it out again."""

    def __init__(self, post: Callable[[str], None]) -> None:
        self._post = post
        self._last: tuple[Json, Downloads] | None = None

    def handle(self, message: str) -> None:
        request = json.loads(message)
        try:
            if request["job"] == "open":
                self._emit({"type": "opened", **opened(request["uploads"], request["work"])})
            elif name := request.pop("download", None):
                self._emit({"type": "download", "name": name, "text": self._downloads(request)[name]()})
            else:
                self._last = request, _run(request, self._emit)
                self._emit({"type": "downloads", "names": list(self._last[1])})
        except ModuleNotFoundError as error:
            message = f"this input needs the module {error.name}, which does not run in a browser; install planproof"
            self._emit({"type": "error", "message": message, "file": None, "line": None, "column": None})
        except Exception as error:
            fault = diagnose(error)
            self._emit({"type": "error"} | {key: getattr(fault, key) for key in ("message", "file", "line", "column")})

    def _downloads(self, request: Json) -> Downloads:
        if self._last is None or self._last[0] != request:
            self._last = request, _run(request, lambda event: None)
        return self._last[1]

    def _emit(self, event: Json) -> None:
        self._post(json.dumps(event))


def _run(request: Json, emit: Emit) -> Downloads:
    work, job = request["work"], {"verify": _verify, "check": _check, "explain": _explain, "step": _step}
    with _on_disk(work["files"]) as paths:
        # A task file names its own domain. Beside any other input, each file has the role of its name.
        context = {} if work["format"] == "task" else {role: paths[role] for role in paths if role != "input"}
        return job[request["job"]](paths["input"], context, request["options"], emit)


@contextmanager
def _on_disk(files: list[Json]) -> Iterator[dict[str, Path]]:
    """The files in a new working folder, where one can name another, and the path of each role."""
    with TemporaryDirectory() as folder, chdir(folder):
        for file in files:
            Path(Path(file["name"]).name).write_bytes(file["text"].encode(errors="replace"))
        yield {file["role"]: Path(Path(file["name"]).name) for file in files}


def _verify(path: Path, context: Json, options: Json, emit: Emit) -> Downloads:
    source = read_source(path)
    result = with_grid(planproof.verify(path, **context, progress=_progress(emit)))
    emit(_cards(cards=[plan_card(result)]))
    if result.failure is not None and (where := result.failure.where) is not None:
        emit({"type": "mark", "file": where.file, "line": where.line, "verdict": result.verdict})
    downloads: Downloads = {"report.html": lambda: verify_page([(source, result)])}
    return downloads if result.model is None else downloads | {"model.smv": result.to_smv}


def _check(path: Path, context: Json, options: Json, emit: Emit) -> Downloads:
    source = read_source(path)
    model = planproof.load_model(path).model
    emit(_specs(model))
    graph = small_graph(model)

    def marks_states(spec: CheckedSpec) -> bool:
        return bool(spec.trace or spec.witness or spec.subformulas)

    def answered(spec: CheckedSpec) -> None:
        emit({"type": "verdict", "number": spec.number, "verdict": spec.verdict})
        emit(_cards(cards=[spec_card(spec, graph if marks_states(spec) else None)]))
        if spec.line is not None:
            emit({"type": "mark", "file": source.name, "line": spec.line, "verdict": spec.verdict})

    search = {"engine": options["engine"], "bound": options["bound"], "progress": _progress(emit)}
    result = planproof.check(path, **search, subformulas=graph is not None, answered=answered)
    if graph is not None and not any(map(marks_states, result.specs)):
        emit(_cards(graph=drawing(graph, None)))
    if result.warnings:
        emit(_cards(cards=[], warnings=result.warnings) | {"first": True})
    return {"report.html": lambda: check_page([(source, model, result)])}


def _explain(path: Path, context: Json, options: Json, emit: Emit) -> Downloads:
    spec = None
    if path.suffix == ".smv":
        model = planproof.load_model(path).model
        emit(_specs(model))
        if not model.specs:
            raise InputError.at(None, "the model has no spec to look inside; add an LTLSPEC or an INVARSPEC")
        spec = options["spec"] if options["spec"] < len(model.specs) else None
    result = planproof.explain(
        path, **context, spec=spec, bound=options["bound"], encoding=options["encoding"], progress=_progress(emit)
    )
    shown = result if result.plan is None else replace(result, plan=with_grid(result.plan))
    emit(_cards(cards=explain_document(shown).cards))
    downloads: Downloads = {"report.html": result.to_html, f"psi-{result.bound}.cnf": result.to_dimacs}
    plan = result.plan
    return downloads if plan is None or plan.model is None else downloads | {"model.smv": plan.to_smv}


def _step(path: Path, context: Json, options: Json, emit: Emit) -> Downloads:
    """`path` in the options holds each move so far: its place in the list, and the filter that made the list."""
    model = planproof.load_model(path)
    first, steps = None, []

    def moves(where: str) -> Iterator[Any]:
        if first is None:
            return (({}, state) for state in model.initial_states(where=where or None))
        return model.successors(steps[-1].state if steps else first, where=where or None)

    for place, where in options["path"]:
        move = next(islice(moves(where), place, None))
        if first is None:
            first = move[1]
        else:
            steps.append(move)
    trace, graph = None if first is None else model.trace(first, steps), small_graph(model.model)
    if trace or graph:
        emit(_cards(timeline=trace and timeline(trace), graph=graph and drawing(graph, trace)))
    now, offered = steps[-1].state if steps else first or {}, []
    try:
        for inputs, state in islice(moves(options["where"]), _MOST_MOVES + 1):
            changes = {name: value for name, value in state.items() if now.get(name) != value}
            offered.append({"inputs": settings(inputs), "changes": settings(changes)})
    except InputError as error:
        if not options["where"]:
            raise
        raise InputError.at(None, f"in the filter: {error.diagnostic.message}") from None
    emit({"type": "moves", "moves": offered[:_MOST_MOVES], "more": len(offered) > _MOST_MOVES})
    return {}


def _specs(model: Model) -> Json:
    return {"type": "specs", "titles": [spec_title(spec.text, spec.instance) for spec in model.specs]}


def _cards(**parts: object) -> Json:
    return {"type": "html", "html": render("fragment.html", scripted=True, **parts)}


def _progress(emit: Emit) -> Callable[[BoundStats], None]:
    return lambda stats: emit({"type": "bound", "k": stats.k})


def warm_up() -> None:
    """Import the checker and compile the templates, so that the user's first check is as quick as the next."""
    text = "MODULE main VAR on : boolean; ASSIGN next(on) := !on; LTLSPEC G on LTLSPEC G F on INVARSPEC on | !on"
    _cards(cards=[spec_card(spec) for spec in planproof.check(text=text)])
