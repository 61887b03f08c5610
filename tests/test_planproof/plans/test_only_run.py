"""The walk through a plan's only run, against the search on its circuit."""

import pytest
from hypothesis import given

from benchmarks.plan_scaling import fleet
from benchmarks.workloads import one_tall_tower, random_towers
from bmc.checker import Checker
from bmc.engines.only_run import walk_only_run
from bmc.options import Options
from planproof.plans.verification import verify
from planproof.testing.tasks import planning_tasks
from translator.compile import compile_task


def walked(compiled):
    return walk_only_run(compiled.model, compiled.spec, compiled.sequencer.stage, compiled.horizon)


def compiled_from(given):
    return compile_task(verify(given).task)


@given(planning_tasks(max_rules=1))
def test_the_verdict_and_the_run_are_those_of_the_circuit(task):
    compiled = compile_task(task)
    if (answer := walked(compiled)) is not None:
        searched = Checker(compiled.model, Options("exhaustive", confirm=False)).check(compiled.spec)
        assert (answer.verdict, answer.trace) == (searched.verdict, searched.trace)


@pytest.mark.parametrize("make", [one_tall_tower, random_towers])
def test_a_long_sequence_is_walked(make):
    assert walked(compiled_from(make(400))).verdict == "true"


def test_a_model_with_several_runs_is_not_walked():
    assert walked(compiled_from(fleet(2))) is None


def test_the_walk_gives_up_where_each_step_would_read_a_rule_for_each_object():
    task = fleet(150) | {"unknown": [], "initial": ["stale(_)"]}
    assert walked(compiled_from(task)) is None
    assert verify(task).valid
