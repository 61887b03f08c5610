"""An index spares a walk through a fact's keys, and changes no answer. The rules are model-written."""

import random

import pytest

import planproof
from translator.compile.data import store
from translator.compile.data.evaluator import Evaluator
from translator.simulate.states import table
from translator.simulate.states.evaluation import Evaluation

HEAD = """
version: 2
allow: [missing arguments]
fails: text = "Error"
actions: ["put(id, x)", "mark(id, x)", "drop(id)", "use(id, x)", "fetch(id)", sync]
facts:
  row(id): record
  cost(id): value
  pair(id, x): value
  live(id):
on_result:
  put: ["row(id) = {id: id, x: x}", live(id), "pair(id, x) = x"]
  mark: cost(id) = x
  drop: [not row(id), not live(id), not cost(id)]
  fetch: cost(id) = result
  sync: cost(each.id) = each.x for each in result
"""
INDEXED = [
    "id in live",
    "len(live) < 5 + x",
    'occurs_in("customer" + text(x), live)',
    "sum(values(cost)) < 9",
    "max(values(cost)) - min(values(cost)) <= x",
    "sum(r.x for r in values(row) if r.x > 1) < 9",
    "count(r for r in values(row) if r.x < 2) < 3",
    "count(r for r in values(row) if r.id = id) < 1",
    "r.x + 1 <= x or x + 1 <= r.x for r in values(row) if r.id != id",
    "not any(x < r.x and not r.x >= x + 2 for r in values(row))",
    "cost(k) <= x for k in live if defined(cost(k))",
    "len([k for k in pair if k[1] = x]) < 2",
    "x in values(pair)",
]
OTHERS = [
    "[r.id for r in values(row) if r.x >= x][0] = id",
    "any(r.x = x or r.id = id for r in values(row))",
    "any(any(cost(k) = 1 for k in [id]) for k in live)",
    "any(any(cost(k) = x for x in [1, 2]) and k != id for k in live)",
    "any(cost(a) > cost(b) for a in live, b in live if a != id)",
    "any(r.x < x for r in values(row) if r.x != null)",
    "any(r.x = 1 and count(mark) = 2 for r in values(row))",
]
OVER_TIME = ["always sum(values(cost)) < 9", "always count(k for k in live if default(cost(k), 0) = 2) < 2"]


def policy(*conditions, over_time=()):
    rules = [f"  rule {at}:\n    use: >\n      {each}\n" for at, each in enumerate(conditions)]
    rules += [f"  over time {at}: {each}\n" for at, each in enumerate(over_time)]
    return planproof.load_domain(f"{HEAD}rules:\n{''.join(rules)}")


def call(name, result="ok", **arguments):
    return {"name": name, "arguments": arguments, "result": result}


def random_run(seed):
    rng = random.Random(seed)
    ids = ["a customer1.", "customer2", "my customer10", "b", "c", "d"] + [7, True] * (seed % 3 == 0)
    values = [0, 1, 1.5, 2, 2, 3] + ["2", None, True, False, [1]] * (seed % 2)
    run = []
    for name in rng.choices(["put", "mark", "drop", "use", "fetch", "sync"], [5, 4, 2, 4, 1, 1], k=24):
        key, x = rng.choice(ids), rng.choice(values)
        arguments = {"drop": {"id": key}, "fetch": {"id": key}, "sync": {}}.get(name, {"id": key, "x": x})
        result = {"fetch": 2, "sync": [{"id": key, "x": 1}]}.get(name, "ok")
        run.append(call(name, "Error" if rng.random() < 0.1 else result, **arguments))
    return run


def index_from(monkeypatch, keys):
    monkeypatch.setattr(table, "FEWEST_INDEXED", keys)
    monkeypatch.setattr(store, "FEWEST_INDEXED", keys)


def guarded(domain, run):
    guard, found = domain.guard(), []
    for each in run:
        decisions = guard.check({key: each[key] for key in ("name", "arguments")}), guard.record(each)
        found.append([[each.rule for each in decision.failures] for decision in decisions])
    return found


