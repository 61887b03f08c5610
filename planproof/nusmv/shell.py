"""NuSMV's shell: the table of commands, and the reading of command lines and scripts."""

from __future__ import annotations

import getopt
import re
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import partial
from typing import NamedTuple

from kripke.text.diagnostics import Diagnostic, InputError, InternalError, PlanproofError
from kripke.text.source import read_source
from kripke.text.suggestions import did_you_mean
from planproof.cli.exits import diagnose
from planproof.cli.terminal import read_line, show_error, show_raw, tell
from planproof.files import check_outputs, write_file
from planproof.nusmv import properties, simulation, states
from planproof.nusmv.session import Flags, Session, Settings, number, refusal
from planproof.nusmv.traces import BMC_SIMULATION

#: NuSMV's exit code for a bad flag, and for a failure under `on_failure_script_quits`.
MISUSE = 255
_DEEPEST_SCRIPT = 50
_WORD = re.compile(r"""\s*(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'|(?P<end>;|#.*|$)|(?P<bare>[^\s;"']+))""")
#: These change how NuSMV works an answer out. They are accepted, and change nothing.
_TUNING_VARIABLES = (
    *("affinity", "bdd_static_order_heuristics", "cone_of_influence", "conj_part_threshold", "dynamic_reorder"),
    *("enable_reorder", "forward_search", "image_cluster_size", "input_order_file", "ltl_tableau_forward_search"),
    *("partition_method", "reorder_method", "sat_solver", "use_reachable_states", "verbose_level"),
)


class Command(NamedTuple):
    #: The words after the flags, joined by spaces, come under the key "".
    run: Callable[[Session, Flags], None]
    #: As getopt takes them. `-o` sends the output to a file, and `-m` asks for a pager, which is not used.
    flags: str = ""
    #: What it takes besides flags, if anything.
    operand: str = ""


class Quit(BaseException):
    def __init__(self, code: int) -> None:
        self.code = code


def interact(session: Session) -> None:
    """Until standard input ends. Ctrl-C ends only the command in hand."""
    while True:
        try:
            show_raw("NuSMV > ")
            if (line := read_line()) is None:
                return
            _attempt(session, line)
        except KeyboardInterrupt:
            tell("\nplanproof-nusmv: interrupted")


def run_script(session: Session, path: str, depth: int = 0) -> bool:
    """Stops at the first command that fails, and says whether none did."""
    if depth > _DEEPEST_SCRIPT:
        raise refusal(f"scripts source one another more than {_DEEPEST_SCRIPT} deep")
    text = read_source(path).text.replace("\\\n", " ")
    for line_number, line in enumerate(text.split("\n"), 1):
        if not _attempt(session, line, depth + 1):
            tell(f"aborting 'source {path}' at command line {line_number}")
            return False
    return True


def report(error: Exception) -> None:
    """A PlanproofError of no particular kind is a limit that was reached, not a fault."""
    is_limit = isinstance(error, PlanproofError) and not isinstance(error, InputError | InternalError)
    show_error(Diagnostic(str(error)) if is_limit else diagnose(error))


def _attempt(session: Session, line: str, depth: int = 0) -> bool:
    try:
        if all(_execute(session, words, depth) for words in _commands_in(line)):
            return True
    except Exception as error:
        report(error)
    if depth and session.settings.on_failure_script_quits:
        tell(f"aborting 'source' at: {line.strip()}")
        raise Quit(MISUSE)
    return False


def _commands_in(line: str) -> Iterator[list[str]]:
    words: list[str] = []
    position = 0
    while match := _WORD.match(line, position):
        position = match.end()
        if match.lastgroup != "end":
            words.append(match[match.lastgroup or 0])
            continue
        if words:
            yield words
        if match["end"] != ";":
            return
        words = []
    raise refusal(f"a quotation mark is not closed in: {line.strip()}")


