"""Whole documents: a task, or a domain, a problem or a plan by itself."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from kripke.text.diagnostics import Location
from kripke.text.markdown import code_of
from kripke.text.source import Source, read_source
from translator.documents.document import data_document, parse_document
from translator.documents.node import NOTHING, Node
from translator.reading.prose import check_prose_round, check_skipped
from translator.reading.wrapping import closed_blocks, is_markdown_file
from translator.task import Domain, Problem, Task
from translator.taskfile.detect import SUFFIXES
from translator.taskfile.domain import DOMAIN_KEYS, POLICY_KEYS, Functions, domain_from_fields
from translator.taskfile.plan import Plan, has_control, whole_plan
from translator.taskfile.problem import PROBLEM_KEYS, problem_from_fields

#: A file is written with the first, unless it has forms that a reader of the first would not know.
VERSION, DATA_VERSION = 1, 2
HEADER_KEYS = ("$schema", "version")
TASK_KEYS = tuple(dict.fromkeys((*DOMAIN_KEYS, *PROBLEM_KEYS, "domain", "library_domain", "plan")))
_ONLY_IN_DOMAIN = ("types", "facts", "actions", *POLICY_KEYS)
#: The start of a plan in YAML or JSON, and not of a check box, a tag or a numbered list.
_STRUCTURED = (
    r"(?m)\A(?:\s|//.*)*+(?!\[[ xX]\] |\[PLAN\])[\[{]"
    r"|^(?:plan|agents|parallel|graph|messages):(?!\s*\n\s*\d+[.)] )|^[ \t]*- +\{"
)
#: `- action: deploy` is YAML. `- deploy: ship it` and `- Note: this` are Markdown.
_KEYED_ITEM = r"(?m)^[ \t]*- +([a-z_]\w*):\s( *\w+ \w)?"
_COMMENT = r"(?:^|\s)(?:#|//).*"
_may_name_files = ContextVar("may_name_files", default=True)
_HEADING = r"(?i)^\s*(?:##+ |# step \d).*"


@contextmanager
def no_other_files() -> Iterator[None]:
    """For text from a stranger: in this block, a task may not name a file to read."""
    token = _may_name_files.set(False)
    try:
        yield
    finally:
        _may_name_files.reset(token)


def read_task(source: Source, domain: Domain | None = None) -> Task:
    """`domain`, if given, stands in for the file that the task refers to."""
    task = _task(parse_document(source), domain, os.path.dirname(source.name))
    check_prose_round(source, task.domain)
    return task


def task_from_data(data: object, name: str = "<data>", domain: Domain | None = None) -> Task:
    return _task(data_document(data, name), domain, "")


def read_domain(source: Source, functions: Functions | None = None) -> Domain:
    domain = _domain(parse_document(source), functions)
    check_prose_round(source, domain)
    return domain


def domain_from_data(data: object, name: str = "<data>", functions: Functions | None = None) -> Domain:
    return _domain(data_document(data, name), functions)


def read_problem(source: Source, domain: Domain) -> Problem:
    check_prose_round(source, domain)
    return _problem(parse_document(source), domain)


def problem_from_data(data: object, domain: Domain, name: str = "<data>") -> Problem:
    return _problem(data_document(data, name), domain)


def task_with_plan(plan: Source | object, domain: Domain, problem: Problem) -> Task:
    """The plan is a file or Python data. Its tests need the problem's objects."""
    if isinstance(plan, Source):
        steps, flow, turns = _read_plan(plan, domain, problem)
    else:
        steps, flow, turns = _plan(data_document(plan, "<data>"), domain, problem)
    return Task(domain, problem, steps, flow=flow, last_turns=turns)


def _read_plan(source: Source, domain: Domain, problem: Problem) -> Plan:
    """YAML, JSON, or a step on each line of plain text or Markdown."""
    blocks = closed_blocks(source, at_margin=True)
    fenced = any(block.language is not None for block in blocks)
    text = code_of(blocks) if fenced else blocks[0].text
    named_as_data = source.name.lower().endswith(SUFFIXES)
    keyed = any(key not in domain.actions or not remark for key, remark in re.findall(_KEYED_ITEM, text))
    if not (named_as_data or keyed or re.search(_STRUCTURED, text)):
        return whole_plan(Node(source.text, source, 1, 1), domain)
    document = parse_document(source)
    has_key = isinstance(document.value, dict) and "plan" in document.value
    if document.value is None or (has_key and not document.get("plan")):
        raise document.error("there is no plan here, so the text may be cut short; write `[]` for one with no steps")
    plan = _plan(document, domain, problem)
    check_prose_round(source, domain)
    if not named_as_data:
        # What YAML drops as a comment may be a step in a Markdown heading.
        dropped = _COMMENT if fenced or is_markdown_file(source) else _HEADING
        for number, line in enumerate(text.split("\n"), 1):
            if comment := re.search(dropped, re.sub(r'"(?:[^"\\]|\\.)*+"', "", line)):
                check_skipped(comment[0], Location(source.name, number, 1), domain)
    return plan


