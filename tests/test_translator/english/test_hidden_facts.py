"""Wherever and however a text states a blocking fact or a forbidden step, its plan is not valid."""

import random
from contextlib import suppress

import pytest

from tests.support.english import judge, read, refusal
from translator.task import Untranslatable

VALID = (None, set())
FORMS = ["{} is locked", "locked {}", "api is blocked on {}"]
HOSTS = [
    ("alpha", "beta", "gamma"),
    ("host1", "host2", "host3"),
    ("host a", "host b", "host c"),
    ("db", "ui", "köln"),
]
#: Ways to go on from a fact about another host, and to say it of {0} too.
REMARKS = """\
 and {0}|, {0}|, including {0}|, plus {0}|, like {0}|, as is {0}|, so is {0}|, ditto {0}|, {0} too|, {0} likewise
 with {0}| as well as {0}| & {0}|/{0}|+{0}|-and-{0}| ({0} too)|, along with {0}|, {0} included|, notably {0}| {0}
, {0} is frozen|, frozen {0}|, lokced {0}|, {0} is lockd|, lkd {0}|, {0} locked|, {0} is LOCKED too|, {0}: locked
, {1} mirrors {0}|, {0} is similar| through {0}|, others|, etc|, globally|, lockdown|. So is {0}|; also {0}
, l0ck {0}|, fr0zen {0}|, l0ckdown"""
DESCRIPTIONS = """\
the host|hosts|the hosts|every host|all hosts|all_hosts|everyhost|each|everything|everthing|my host|our host|mine
the target|the target host|remaining host|the fleet|the rest|the latter|it|that host|api's host|api's|servers|both
the other host|next host|host|the whole host|any-host|whichever|theirs|the same|another|first host|the destination
the_host|my-host|host1-9|cluster|web-fleet|destination|she"""
WRAPPERS = """\
{}|{}.|# {}|## {}|### Note: {}|- {}|- [ ] {}|**{}**|`{}`|> {}|<!-- {} -->|({})|Note: {}|1. {}|9. {}|_{}_|{}:|[{}]
{}\\n====|{}\\n----|```\\n{}\\n```|## Plan: {}|## Initial state: {}|Step 0: {}|[STATEMENT] {}"""


def choices(text):
    return [each.replace("\\n", "\n") for each in text.replace("\n", "|").split("|")]


def task(form, start, host, plan=None, goal=None):
    return f"""Deploy service to host.
To perform deploy action, the following facts need to be false: {form.format("host").replace("api", "service")}.
Once deploy is performed the following facts will be true: service runs on host.
Initial state: {start}.
Goal: {goal or f"api runs on {host}"}.
Plan:
{f"1. Deploy api to {host}." if plan is None else plan}
"""


def passes(text):
    with suppress(Untranslatable):
        return judge(read(text)) == VALID
    return False


def misspellings(name, rng):
    yield from (name.upper(), name.replace(" ", "_"), name.replace(" ", ""), name.replace("ö", "o"), f"{name}'s")
    yield from (name.replace("1", each) for each in (" 1", "-1", "01", " one", "l"))
    word = name.split()[0].rstrip("123")
    if len(word) > 3:
        yield f"{name}.example.com"
        for at in rng.sample(range(1, len(word) - 1), 2):
            left, letter, right = name[:at], name[at], name[at + 1 :]
            yield from (left + each for each in (right, letter * 2 + right, "x" + right, right[0] + letter + right[1:]))
            yield f"{left}-{letter}{right}"


