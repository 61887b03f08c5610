"""Fuzz the readers of LLM replies and of PlanBench files: `python tests/fuzz/llm_replies.py FOLDER`."""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["translator.llm", "planproof.evaluation"]):
    from kripke.text.diagnostics import InputError
    from kripke.text.source import text_source
    from planproof.evaluation.planbench import read_cases
    from translator.llm.extract import extract_json, extract_smv
    from translator.llm.judge import read_opinion
    from translator.llm.quotes import coverage
    from translator.llm.text import TaskText, read_text
    from translator.task import Untranslatable

PLAN = TaskText((), (), ("wash", "dry"), listed=True)


def read_all(data):
    source = text_source(data.decode("utf-8", "replace"))
    for read in (extract_smv, extract_json, lambda text: read_opinion(text, PLAN)):
        with suppress(Untranslatable):
            read(source.text)
    with suppress(Untranslatable):
        text = read_text(source)
        list(coverage(text.rules, text.problem, text.plan or ()))
    with suppress(InputError):
        read_cases(source)


if __name__ == "__main__":
    atheris.Setup(sys.argv, read_all)
    atheris.Fuzz()
