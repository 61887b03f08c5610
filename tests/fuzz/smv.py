"""Fuzzes the SMV reader and printer with atheris.

Run `python tests/fuzz/smv.py -max_total_time=60`. Each input is a list of edits to the tokens of a small model,
since random bytes seldom get past the first line.
"""

import re
import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["smvparse", "kripke"]):
    from kripke.text.diagnostics import InputError
    from kripke.text.lalr.driver import load_tables
    from kripke.text.source import text_source
    from smvparse.errors import name_errors, syntax_errors, type_errors  # noqa: F401
    from smvparse.reader import read_model, read_spec
    from smvparse.syntax import parser
    from smvparse.write.printer import print_model

TEXTS = [path.read_text() for path in sorted((Path(__file__).parents[1] / "test_smvparse" / "models").glob("*.smv"))]
TEXTS += [
    "MODULE main VAR w : signed word[4]; u : word[2]; r : array 0..1 of array 1..2 of {0, k}; CONSTANTS z;"
    " ASSIGN next(w) := resize(w, 2 + 2) << u / 0ud2_1; next(r[0]) := next(r)[1];"
    " INVAR bool((w :: u)[1:1]) | r[u][sizeof(u)] = z | uwconst(1, 2) = extend(word1(TRUE), 1)",
    "MODULE main VAR p : m(self, p.v); ISA n DEFINE p.d := [1, 2]; COMPASSION (v, p.v) LTLSPEC NAME a := v IN p"
    " MODULE m(o, i) ISA n SPEC A [ o.v BU 0..2 EBF 1..2 i ] COMPUTE MIN [ v, i ] PSLSPEC always v;"
    " MODULE n VAR v : boolean; LTLSPEC v U [1,2] H [0,1] v",
]
SEEDS = [re.findall(r"\w+|:=|\.\.|->|[!<>]=|<<|::|\S", re.sub("--.*", "", text).replace("a-", "a_")) for text in TEXTS]
PIECES = sorted(
    {piece for seed in SEEDS for piece in seed} | {*load_tables(parser.__file__).literals, "", "\n", "\n```\n"}
)


def fuzz(data):
    provider = atheris.FuzzedDataProvider(data)
    pieces = list(provider.PickValueInList(SEEDS))
    while provider.remaining_bytes():
        at = provider.ConsumeIntInRange(0, len(pieces))
        pool = provider.PickValueInList([PIECES, pieces or PIECES, None])
        new = provider.PickValueInList(pool) if pool else provider.ConsumeUnicodeNoSurrogates(3)
        pieces[at : at + provider.ConsumeIntInRange(0, 2)] = [new]
    try:
        model = read_model(text_source(" ".join(pieces)))
    except InputError:
        return
    assert len(read_model(text_source(print_model(model))).variables) == len(model.variables)
    for spec in model.specs:
        with suppress(InputError):
            read_spec(model, spec.text, spec.kind)


if __name__ == "__main__":
    atheris.Setup(sys.argv, fuzz)
    atheris.Fuzz()
