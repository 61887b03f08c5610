"""What planproof adds to IPython and Jupyter: displays, errors without a traceback, and the `%%smv` magic.

The lower packages know nothing of reports, so their classes get their displays here. All else is imported on first use.
"""

from __future__ import annotations

import argparse
from functools import partial, update_wrapper
from typing import Any, NoReturn

from kripke.text.diagnostics import InputError

_VIEWED = ("kripke.trace.Trace", "kripke.model.Model", "ltl.formula.Formula", "planproof.stepping.model.LoadedModel")


def install(shell: Any) -> None:
    """`shell` is IPython's `InteractiveShell`."""
    for name in _VIEWED:
        shell.display_formatter.mimebundle_formatter.for_type(name, _displays)
    # IPython shows what this method returns in place of a traceback.
    InputError._render_traceback_ = _error_lines  # type: ignore[attr-defined]
    shell.register_magic_function(update_wrapper(partial(smv, shell.user_ns), smv), "cell", "smv")


def smv(namespace: dict[str, object], line: str, cell: str) -> object:
    """Check the SMV model in the cell. `%%smv --help` lists the options."""
    from planproof.checking.run import check
    from planproof.explanation.run import explain
    from planproof.stepping.model import load_model

    parser = _parser()
    options = vars(parser.parse_args(line.split()))
    if options.pop("help"):
        parser.print_help()
        return None
    name, explains = options.pop("name"), options.pop("explain")
    if name is not None and not name.isidentifier():
        parser.error(f"{name!r} cannot be the name of a variable")
    if (misplaced := "engine" if explains else "encoding") in options:
        parser.error(f"--{misplaced} {'cannot go with' if explains else 'needs'} --explain")
    # The magic's own line is the first of the cell.
    text = f"\n{cell}"
    try:
        loaded = load_model(text=text)
        if name is not None:
            namespace[name] = loaded.model
        return (explain if explains else check)(text=text, **options) if loaded.specs else loaded
    except ValueError as error:
        parser.error(str(error))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError.at(None, f"{message}; see %%smv --help")


def _parser() -> _Parser:
    from planproof.cli.spec_flags import name_or_number

    description = "Check the specs of the SMV model in the cell, or draw a model that has none."
    parser = _Parser("%%smv", description=description, add_help=False, argument_default=argparse.SUPPRESS)
    add = parser.add_argument
    add("name", nargs="?", default=None, help="keep the model in this variable, for check, explain and view")
    add("--explain", action="store_true", default=False, help="show ψ_k and the search, as explain does")
    add("--spec", type=name_or_number, metavar="NAME|N", help="only this spec")
    add("--bound", type=int, metavar="K")
    add("--timeout", type=float, metavar="SECONDS")
    add("--engine", metavar="NAME", help="as for check")
    add("--encoding", metavar="NAME", help="as for explain")
    add("--help", "-h", action="store_true", default=False, help="show this")
    return parser


def _displays(subject: Any) -> dict[str, str]:
    from planproof.notebook import view

    picture = view(subject)
    return {"text/plain": repr(picture), "text/html": picture._repr_html_()}


def _error_lines(error: InputError) -> list[str]:
    from planproof.reports.text.errors import error_text
    from planproof.reports.text.style import Style, for_terminal

    coloured = Style(colour=True)
    return for_terminal(error_text(error.diagnostic, coloured), coloured).split("\n")
