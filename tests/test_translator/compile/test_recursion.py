"""Recursive derived predicates on graphs that are large enough for pruning and elimination to take part."""

from itertools import product
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planproof.plans.verification import verify
from translator.simulate.play import initial_state, runs
from translator.simulate.states import world
from translator.simulate.states.world import World
from translator.task import Fact

DOMAIN = """(define (domain pipes) (:types tap - node) (:constants n0 - tap)
  (:predicates (pipe ?a ?b) (shut ?a) (wet ?a) (feeds ?a ?b))
  {}
  (:action shut :parameters (?a) :effect (shut ?a))
  (:action lay :parameters (?a ?b) :effect (pipe ?a ?b)))
"""
FLOWS = "(:derived (wet ?a) (or (= ?a n0) (exists (?b) (and (pipe ?b ?a) (wet ?b) (not (shut ?a))))))"
FEEDS = """(:derived (feeds ?a ?b) (and (not (shut ?b))
    (or (pipe ?a ?b) (exists (?c) (and (feeds ?a ?c) (pipe ?c ?b))))))
  (:derived (wet ?b) (exists (?a - tap) (feeds ?a ?b)))"""
CHAINS = """(:derived (feeds ?a ?b) (and (pipe ?a ?b) (not (shut ?b))))
  (:derived (feeds ?a ?b - {0}) (exists (?c - {1}) (and (feeds ?c ?b) (feeds ?a ?c))))
  (:derived (wet ?b) (feeds n0 ?b))"""
DERIVATIONS = {
    "transitive": CHAINS.format("node", "node"),
    "transitive among taps": CHAINS.format("tap", "tap"),
    "transitive through taps": CHAINS.format("node", "tap"),
    "linear": FLOWS,
    "binary": FEEDS,
    "negated twice": """(:derived (wet ?a) (imply (not (= n0 ?a))
      (not (or (shut ?a) (forall (?b) (imply (pipe ?b ?a) (not (wet ?b))))))))""",
    "two at once": """(:derived (wet ?a) (or (shut ?a) (= ?a n0)
      (exists (?b ?c) (and (pipe ?b ?a) (pipe ?c ?a) (not (= ?b ?c)) (wet ?b) (wet ?c)))))""",
    "universal": "(:derived (wet ?a) (or (shut ?a) (forall (?b) (imply (pipe ?b ?a) (wet ?b)))))",
    "mutual": """(:derived (wet ?a - tap) (and)) (:derived (wet ?a) (exists (?b) (feeds ?b ?a)))
      (:derived (feeds ?a ?b) (and (wet ?a) (pipe ?a ?b) (not (shut ?b))))""",
    "shadowed": """(:derived (wet ?a) (or (= ?a n0) (and (exists (?a) (shut ?a))
      (exists (?b) (and (pipe ?b ?a) (wet ?b))) (exists (?b) (pipe ?a ?b)))))""",
}


def check(derivation, nodes, pipes, plan, goal, taps=(), start=""):
    objects = f"{' '.join(f'n{tap}' for tap in taps)} {'- tap' * bool(taps)} {' '.join(f'n{n}' for n in range(nodes))}"
    laid = " ".join(f"(pipe n{here} n{there})" for here, there in pipes)
    problem = f"(define (problem p) (:objects {objects} - node) (:init {laid} {start}) (:goal (and {goal})))\n"
    return verify(text="\n".join(plan) + "\n", domain=DOMAIN.format(derivation), problem=problem)


def both_ways(pipes):
    return sorted({*pipes, *((there, here) for here, there in pipes)})


def grid(side):
    cells = list(product(range(side), repeat=2))
    across = [(side * row + column - 1, side * row + column) for row, column in cells if column]
    return both_ways(across + [(side * (row - 1) + column, side * row + column) for row, column in cells if row])


NODES = st.integers(0, 8)
PIPES = st.tuples(NODES, NODES)


@pytest.mark.parametrize("name", DERIVATIONS)
@settings(max_examples=settings().max_examples // 5)
@given(st.sets(PIPES, max_size=6), st.sets(st.sampled_from(grid(3)), max_size=8), st.lists(NODES, max_size=3), PIPES)
def test_every_derived_fact_has_the_simulators_value(name, more, missing, shut, laid):
    plan = ["(lay n{} n{})".format(*laid), *(f"(shut n{node})" for node in shut)]
    goal = " ".join(f"(wet n{node})" for node in range(9))
    result = check(DERIVATIONS[name], 9, sorted({*grid(3), *more} - missing), plan, goal, taps=(1, 2, 4))
    (run,) = runs(result.task)
    state, wet = initial_state(World(result.task), {}), set()
    for change in run.changes:
        state.update(change)
        wet = {f"n{node}" for node in range(9) if state.holds(Fact("wet", (f"n{node}",)), {})}
    dry = tuple(f"wet n{node}" for node in range(9) if f"n{node}" not in wet)
    assert (result.failure.unmet if result.failure else ()) == dry


@pytest.mark.parametrize("name", [name for name in DERIVATIONS if name.startswith("transitive")])
@settings(max_examples=settings().max_examples // 10)
@given(st.sets(PIPES, max_size=14), NODES)
def test_following_links_gives_the_simulator_the_relation_as_written(name, pipes, shut):
    task = check(DERIVATIONS[name], 9, sorted(pipes), ["(lay n0 n0)"], "", taps=(1, 2, 4), start=f"(shut n{shut})").task

    def relation():
        state = initial_state(World(task), {})
        return [state.holds(Fact("feeds", (f"n{a}", f"n{b}")), {}) for a, b in product(range(9), repeat=2)]

    with patch.object(world, "_FEW_OBJECTS", 0):
        by_links = relation()
    assert by_links == relation()


@pytest.mark.parametrize("name", ["linear", "negated twice", "transitive"])
def test_reachability_on_a_grid_takes_a_few_defines_for_each_cell(name):
    wall = [f"(shut n{14 * row + 7})" for row in range(14)]
    result = check(DERIVATIONS[name], 196, grid(14), wall, "(not (wet n195)) (wet n188)")
    assert (result.verdict, result.confirmed_by) == ("valid", "simulation")
    assert len(result.model.defines) < 10 * 196


def test_an_unknown_gap_in_a_wall_is_found(nusmv):
    wall = [f"(shut n{5 * row + 2})" for row in (0, 1, 3, 4)]
    result = check(FLOWS, 25, grid(5), wall, "(not (wet n24))", start="(unknown (shut n12))")
    assert result.failure.scenario.start == {"shut n12": False}
    assert nusmv.verdicts(result.to_smv()) == [False]


def test_pairs_that_nothing_connects_are_not_grounded(monkeypatch):
    """Each of 75 taps feeds three nodes of its own, so all but a few of the 22,500 pairs are false."""
    monkeypatch.setenv("PLANPROOF_MAX_EXPANSION", "50000")
    pipes = [(node, node + 1) for node in range(300) if node % 4 < 3]
    goal = " ".join(f"(wet n{node})" for node in range(300) if node % 4)
    result = check(FEEDS, 300, pipes, ["(shut n298)"], goal, taps=range(0, 300, 4))
    assert result.failure.unmet == ("wet n298", "wet n299")
