"""Comparisons of our engines with the explicit-state checker and with NuSMV, on the text of one model.

Each gives a few words for each thing that it compared, so that a test can see that it compared enough.
"""

import importlib
import pkgutil
import re
from contextlib import ExitStack, suppress
from itertools import islice
from random import Random
from unittest import mock

import bmc
from bmc.checker import Checker
from bmc.options import Options
from bmc.stepping import walk
from kripke.reference.bounded import counterexamples_by_bound
from kripke.reference.ctl import FairPaths, ctl_holds
from kripke.reference.graph import Budget, StateGraph, TooLarge
from kripke.reference.ltl import fair_counterexample
from kripke.replay import replay, replay_counterexample
from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from ltl.formula import PAST_OPERATORS, Truth, atoms, subformulas
from planproof.testing.smv_expressions import literal
from smvparse.reader import read_model
from smvparse.write.printer import print_model
from tests.support.nusmv import Crashed, Refused

BOUND = 8
SECONDS = 60
#: What NuSMV 2.5 refuses and we read. docs/reference/smv.md lists the differences.
ONLY_2_5_REFUSES = re.compile(
    r"""not exhaustive\s+Ltl_CheckLtlSpec|unexpected 'next' operator|Division by zero: |"bool" : (signed|bool)"""
    r"|not suitable constants for operator '>='"
)
#: What it can overlook: a fault in an LTLSPEC or in an operand that cannot affect the value, and `{3, TRUE}`.
ONLY_WE_REFUSE = re.compile("division by zero|out of bounds|not exhaustive|members mix (integer|boolean) and")


def read(text):
    return read_model(Source(text))


def explore(model):
    return StateGraph(model, Budget(20_000))


def true_verdict(graph, spec):
    """What the explicit-state checker says. Its own counterexamples are replayed too."""
    if spec.kind == "ctl":
        return ctl_holds(graph, spec.formula)
    if spec.kind == "invar":
        trace = graph.invariant_violation(spec.formula.value)
    else:
        trace = fair_counterexample(graph, spec.formula, Budget(50_000))
    if trace is not None:
        replay_counterexample(graph.model, spec, trace)
    return trace is None


def true_least_bound(graph, spec):
    """The least k with a counterexample or None, and the last k that could be searched."""
    if spec.kind == "invar":
        trace = graph.invariant_violation(spec.formula.value)
        return trace.steps if trace and trace.steps <= BOUND else None, BOUND
    k = 0
    with suppress(TooLarge):
        for k, trace in enumerate(islice(counterexamples_by_bound(graph, spec.formula, Budget(4_000)), BOUND + 1)):
            if trace is not None:
                replay_counterexample(graph.model, spec, trace)
                return k, k
    return None, k


def our_least_bound(model, spec, bound=BOUND, **options):
    result = Checker(model, Options(engine="bmc", bound=bound, **options)).check(spec)
    assert result.verdict in ("false", "unknown"), spec.text
    if result.verdict == "unknown":
        assert result.bound == bound, result.reason
        return None
    assert result.trace.steps == result.bound, spec.text
    return result.bound


def describe_bound(k):
    return "no counterexample" if k is None else "k < 3" if k < 3 else "k >= 3"


def bmc_against_explicit(text):
    model = read(text)
    graph = explore(model)
    for spec in model.specs:
        expected, bound = true_least_bound(graph, spec)
        for simplify in (True, False):
            found = our_least_bound(model, spec, bound, simplify=simplify)
            assert found == expected, f"{spec.text}: k = {found}, not {expected}, with simplify={simplify}"
        yield describe_bound(expected)


def bmc_against_nusmv(nusmv, text):
    model = read(text)
    if model.compassion:
        return
    try:
        bounds = nusmv.least_bounds(text, BOUND)
    except Refused:
        yield "refused by NuSMV"
        return
    for spec, expected in zip(model.specs, bounds, strict=True):
        # NuSMV 2.5 has no monitors, so its bounds differ on atoms that read an input.
        if any(atom.reads for atom in atoms(spec.formula)):
            continue
        found = our_least_bound(model, spec)
        if expected is not None and (found is None or found > expected) and has_past(spec):
            # Its BMC refutes `TRUE U Y TRUE` at k = 0, which its own BDD engine proves. The reference decides.
            by_bound = counterexamples_by_bound(explore(model), spec.formula, Budget(50_000))
            assert next(islice(by_bound, expected, None)) is None, spec.text
            yield "false counterexample from NuSMV"
        else:
            assert found == expected, f"{spec.text}: k = {found}, but NuSMV has {expected}"
            yield describe_bound(expected)


