"""Random plans that branch: the checker beside brute force, and beside NuSMV on the model that it writes."""

import os
from collections import Counter
from random import Random

import pytest

from planproof.plans.branching import verdict
from planproof.plans.verification import verify
from tests.support.branching import failure_kinds, random_task
from translator import taskfile

SEEDS = range(600 if os.environ.get("HYPOTHESIS_PROFILE") == "long" else 60)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_verdict_is_that_of_brute_force(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(verdict, "_FEW_MOVES", 0)
    task = random_task(Random(seed))
    result, kinds = verify(task), failure_kinds(task)
    assert result.verdict == ("invalid" if kinds else "valid")
    assert not kinds or result.failure.kind in kinds


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_nusmv_judges_the_written_model_alike(seed, nusmv):
    result = verify(random_task(Random(seed)))
    safe, *ends = nusmv.verdicts(result.to_smv())
    assert safe == (result.valid or result.failure.kind == "endless")
    assert not safe or all(ends) == result.valid


def test_a_plan_is_written_back_as_it_was_read():
    for seed in SEEDS:
        task = taskfile.task_from_data(random_task(Random(seed)))
        again = taskfile.task_from_data(taskfile.task_to_data(task))
        assert again.flow == task.flow
        assert [step.action for step in again.plan] == [step.action for step in task.plan]


def test_the_seeds_cover_each_failure_and_verdicts_that_hang_on_fairness():
    seen = Counter()
    for seed in SEEDS:
        task = random_task(Random(seed))
        kinds, has_agents = failure_kinds(task), "agents" in str(task["plan"])
        seen.update(kinds or ["valid with agents" if has_agents else "valid"])
        for action in task["actions"].values():
            for effect in action["effects"]:
                if isinstance(effect, dict):
                    effect.get("then", [effect])[0]["fair"] = False
        seen["by fairness"] += not kinds and bool(failure_kinds(task))
    wanted = ("valid", "valid with agents", "by fairness", "endless", "deadlock", "rule", "goal", "precondition")
    assert all(seen[kind] >= 2 for kind in wanted), seen
