"""The public results of checking a model: the data, with methods that call its reports."""

from __future__ import annotations

from collections.abc import Iterator

from planproof.reports.json_data import Json, check_json, spec_json
from planproof.results.check import CheckData, SpecData


class CheckedSpec(SpecData):
    """The answer for one spec. It has no truth value, since `unknown` is neither: compare `verdict`, or use `holds`."""

    __slots__ = ()

    def __str__(self) -> str:
        from planproof.reports.text.check import spec_text

        return spec_text(self)

    def _repr_html_(self) -> str:
        from planproof.reports.html.page import fragment

        return fragment(self)

    def to_json(self) -> Json:
        """One member of `specs` in the output of `planproof check --json`."""
        return spec_json(self)


class CheckResult(CheckData):
    """The answers for one model. Iterate over it, or look a spec up by its name or its number."""

    __slots__ = ()
    specs: tuple[CheckedSpec, ...]

    def __iter__(self) -> Iterator[CheckedSpec]:
        return iter(self.specs)

    def __getitem__(self, key: int | str) -> CheckedSpec:
        found = [spec for spec in self.specs if key in (spec.number, spec.name, f"{spec.instance}.{spec.name}")]
        if len(found) != 1:
            raise KeyError(f"{key!r} names {len(found)} of the specs that were checked")
        return found[0]

    def __str__(self) -> str:
        from planproof.reports.text.check import result_text

        return result_text(self)

    def _repr_html_(self) -> str:
        from planproof.reports.html.page import fragment

        return fragment(self)

    def to_json(self) -> Json:
        """The object that `planproof check --json` prints. Its `warnings` include those of the specs."""
        return check_json(self)
