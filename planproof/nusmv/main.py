"""The entry point of `planproof-nusmv`: NuSMV's flags, and its batch mode."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from planproof.cli import terminal
from planproof.cli.arguments import seconds, whole_number
from planproof.cli.exits import INTERRUPTED
from planproof.nusmv import properties, states
from planproof.nusmv.session import KINDS, Session, Settings, refusal
from planproof.nusmv.shell import MISUSE, Quit, interact, report, run_script
from planproof.version import __version__

#: NuSMV's exit code when it cannot go on. A false spec is no such case.
ABORTED = 1
_BANNER = f"*** This is planproof {__version__}, which takes NuSMV's command line. It is not NuSMV.\n\n"
_IGNORE_FLAGS = {"ctl": "-is", "compute": "-ic", "ltl": "-ils", "psl": "-ips", "invar": "-ii"}
_TUNING_SWITCHES = (
    *("-coi", "-df", "-disable_daggifier", "-disable_sexp2bdd_caching", "-disable_syntactic_checks", "-dynamic", "-f"),
    *("-flt", "-iwls95preorder", "-iwl95preorder", "-keep_single_value_vars", "-mono", "-noaffinity", "-reorder", "-s"),
)
_TUNING_VALUES = (
    "-bdd_soh",
    "-cp",
    "-i",
    "-iwls95",
    "-m",
    "-ojeba",
    "-rin",
    "-sat_solver",
    "-sin",
    "-t",
    "-thresh",
    "-v",
)


def main(argv: Sequence[str] | None = None) -> int:
    terminal.prepare_streams()
    try:
        terminal.show_raw(_BANNER)
        _run(_Parser().parse(list(sys.argv[1:] if argv is None else argv)))
    except Quit as stop:
        return stop.code
    except KeyboardInterrupt:
        terminal.tell("planproof-nusmv: interrupted")
        return INTERRUPTED
    except terminal.OutputLost:
        return ABORTED
    except Exception as error:
        report(error)
        terminal.tell("Aborting batch mode")
        return ABORTED
    return 0


def _run(args: argparse.Namespace) -> None:
    settings = Settings(args.model or "", bmc_length=args.bmc_length, counter_examples=not args.dcx)
    session = Session(settings, args.timeout)
    if args.source is not None:
        run_script(session, args.source)
    if args.source is not None or args.int:
        interact(session)
        return
    session.read()
    if args.lp:
        properties.show_property(session, {})
    elif args.bmc:
        _bounded_batch(session, args)
    else:
        if args.ctt:
            states.check_fsm(session, {})
        kinds = [kind for kind in KINDS if not getattr(args, f"ignore_{kind}")]
        chosen = [each for kind in kinds for each in properties.of_kinds(session, [kind])]
        properties.decide(session, chosen if args.n is None else [properties.at_index(session, args.n)])
        if args.r:
            states.count_states(session)


def _bounded_batch(session: Session, args: argparse.Namespace) -> None:
    if args.n is None:
        chosen = [each for each in session.properties if not getattr(args, f"ignore_{each.kind}")]
    elif (chosen := [properties.at_index(session, args.n)])[0].kind in ("ctl", "compute"):
        raise refusal("only LTL and INVAR properties can be checked in BMC mode")
    properties.decide(session, [each for each in chosen if each.kind in ("ltl", "psl")], "bmc", args.bmc_length)
    properties.decide(session, [each for each in chosen if each.kind == "invar"], "classic", 0)


class _Parser(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(
            "planproof-nusmv",
            "planproof-nusmv [options] [MODEL.smv]",
            "Check an SMV model, with NuSMV's flags and output. PLANPROOF_TIMEOUT sets the seconds for each spec.",
            f"These tune NuSMV, and change nothing here: {' '.join(sorted(_TUNING_SWITCHES + _TUNING_VALUES))}",
            add_help=False,
        )
        add = self.add_argument
        add("model", nargs="?", metavar="MODEL.smv")
        add("-h", "-help", "--help", action="help", help="show this help")
        add("-int", action="store_true", help="start the shell")
        add("-source", "-load", metavar="FILE", help="run a script, and then start the shell unless it quits")
        add("-bmc", action="store_true", help="bounded search for LTL, and induction for invariants")
        add("-bmc_length", type=whole_number(), default=10, metavar="K", help="the last bound to search (default 10)")
        add("-dcx", action="store_true", help="print no counterexamples")
        add("-r", action="store_true", help="count the reachable states")
        add("-ctt", action="store_true", help="look for a state with no successor")
        add("-n", metavar="INDEX", help="check only this property")
        add("-lp", action="store_true", help="list the properties with their indexes, and check none")
        for kind, flag in _IGNORE_FLAGS.items():
            add(flag, dest=f"ignore_{kind}", action="store_true", help=f"ignore {kind.upper()} specs")
        add(*_TUNING_SWITCHES, dest="tuning", action="store_true", help=argparse.SUPPRESS)
        add(*_TUNING_VALUES, dest="tuning", help=argparse.SUPPRESS)

    def parse(self, argv: list[str]) -> argparse.Namespace:
        # Left to itself, argparse would read `-old` or `-rx` as an abbreviation, or as short flags run together.
        for word in argv:
            if word.startswith("-") and word not in self._option_string_actions:
                self.error(f"the option {word} is not supported")
        args = self.parse_args(argv)
        try:
            args.timeout = seconds(limit) if (limit := os.environ.get("PLANPROOF_TIMEOUT")) else None
        except argparse.ArgumentTypeError as error:
            self.error(f"PLANPROOF_TIMEOUT: {error}")
        return args

    def error(self, message: str) -> NoReturn:
        terminal.tell(f"planproof-nusmv: error: {message}\nRun 'planproof-nusmv -h' for the options.")
        raise Quit(MISUSE)

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        raise Quit(status)
