"""What is explained: one spec of a model, or a plan compiled to one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from kripke.deadline import TimeLimitReached, time_limit
from kripke.model import Model, Spec
from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.source import Source
from planproof.checking.selection import Selection, load
from planproof.inputs import PathName
from planproof.plans.readers import Data, is_smv
from translator.task import Untranslatable

if TYPE_CHECKING:
    from planproof.plans.verification import LoadedDomain
    from translator.task import Task


class Subject(NamedTuple):
    """One spec of a model, or the property of a plan."""

    name: str
    model: Model
    spec: Spec
    source: Source | None
    task: Task | None = None


def read_subject(
    origin: Source | Data | Model | Task,
    selection: Selection,
    library: Sequence[PathName],
    loaded: LoadedDomain | None,
    timeout: float,
) -> Subject:
    """Raises Untranslatable for a plan that cannot be read with certainty, or grounded in `timeout` seconds."""
    source = origin if isinstance(origin, Source) else None
    if len(selection.picked) + len(selection.given) > 1:
        raise InputError.at(None, "one spec is explained at a time; pick one, or give one")
    if isinstance(origin, Model) or (isinstance(origin, Source) and loaded is None and is_smv(origin)):
        name, model, numbers = load(origin, selection)
        if not numbers:
            raise InputError(Diagnostic("the model has no spec to explain; give one with --ltl or --invar", name))
        return Subject(name, model, model.specs[numbers[0]], source)
    if selection.given or selection.picked not in ((), (0,)):
        raise InputError.at(None, "a plan has one property, so there is no spec to pick or give")
    from planproof.plans.verification import read_input_task
    from translator.compile import compile_task

    name = "<task>" if source is None else source.name
    task = read_input_task(origin, library, loaded)
    try:
        with time_limit(timeout):
            compiled = compile_task(task)
    except TimeLimitReached as late:
        raise Untranslatable(f"{late} while grounding", "undecided") from None
    return Subject(name, compiled.model, compiled.spec, source, task)
