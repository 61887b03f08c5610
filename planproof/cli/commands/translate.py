"""`planproof translate`: write out what a text is read as, and give no verdict."""

from __future__ import annotations

import argparse
from pathlib import Path

from bmc.result import Notice
from kripke.deadline import TimeLimitReached, time_limit
from kripke.text.source import Source
from planproof.cli.arguments import (
    add_context_flags,
    add_json_flag,
    check_standard_input,
    read_context,
    refuse,
    seconds,
    write_output,
)
from planproof.cli.batch import Report, run_inputs
from planproof.cli.exits import PASSED, UNDECIDED
from planproof.cli.llm_flags import add_llm_flags, add_translator_flag, check_llm_flags, llm_options
from planproof.cli.terminal import tell
from planproof.files import check_outputs
from planproof.inputs import located_in
from planproof.plans.verification import read_input_task
from planproof.reports.json_data import warnings_json
from translator.compile import compile_task
from translator.task import Task, Untranslatable

EXAMPLES = """\
examples:
  planproof translate notes.txt --translator llm-task -o task.yaml   pay once, then verify task.yaml offline
  planproof translate task.yaml --to english                         read a task back
  planproof translate task.txt --to smv                              the model that would be checked
  planproof translate --domain d.pddl --problem p.pddl plan.txt      PDDL as a task file

exit codes: 0 written, 2 bad input, 3 the text could not be translated with certainty
"""

_FORMS = {".smv": "smv", ".txt": "english", ".md": "english"}
_BLANK = {"translator": None, "form": None, "translation": None, "reason": None, "category": None}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="TASK", help="English, a task file, or a plan; - is standard input")
    add("-o", "--output", default="-", metavar="FILE", help="where to write (default: standard output)")
    help = "default: by the output's suffix (.smv, .txt), else task; smv for llm-smv"
    add("--to", choices=("task", "smv", "english"), help=help)
    add_translator_flag(parser, ("offline", "llm-task", "llm-smv"))
    add_context_flags(parser)
    add("--timeout", type=seconds, metavar="SECONDS", help="for the whole translation (default: no limit)")
    add_json_flag(parser)
    add_llm_flags(parser)


def run(args: argparse.Namespace) -> int:
    only_smv = args.translator == "llm-smv"
    form = args.to or ("smv" if only_smv else _FORMS.get(Path(args.output).suffix.lower(), "task"))
    check_llm_flags(args)
    mistakes = {
        "llm-smv writes SMV alone; use llm-task for a task": only_smv and form != "smv",
        "--problem needs --domain": args.problem and not args.domain,
        "llm-smv writes its own model, so it takes no --domain; use llm-task": args.domain and only_smv,
        "--samples compares verdicts, and translate gives none": args.samples != 1,
    }
    refuse(mistakes)
    inputs = [args.input, args.domain, args.problem, args.reply]
    check_standard_input(inputs)
    check_outputs([None if args.output == "-" else args.output], inputs)

    def work(source: Source) -> Report:
        data = _BLANK | {"translator": args.translator, "form": form}
        try:
            with located_in(source), time_limit(args.timeout):
                text, notices = _translate(source, args, form)
        except (Untranslatable, TimeLimitReached) as fault:
            doubt = fault if isinstance(fault, Untranslatable) else Untranslatable(str(fault), "undecided")
            if not args.json:
                tell(f"{source.name}: unknown ({doubt.category}): {doubt.reason}")
            return Report(UNDECIDED, data=data | {"reason": doubt.reason, "category": doubt.category})
        if not (args.json and args.output == "-"):
            write_output(args.output, text, inputs)
        for notice in [] if args.json else notices:
            tell(f"{source.name}: warning: {notice.message}")
        return Report(PASSED, data=data | {"translation": text, "warnings": warnings_json(notices)})

    return run_inputs([args.input], work, as_json=args.json, blank=_BLANK)


def _translate(source: Source, args: argparse.Namespace, form: str) -> tuple[str, list[Notice]]:
    if args.translator != "offline":
        return _translate_with_llm(source, args, form)
    return _written(read_input_task(source, args.library, read_context(args)), form), []


def _translate_with_llm(source: Source, args: argparse.Namespace, form: str) -> tuple[str, list[Notice]]:
    from planproof.llm.models import translate_smv
    from planproof.llm.verification import brief_of, cache_notices, read_offline, remark_notices
    from translator.llm.service.conversation import Service
    from translator.llm.text import read_text
    from translator.llm.to_task import Trusted, translate_task
    from translator.taskfile import task_to_data, write_data

    service, text = Service(llm_options(args)), read_text(source)
    if args.translator == "llm-smv":
        offline = read_offline(source, args.library)
        brief = brief_of(text, offline, compared=service.options.checks_meaning and offline is None)
        written, _, _, faults = translate_smv(service, text, brief)
        notices = [Notice(fault.category, fault.message) for fault in faults]
    else:
        loaded = read_context(args)
        trusted = Trusted(loaded.domain, loaded.problem) if loaded else None
        translation = translate_task(service, text, trusted, check_meaning=service.options.checks_meaning)
        task, notices = translation.task(), remark_notices(translation)
        if form == "task" and trusted is None:
            written = write_data({"version": task_to_data(task)["version"], **translation.data()})
        else:
            written = _written(task, form)
    unchecked = "" if service.options.audits else ", and it was not audited"
    claim = Notice("llm-translation", f"an LLM wrote this translation{unchecked}; read it before you rely on it")
    return written, [claim, *notices, *cache_notices(service)]


def _written(task: Task, form: str) -> str:
    if form == "english":
        from translator.wording.describe import describe_task

        return describe_task(task)
    if form == "smv":
        from smvparse.write.printer import print_model
        from translator.timing.plain import one_model

        return print_model(compile_task(one_model(task)).model)
    from translator.taskfile import write_task

    return write_task(task)