def _execute(session: Session, words: list[str], depth: int) -> bool:
    name, *arguments = words
    if name == "source" and len(arguments) == 1:
        return run_script(session, arguments[0], depth)
    if name not in COMMANDS:
        hint = did_you_mean(name, COMMANDS) or "; 'help' lists those that planproof-nusmv has"
        raise refusal(f"unknown command '{name}'{hint}")
    command = COMMANDS[name]
    try:
        parse = getopt.gnu_getopt if command.flags else _as_operands
        pairs, operands = parse(arguments, f"h{command.flags}")
    except getopt.GetoptError as error:
        problem = "needs a value" if "requires" in error.msg else "is not supported"
        raise refusal(f"{name}: -{error.opt} {problem}; {_usage(name)}") from None
    flags = dict(pairs) | ({"": " ".join(operands)} if operands else {})
    if "-h" in flags:
        session.say(_usage(name))
    elif operands and not command.operand:
        raise refusal(f"{name}: unexpected {operands[0]!r}; put a formula in quotes; {_usage(name)}")
    elif "-o" in flags:
        _run_into_file(session, command, flags)
    else:
        command.run(session, flags)
    return True


def _as_operands(arguments: list[str], _flags: str) -> tuple[list[tuple[str, str]], list[str]]:
    return ([("-h", "")], []) if arguments == ["-h"] else ([], arguments)


def _run_into_file(session: Session, command: Command, flags: Flags) -> None:
    path, inputs = flags["-o"], [session.settings.input_file]
    if command.run is simulation.show_traces and "-a" in flags:
        rest = {flag: value for flag, value in flags.items() if flag != "-a"}
        for stored in session.traces:
            own_file = re.sub(r"[^/\\]*$", rf"{stored.number}_\g<0>", path, count=1)
            _run_into_file(session, command, rest | {"": str(stored.number), "-o": own_file})
        return
    check_outputs([path], inputs)
    session.captured = []
    try:
        command.run(session, flags)
        write_file(path, "".join(session.captured), inputs)
    finally:
        session.captured = None


def _usage(name: str) -> str:
    command = COMMANDS[name]
    flags = [f"[-{flag}{' VALUE' * len(colon)}]" for flag, colon in re.findall(r"(\w)(:?)", command.flags)]
    return " ".join(["usage:", name, *flags, command.operand]).rstrip()


def _read_model(session: Session, flags: Flags) -> None:
    if session.has_model:
        raise refusal(f"A model appears to be already read from file: {session.source.name}. Use reset first.")
    session.settings.input_file = flags.get("-i", session.settings.input_file)
    session.read()


def _go(session: Session, _flags: Flags) -> None:
    if not session.has_model:
        session.read()


def _build(session: Session, _flags: Flags) -> None:
    """Reading a model has flattened it already, and each check encodes what it needs."""
    _ = session.model


def _set(session: Session, flags: Flags, unset: bool = False) -> None:
    name, _, text = flags.get("", "").partition(" ")
    known = [each.name for each in fields(Settings)]
    if not name:
        session.say(*(f"{each:<36}{getattr(session.settings, each)}" for each in known))
    elif name in known:
        default = getattr(Settings(), name)
        value: bool | int | str
        if isinstance(default, bool):
            if text not in ("", "0", "1"):
                raise refusal(f"{name} takes 0 or 1, not {text!r}")
            value = not unset and text != "0"
        elif unset or isinstance(default, str):
            value = default if unset else text
        else:
            value = simulation.known_plugin(text) if name == "default_trace_plugin" else number(text, name)
        setattr(session.settings, name, value)
    elif name not in _TUNING_VARIABLES:
        raise refusal(f"the variable '{name}' is not supported{did_you_mean(name, known)}")


def _help(session: Session, flags: Flags) -> None:
    names = [flags[""]] if flags.get("") in COMMANDS else sorted(COMMANDS)
    session.say(*(_usage(name).removeprefix("usage: ") for name in names))


