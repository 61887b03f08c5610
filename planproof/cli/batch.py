"""One command over many inputs. A bad input never stops the others, and output keeps the order of the inputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple

from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.source import Source, with_source_line
from planproof.cli.arguments import check_standard_input, read_input
from planproof.cli.exits import ERROR, INTERRUPTED, diagnose, worst
from planproof.cli.terminal import progress_bar, show, show_error, show_json, tell
from planproof.parallel import in_order
from planproof.reports.json_data import Json, envelope


class Report(NamedTuple):
    """What a command has to say about one input."""

    #: The exit code. INTERRUPTED also stops the run.
    code: int
    #: Printed without `--json`.
    text: str = ""
    #: Printed with `--json`.
    data: Json | None = None
    #: It may come with a result, as when an output file could not be written.
    error: Diagnostic | None = None
    #: Handed to `keep`, in the main process.
    kept: Any = None


def run_inputs(
    names: Sequence[str],
    work: Callable[[Source], Report],
    *,
    as_json: bool,
    jobs: int = 1,
    blank: Json | None = None,
    keep: Callable[[Any], None] | None = None,
    failed: Callable[[str, Diagnostic], None] | None = None,
) -> int:
    """Read each input, print what `work` makes of it, and return the exit code.

    For `jobs`, `work` must pickle: a module's function, or a `partial` of one. `blank` holds the command's own JSON
    fields as they stand when an input has an error, and `failed` is told of each such input.
    """
    check_standard_input(names)
    # Worker processes have no standard input.
    items = [(name, _standard_input() if name == "-" else None) for name in names]
    codes: list[int] = []
    try:
        with progress_bar("input") if len(names) > 1 else nullcontext(lambda done, total: None) as advance:
            advance(0, len(names))
            for name, report in in_order(partial(_attempt, work), items, jobs, _lost, _is_cut_short):
                if as_json:
                    show_json(_json(name, report, blank or {}))
                elif report.text:
                    show(report.text)
                if report.error is not None:
                    show_error(report.error)
                    if failed is not None:
                        failed(name, report.error)
                if keep is not None and report.kept is not None:
                    keep(report.kept)
                codes.append(report.code)
                advance(len(codes), len(names))
    except KeyboardInterrupt:
        # The caller still has files to write, with what it has kept.
        tell("planproof: interrupted")
        return INTERRUPTED
    return worst(codes)


#: An input's name, and the outcome of reading it if that is already done.
_Item = tuple[str, Source | Diagnostic | None]


def _standard_input() -> Source | Diagnostic:
    try:
        return read_input("-")
    except InputError as error:
        return error.diagnostic


def _attempt(work: Callable[[Source], Report], item: _Item) -> tuple[str, Report]:
    name, source = item
    if isinstance(source, Diagnostic):
        return name, Report(ERROR, error=source)
    try:
        source = source or read_input(name)
        return name, work(source)
    except Exception as error:
        return name, Report(ERROR, error=with_source_line(diagnose(error, name), source or Source("", name)))


def _is_cut_short(answer: tuple[str, Report]) -> bool:
    return answer[1].code == INTERRUPTED


def _lost(item: _Item, why: str) -> tuple[str, Report]:
    return item[0], Report(ERROR, error=Diagnostic(why, item[0], category="internal"))


def _json(name: str, report: Report, blank: Json) -> Json:
    common = envelope(name, error=report.error)
    data = common | (blank if report.data is None else report.data) | {"input": name}
    return data if report.error is None else data | {"error": common["error"]}