def _fields(node: Node, allowed: Collection[str]) -> dict[str, Node]:
    """The version is judged first, since a newer one may have other keys."""
    version = node.get("version")
    if version and version.text().removesuffix(".0") not in (str(VERSION), str(DATA_VERSION)):
        if re.fullmatch(r"[1-9][0-9]+|[3-9]", version.text()):
            known = f"versions {VERSION} and {DATA_VERSION}"
            message = f"this file has version {version.text()}, and this planproof reads {known}; upgrade it"
            raise version.error(message, "unsupported")
        raise version.error(f"`version` is the version of the file format; write `version: {VERSION}`", "value")
    if node.value is None:
        raise node.error("the file is empty")
    return node.fields((*HEADER_KEYS, *allowed))


def _refuse_misplaced(node: Node, allowed: Collection[str], kind: str) -> None:
    for key, _ in node.entries():
        if key.text() in TASK_KEYS and key.text() not in allowed:
            raise key.error(f"`{key.text()}` does not belong in a {kind}; move it to the file that it is part of")


def _is_steps(node: Node) -> bool:
    return isinstance(node.value, list) or (isinstance(node.value, dict) and "messages" in node.value)


def _domain(node: Node, functions: Functions | None) -> Domain:
    if _is_steps(node):
        raise node.error("this is a plan or a log, not a domain; are the two files swapped?")
    fields = _fields(node, TASK_KEYS)
    _refuse_misplaced(node, DOMAIN_KEYS, "domain")
    return domain_from_fields(fields, functions=functions)


def _problem(node: Node, domain: Domain) -> Problem:
    fields = _fields(node, TASK_KEYS)
    _refuse_misplaced(node, (*PROBLEM_KEYS, "domain"), "problem")
    return problem_from_fields(fields, domain)


def _plan(node: Node, domain: Domain, problem: Problem) -> Plan:
    if isinstance(node.value, dict) and "plan" in node.value:
        fields = _fields(node, TASK_KEYS)
        _refuse_misplaced(node, ("name", "description", "plan"), "plan")
        node = fields["plan"]
    if not has_control(node):
        return whole_plan(node, domain)
    from translator.taskfile.flow import flow_from_node

    return Plan(*flow_from_node(node, domain, problem))


def _task(node: Node, domain: Domain | None, folder: str) -> Task:
    if _is_steps(node) and domain is None:
        raise node.error("this is a plan or a log alone; give its actions and rules with --domain FILE")
    fields = _fields(node, TASK_KEYS)
    if "plan" not in fields:
        if "actions" in fields and "goal" not in fields:
            raise node.error("a task needs a `plan`; if this is a domain or a policy, use --domain THIS_FILE PLAN")
        raise node.error("a task needs a `plan`; write `plan: []` for one with no steps")
    if domain is not None or "domain" in fields:
        _refuse_misplaced(node, set(TASK_KEYS) - set(_ONLY_IN_DOMAIN), "task that has a separate domain")
    objects = fields.get("objects", NOTHING)
    if domain is None and "domain" not in fields:
        if "actions" not in fields:
            raise node.error("a task needs `actions`, or a `domain` that names the file that has them")
        own = {key: fields[key] for key in ("name", "objects", *_ONLY_IN_DOMAIN) if key in fields}
        domain = replace(domain_from_fields(own), constants={})
    elif isinstance(fields.get("domain", NOTHING).value, dict):
        if domain is not None:
            raise fields["domain"].error("this task holds its own domain, and another was given; leave out one")
        inline = _fields(fields["domain"], DOMAIN_KEYS)
        domain = domain_from_fields(inline, objects)
    elif domain is None:
        domain = _referred_domain(fields["domain"], folder)
    library = fields["library_domain"].text() if "library_domain" in fields else None
    problem = problem_from_fields(fields, domain)
    if has_control(fields["plan"]):
        from translator.taskfile.flow import flow_from_node

        steps, flow = flow_from_node(fields["plan"], domain, problem)
        return Task(domain, problem, steps, library, flow=flow)
    plan = whole_plan(fields["plan"], replace(domain, constants={**domain.constants, **problem.objects}))
    return Task(domain, problem, plan.steps, library, plan.last_turns)


def _referred_domain(reference: Node, folder: str) -> Domain:
    if not _may_name_files.get():
        raise reference.error("a task may not name a file here; write its domain into it, or pass that separately")
    name = reference.text()
    if not name.lower().endswith((*SUFFIXES, ".pddl")):
        raise reference.error("`domain` names a .yaml, .json or .pddl file; to give the task a name, use `name`")
    path = os.path.join(folder, name)
    if not os.path.isfile(path):
        raise reference.error(f"there is no file {path!r}; the path starts from the folder of the task file")
    if name.lower().endswith(".pddl"):
        from translator import pddl

        return pddl.read_domain(read_source(path))
    return read_domain(read_source(path))
