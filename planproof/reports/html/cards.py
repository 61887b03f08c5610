"""What a page shows of each kind of result: a document for each input, and in it a card for each verdict."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from bmc.export.inspection import Core, PartKey
from bmc.result import BoundStats, Notice, StateLabels
from kripke.model import Model, Spec
from kripke.reference.graph import StateGraph
from kripke.text.source import Source
from kripke.trace import Trace
from planproof.reports.html.charts import Chart, chart, sampled
from planproof.reports.html.flowchart import Flowchart, flowchart
from planproof.reports.html.gantt import Gantt, gantt
from planproof.reports.html.graph import Drawing, drawing, small_graph
from planproof.reports.html.rooms import fitted
from planproof.reports.html.timeline import Timeline, timeline
from planproof.reports.text.check import delay_text
from planproof.reports.text.feedback import (
    by_step,
    caveat,
    circumstances,
    headline,
    later_headline,
    scenario_rows,
    several_failures,
    shortened,
    unmet_details,
)
from planproof.reports.text.story import story_lines
from planproof.reports.text.style import counted, spec_title, trace_shape, verdict_summary
from planproof.results.check import CheckData, SpecData
from planproof.results.explanation import ExplanationData, part_title
from planproof.results.grid import Grid
from planproof.results.plan import PlanData, approximately
from translator.failure import Scenario
from translator.task import Task

_MOST_SOURCE_LINES, _LINES_AROUND_A_MARK, _LONGEST_SOURCE_LINE = 400, 20, 400
_MOST_DETAILS = 40


class Panel(NamedTuple):
    """One position of the control that steps through the bounds."""

    stats: BoundStats
    #: The conjuncts of ψ_k, each with whether it is in the core.
    conjuncts: list[tuple[str, bool]]
    core: Core | None = None
    timeline: Timeline | None = None


class Search(NamedTuple):
    panels: list[Panel]
    charts: list[Chart]


class Card(NamedTuple):
    title: str
    #: What kind of claim the title is, such as "LTL spec".
    label: str
    verdict: str
    summary: str
    details: Sequence[str] = ()
    warnings: Sequence[Notice] = ()
    #: What sets the failing run of a plan apart from its other runs.
    scenario: Sequence[str] = ()
    #: It follows the details, which a plan's summary leads into.
    confirmation: str = ""
    graph: Drawing | None = None
    timeline: Timeline | None = None
    grid: Grid | None = None
    #: The details of an LLM's translation, if they say what each sentence became.
    translation: Mapping[str, Any] | None = None
    flowchart: Flowchart | None = None
    #: A layout for each width.
    gantt: Sequence[tuple[str, Gantt]] = ()
    #: The failing run of a plan that branches, line by line.
    story: Sequence[str] = ()
    #: Each failing step of a plan, with each thing that it breaks or lacks, and why.
    failures: Sequence[tuple[str, Sequence[tuple[str, str]]]] = ()
    search: Search | None = None
    explanation: ExplanationData | None = None


class Document(NamedTuple):
    name: str
    verdict: str
    cards: list[Card]
    warnings: Sequence[Notice] = ()
    #: Each line's number, text and verdict, if it has one. A number of None stands for lines that are left out.
    source: Sequence[tuple[int | None, str, str]] = ()


def explain_document(explanation: ExplanationData) -> Document:
    spec, source = explanation.spec, explanation.source
    trace = next(iter(explanation.traces.values()), None)
    if explanation.plan is not None:
        card, marks = plan_card(explanation.plan), _plan_marks(explanation.plan, source)
    else:
        graph = small_graph(explanation.model)
        card = Card(spec_title(spec.text), _label(spec), explanation.verdict, explanation.summary)
        card = _with_trace(card, graph, trace)
        marks = {spec.where.line: card.verdict} if spec.where and spec.where.file == explanation.input else {}
    card = card._replace(
        warnings=explanation.warnings, search=_explained_search(explanation, trace), explanation=explanation
    )
    return Document(explanation.input, card.verdict, [card], source=_source_lines(source, marks))


def check_document(source: Source, model: Model, result: CheckData) -> Document:
    graph = small_graph(model)
    # With nothing to mark, one picture of the states is enough.
    cards = [
        spec_card(spec, graph if spec.trace or spec.witness or spec.subformulas else None) for spec in result.specs
    ]
    if graph is not None and cards and all(card.graph is None for card in cards):
        cards[0] = _with_trace(cards[0], graph, None)
    marks: dict[int, str] = {spec.line: spec.verdict for spec in result.specs if spec.line}
    marks |= {spec.line: "false" for spec in result.specs if spec.line and spec.verdict == "false"}
    return Document(result.input, result.verdict, cards, result.warnings, _source_lines(source, marks))


def verify_document(source: Source, result: PlanData) -> Document:
    lines = _source_lines(source, _plan_marks(result, source))
    return Document(source.name, result.verdict, [plan_card(result)], source=lines)


def spec_card(spec: SpecData, graph: StateGraph | None = None) -> Card:
    title, summary = spec_title(spec.text), verdict_summary(spec.trace, spec.proof, spec.reason)
    if spec.verdict == "computed":
        summary = f"The answer is {delay_text(spec)}, by {spec.proof}."
    if spec.witness is not None:
        summary += f" The trace is a witness of {trace_shape(spec.witness)}."
    summary = f"{summary} {_confirmation(spec)}".rstrip()
    card = Card(title, _label(spec), spec.verdict, summary, (), spec.warnings, search=search(spec.bounds))
    return _with_trace(card, graph, spec.trace or spec.witness, spec.subformulas)


def plan_card(result: PlanData) -> Card:
    failure, grid, details, scenario = result.failure, result.grid, [], []
    summary = verdict_summary(None, result.proof, result.reason) if failure is None else headline(failure)
    if result.valid and (grid is not None or result.course is not None):
        summary = f"Every step can be done, and the goal holds at the end. {summary}"
    if several := several_failures(result):
        # The grid would stop at the first.
        grid, summary = None, f"It fails in {len(several):,} ways."
    elif failure is not None:
        details = shortened(unmet_details(failure), _MOST_DETAILS)
        details += [circumstances(failure.message)] if failure.kind == "rule" and failure.message else []
    if failure is not None and failure.scenario is not None:
        scenario = [f"{label}: {text}" for label, text in scenario_rows(failure.scenario, _MOST_DETAILS)]
    label = "Plan" if result.task is None else f"Plan of {counted(len(result.task.plan), 'step')}"
    title = f"The plan is {'undecided' if result.verdict == 'unknown' else result.verdict}{caveat(result)}"
    card = Card(title, label, result.verdict, summary, details, result.warnings, scenario, _confirmation(result))
    card = card._replace(grid=grid and _failure_first(grid), search=search(result.bounds))
    if result.course is not None:
        card = card._replace(gantt=fitted(partial(gantt, result.course)))
    if several:
        return card._replace(failures=[(later_headline(each), rows) for each, rows in by_step(several)])
    if result.metric is not None:
        card = card._replace(details=[f"Its metric is {approximately(result.metric):,.15g}."])
    if "sentences" in result.details:
        # The table says it better.
        warnings = [notice for notice in result.warnings if notice.kind not in ("remarks", "assumptions")]
        card = card._replace(translation=result.details, warnings=warnings)
    if result.task is not None and result.task.flow is not None:
        return _with_flowchart(card, result, result.task)
    return card if grid is not None or card.gantt else _with_trace(card, None, result.trace)


def _with_flowchart(card: Card, result: PlanData, task: Task) -> Card:
    card = card._replace(flowchart=flowchart(task, failure := result.failure))
    if result.valid:
        return card._replace(summary=f"Every run ends, and meets the goal. {card.summary}")
    if failure is None or failure.scenario is None:
        return card
    start = scenario_rows(Scenario(failure.scenario.start), _MOST_DETAILS)
    return card._replace(scenario=(), story=[*[f"{label}: {text}" for label, text in start], *story_lines(failure)])


def search(bounds: Sequence[BoundStats]) -> Search | None:
    if not bounds:
        return None
    rows, charts = sampled(bounds), []
    if any(row.decided_by == "solver" for row in bounds):
        size = _columns(rows, ("clauses", "variables"))
        effort = _columns(rows, ("propagations", "decisions", "conflicts"))
        ks = [row.k for row in rows]
        charts = [chart("Size", ks, size), chart("Effort, on a log scale", ks, effort, logarithmic=True)]
    return Search([Panel(row, _conjuncts(row.k, ())) for row in rows], charts)


def _explained_search(explanation: ExplanationData, shown: Trace | None) -> Search:
    plain = search(explanation.bounds)
    assert plain is not None
    panels = []
    for stats, *_ in plain.panels:
        core, trace = explanation.cores.get(stats.k), explanation.traces.get(stats.k)
        other_trace = None if trace is None or trace is shown else timeline(trace)
        panels.append(Panel(stats, _conjuncts(stats.k, set(core.parts if core else ())), core, other_trace))
    rows = explanation.growth
    growth = chart("Clauses of Loop and ¬Prop", [row.k for row in rows], _columns(rows, ("linear", "textbook")))
    return Search(panels, [*plain.charts, growth])


def _columns(rows: Sequence[object], names: Iterable[str]) -> dict[str, Sequence[int]]:
    return {name: [getattr(row, name) for row in rows] for name in names}


def _conjuncts(k: int, core: Collection[PartKey]) -> list[tuple[str, bool]]:
    conjuncts = [(part_title(("init", 0)), ("init", 0) in core)]
    for in_core, steps in groupby(range(k), lambda time: ("trans", time) in core):
        run = list(steps)
        titles = [part_title(("trans", time)) for time in (run if len(run) <= 4 else (run[0], run[-1]))]
        conjuncts += [(title, in_core) for title in (titles if len(run) <= 4 else [" ∧ … ∧ ".join(titles)])]
    last: list[PartKey] = [("loop", 0), ("property", 0)]
    return conjuncts + [(part_title(key), key in core) for key in last]


def _with_trace(card: Card, graph: StateGraph | None, trace: Trace | None, labels: StateLabels | None = None) -> Card:
    return card._replace(
        graph=None if graph is None else drawing(graph, trace, labels),
        timeline=None if trace is None else timeline(trace),
    )


def _failure_first(grid: Grid) -> Grid:
    """The facts of the failure stand next to the steps, where even a phone shows them."""
    order = sorted(range(len(grid.facts)), key=lambda column: not grid.facts[column][1])
    rows = [row._replace(cells=[row.cells[column] for column in order]) if row.cells else row for row in grid.rows]
    return grid._replace(facts=[grid.facts[column] for column in order], rows=rows)


def _confirmation(result: SpecData | PlanData) -> str:
    if result.verdict in ("unknown", "unsupported"):
        return ""
    return f"Confirmed by {result.confirmed_by}." if result.confirmed_by else "Not confirmed independently."


def _label(spec: Spec | SpecData) -> str:
    kind = "Invariant" if spec.kind == "invar" else f"{spec.kind.upper()} spec"
    return kind + f" · {spec.name}" * bool(spec.name) + f" · in {spec.instance}" * bool(spec.instance)


def _plan_marks(result: PlanData, source: Source | None) -> dict[int, str]:
    places = [failure.where for failure in result.failures or [result.failure] if failure]
    return {where.line: "invalid" for where in places if where and source and where.file == source.name}


def _source_lines(source: Source | None, marks: dict[int, str]) -> list[tuple[int | None, str, str]]:
    """All of a short text; of a long one, its start and the surroundings of the marked lines."""
    lines = [] if source is None else source.text.rstrip().split("\n")
    near = {line + offset for line in marks for offset in range(-_LINES_AROUND_A_MARK, _LINES_AROUND_A_MARK + 1)}
    shown: list[tuple[int | None, str, str]] = []
    for keep, run in groupby(enumerate(lines, 1), lambda pair: pair[0] <= _MOST_SOURCE_LINES or pair[0] in near):
        if keep:
            most = _LONGEST_SOURCE_LINE
            shown += [(number, text[:most] + " …" * (len(text) > most), marks.get(number, "")) for number, text in run]
        else:
            shown.append((None, f"… {counted(len(list(run)), 'more line')} …", ""))
    return shown