def _quit(_session: Session, _flags: Flags) -> None:
    raise Quit(0)


def _source(_session: Session, _flags: Flags) -> None:
    raise refusal("source takes the name of one file")


_CHECK, _BOUNDED = "mo:n:p:P:", "n:p:P:k:"
COMMANDS = {
    "read_model": Command(_read_model, "i:"),
    "flatten_hierarchy": Command(_build, "d"),
    "encode_variables": Command(_build, "i:"),
    "build_model": Command(_build, "fm:"),
    "build_flat_model": Command(_build),
    "build_boolean_model": Command(_build, "f"),
    "bmc_setup": Command(_build, "f"),
    "compute_reachable": Command(_build),
    "dynamic_var_ordering": Command(lambda _session, _flags: None, "de:f:"),
    "go": Command(_go, "f"),
    "go_bmc": Command(_go, "f"),
    "check_ctlspec": Command(partial(properties.check_kind, "ctl"), _CHECK),
    "check_spec": Command(partial(properties.check_kind, "ctl"), _CHECK),
    "check_ltlspec": Command(partial(properties.check_kind, "ltl"), _CHECK),
    "check_invar": Command(partial(properties.check_kind, "invar"), f"{_CHECK}s:"),
    "check_compute": Command(partial(properties.check_kind, "compute"), _CHECK),
    "compute": Command(partial(properties.check_kind, "compute"), _CHECK),
    "check_ltlspec_bmc": Command(properties.check_ltlspec_bmc, f"{_BOUNDED}l:"),
    "check_ltlspec_bmc_inc": Command(properties.check_ltlspec_bmc, f"{_BOUNDED}l:"),
    "check_ltlspec_sbmc": Command(properties.check_ltlspec_bmc, f"{_BOUNDED}l:"),
    "check_ltlspec_sbmc_inc": Command(properties.check_ltlspec_bmc, _BOUNDED),
    "check_invar_bmc": Command(properties.check_invar_bmc, f"{_BOUNDED}a:e"),
    "check_invar_bmc_inc": Command(properties.check_invar_bmc_inc, f"{_BOUNDED}a:"),
    "check_property": Command(properties.check_property, "n:p:P:clisq"),
    "add_property": Command(properties.add_property, "n:p:clisq"),
    "show_property": Command(properties.show_property, "mo:n:P:cliqutfs"),
    "check_fsm": Command(states.check_fsm, "mo:"),
    "print_reachable_states": Command(states.print_reachable_states, "vdo:"),
    "show_vars": Command(states.show_vars, "mo:sfivtV"),
    "pick_state": Command(simulation.pick_state, "vriac:s:S:"),
    "simulate": Command(simulation.simulate, "pvriac:t:k:S:", "[STEPS]"),
    "bmc_pick_state": Command(partial(simulation.pick_state, description=BMC_SIMULATION), "vriac:s:"),
    "bmc_simulate": Command(partial(simulation.simulate, whole=True), "pvrc:t:k:"),
    "bmc_inc_simulate": Command(partial(simulation.simulate, whole=True), "pvriac:t:k:"),
    "goto_state": Command(simulation.goto_state, "", "TRACE.STATE"),
    "print_current_state": Command(simulation.print_current_state, "v"),
    "show_traces": Command(simulation.show_traces, "mo:vtadp:", "[TRACE[.FROM[:[TO]]]]"),
    "set": Command(_set, "", "[NAME [VALUE]]"),
    "unset": Command(partial(_set, unset=True), "", "NAME"),
    "echo": Command(lambda session, flags: session.say(flags.get("", "") + " "), "", "TEXT"),
    "source": Command(_source, "", "FILE"),
    "help": Command(_help, "", "[COMMAND]"),
    "reset": Command(lambda session, _flags: session.reset()),
    "quit": Command(_quit, "sx"),
}
