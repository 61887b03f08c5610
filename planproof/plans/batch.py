"""Verifying many plans: here, or on any `concurrent.futures.Executor`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from bmc.options import Options
from kripke.text.diagnostics import InputError, InternalError, PlanproofError
from kripke.text.source import Source
from planproof.inputs import PathName
from planproof.parallel import as_finished
from planproof.plans.readers import Data
from planproof.plans.result import VerifyResult
from planproof.plans.verification import Input, LoadedDomain, SdkObject, Tolerance, load_domain, opened, verify_input

#: An input's place in the batch, and its contents.
_Item = tuple[int, Source | Data]
_Answer = tuple[int, VerifyResult | PlanproofError]


def verify_many(
    inputs: Iterable[Input | SdkObject],
    *,
    domain: Input | LoadedDomain | None = None,
    problem: Input | None = None,
    library: Sequence[PathName] = (),
    all_failures: bool = False,
    tolerance: Tolerance = None,
    timeout: float | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[VerifyResult | PlanproofError]:
    """Verify each input offline, as `verify` does: on `executor` if there is one, else on `jobs` processes.

    The answers are in the order of the inputs. One that cannot be verified has its `InputError` or `InternalError`
    in its place, and stops no other. Files are read here, so the executor's workers need not see them.
    `timeout` is for each input. `progress(done, total)` is called at the start and after each.
    The results hold no `model` or `trace`, which are large.
    """
    if jobs < 0:
        raise ValueError(f"jobs must be 0 or more, not {jobs}")
    if isinstance(inputs, str):
        raise TypeError("verify_many() takes a list of inputs; for one, use verify()")
    if problem is not None and domain is None:
        raise TypeError("problem= needs domain=")
    loaded = None if domain is None else load_domain(domain, problem)
    answers: dict[int, VerifyResult | PlanproofError] = {}
    items: list[_Item] = []
    for place, given in enumerate(inputs):
        try:
            items.append((place, opened(given)))
        except InputError as error:
            answers[place] = error
    total, report = len(items) + len(answers), progress or (lambda done, total: None)
    report(len(answers), total)
    settings = {"library": library, "loaded": loaded, "all_failures": all_failures, "tolerance": tolerance}
    work = partial(_verify, Options(timeout=timeout), settings)
    with closing(as_finished(work, items, executor, jobs, _lost)) as finished:
        for place, answer in finished:
            answers[place] = answer
            report(len(answers), total)
    return [answers[place] for place in range(total)]


def _verify(options: Options, settings: Mapping[str, Any], item: _Item) -> _Answer:
    place, given = item
    try:
        result = verify_input(given, options, **settings)
    except (InputError, InternalError) as error:
        return place, error.with_traceback(None)
    except Exception as error:
        return place, InternalError(f"{type(error).__name__}: {error}")
    if result.interrupted:
        raise KeyboardInterrupt
    return place, replace(result, model=None, trace=None, _compiled=None)


def _lost(item: _Item, why: str) -> _Answer:
    return item[0], InternalError(why)
