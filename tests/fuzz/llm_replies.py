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
    from translator.llm.parts.version1 import upgraded
    from translator.llm.text import TaskText, read_text
    from translator.task import Untranslatable

PLAN = TaskText((), (), ("wash", "dry"), listed=True)


def read_all(data):
    source = text_source(data.decode("utf-8", "replace"))
    for read in (extract_smv, extract_json, lambda text: read_opinion(text, PLAN)):
        with suppress(Untranslatable):
            read(source.text)
    with suppress(Untranslatable):
        upgraded(source.text, read_text(source), strict=True)
    with suppress(InputError):
        read_cases(source)


if __name__ == "__main__":
    atheris.Setup(sys.argv, read_all)
    atheris.Fuzz()