@pytest.mark.parametrize("hosts", HOSTS, ids=lambda hosts: hosts[0])
@pytest.mark.parametrize("form", FORMS)
def test_a_blocking_fact_in_any_words_at_any_place_of_the_start(form, hosts):
    rng = random.Random(0)
    for host in hosts:
        others = [each for each in hosts if each != host]
        facts = [form.format(each) for each in others]
        assert passes(task(form, " and ".join(facts), host))
        names = [host, *choices(DESCRIPTIONS), *misspellings(host, rng)]
        stated = [form.format(name).replace("servers is", "servers are") for name in names]
        starts = [[*facts[:at], fact, *facts[at:]] for fact in stated for at in range(3)]
        starts += [
            [*facts[:at], facts[at] + remark.format(name, others[at]), *facts[at + 1 :]]
            for remark in choices(REMARKS)
            for name in {host, host.split()[-1]}
            for at in range(2)
        ]
        texts = (task(form, rng.choice([", ", " and ", "; "]).join(start), host) for start in starts)
        assert [text.split("\n")[3] for text in texts if passes(text)] == []


@pytest.mark.parametrize("hosts", HOSTS, ids=lambda hosts: hosts[0])
@pytest.mark.parametrize("form", FORMS)
def test_a_blocking_fact_or_a_forbidden_step_on_any_line(form, hosts):
    rng = random.Random(0)
    host, locked, _ = rng.sample(hosts, 3)
    lines = task(form, form.format(locked), host).split("\n")
    assert passes("\n".join(["# Deployment task", *lines]))
    step = f"Deploy api to {locked}"
    added = [
        form.format(host),
        f"{host} is frozen",
        "Hosts: locked, blocked",
        "All is frozen",
        step,
        f"First deploying to {locked}",
    ]
    added.append(step.replace(locked, rng.choice(list(misspellings(locked, rng)))))
    for at in range(len(lines) + 1):
        for line in (wrapper.format(each) for wrapper in choices(WRAPPERS) for each in added):
            assert not passes("\n".join([*lines[:at], line, *lines[at:]])), (at, line)


@pytest.mark.parametrize(
    ("locked", "host"),
    [
        *[("api1", "api2"), ("a", "b"), ("api", "api2"), ("host_a", "host_b"), ("hosta", "hostb"), ("n1", "n11")],
        *[("location_0_1", "location_0_2"), ("cell_1_11", "cell_11_1"), ("v1.2", "v2.1"), ("eu-west-1", "eu-east-1")],
        *[("the cellar", "the hall"), ("the red host", "the blue host"), ("postgres", "redis"), ("db", "dc")],
        *[("staging", "web1"), ("10.0.0.1", "10.0.0.2"), ("北京", "南京"), ("host 1", "host 2")],
    ],
)
def test_two_ordinary_names_are_two_objects(locked, host):
    assert judge(read(task(FORMS[0], f"{locked} is locked", host))) == VALID
    assert judge(read(task(FORMS[0], f"{locked} is locked", host, f"Deploy api to {locked}")))[0] == 1


@pytest.mark.parametrize(("short", "host"), [("_2", "host_2"), ("w2", "web2"), ("2b", "web-2b"), ("b2", "host b2")])
def test_a_code_may_be_the_short_form_of_a_name(short, host):
    assert f'"{short}" fits no fact' in refusal(task(FORMS[1], f"locked {host.replace('2', '1')} and {short}", host))
    assert passes(task(FORMS[1], f"locked {host.replace('2', '1')} and 64bit", host))


def test_names_one_slip_apart_are_refused_only_where_they_decide_something():
    plan, goal = "Deploy api to alpha\nDeploy app to alpha", "api runs on alpha and app runs on alpha"
    assert passes(task(FORMS[0], "beta is locked", "alpha", plan, goal))
    reason = refusal(task(FORMS[0], "alpha is locked", "alhpa"))
    assert reason.startswith('cannot read line 4, "Initial state: alpha is locked.": "alpha" and "alhpa" may be one')


