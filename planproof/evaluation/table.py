"""An evaluation as text: the columns of the paper's Table I, and what the paper leaves out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from planproof.evaluation.metrics import TREATMENTS, Evaluation, Scores, percent
from planproof.reports.text.style import PLAIN, Style, counted
from planproof.reports.text.tables import aligned

_VERDICTS = ("valid", "invalid", "unknown")
_SCORES = ("Accuracy", "Precision", "Recall", "F1")
_PAPER = "Table I of Ramani et al., arXiv:2510.03469, on all 1,485 tasks; not measured here"
_PAPER_ROWS = (
    ("GPT-4o", "one-shot SMV", (28.08, 37.31, 34.61, 52.06, 59.19, 45.54, 51.48, 15.8)),
    ("GPT-5", "one-shot SMV", (50.64, 42.50, 6.87, 95.89, 99.44, 93.34, 96.30, 47.08)),
    ("GPT-4o", "direct judgment", (40.40, 59.60, 0.00, 80.37, 97.00, 67.99, 79.95, 7.86)),
    ("GPT-5", "direct judgment", (57.64, 42.36, 0.00, 99.59, 99.65, 99.65, 99.65, 15.27)),
)


def evaluation_text(evaluation: Evaluation, style: Style = PLAIN, *, beside_paper: bool = True) -> str:
    counts = ", ".join(f"{evaluation.count(verdict):,} {verdict}" for verdict in _VERDICTS)
    resumed = f" ({evaluation.resumed:,} from an earlier run)" if evaluation.resumed else ""
    treatments = [(name.replace("_", " "), *_figures(evaluation.scores(name))) for name in TREATMENTS]
    sections = [
        style.bold(f"{counted(len(evaluation.records), 'task')}: {counts}") + resumed,
        _table_one(evaluation, style, beside_paper),
        _table(("Unknowns", *_SCORES), treatments, style),
        _table(("Domain", "Tasks", "Valid", "Invalid", "Unknown", *_SCORES), _domain_rows(evaluation), style),
        "\n".join(_findings(evaluation)),
        "\n".join(f"{style.doubtful('warning')}: {caveat}" for caveat in caveats(evaluation)),
    ]
    return "\n\n".join(filter(None, sections))


def caveats(evaluation: Evaluation) -> Iterator[str]:
    """What keeps the figures from being read as a model's accuracy."""
    settings = evaluation.settings
    if settings.get("reply"):
        yield "every task was given one saved reply, so these figures say nothing about any model"
    if settings.get("compare"):
        yield (
            "answers that differ from the offline reader's became unknown, which flatters the LLM; "
            "use --no-compare to measure it"
        )
    if settings["translator"] == "llm-judge":
        yield "not verified: llm-judge reports an LLM's opinions, and nothing checks them"
    elif settings.get("paper"):
        yield "the paper's procedure: no repair, no audit, and a bare `F goal`"
    if failed := evaluation.taxonomy().get("service"):
        yield f"the service failed on {counted(failed, 'task')}; run the same command again to retry"
    if evaluation.usage().get("cached"):
        yield "some replies came from the cache, so Time understates the service's"


def _table_one(evaluation: Evaluation, style: Style, beside_paper: bool) -> str:
    settings = evaluation.settings
    shares = [percent(evaluation.count(verdict), len(evaluation.records)) for verdict in _VERDICTS]
    seconds = evaluation.mean_seconds()
    time = "-" if seconds is None else f"{seconds:.{3 if seconds < 1 else 2}f}"
    approach = settings["translator"] + " --paper" * bool(settings.get("paper"))
    rows = [
        (_model_name(evaluation), approach, *_figures([*shares, *evaluation.scores()]), time),
        *(
            (f"{model} (cited)", approach, *_figures(figures))
            for model, approach, figures in _PAPER_ROWS
            if beside_paper
        ),
    ]
    table = _table(("Model", "Approach", "Valid", "Invalid", "Unknown", *_SCORES, "Time"), rows, style, labels=2)
    cited = f"\nCited: {_PAPER}." if beside_paper else ""
    return f"{table}\n" + style.dim(f"Percent, with unknowns left out of the scores; seconds per task.{cited}")


def _model_name(evaluation: Evaluation) -> str:
    """Any server answers to any name, so the label says who answered, and where."""
    settings = evaluation.settings
    if settings.get("model") is None:
        return "saved reply" if settings.get("reply") else "none"
    name = ", ".join(evaluation.answered_by()) or settings["model"]
    return name if settings["server"] == "OpenAI" else f"{name} at {settings['server']}"


def _domain_rows(evaluation: Evaluation) -> Iterator[tuple[str, ...]]:
    for domain, part in evaluation.by_domain().items():
        counts = [len(part.records), *map(part.count, _VERDICTS)]
        yield (domain, *(f"{count:,}" for count in counts), *_figures(part.scores()))


def _findings(evaluation: Evaluation) -> Iterator[str]:
    explained, usage = evaluation.explanations(), evaluation.usage()
    if explained["invalid_plans"]:
        yield (
            f"Of {counted(explained['invalid_plans'], 'plan')} rightly found invalid: failing step right in "
            f"{explained['step']:.2f}%, its conditions too in {explained['conditions']:.2f}%"
        )
    yield "Errors: " + (", ".join(f"{name} {count:,}" for name, count in evaluation.taxonomy().items()) or "none")
    if usage.get("requests"):
        yield (
            "Tokens: {prompt_tokens:,} prompt, {completion_tokens:,} completion ({reasoning_tokens:,} reasoning), "
            "{paid_tokens:,} paid for\nReplies: {requests:,} ({cached:,} from the cache, {repairs:,} to repairs)"
        ).format_map(Counter(usage))
    else:
        yield "Tokens: none"


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]], style: Style, labels: int = 1) -> str:
    first, *lines = aligned([heading, *rows], right=range(labels, len(heading)))
    return "\n".join([style.dim(first), *lines])


def _figures(figures: Scores | Sequence[float | None]) -> list[str]:
    return ["-" if figure is None else f"{figure:.2f}" for figure in figures]
