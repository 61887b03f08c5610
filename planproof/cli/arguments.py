"""The arguments that commands share: inputs, outputs, and flags with one meaning everywhere."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.source import Source, read_source, read_stream
from planproof.cli.terminal import show_raw
from planproof.files import check_outputs, write_file

if TYPE_CHECKING:
    from planproof.plans.verification import LoadedDomain

#: A task may refer to such a file, or a library may hold it, without its being named on the command line.
_INPUT_SUFFIXES = (".yaml", ".yml", ".json", ".pddl", ".toml")


def read_input(name: str) -> Source:
    """A file, or standard input for `-`."""
    if name != "-":
        return read_source(name)
    if sys.stdin is None:
        raise InputError(Diagnostic("standard input is closed", name))
    return read_stream(sys.stdin.buffer, name)


def check_standard_input(inputs: Iterable[str | None]) -> None:
    if list(inputs).count("-") > 1:
        raise InputError.at(None, "standard input (-) can be read only once")


def write_output(name: str, content: str | bytes, inputs: Iterable[str | None] = ()) -> None:
    """Write a file atomically and never over one of `inputs`, or write to standard output for `-`."""
    # Replacing the file that /dev/stdout leads to would lose what is already printed there.
    if name in ("-", "/dev/stdout"):
        show_raw(content)
    else:
        write_file(name, content, inputs)


def check_output_flags(outputs: Mapping[str, str | None], inputs: Iterable[str | None]) -> None:
    """Refuse, before any work, files that could not be written beside a command's report. The keys are the flags."""
    for flag, name in outputs.items():
        if name == "-":
            raise InputError.at(None, f"{flag} needs the name of a file, since standard output holds the report")
        if name and name.lower().endswith(_INPUT_SUFFIXES) and os.path.exists(name):
            raise InputError(Diagnostic("cannot write the file: it may be an input; choose another name", name))
    check_outputs(outputs.values(), inputs)


def refuse(mistakes: Mapping[str, object]) -> None:
    """Each key is the message for a mistake of usage, and its value says whether that was made."""
    for message, made in mistakes.items():
        if made:
            raise InputError.at(None, message)


def add_context_flags(parser: argparse._ActionsContainer) -> None:
    add = parser.add_argument
    add("--domain", metavar="FILE", help="the actions and rules: a PDDL domain, or a policy in YAML or JSON")
    add("--problem", metavar="FILE", help="the objects, initial facts and goal; an input is then a plan alone")
    add("--library", action="append", default=[], metavar="DIR", help="a folder of library domains; may be repeated")


def read_context(args: argparse.Namespace) -> LoadedDomain | None:
    if not args.domain:
        return None
    from planproof.plans.verification import load_domain

    return load_domain(read_input(args.domain), read_input(args.problem) if args.problem else None)


def add_json_flag(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object per input, one per line")


def add_jobs_flag(parser: argparse._ActionsContainer) -> None:
    help = "work on N processes; 0 is one for each core (default 1)"
    parser.add_argument("-j", "--jobs", type=whole_number(0), default=1, metavar="N", help=help)


def whole_number(least: int = 0) -> Callable[[str], int]:
    """An argparse type."""

    def convert(text: str) -> int:
        if not (text.isascii() and text.isdigit() and len(text) < 100 and int(text) >= least):
            raise argparse.ArgumentTypeError(f"expected a whole number from {least} up, not {text!r}")
        return int(text)

    return convert


def seconds(text: str) -> float:
    """An argparse type. `inf` means no limit."""
    try:
        if float(text) > 0:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number of seconds above 0, not {text!r}")
