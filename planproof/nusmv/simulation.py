"""The commands that step through a model, and that show the stored traces."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import groupby, islice

from kripke.text.diagnostics import InputError
from kripke.trace import Trace
from planproof.cli.choosing import both
from planproof.cli.terminal import read_line, show_error, show_raw, tell
from planproof.nusmv.session import Flags, Session, number, refusal
from planproof.nusmv.traces import (
    CHANGES,
    EVERYTHING,
    PLUGINS,
    SIMULATION,
    XML_DOCUMENT,
    XML_ELEMENT,
    StoredTrace,
    state_as_shown,
)
from planproof.reports.text.trace import settings
from planproof.stepping.parts import State, Step, steps_of


def pick_state(session: Session, flags: Flags, description: str = SIMULATION) -> None:
    model, where = session.model, flags.get("-c")
    _prepare(session, flags)
    if "-s" in flags:
        stored, position = _labelled(session, flags["-s"])
        state = stored.trace.states[position]
    elif (first := next(model.initial_states(where), None)) is None:
        raise refusal(
            "The set of initial states is EMPTY. No state can be chosen." + " Check the constraint." * bool(where)
        )
    elif "-i" in flags:
        state = _ask(session, lambda more: (Step({}, s) for s in model.initial_states(both(where, more))), flags).state
    else:
        state = model.random_state(where, seed=session.seeds.getrandbits(32)) if "-r" in flags else first
    stored = _start_from(session, Trace(state), description)
    if "-v" in flags:
        session.say(*stored.text(model, EVERYTHING, session.settings.traces_show_defines))


def simulate(session: Session, flags: Flags, whole: bool = False) -> None:
    """`whole` is for the BMC forms, which print no heading, and the trace from its start."""
    model, stored, where, trans = session.model, _current(session), flags.get("-c"), flags.get("-t")
    _prepare(session, flags)
    count = flags.get("-k", flags.get(""))
    wanted = session.settings.default_simulation_steps if count is None else number(count, "-k")
    states, taken = stored.trace.states, list[Step]()
    model.successors(states[-1], where, trans)  # a faulty constraint is refused before anything is printed
    if not whole:
        session.say(f"********  Simulation Starting From State {stored.last_label}   ********")
    if "-r" in flags:
        taken = steps_of(model.walk(wanted, states[-1], where=where, trans=trans, seed=session.seeds.getrandbits(32)))
    while "-r" not in flags and len(taken) < wanted:
        state = taken[-1].state if taken else states[-1]

        def options(more: str | None, state: State = state) -> Iterator[Step]:
            return model.successors(state, both(where, more), trans)

        if (first := next(options(None), None)) is None:
            break
        taken.append(_ask(session, options, flags) if "-i" in flags else first)
    if len(taken) < wanted:
        tell(f"No future state exists{'.' if taken else ': trace not built.'}")
        tell(f"Simulation stopped at step {len(taken) + 1}.")
    inputs = [*stored.trace.inputs, *(step.inputs for step in taken)]
    stored.trace = Trace.from_states([*states, *(step.state for step in taken)], inputs)
    if taken and ("-p" in flags or "-v" in flags):
        # NuSMV too shows the step that led to the starting state.
        shown = range(0 if whole else max(len(states) - 2, 0), len(states) + len(taken))
        plugin = EVERYTHING if "-v" in flags else CHANGES
        session.say(*stored.text(model, plugin, session.settings.traces_show_defines, shown))


def goto_state(session: Session, flags: Flags) -> None:
    stored, position = _labelled(session, flags.get("", ""))
    old = stored.trace
    new = _start_from(session, Trace(old.initial, old.changes[:position], old.inputs[:position]))
    session.say("The current state for new trace is:", f"-> State {new.last_label} <-")
    session.say(*(f"    {line}" for line in new.last_values()))


def print_current_state(session: Session, flags: Flags) -> None:
    stored = _current(session)
    session.say(f"Current state is {stored.last_label}", *(stored.last_values() if "-v" in flags else ()))


def show_traces(session: Session, flags: Flags) -> None:
    count = len(session.traces)
    if "-t" in flags or not count:
        amount = "is 1 trace" if count == 1 else f"are {count or 'no'} traces"
        tell(f"There {amount} currently available.")
        return
    plugin = EVERYTHING if "-v" in flags else session.settings.default_trace_plugin
    plugin = known_plugin(flags["-p"]) if "-p" in flags else plugin
    chosen = (
        [(each, None) for each in session.traces] if "-a" in flags else [_slice(session, flags.get("", str(count)))]
    )
    for stored, shown in chosen:
        if plugin not in (XML_DOCUMENT, XML_ELEMENT):
            session.say(f"    <!-- ################### Trace number: {stored.number} ################### -->")
        defines = session.settings.traces_show_defines and "-d" not in flags
        session.say(*stored.text(session.model, plugin, defines, shown))


def known_plugin(text: str) -> int:
    if number(text, "the trace plugin") not in PLUGINS:
        raise refusal(f"trace plugin {text} is not supported; use 0 or 1 for text, and 4 or 6 for XML")
    return int(text)


def _prepare(session: Session, flags: Flags) -> None:
    if "-r" in flags and "-i" in flags:
        raise refusal("give only one of -r and -i")
    if "-S" in flags:
        session.seeds.seed(number(flags["-S"], "-S"))


def _start_from(session: Session, trace: Trace, description: str = SIMULATION) -> StoredTrace:
    session.current = StoredTrace(len(session.traces) + 1, description, trace)
    session.traces.append(session.current)
    return session.current


def _current(session: Session) -> StoredTrace:
    if session.current is None:
        raise refusal('No current state set. Use the "pick_state" command.')
    return session.current


def _labelled(session: Session, label: str) -> tuple[StoredTrace, int]:
    if not re.fullmatch(r"[0-9]+\.-?[0-9]+", label):
        raise refusal(f"expected the label of a state, such as 1.2, not {label!r}")
    stored, shown = _slice(session, label)
    return stored, shown.start


def _slice(session: Session, label: str) -> tuple[StoredTrace, range]:
    """`3` is a trace, `3.2` its second state, `3.2:` the rest from there, and `3.2:-1` the same."""
    parts = re.fullmatch(r"([0-9]{1,9})(?:\.(-?[0-9]{1,9})(:(-?[0-9]{1,9})?)?)?", label)
    if parts is None or not 1 <= int(parts[1]) <= len(session.traces):
        raise refusal(f"The label {label} is invalid: there are {len(session.traces)} traces, numbered from 1.")
    stored = session.traces[int(parts[1]) - 1]
    length = stored.trace.steps + 1
    ends = int(parts[2] or 1), int(parts[4] or (-1 if parts[3] or not parts[2] else parts[2]))
    first, last = (end - 1 if end >= 0 else length + end for end in ends)
    if not 0 <= first <= last < length:
        raise refusal(f"The label {label} is invalid: that trace ends at {stored.last_label}.")
    return stored, range(first, last + 1)


def _ask(session: Session, options: Callable[[str | None], Iterator[Step]], flags: Flags) -> Step:
    steps = _few_enough(options, session.settings.shown_states)
    # NuSMV too lists TRUE before FALSE.
    steps.reverse()
    _list(session, steps, "-a" in flags)
    numbered = {str(index): step for index, step in enumerate(steps)}
    if len(steps) == 1:
        _answer("There's only one available state. Press Return to Proceed.")
    answer = "0" if len(steps) == 1 else ""
    while answer not in numbered:
        answer = _answer(f"Choose a state from the above (0-{len(steps) - 1}): ")
    session.say("", f"Chosen state is: {answer}")
    return numbered[answer]


def _few_enough(options: Callable[[str | None], Iterator[Step]], most: int) -> list[Step]:
    condition, steps = None, list(islice(options(None), most + 1))
    while len(steps) > max(most, 1):
        prompt = f"Too many (more than {most}) future states to visualize. Please specify further constraints: \n> "
        narrower = both(condition, _answer(prompt) or "TRUE")
        try:
            found = list(islice(options(narrower), most + 1))
        except InputError as error:
            show_error(error.diagnostic)
            continue
        if found:
            condition, steps = narrower, found
        else:
            tell("No future state satisfies that constraint.")
    return steps


def _list(session: Session, steps: list[Step], in_full: bool) -> None:
    """Each state shows what differs from the one listed before it."""
    session.say("", "***************  AVAILABLE STATES  *************")
    before: State = {}
    for state, group in groupby(enumerate(steps), lambda entry: entry[1].state):
        shown = state_as_shown(state, session.model, session.settings.traces_show_defines)
        lines = settings({name: value for name, value in shown.items() if in_full or before.get(name) != value})
        before, ways = shown, list(group)
        if ways[0][1].inputs:
            lines += ["  ", "  This state is reachable through:"]
            for index, step in ways:
                lines += [f"  {line}" for line in (f"{index}) {'-' * 25}", *settings(step.inputs), "")]
        else:
            lines = [f"{ways[0][0]}) {'-' * 25}", *lines, ""]
        session.say(*(f"  {line}" for line in ("", "================= State =================", *lines)))
    session.say("")


def _answer(prompt: str) -> str:
    show_raw(prompt)
    if (line := read_line()) is None:
        raise refusal("the input ended before a state was chosen")
    return line
