"""Constraints, uncertain starts and outcomes, from PDDL text to verdict, against their definitions."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from kripke.text.source import Source
from tests.support.formats import outcome
from translator import pddl
from translator.task import Task

LAMPS = ["a", "b", "c", "d"]
DOMAIN = pddl.read_domain(
    Source("""(define (domain lamps) (:constants a b c d) (:predicates (lit ?x))
        (:action on :parameters (?x) :effect (lit ?x))
        (:action off :parameters (?x) :effect (not (lit ?x)))
        (:action kick :parameters (?x) :effect (oneof (lit ?x) (and))))""")
)
MEANINGS = {
    "always": lambda p, q: all(p),
    "sometime": lambda p, q: any(p),
    "at end": lambda p, q: p[-1],
    "at-most-once": lambda p, q: sum(now and not before for before, now in zip([False, *p], p, strict=False)) <= 1,
    "sometime-after": lambda p, q: all(any(q[at:]) for at in range(len(p)) if p[at]),
    "sometime-before": lambda p, q: all(any(q[:at]) for at in range(len(p)) if p[at]),
}
lamps = st.sampled_from(LAMPS)
literals = st.tuples(lamps, st.booleans())
clauses = st.tuples(st.sampled_from(["oneof", "or"]), st.lists(literals, min_size=1, max_size=5, unique=True))


def written(literal):
    return f"(lit {literal[0]})" if literal[1] else f"(not (lit {literal[0]}))"


def starts(stated, unknown, known):
    opened = sorted((unknown | {lamp for _, members in known for lamp, _ in members}) - stated)
    for bits in product([False, True], repeat=len(opened)):
        state = stated | {lamp for lamp, bit in zip(opened, bits, strict=True) if bit}
        counts = [(kind, sum((lamp in state) == sign for lamp, sign in members)) for kind, members in known]
        if all(count == 1 if kind == "oneof" else count >= 1 for kind, count in counts):
            yield state


def successors(state, action, lamp):
    return {"on": [state | {lamp}], "off": [state - {lamp}], "kick": [state | {lamp}, state]}[action]


@settings(max_examples=settings().max_examples // 2)
@given(
    stated=st.frozensets(lamps, max_size=2),
    unknown=st.frozensets(lamps, max_size=1),
    known=st.lists(clauses, max_size=2),
    wrapped=st.booleans(),
    plan=st.lists(st.tuples(st.sampled_from(["on", "off", "kick"]), lamps), max_size=5),
    first=literals,
    second=literals,
)
def test_verdicts_agree_with_the_definitions(stated, unknown, known, wrapped, plan, first, second):
    unknown -= stated
    runs = [[start] for start in starts(stated, unknown, known)]
    for step in plan:
        runs = [[*run, state] for run in runs for state in successors(run[-1], *step)]
    init = [f"(lit {lamp})" for lamp in sorted(stated)] + [f"(unknown (lit {lamp}))" for lamp in sorted(unknown)]
    init += [f"({kind} {' '.join(map(written, members))})" for kind, members in known]
    init_text = f"(and {' '.join(init)})" if wrapped else " ".join(init)
    steps = pddl.read_plan(Source("".join(f"({action} {lamp})" for action, lamp in plan)))
    for modality, holds in MEANINGS.items():
        operands = written(first) + (written(second) if modality.startswith("sometime-") else "")
        text = f"(define (problem p) (:init {init_text}) (:goal (and)) (:constraints ({modality} {operands})))"
        found = outcome(Task(DOMAIN, pddl.read_problem(Source(text), DOMAIN), steps))
        kept = [holds(*[[(lamp in state) == sign for state in run] for lamp, sign in (first, second)]) for run in runs]
        expected = "unknown" if not runs else "valid" if all(kept) else "rule"
        assert (found if isinstance(found, str) else found[0]) == expected, text


def test_constraints_of_the_domain_and_under_forall():
    domain = pddl.read_domain(
        Source("""(define (domain d) (:types door) (:predicates (open ?d) (checked ?d))
            (:constraints (forall (?d - door) (and (sometime-before (open ?d) (checked ?d)))))
            (:action check :parameters (?d) :effect (checked ?d))
            (:action open :parameters (?d) :effect (open ?d))
            (:action barge :parameters (?d) :effect (and (open ?d) (checked ?d))))""")
    )
    problem = pddl.read_problem(Source("(define (problem p) (:objects x y - door box) (:goal (and)))"), domain)
    for plan, expected in [
        ("(open box) (check x) (open x)", "valid"),
        ("(check x) (open y)", ("rule", 2)),
        ("(barge x)", ("rule", 1)),
    ]:
        assert outcome(Task(domain, problem, pddl.read_plan(Source(plan)))) == expected
    assert domain.rules[0].name == "(sometime-before (open ?d) (checked ?d))"
