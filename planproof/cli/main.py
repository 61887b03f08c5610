"""The entry point: choose the command, import it alone, and turn whatever goes wrong into an exit code."""

from __future__ import annotations

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from kripke.text.source import with_source_line
from kripke.text.suggestions import nearest
from planproof.cli import terminal
from planproof.cli.exits import ERROR, INTERRUPTED, diagnose
from planproof.version import __version__

#: Command: (its module, what it does). A module may hold EXAMPLES, which ends its help.
COMMANDS = {
    "verify": ("verify", "verify plans written in English, PDDL or task files"),
    "check": ("check", "check the specs of SMV models"),
    "simulate": ("simulate", "step through an SMV model, at random or by choice"),
    "explain": ("explain", "show how a model or a plan becomes a SAT problem"),
    "translate": ("translate", "write out the task or the model that a text is read as"),
    "eval": ("evaluate", "score a translator on PlanBench, or on your own labelled texts"),
    "export": ("export", "write an SMV model as AIGER, flat SMV or a DOT graph"),
    "init": ("init", "start a policy from the schemas of an agent's tools"),
    "mcp": ("mcp", "serve verification to agents, as MCP tools"),
}

_EPILOG = """\
examples:
  planproof verify --example                  verify the bundled plan
  planproof verify task.txt
  planproof verify --domain domain.pddl --problem problem.pddl plan.txt
  planproof check model.smv
  planproof check --help                      a command's own options

exit codes:
  0  valid, or every spec true      2  bad input or usage, or an internal fault
  1  invalid, or some spec false    3  unknown, or some spec undecided
"""


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        # The process is ours, and Python's last collection of garbage would be a fifth of a small job's time.
        atexit.register(gc.freeze)
        # Imports and readers make many objects and little garbage, so a small job is spared every collection.
        gc.set_threshold(100_000, 4, 4)
    terminal.prepare_streams()
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
    except SystemExit as stop:
        return 0 if stop.code in (0, None) else ERROR
    except KeyboardInterrupt:
        terminal.tell("planproof: interrupted")
        return INTERRUPTED
    except terminal.OutputLost as lost:
        if str(lost):
            terminal.tell(f"planproof: error: cannot write to standard output: {lost}")
        return ERROR
    except Exception as error:
        # Even if the report fails, as it may with no memory left, the exit code must not be Python's own 1.
        with suppress(Exception):
            terminal.show_error(with_source_line(diagnose(error)))
        return ERROR
    finally:
        terminal.clear_progress()


def _run(argv: list[str]) -> int:
    if argv[:1] == ["help"]:
        argv = [*argv[1:2], "--help"]
    if not argv or argv[0] not in COMMANDS:
        _run_without_command(argv)
    module_name, summary = COMMANDS[argv[0]]
    module = import_module(f"planproof.cli.commands.{module_name}")
    parser = _Parser(f"planproof {argv[0]}", f"{summary[0].upper()}{summary[1:]}.", getattr(module, "EXAMPLES", None))
    module.add_arguments(parser)
    return int(module.run(parser.parse_anywhere(argv[1:])))


def _run_without_command(argv: list[str]) -> NoReturn:
    listing = "".join(f"\n  {name:<11}{summary}" for name, (_, summary) in COMMANDS.items())
    parser = _Parser("planproof", f"Verify plans and check SMV models.\n\ncommands:{listing}", _EPILOG)
    parser.usage = "planproof COMMAND [options] FILE..."
    parser.add_argument("--version", action="version", version=f"planproof {__version__}")
    if not argv:
        terminal.tell(parser.format_help().rstrip())
        parser.exit(ERROR)
    parser.parse_known_args(argv[:1])
    if any(word.lower().endswith(".smv") for word in argv) and not COMMANDS.keys() & argv:
        parser.error(f"name a command first: planproof check {' '.join(argv)}")
    parser.error(
        f"{argv[0]!r} is not a command; {_suggestion(argv[0], COMMANDS) or 'start with one of ' + ', '.join(COMMANDS)}"
    )


def _suggestion(word: str, known: Iterable[str]) -> str:
    meant = nearest(word, known)
    return f"did you mean {meant}?" if meant else ""


def _expanded(name: str) -> list[str]:
    """Windows' shells leave `*.smv` to the program."""
    if "*" not in name or os.path.lexists(name):
        return [name]
    import glob

    return sorted(glob.glob(name)) or [name]


class _Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str, examples: str | None) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(name, description=description, epilog=examples, formatter_class=_Formatter, allow_abbrev=False)

    def parse_anywhere(self, argv: list[str]) -> argparse.Namespace:
        """Parse flags that stand before, between or after the files."""
        args, rest = self.parse_known_args(argv)
        if rest:
            args, rest = self.parse_known_intermixed_args(argv)
        if rest:
            word = next((word for word in rest if word.startswith("-")), rest[0])
            hint = _suggestion(word.partition("=")[0], self._option_string_actions)
            self.error(f"unrecognized argument {word}{'; ' if hint else ''}{hint}")
        for action in self._actions:
            if not action.option_strings and action.nargs in ("*", "+"):
                setattr(args, action.dest, [path for name in getattr(args, action.dest) for path in _expanded(name)])
        return args

    def error(self, message: str) -> NoReturn:
        terminal.tell(f"{self.prog}: error: {message}\nRun '{self.prog} --help' for the options and examples.")
        self.exit(ERROR)

    def _print_message(self, message: str, file: Any = None) -> None:
        terminal.show_raw(message)


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # Left to find the width itself, argparse imports shutil and its compression modules on every run.
        super().__init__(prog, max_help_position=28, width=min(terminal.columns(), 100) - 2)
