"""The commands that check and list properties.

As in NuSMV, a property that has been decided is not checked again, and prints nothing the second time.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, Literal

from kripke.model import SpecKind
from kripke.trace import Trace
from planproof.checking.result import CheckedSpec
from planproof.checking.run import check
from planproof.cli.terminal import tell
from planproof.nusmv.session import KINDS, Flags, Property, Session, number, refusal
from planproof.nusmv.spelling import spelt
from planproof.nusmv.traces import StoredTrace

#: `complete` stands for NuSMV's BDDs. The others are its bounded search for LTL, and its algorithms for invariants.
Method = Literal["complete", "bmc", "classic", "een-sorensson", "incremental", "falsification"]

_INCREMENTAL: dict[str, Method] = {"dual": "incremental", "zigzag": "incremental", "falsification": "falsification"}
_KIND_FLAGS: dict[str, SpecKind] = {"-c": "ctl", "-q": "compute", "-l": "ltl", "-s": "psl", "-i": "invar"}
_KIND_NAMES = {"ctl": "CTL", "compute": "Quantitative", "ltl": "LTL", "psl": "PSL", "invar": "Invar"}
_STATUS_FLAGS = {"-u": "Unchecked", "-t": "True", "-f": "False"}
_DESCRIPTIONS = {"ctl": "CTL Counterexample", "ltl": "LTL Counterexample", "invar": "AG alpha Counterexample"}
_EMPTY_SETS = {"no-initial-state": "The initial states set", "no-fair-path": "Fair states set"}


def check_kind(kind: SpecKind, session: Session, flags: Flags) -> None:
    decide(session, _chosen(session, flags, [kind]))


def check_property(session: Session, flags: Flags) -> None:
    kinds = [kind for flag, kind in _KIND_FLAGS.items() if flag in flags]
    if "-p" in flags and len(kinds) != 1:
        raise refusal("check_property -p needs the formula's kind: one of -c, -l, -i and -q")
    decide(session, _chosen(session, flags, kinds or KINDS))


def add_property(session: Session, flags: Flags) -> None:
    kinds, name = [kind for flag, kind in _KIND_FLAGS.items() if flag in flags], flags.get("-n")
    if "-p" not in flags or len(kinds) != 1:
        raise refusal("add_property needs -p with the formula, and its kind: one of -c, -l, -i and -q")
    if name and any(each.name == name for each in session.properties):
        raise refusal(f'A property named "{name}" exists already')
    [added] = _chosen(session, {"-p": flags["-p"]}, kinds)
    source: Any = session.source
    # The least search there is, so that a faulty formula is refused now.
    [read] = check(source, **added.selection, engine="bmc", bound=0, timeout=session.timeout).specs
    added.text, added.instance, added.name = read.text, read.instance, name
    session.properties.append(added)


def check_ltlspec_bmc(session: Session, flags: Flags) -> None:
    if flags.get("-l", "*") != "*":
        raise refusal("-l is supported only as -l '*', which tries every loop")
    decide(session, _chosen(session, flags, ["ltl"]), "bmc", _bound(session, flags))


def check_invar_bmc(session: Session, flags: Flags) -> None:
    algorithm = flags.get("-a", session.settings.bmc_invar_alg)
    if algorithm not in ("classic", "een-sorensson"):
        raise refusal(f"the algorithm {algorithm!r} is not supported; use classic or een-sorensson")
    chosen = _chosen(session, flags, ["invar"])
    if algorithm == "een-sorensson" or ("-k" in flags and "-a" not in flags):
        decide(session, chosen, "een-sorensson", _bound(session, flags))
    else:
        decide(session, chosen, "classic", 0)


def check_invar_bmc_inc(session: Session, flags: Flags) -> None:
    algorithm = flags.get("-a", "dual")
    if algorithm not in _INCREMENTAL:
        raise refusal(f"the algorithm {algorithm!r} is not supported; use dual, zigzag or falsification")
    decide(session, _chosen(session, flags, ["invar"]), _INCREMENTAL[algorithm], _bound(session, flags))


def show_property(session: Session, flags: Flags) -> None:
    _ = session.model
    if "-s" in flags:
        session.say(f"Current number of stored properties: {len(session.properties)}")
        return
    kinds = [kind for flag, kind in _KIND_FLAGS.items() if flag in flags] or KINDS
    statuses = [status for flag, status in _STATUS_FLAGS.items() if flag in flags]
    picked = _picked(session, flags)
    session.say(
        "**** PROPERTY LIST [ Type, Status, Counter-example Number, Name ] ****",
        "--------------------------  PROPERTY LIST  -------------------------",
    )
    for index, each in enumerate(session.properties):
        if (picked is None or each is picked) and each.kind in kinds and (not statuses or each.status in statuses):
            columns = f"{_KIND_NAMES[each.kind]:<15}{each.status:<15}{each.trace_number or 'N/A':<7}"
            session.say(f"{index:03} :{_subject(each)}", f"  [{columns}{each.name or 'N/A'}]")


def of_kinds(session: Session, kinds: Collection[SpecKind]) -> list[Property]:
    """NuSMV takes those with the smallest cone first."""
    chosen = [each for each in session.properties if each.kind in kinds]
    return sorted(chosen, key=lambda each: each.cone) if session.settings.use_coi_size_sorting else chosen


def at_index(session: Session, text: str) -> Property:
    index, count = number(text, "-n"), len(session.properties)
    if index >= count:
        known = f"must be in the range [0,{count - 1}]" if count else "and the model has no property"
        raise refusal(f"{index} is not a valid property index, {known}")
    return session.properties[index]


def decide(session: Session, chosen: Sequence[Property], method: Method = "complete", bound: int | None = None) -> None:
    """Checks each and prints its lines. The model's own specs share one call of `check`, and so one circuit."""
    engine = {"complete": "auto", "bmc": "bmc", "falsification": "bmc"}.get(method, "induction")
    pending = [each for each in chosen if each.status == "Unchecked"]
    if session.model.model.compassion and any(engine == "bmc" or each.kind in ("ctl", "compute") for each in pending):
        tell("planproof-nusmv: note: COMPASSION is honoured here, where NuSMV ignores it, so its answers may differ")
    own = [each for each in pending if "spec" in each.selection]
    batches: list[tuple[list[Property], dict[str, Any]]] = [(own, {"spec": [each.selection["spec"] for each in own]})]
    batches += [([each], each.selection) for each in pending if "spec" not in each.selection]
    for batch, selection in batches:
        if not batch:
            continue

        def report(answer: CheckedSpec, waiting: list[Property] = batch) -> None:
            if answer.interrupted:
                raise KeyboardInterrupt
            _report(session, waiting.pop(0), answer, method, bound)

        # A new formula is read with the file, so that it can name instances and parameters.
        model: Any = session.model.model if batch is own else session.source
        result = check(model, **selection, engine=engine, bound=bound, timeout=session.timeout, answered=report)
        if result.interrupted:
            raise KeyboardInterrupt
        for warning in result.warnings:
            if warning.kind in _EMPTY_SETS:
                tell("\n********   WARNING   ********")
                tell(f"{_EMPTY_SETS[warning.kind]} of the finite state machine is empty.")
                tell(f"planproof: {warning.message}\n******** END WARNING ********")


