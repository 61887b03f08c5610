"""An explanation, as a person reads it in a terminal."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby, pairwise

from bmc.export.inspection import PartKey
from planproof.reports.text.proof import Passage, proof_sections
from planproof.reports.text.style import INDENT, PLAIN, Style, counted, filled, indented, spec_title
from planproof.reports.text.tables import aligned, stats_table
from planproof.reports.text.trace import trace_table
from planproof.results.explanation import ExplanationData, Part, part_title, subscript

_HANGING = " " * 6
_MOST_BOUNDS = 25
_MOST_TRACE_LINES = 60
#: The clauses of a larger formula are counted, not listed.
_MOST_LISTED_CLAUSES = 150
_COMPARED = (1, 2, 3, 5, 10, 20, 30)


def explanation_text(explanation: ExplanationData, style: Style = PLAIN, columns: int = 100) -> str:
    psi, room = f"ψ{subscript(explanation.bound)}", columns - len(INDENT)
    stats = explanation.bounds[-1]
    size = f"{counted(stats.variables, 'variable')}, {counted(stats.clauses, 'clause')}"
    sections = {
        f"{psi} = {conjunction([(part.kind, part.time) for part in explanation.parts])}": _formula(explanation, room),
        f"{psi} as CNF, by the {explanation.encoding} encoding: {size}": _cnf(explanation, style, room),
        "The search": _elided(stats_table(explanation.bounds, style).split("\n"), _MOST_BOUNDS, "bounds", style),
        f"{psi} is {outcome_words(explanation.result)}": _outcome(explanation, style, room),
        "Clauses, by encoding": _growth(explanation, style),
    }
    for title, passages in proof_sections(explanation.proofs).items() if explanation.proofs else ():
        sections[title] = [line for passage in passages for line in _passage(passage, style, room)]
    lines = [f"{style.bold(explanation.input)}: {spec_title(explanation.spec.text, explanation.spec.instance)}"]
    for title, body in sections.items():
        lines += ["", style.bold(title), *indented(body)]
    lines += ["", f"Verdict: {style.verdict(explanation.verdict)}. {explanation.summary}"]
    return "\n".join(lines + [f"{style.doubtful('warning')}: {notice.message}" for notice in explanation.warnings])


def outcome_words(result: str) -> str:
    return {"sat": "satisfiable", "unsat": "unsatisfiable"}.get(result, "undecided")


def conjunction(keys: Sequence[PartKey]) -> str:
    """The titles of some parts, with the middle of each long run of steps left out."""
    titles: list[str] = []
    for _, numbered in groupby(enumerate(keys), lambda pair: (pair[1][0], pair[1][1] - pair[0])):
        run = [part_title(key) for _, key in numbered]
        titles += run if len(run) <= 3 else [run[0], "…", run[-1]]
    return " ∧ ".join(titles)


def span_title(parts: Sequence[Part]) -> str:
    return parts[0].title if len(parts) == 1 else f"{parts[0].title} … {parts[-1].title}"


def alike(parts: Iterable[Part]) -> list[list[Part]]:
    """Runs of parts, in which steps that are not written out and have one size stand together."""
    runs = groupby(parts, lambda part: (part.kind, part.formula and part.time, part.variables, part.clauses))
    return [list(run) for _, run in runs]


def _formula(explanation: ExplanationData, room: int) -> list[str]:
    blocks = [(span_title(run), run[0].formula or ["The same, at later times."]) for run in alike(explanation.parts)]
    blocks += [("where, at each time i,", explanation.definitions)] * bool(explanation.definitions)
    return [line for title, body in blocks for line in (title, *indented(_wrapped(body, room - len(INDENT))))]


def _cnf(explanation: ExplanationData, style: Style, room: int) -> list[str]:
    rows = [("part", "variables", "clauses", "")]
    for _, same in groupby(explanation.parts, lambda part: (part.kind, part.variables, part.clauses)):
        run = list(same)
        rows.append((span_title(run), f"{run[0].variables:,}", f"{run[0].clauses:,}", "each" * (len(run) > 1)))
    heading, *table = aligned(rows, right={1, 2})
    lines = [style.dim(heading), *table]
    if explanation.bounds[-1].clauses > _MOST_LISTED_CLAUSES:
        return [*lines, style.dim("--dimacs FILE writes every clause, and the meaning of every variable.")]
    lines.append("")
    for part in explanation.parts:
        if part.sample:
            rest = part.clauses - len(part.sample)
            clauses = [*part.sample, *[f"and {rest:,} more"] * bool(rest)]
            lines += [part.title, *indented(filled(clauses, room - len(INDENT)))]
    return lines + ["where", *indented(aligned(list(explanation.legend.items())))] * bool(explanation.legend)


def _outcome(explanation: ExplanationData, style: Style, room: int) -> list[str]:
    k, trace, core = explanation.bound, explanation.trace, explanation.cores.get(explanation.bound)
    if trace is not None:
        shape = "path" if trace.loop_start is None else f"lasso, with L{subscript(trace.loop_start)}"
        table = _elided(trace_table(trace, style, room).split("\n"), _MOST_TRACE_LINES, "lines", style)
        return [f"The assignment, decoded and replayed on the model, is this {shape}:", *table]
    if explanation.result != "unsat":
        return ["The solver ran out of time."]
    lines = [f"No counterexample has {counted(k, 'step')}. That alone says nothing of longer paths."]
    if core is not None:
        each = ", and none can be left out" if core.minimal and len(core.parts) > 1 else ""
        lines.append(f"These parts cannot hold together{each}:" if len(core.parts) > 1 else "This part cannot hold:")
        lines += indented(_wrapped([conjunction(core.parts)], room - len(INDENT)))
    return lines


def _passage(passage: Passage, style: Style, room: int) -> list[str]:
    text = f"{passage.label}: {passage.text}" if passage.label else passage.text
    shown = _wrapped(passage.formulas, room - len(INDENT))
    if passage.trace is not None:
        shown += _elided(trace_table(passage.trace, style, room).split("\n"), _MOST_TRACE_LINES, "lines", style)
    return [*filled(text.split(), room), *indented(shown)]


def _growth(explanation: ExplanationData, style: Style) -> list[str]:
    shown = [row for row in explanation.growth if row.k in (*_COMPARED, explanation.growth[-1].k)]
    rows = [("k", "Init and Trans", "+ linear", "+ textbook"), *([f"{figure:,}" for figure in row] for row in shown)]
    heading, *table = aligned(rows, right=range(4))
    return [style.dim(heading), *table]


def _elided(lines: list[str], most: int, what: str, style: Style) -> list[str]:
    if len(lines) <= most + 1:
        return lines
    return [*lines[: most // 2], style.dim(f"… {len(lines) - most // 2 * 2:,} more {what} …"), *lines[-(most // 2) :]]


def _wrapped(lines: Iterable[str], room: int) -> list[str]:
    return [piece for line in lines for piece in filled(_unbreakable(line, room), room, _HANGING)]


def _unbreakable(line: str, room: int) -> list[str]:
    """A line breaks after a branch of a case, or failing that before a connective in as few brackets as will do."""
    if len(_HANGING + line) < room:
        return [line]
    depths = list(accumulate((character == "(") - (character == ")") for character in line))
    connectives = [found.start() for found in re.finditer(r"(?<=\S) (?=[∧∨] )", line)]
    outermost = min((depths[at] for at in connectives), default=0)
    cuts = [found.start() for found in re.finditer("(?<=;) ", line)]
    cuts = cuts or [at for at in connectives if depths[at] == outermost]
    if not cuts:
        return [line]
    pieces = [line[start + 1 : end] for start, end in pairwise([-1, *cuts, len(line)])]
    return [part for piece in pieces for part in _unbreakable(piece, room)]