@pytest.mark.parametrize("seed", range(6))
def test_an_index_changes_no_decision_of_the_guard(seed, monkeypatch):
    domain, run = policy(*INDEXED, *OTHERS), random_run(seed)
    index_from(monkeypatch, 10**9)
    walked = guarded(domain, run)
    index_from(monkeypatch, 1)
    assert guarded(domain, run) == walked


@pytest.mark.parametrize("rule", [*INDEXED, *OTHERS, *OVER_TIME])
def test_an_index_changes_no_verdict(rule, monkeypatch):
    domain = policy(over_time=[rule]) if rule in OVER_TIME else policy(rule)
    for seed in range(3):
        run = random_run(seed)
        index_from(monkeypatch, 10**9)
        # Only the first failure is the checker's, so all but the last are left out.
        refused = [at for at, (_, broken) in enumerate(guarded(domain, run)) if broken and run[at]["name"] == "use"]
        run = [each for at, each in enumerate(run) if at not in refused[:-1]]
        walked = domain.verify(run)
        index_from(monkeypatch, 1)
        indexed = domain.verify(run)
        assert indexed.verdict == walked.verdict != "unknown"
        assert (indexed.failure and indexed.failure.step) == (walked.failure and walked.failure.step)


@pytest.mark.parametrize("unknown", [{"name": "fetch", "arguments": {"id": "k3"}}, {"name": "sync", "arguments": {}}])
@pytest.mark.parametrize("rule", ["sum(values(cost)) < 99", "cost(k) <= x for k in live"])
def test_an_index_does_not_hide_a_result_that_is_not_known(rule, unknown):
    run = [call(name, id=f"k{number}", x=1) for number in range(20) for name in ("put", "mark")]
    use, domain = call("use", id="k0", x=1), policy(rule)
    assert domain.verify([*run, use]).verdict == "valid"
    assert domain.verify([*run, use, {"action": unknown["name"], "arguments": unknown["arguments"]}, use]).verdict == (
        "unknown"
    )


def counting(monkeypatch, evaluator):
    counted, value = [], evaluator.value
    monkeypatch.setattr(evaluator, "value", lambda *arguments: counted.append(1) or value(*arguments))
    return counted


def test_a_check_evaluates_no_more_for_more_keys(monkeypatch):
    guard, counted, efforts = policy(*INDEXED).guard(), counting(monkeypatch, Evaluation), []
    for numbers in (range(20), range(20, 100)):
        for number in numbers:
            guard.record(call("put", id=f"k{number}", x=-number))
            guard.record(call("mark", id=f"k{number}", x=0))
        guard.record(call("use", id="k1", x=-1000))
        counted.clear()
        guard.check({"name": "use", "arguments": {"id": "k1", "x": 0}})
        efforts.append(len(counted))
    assert 0 < efforts[1] <= efforts[0]


def test_a_log_takes_evaluations_in_proportion_to_its_length(monkeypatch):
    domain = policy("r.x != x + 0.5 for r in values(row)", over_time=["always sum(r.x for r in values(row)) >= 0"])
    counted, efforts = counting(monkeypatch, Evaluator), []
    for size in (40, 160):
        counted.clear()
        run = [call(name, id=f"k{number}", x=number) for number in range(size) for name in ("put", "use")]
        assert domain.verify(run).verdict == "valid"
        efforts.append(len(counted))
    assert efforts[1] < 4 * efforts[0]


def test_a_refusal_names_the_item_and_the_fact_as_they_were_written():
    guard = policy("r.x != x for r in values(row)", "sum(values(cost)) < 20").guard()
    for number in range(30):
        guard.record(call("put", id=f"k{number}", x=number))
        guard.record(call("mark", id=f"k{number}", x=1))
    feedback = guard.check({"name": "use", "arguments": {"id": "k1", "x": 25}}).feedback()
    assert '"k25"' in feedback
    assert "sum(values(cost)) is 30, and must be less than 20" in feedback
