"""Verdicts as JUnit XML, which CI services show as tests. Each input is one test case."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kripke.text.diagnostics import Diagnostic
from planproof.reports.text.errors import error_text
from planproof.reports.text.feedback import headline
from planproof.reports.text.plan import result_text
from planproof.results.plan import PlanData

#: XML has no way to write these.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Case(NamedTuple):
    name: str
    seconds: float
    #: The element that says how it went: failure, error, or for a pass system-out.
    tag: str
    text: str
    kind: str = ""
    message: str = ""


def plan_case(name: str, result: PlanData, seconds: float) -> Case:
    """An unknown verdict is an error and not a skip, since a CI service takes a skip for a pass."""
    text, failure = result_text(result, name), result.failure
    if result.verdict == "valid":
        return Case(name, seconds, "system-out", text)
    if result.verdict == "unknown":
        return Case(name, seconds, "error", text, "unknown", result.reason or "")
    if failure is None:
        return Case(name, seconds, "failure", text, "invalid", "The plan is invalid.")
    return Case(name, seconds, "failure", text, failure.kind, f"{headline(failure)} {'; '.join(failure.unmet)}".strip())


def error_case(name: str, error: Diagnostic) -> Case:
    return Case(name, 0.0, "error", error_text(error), error.category, error.message)


def junit_xml(suite_name: str, cases: Sequence[Case]) -> bytes:
    tags = [case.tag for case in cases]
    totals = {"tests": str(len(tags)), "failures": str(tags.count("failure")), "errors": str(tags.count("error"))}
    totals["time"] = f"{sum(case.seconds for case in cases):.3f}"
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", {"name": _legal(suite_name), **totals, "skipped": "0"})
    for case in cases:
        about = {"classname": _legal(suite_name), "name": _legal(case.name), "time": f"{case.seconds:.3f}"}
        why = {"type": case.kind, "message": _legal(case.message)} if case.kind else {}
        SubElement(SubElement(suite, "testcase", about), case.tag, why).text = _legal(case.text)
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _legal(text: str) -> str:
    return _FORBIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)
