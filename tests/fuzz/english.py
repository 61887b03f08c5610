"""Fuzzes the English reader and the library's file format with atheris.

Run `python tests/fuzz/english.py -max_total_time=60`. Each input is a list of edits to one of the examples,
since random bytes seldom get past the first sentence.
"""

import re
import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["translator"]):
    import translator.english.rules.learning  # noqa: F401
    from kripke.text.diagnostics import InputError
    from kripke.text.source import text_source
    from translator.english.domain_file import read_domain_file
    from translator.english.reader import read_task
    from translator.english.text.sections import split_task
    from translator.task import Untranslatable

EXAMPLES = Path(__file__).parents[2] / "examples" / "english"
TEXTS = [path.read_text(encoding="utf-8") for path in sorted(EXAMPLES.rglob("*.t*"))]
SEEDS = [re.findall(r"\w+|\W", text) for text in TEXTS]
EXTRA = ["[STATEMENT]\n", "[PLAN]\n", "[PLAN END]\n", "[VERIFICATION]\n", "The above plan is valid.\n", "a ", "the "]
PIECES = sorted({piece for seed in SEEDS for piece in seed}) + EXTRA


def fuzz(data):
    provider = atheris.FuzzedDataProvider(data)
    pieces = list(provider.PickValueInList(SEEDS))
    is_domain_file = pieces[0] == "version"
    while provider.remaining_bytes():
        at = provider.ConsumeIntInRange(0, len(pieces))
        new = provider.PickValueInList(PIECES) if provider.ConsumeBool() else provider.ConsumeUnicode(2)
        pieces[at : at + provider.ConsumeIntInRange(0, 3)] = [new]
    source = text_source("".join(pieces))
    if is_domain_file:
        with suppress(InputError):
            read_domain_file(source)
        return
    with suppress(Untranslatable):
        split_task(source)
    with suppress(InputError, Untranslatable):
        task = read_task(source, [EXAMPLES / "library"])
        for step in task.plan:
            assert len(step.arguments) == len(task.domain.actions[step.action].parameters)
            assert all(name in task.problem.objects or name in task.domain.constants for name in step.arguments)


if __name__ == "__main__":
    atheris.Setup(sys.argv, fuzz)
    atheris.Fuzz()
