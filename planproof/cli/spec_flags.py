"""The flags that pick a model's specs or give new ones."""

from __future__ import annotations

import argparse
from functools import partial

from planproof.checking.selection import Selection


def add_spec_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("specs (by default, all that the model has; each flag may be repeated)")
    help = "one of the model's specs, by its name or its number, counted from 0"
    group.add_argument("--spec", action="append", default=[], type=name_or_number, metavar="NAME|N", help=help)
    kinds = {
        "ltl": "an LTL formula",
        "invar": "an invariant",
        "ctl": "a CTL formula",
        "compute": "MIN[p, q] or MAX[p, q]",
    }
    for kind, what in kinds.items():
        group.add_argument(
            f"--{kind}",
            action="append",
            dest="given",
            default=[],
            type=partial(_of_kind, kind),
            metavar="TEXT",
            help=f"{what} over the model's variables",
        )


def selection(args: argparse.Namespace) -> Selection:
    return Selection(tuple(args.spec), tuple(args.given))


def _of_kind(kind: str, text: str) -> tuple[str, str]:
    return kind, text


def name_or_number(text: str) -> int | str:
    return int(text) if text.isascii() and text.isdigit() else text