def has_past(spec):
    return any(isinstance(node, PAST_OPERATORS) for node in subformulas(spec.formula))


def nusmv_verdicts(nusmv, text, model):
    """Each spec with NuSMV's verdict. CTL is left out under COMPASSION, which NuSMV honours for LTL alone."""
    if model.compassion and any(condition.reads for condition in model.justice):
        # Adding `COMPASSION (TRUE, TRUE)` to a model with `FAIRNESS running` leaves NuSMV 2.5 with no fair path.
        return []
    if any(condition.reads for pair in model.compassion for condition in pair):
        # NuSMV 2.7.0 gives wrong verdicts under a COMPASSION constraint that reads an input.
        return []
    by_kind = {kind: iter(nusmv.verdicts(text, kind)) for kind in {spec.kind for spec in model.specs}}
    return [(spec, next(by_kind[spec.kind])) for spec in model.specs if spec.kind != "ctl" or not model.compassion]


def explicit_against_nusmv(nusmv, text):
    model = read(text)
    graph = explore(model)
    try:
        verdicts = nusmv_verdicts(nusmv, text, model)
    except Refused:
        yield "refused by NuSMV"
        return
    for spec, expected in verdicts:
        assert true_verdict(graph, spec) == expected, f"{spec.text}: NuSMV says {expected}"
        yield f"{spec.kind} {expected}".lower()


def engines_against(model, verdicts, engines, timeout=SECONDS, **options):
    for engine in engines:
        checker = Checker(model, Options(engine=engine, timeout=timeout, **options))
        for spec, expected in verdicts:
            result = checker.check(spec)
            assert result.verdict != str(not expected).lower(), f"{spec.text}: {engine} says {result.verdict}"
            assert result.verdict != "true" or result.proof, spec.text
            yield f"{engine} {spec.kind} {result.verdict}"


def engines_against_explicit(text, engines, **options):
    model = read(text)
    graph = explore(model)
    yield from ["dead end"] * (not all(graph.steps)) + ["fairness"] * bool(model.justice or model.compassion)
    yield from engines_against(model, [(spec, true_verdict(graph, spec)) for spec in model.specs], engines, **options)


def engines_against_nusmv(nusmv, text, engines, **options):
    model = read(text)
    try:
        verdicts = nusmv_verdicts(nusmv, text, model)
    except Refused:
        yield "refused by NuSMV"
        return
    yield from engines_against(model, verdicts, engines, **options)


def warnings_against_explicit(text):
    model = read(text)
    graph = explore(model)
    notices = {notice.kind: notice for notice in Checker(model).model_warnings()}
    assert ("no-initial-state" in notices) == (not graph.initial)
    if "dead-end-unsettled" not in notices:
        assert ("dead-end" in notices) == (not all(graph.steps))
    if "dead-end" in notices:
        replay(model, notices["dead-end"].trace)
        assert not graph.steps[graph.states.index(notices["dead-end"].trace.states[-1])]
    if graph.initial:
        assert ("no-fair-path" in notices) == (fair_counterexample(graph, Truth(False)) is None)
    return list(notices)


def printing_preserves_meaning(text):
    model = read(text)
    printed = print_model(model)
    reread = read(printed)
    Checker(reread)
    before, after = explore(model), explore(reread)
    assert behaviour(after) == behaviour(before), printed
    for spec, again in zip(model.specs, reread.specs, strict=True):
        verdict = true_verdict(before, spec)
        assert true_verdict(after, again) == verdict, printed
        if spec.kind == "ltl":
            assert true_least_bound(after, again)[0] == true_least_bound(before, spec)[0], printed
        yield f"{spec.kind} {verdict}".lower()


