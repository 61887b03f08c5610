"""The commands that describe a model: its variables, its reachable states, and its dead ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from math import log2

from kripke.deadline import check_time, time_limit
from planproof.checking.run import DEFAULT_TIMEOUT, state_space
from planproof.nusmv.session import Flags, Session, refusal
from planproof.reports.text.trace import settings
from planproof.stepping.model import LoadedModel
from planproof.stepping.parts import State, Variable

_ROLE_FLAGS = {"-i": "input", "-s": "state", "-f": "frozen"}
_MOST_LISTED_STATES, _MOST_LISTED_VALUES = 65_536, 16


def print_reachable_states(session: Session, flags: Flags) -> None:
    session.say("#" * 70)
    total = count_states(session)
    if "-v" in flags:
        if total > _MOST_LISTED_STATES:
            raise refusal(f"-v lists at most {_MOST_LISTED_STATES:,} states")
        with time_limit(session.timeout or DEFAULT_TIMEOUT):
            reachable = list(islice(_reachable(session.model), total))
        for count, state in enumerate(reachable, 1):
            shown = state | session.model.defines(state) if "-d" in flags else state
            session.say(f"  ------- State {count:>4} ------", *(f"  {line}" for line in settings(shown)))
        session.say("  " + "-" * 25)
    session.say("#" * 70)


def count_states(session: Session) -> int:
    space = state_space(session.model.model, timeout=session.timeout)
    session.say(
        f"system diameter: {space.diameter}",
        f"reachable states: {_amount(space.reachable)} out of {_amount(space.total)}",
    )
    return space.reachable


def check_fsm(session: Session, _flags: Flags) -> None:
    lines = ["The transition relation is total: No deadlock state exists"]
    if anywhere := session.model.dead_end(reachable=False, timeout=session.timeout):
        lines = ["The transition relation is not total. A state without", "successors is:"]
        lines += settings(anywhere.states[-1])
        if reached := session.model.dead_end(timeout=session.timeout):
            lines += ["The transition relation is not deadlock-free.", "A deadlock state is:"]
            lines += settings(reached.states[-1])
        else:
            lines += [
                "However, all the states without successors are",
                "non-reachable, so the machine is deadlock-free.",
            ]
    session.say("", "#" * 58, *lines, "#" * 58)


def show_vars(session: Session, flags: Flags) -> None:
    roles = [role for flag, role in _ROLE_FLAGS.items() if flag in flags] or list(_ROLE_FLAGS.values())
    # To NuSMV, a variable with one value is a DEFINE.
    shown = [each for each in session.model.variables if each.role in roles and each.size > 1]
    groups = {role: [each for each in shown if each.role == role] for role in roles}
    if "-V" not in flags:
        for role, group in groups.items():
            session.say(f"Number of {role.title()} Variables: {len(group)}")
            types = Counter(_type(each, "-v" in flags) for each in group)
            session.say(*(f"{count:>5}: {name}" for name, count in types.items()))
    if "-t" not in flags:
        session.say(*(f"  {each.name} : {_type(each, '-v' in flags)}" for each in shown))
    if "-V" not in flags:
        bits = {role: sum((each.size - 1).bit_length() for each in groups[role]) for role in sorted(groups)}
        session.say(f"Number of bits: {sum(bits.values())} ({', '.join(f'{n} {role}' for role, n in bits.items())})")


def _type(variable: Variable, in_full: bool) -> str:
    """NuSMV spells a range out."""
    low, dots, _ = variable.type.partition("..")
    if not dots or variable.type.startswith("{"):
        return variable.type
    listed = variable.size if in_full else min(variable.size, _MOST_LISTED_VALUES)
    rest = f", (other {variable.size - listed} values)" if listed < variable.size else ""
    return f"{{{', '.join(str(int(low) + offset) for offset in range(listed))}{rest}}}"


def _amount(count: int) -> str:
    # A float cannot hold the count of a model with more than 1,023 bits.
    figure = f"{count:g}" if count.bit_length() < 1000 else f"{Decimal(count):.5e}"
    return f"{figure} (2^{log2(count) if count else float('-inf'):g})"


def _reachable(model: LoadedModel) -> Iterator[State]:
    found = list(model.initial_states())
    seen = {tuple(state.values()) for state in found}
    yield from found
    for state in found:
        for _, after in model.successors(state):
            check_time()
            if tuple(after.values()) not in seen:
                seen.add(tuple(after.values()))
                found.append(after)
                yield after
