"""Work grows in step with the problem. It is counted here, never timed."""

import pytest

import planproof
from benchmarks import workloads
from benchmarks.uncertain_plans import rollout
from bmc.circuit.simulation import Simulation
from bmc.engines.only_run import _Walker


@pytest.mark.parametrize("plan", [workloads.one_tall_tower, workloads.random_towers])
@pytest.mark.parametrize(("evaluator", "method"), [(_Walker, "_value"), (Simulation, "value")])
def test_a_plan_step_costs_what_it_changes(plan, evaluator, method, monkeypatch):
    evaluate, counts = getattr(evaluator, method), []

    def counted(self, node):
        counts[-1] += 1
        return evaluate(self, node)

    monkeypatch.setattr(evaluator, method, counted)
    if evaluator is Simulation:
        monkeypatch.setattr("planproof.plans.verdict.walk_only_run", lambda *_: None)
    for steps in (300, 1200):
        counts.append(0)
        result = planproof.verify(plan(steps))
        assert result.verdict == "valid"
        assert {row.decided_by for row in result.bounds} == {"simplification"}
    assert 3 * counts[0] < counts[1] < 6 * counts[0]


@pytest.mark.parametrize("spec", ["G (cell[63] -> F cell[0])", "G (cell[5] -> O (cell[3] & Y O cell[2]))"])
def test_each_bound_adds_as_many_clauses_as_the_last(spec):
    (result,) = planproof.check(workloads.SHIFT_REGISTER, ltl=spec, engine="bmc", bound=40).specs
    sizes = [row.clauses for row in result.bounds]
    assert sizes[40] - sizes[30] == sizes[30] - sizes[20] > 0


@pytest.mark.parametrize("flawed", [False, True])
def test_a_long_plan_with_unknown_facts_encodes_only_what_each_step_changes(flawed):
    small, large = (planproof.verify(rollout(servers, flawed)) for servers in (15, 60))
    assert small.verdict == large.verdict == ("invalid" if flawed else "valid")
    # Four times the steps and the facts. A whole frame for each step would be sixteen times the clauses.
    assert large.bounds[-1].clauses < 8 * small.bounds[-1].clauses