def behaviour(graph):
    """The initial states and the steps, without the variables' names."""
    states = [tuple(state.values()) for state in graph.states]
    steps = {(states[step.source], *step.inputs.values(), states[step.target]) for out in graph.steps for step in out}
    return {states[state] for state in graph.initial}, steps


def only_2_5_refuses(text, complaint):
    # Its grammar wants brackets round each argument of `count` that has an operator.
    line = re.search(r"line (\d+): at token .* syntax error", complaint)
    return "count(" in text.splitlines()[int(line[1]) - 1] if line else bool(ONLY_2_5_REFUSES.search(complaint))


def acceptance_against_nusmv(nusmv, text):
    try:
        Checker(read(text))
        ours = None
    except InputError as error:
        ours = error
    try:
        nusmv.run(text, "-dcx")
        theirs = None
    except Crashed:
        raise
    except Refused as error:
        theirs = error
    if ours is None and theirs is not None and only_2_5_refuses(text, str(theirs)):
        return ["only NuSMV 2.5 refuses"]
    if theirs is None and ours is not None and ONLY_WE_REFUSE.search(str(ours)):
        return ["only we refuse"]
    assert (ours is None) == (theirs is None), f"ours: {ours}; NuSMV's: {theirs}"
    return ["accepted" if ours is None else f"refused: {ours.diagnostic.category}"]


def walk_replays(text):
    """`walk` computes its trace with the circuit, and replays it with the evaluator."""
    model = read(text)
    try:
        trace = walk(model, 10)
    except InputError as error:
        assert "no initial state" in str(error) and not explore(model).initial
        return ["no initial state"]
    if trace.steps < 10:
        graph = explore(model)
        assert not graph.steps[graph.states.index(trace.states[-1])]
    return ["whole" if trace.steps == 10 else "dead end"]


def arithmetic_against_nusmv(nusmv, text):
    """Pins a `wide_arithmetic` model to one valuation, for NuSMV and the reader's folding to work out."""
    state = walk(read(text), 0, seed=len(text)).initial
    values = {name: f"({literal(value)})" for name, value in state.items()}
    expression = text.partition("result := ")[2].rstrip(";\n")
    defines = "".join(f"DEFINE {name} := {value};\n" for name, value in values.items())
    pinned = f"MODULE main\nVAR unused : boolean;\n{defines}INVARSPEC {expression} = result\n"
    model = read(pinned)
    assert true_verdict(explore(model), model.specs[0]), pinned
    try:
        assert nusmv.verdicts(pinned, "invar") == [True], pinned
    except Refused:
        return ["refused by NuSMV"]
    return [type(state["result"]).__name__]


def engines_under_interruption(text, engines):
    """Small models fit in one turn of the scheduler. A clock that jumps cuts engines off in mid-step all the same."""
    random, now = Random(text), 0.0

    def jumpy_clock():
        nonlocal now
        now += 0.2 if random.random() < 0.1 else 0.0001
        return now

    with ExitStack() as patches:
        patches.enter_context(mock.patch("kripke.deadline.monotonic", jumpy_clock))
        for module in pkgutil.walk_packages(bmc.__path__, "bmc."):
            if hasattr(importlib.import_module(module.name), "monotonic"):
                patches.enter_context(mock.patch(f"{module.name}.monotonic", jumpy_clock))
        return list(engines_against_explicit(text, engines, timeout=random.choice([1, 5, 100, 100])))


def auto_counterexamples(text):
    """A prefix from the default engine goes on into a fair path. With no dead end, bounded search has none shorter."""
    model = read(text)
    graph = explore(model)
    for spec in model.specs:
        result = Checker(model, Options(timeout=SECONDS)).check(spec)
        if result.verdict != "false":
            continue
        if result.trace.loop_start is None:
            assert graph.states.index(result.trace.states[-1]) in FairPaths(graph).fair, spec.text
            yield "prefix"
        if all(graph.steps) and all(notice.kind != "not-shortest" for notice in result.warnings):
            least, _ = true_least_bound(graph, spec)
            assert least is None or result.bound <= least, f"{spec.text}: k = {result.bound}, not {least}"
            yield describe_bound(result.bound)
