"""Random numeric and timed tasks: the checker, the simulator and the definitions must agree."""

from collections import Counter
from random import Random

import pytest

from planproof import verify
from tests.support.timed_tasks import expected, files, random_case


def compare(seed, timed):
    case = random_case(Random(seed), timed)
    domain, problem, plan = files(case)
    result, (kind, number) = verify(plan, domain=domain, problem=problem), expected(case)
    context = f"seed {seed}\n{domain}{problem}{plan}{result.feedback()}"
    assert result.confirmed_by == "simulation", context
    failure = result.failure
    if kind == "valid":
        assert (result.verdict, result.metric) == (kind, number), context
    elif failure is not None and failure.kind == "rule" and kind != "rule":
        # A constraint may break before the failure that the definitions find, which look at constraints last.
        assert expected(case._replace(goal=("and",)))[0] != "valid", context
        assert number is None or failure.time is None or failure.time <= number, context
    else:
        assert failure is not None and failure.kind == kind, context
        assert kind != "precondition" or (failure.step if failure.time is None else failure.time) == number, context
    return kind if failure is None or failure.phase not in ("interference", "over all") else failure.phase


@pytest.mark.parametrize(("timed", "further"), [(False, ()), (True, ("interference", "over all"))])
def test_verdicts_times_and_metrics_follow_the_definitions(timed, further):
    seen = Counter(compare(seed, timed) for seed in range(250))
    assert all(seen[kind] >= 3 for kind in ("valid", "precondition", "goal", "rule", *further)), seen