def _report(session: Session, checked: Property, answer: CheckedSpec, method: Method, bound: int | None) -> None:
    if not any(each is checked for each in session.properties):
        checked.text, checked.instance = answer.text, answer.instance
        session.properties.append(checked)
    subject, noun = _subject(checked), "invariant" if checked.kind == "invar" else "specification"
    reached_bound = (answer.reason or "").startswith(f"the search stops at bound {bound}")
    if method not in ("complete", "classic"):
        sought = "counterexample" if method == "bmc" else "proof or counterexample"
        last = bound if reached_bound else answer.bound
        searched = range(0 if last is None else last + (answer.verdict == "unknown"))
        session.say(*(f"-- no {sought} found with bound {k}" for k in searched))
    if method == "classic" and (reached_bound or answer.verdict == "false"):
        # NuSMV says no more than this even where the base case is what fails.
        session.say(f"-- cannot prove the invariant {subject} is true or false : the induction fails")
        if not reached_bound:
            tell(f"planproof-nusmv: note: an initial state violates {checked.text}")
    elif answer.verdict == "computed":
        checked.status = "Infinite" if answer.value == "infinity" else str(answer.value).title()
        session.say(f"-- the result of {subject.removesuffix(' ')} is {answer.value}")
    elif answer.verdict in ("true", "false"):
        checked.status = answer.verdict.title()
        padding = {"complete": "", "bmc": "  "}.get(method, " ")
        session.say(f"-- {noun} {subject}{padding} is {answer.verdict}")
        if answer.verdict == "false" and answer.trace is not None and session.settings.counter_examples:
            description = _DESCRIPTIONS[checked.kind] if method == "complete" else "BMC Counterexample"
            checked.trace_number = _show_counterexample(session, answer.trace, description)
    elif not reached_bound:
        session.say(f"-- {noun} {subject} is {answer.verdict}")
        tell(f"planproof-nusmv: no verdict on {checked.text}: {answer.reason}")
    elif method == "een-sorensson":
        session.say(f"-- cannot prove the invariant {subject} is true or false.")
    for warning in answer.warnings:
        if warning.kind == "prefix":
            tell(f"planproof-nusmv: warning: {warning.message}")


def _show_counterexample(session: Session, trace: Trace, description: str) -> int:
    settings, stored = session.settings, StoredTrace(len(session.traces) + 1, description, trace)
    session.traces.append(stored)
    session.say(
        "-- as demonstrated by the following execution sequence",
        *stored.text(session.model, settings.default_trace_plugin, settings.traces_show_defines),
    )
    return stored.number


def _chosen(session: Session, flags: Flags, kinds: Sequence[SpecKind]) -> list[Property]:
    _ = session.model
    if sum(flag in flags for flag in ("-n", "-p", "-P")) > 1:
        raise refusal("give only one of -n, -p and -P")
    if "-p" in flags:
        if kinds[0] == "psl":
            raise refusal("PSL specs are not checked")
        return [Property(kinds[0], flags["-p"], {kinds[0]: flags["-p"]}, cone=len(session.model.variables))]
    picked = _picked(session, flags)
    if picked is None:
        return of_kinds(session, kinds)
    if picked.kind not in kinds:
        raise refusal(f"the property's type is {_KIND_NAMES[picked.kind]}, but {_KIND_NAMES[kinds[0]]} was expected")
    return [picked]


def _picked(session: Session, flags: Flags) -> Property | None:
    if "-n" in flags:
        return at_index(session, flags["-n"])
    if "-P" not in flags:
        return None
    for each in session.properties:
        if each.name == flags["-P"]:
            return each
    raise refusal(f'No property named "{flags["-P"]}"')


def _bound(session: Session, flags: Flags) -> int:
    return number(flags["-k"], "-k") if "-k" in flags else session.settings.bmc_length


def _subject(shown: Property) -> str:
    return f"{spelt(shown.text)} IN {shown.instance}" if shown.instance else f"{spelt(shown.text)} "
