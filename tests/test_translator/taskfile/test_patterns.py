"""Each pattern's formula against its description, on every short run."""

from itertools import product

import pytest

from ltl.formula import Atom
from ltl.semantics import holds_on_finite_trace
from tests.support.formats import outcome, shop
from translator.patterns import Pattern, recognise
from translator.task import Did, Fact

KINDS = ["always", "never", "eventually", "at most once"]
PARTS = list(product([Fact("p"), Did("p")], [None, Fact("a"), Did("a")], [None, Fact("u"), Did("u")]))


def runs(atoms, length):
    """No step leads to the first state."""
    for bits in product([False, True], repeat=len(atoms) * length):
        run = [dict(zip(atoms, bits[at::length], strict=True)) for at in range(length)]
        if not any(value for atom, value in run[0].items() if isinstance(atom, Did)):
            yield run


def described(kind, subject, after, until, run):
    """Step i happens at time i - 1/2, and state i holds at time i."""

    def time(atom, position):
        return position - 0.5 * isinstance(atom, Did)

    for opened in [at for at, state in enumerate(run) if state[after]] if after else [0]:
        closings = [time(until, at) for at in range(opened, len(run)) if until and run[at][until]]
        first = opened + (after is not None and isinstance(subject, Did))
        seen = [run[at][subject] for at in range(first, len(run)) if time(subject, at) < min(closings, default=99)]
        stretches = sum(now and not before for before, now in zip([False, *seen], seen, strict=False))
        times = sum(seen) if isinstance(subject, Did) else stretches
        if not {"always": all(seen), "never": not any(seen), "eventually": any(seen), "at most once": times <= 1}[kind]:
            return False
    return True


def pattern_of(kind, parts):
    return Pattern(kind, *[part and Atom(part) for part in parts])


@pytest.mark.parametrize("kind", KINDS)
def test_a_pattern_means_what_the_docs_say(kind):
    for parts in PARTS:
        atoms = [part for part in parts if part]
        formula = pattern_of(kind, parts).formula()
        for run in runs(atoms, 3 if len(atoms) == 3 else 4):
            path = [{atom for atom, value in state.items() if value} for state in run]
            assert holds_on_finite_trace(formula, path) == described(kind, *parts, run), (parts, run)


@pytest.mark.parametrize("kind", KINDS)
def test_a_pattern_is_recognised_from_its_formula(kind):
    for parts in PARTS:
        pattern = pattern_of(kind, parts)
        assert recognise(pattern.formula()) == pattern


@pytest.mark.parametrize("kind", KINDS)
def test_counts_and_deadlines_are_recognised(kind):
    for parts, number in product(PARTS, (2, 5)):
        plain = pattern_of(kind, parts)
        counted = [plain._replace(times=number)] * (kind in ("eventually", "at most once"))
        bounded = [plain._replace(within=number)] * (kind != "at most once" and not plain.until)
        for pattern in counted + bounded:
            found = recognise(pattern.formula())
            assert repr(found.formula()) == repr(pattern.formula())
            assert number in (found.times, found.within)


@pytest.mark.parametrize(
    ("rule", "plan", "expected"),
    [
        (
            "never deploy(service, prod) before deploy(service, staging)",
            "deploy(api, staging), deploy(api, prod)",
            "valid",
        ),
        (
            "never deploy(service, prod) before deploy(service, staging)",
            "deploy(web, staging), deploy(api, prod)",
            ("rule", 2),
        ),
        ("never running(api, prod) before deploy(api, prod)", "deploy(api, prod)", "valid"),
        ("never deploy(api, prod) before running(api, prod)", "deploy(api, prod)", ("rule", 1)),
        ("at most once deploy(_, prod)", "deploy(api, prod), deploy(web, prod)", ("rule", 2)),
        ("at most once deploy(service, prod)", "deploy(api, prod), deploy(web, prod)", "valid"),
        ("eventually wait after deploy", "wait, deploy(api, prod)", ("rule", None)),
        ("never build(s) for s in service if s != api", "build(api), build(web)", ("rule", 2)),
        ("always (wait -> X build)", "wait, build(api)", "valid"),
        ("G (wait -> X build)", "wait", ("rule", None)),
        ("not wait U build", "deploy(api, prod)", ("rule", None)),
        ("not wait W build", "deploy(api, prod)", "valid"),
        ("never built(api)", "wait", ("rule", 0)),
        ("at end wait", "wait, build(api)", ("rule", None)),
    ],
)
def test_rules_from_text_to_verdict(rule, plan, expected):
    assert outcome(shop(f"initial: built(_)\nrules: {rule}\nplan: [{plan}]")) == expected