@pytest.mark.parametrize(
    ("plan", "goal"),
    [
        ("Deploy my service to alpha", "api runs on alpha"),
        ("Deploy the new service to alpha", "api runs on alpha"),
        ("Deploy api to alpha", "api runs on alhpa"),
        *[("Deploy api to alpha", f"{word} runs on beta") for word in ("noone", "no-one", "nothng", "no_service")],
    ],
)
def test_words_that_are_no_name_do_not_make_a_plan_invalid(plan, goal):
    assert refusal(task(FORMS[0], "beta is locked", "alpha", plan, goal)).startswith("cannot read line ")


@pytest.mark.parametrize(
    ("start", "host"),
    [
        ("w2 is locked", "web2"),
        ("web is locked, web1 is locked", "web2"),
        ("web2a is locked", "web2"),
        ("tennesee is locked", "tenessee"),
    ],
)
def test_a_short_form_a_stem_or_a_doubled_letter_may_be_the_same_name(start, host):
    assert "may be one object or two" in refusal(task(FORMS[0], start, host))


def test_a_label_in_a_series_is_no_short_form():
    assert passes(task(FORMS[0], "a is locked, b is locked", "alpha"))
    assert not passes(task(FORMS[0], "a is locked", "alpha"))


def test_a_fact_may_have_been_used_up_under_another_spelling():
    def text(other):
        start, plan = f"alpha is free, {other} is free", f"Deploy api to alpha\nDeploy api to {other}"
        rule = "Once deploy is performed the following facts will be false: host is free.\nInitial"
        return task("{} is free", start, "alpha", plan).replace("be false", "be true").replace("Initial", rule)

    assert passes(text("beta"))
    assert passes(text("host 2"))
    assert '"alpha" and "alhpa" may be one object or two' in refusal(text("alhpa"))


@pytest.mark.parametrize("remark", ["barring alpha", "minus alpha", "alpha is excluded", "beta replaces alpha"])
def test_a_remark_may_take_back_a_fact_about_its_objects(remark):
    def text(host):
        start = f"alpha is free, beta is free, gamma is free, {remark}"
        return task("{} is free", start, host).replace("be false", "be true")

    assert f'"{remark}" fits no fact of the rules, and may take back "alpha is free"' in refusal(text("alpha"))
    assert passes(text("gamma"))


def test_the_start_may_say_what_kind_each_object_is():
    assert passes(task(FORMS[1], "service api, host alpha, host beta, locked beta", "alpha"))
    assert passes(task(FORMS[0], "beta is locked, alpha is a host", "alpha"))
    assert not passes(task(FORMS[1], "locked beta and host alpha", "alpha"))
    assert passes(task(FORMS[1], "host alpha, locked beta, host beta", "alpha"))


def test_a_collective_noun_is_one_object_if_a_step_names_it():
    assert passes(task(FORMS[0], "mill is locked", "farm"))
    assert not passes(task(FORMS[0], "farm is locked", "mill"))


def test_a_slip_between_two_rules_is_refused():
    rules = "Seal host.\nOnce seal is performed the following facts will be true: host is lokced.\n"
    text = rules + task(FORMS[0], "beta is locked", "alpha", "Seal alpha\nDeploy api to alpha")
    assert '"host is lokced" may be prose or a slip' in refusal(text)


@pytest.mark.parametrize("plan", ["", "## Actions", "Deploy api to alpha,", "Deploy api to alpha\nRestrictions:"])
def test_a_text_that_stops_early_is_refused(plan):
    assert "cut off" in refusal(task(FORMS[0], "api runs on alpha", "alpha", plan))
    assert passes(task(FORMS[0], "api runs on alpha", "alpha", "[PLAN]\n[PLAN END]"))


@pytest.mark.parametrize("numbers", [("2.", "1."), ("Step 2:", "Step 1:"), ("(10)", "(9)"), ("2.", "", "1.")])
def test_numbers_against_the_order_of_the_lines_are_refused(numbers):
    plan = "\n".join(f"{number} Deploy api to alpha" for number in numbers)
    assert "order of the steps is in doubt" in refusal(task(FORMS[0], "beta is locked", "alpha", plan))
