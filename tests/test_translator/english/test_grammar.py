"""What the reader learns from rules, and the words that it refuses to take for a fact."""

import pytest

from kripke.text.diagnostics import InputError
from tests.support.english import judge, meaning, read, refusal


def task(
    listed="Ship box_a port_b.",
    needs="packed box_a and open port_b",
    gives="at box_a port_b",
    takes="packed box_a",
    initial="packed tea, open oslo and open lima",
    goal="at tea oslo",
    plan="ship tea oslo",
    name="ship",
):
    return f"""Here are the actions I can do
{listed}
To perform {name} action, the following facts need to be true: {needs}
Once {name} is performed the following facts will be true: {gives}
Once {name} is performed the following facts will be false: {takes}
As initial conditions I have that, {initial}.
My goal is to have that {goal}.
My plan is as follows:
{plan}
"""


VALID = (None, set())


def test_a_step_keeps_its_own_words_and_place():
    (step,) = read(task(plan="1. Ship Tea Oslo.")).plan
    assert (step.action, step.arguments, step.text, step.where.line) == ("ship", ("tea", "oslo"), "Ship Tea Oslo", 9)


def test_a_learnt_domain_is_no_library_domain():
    assert read(task()).library_domain is None


@pytest.mark.parametrize(
    ("listed", "needs", "gives", "initial", "goal", "plan"),
    [
        ("Ship from to", "at from", "at to", "at x", "at y", "ship x y"),
        ("Ship a b", "a feeds b", "fed b", "b feeds a", "fed a", "ship b a"),
        ("Ship a box to a port", "packed box", "at box port", "packed x", "at x y", "ship x to y"),
        ("Ship first second", "near first second", "at second", "near x y", "at y", "ship x y"),
        ("Ship box and another box", "at other box", "at box", "at box b", "at box a", "ship box a and box b"),
        ("Ship box towards port", "packed box", "at box port", "packed x", "at x y", "ship x towards y"),
        ("Ship box against another box", "at other box", "at box", "at box b", "at box a", "ship box a against box b"),
        ("Ship box zib another box", "at other box", "at box", "at box b", "at box a", "ship box a zib box b"),
        ("Ship box beside port", "packed box", "at box port", "packed box a", "at box a y", "ship box a beside y"),
        ("Ship near far", "at near", "at far", "at x", "at y", "ship x y"),
        ("Ship q7z on another q7z", "at other q7z", "at q7z", "at q7z b", "at q7z a", "ship q7z a on q7z b"),
        ("Ship card suit", "suit card suit", "gone card", "suit c2 hearts", "gone c2", "ship c2 hearts"),
        ("Ship truck", "truck truck", "gone truck", "truck t1", "gone t1", "ship t1"),
        ("Ship truck", "truck is a truck", "truck is gone", "t1 is a truck", "t1 is gone", "ship t1"),
        ("Ship x y", "x is smaller than y", "x is on y", "a is smaller than b", "a is on b", "ship a b"),
        (
            "Ship box",
            "the box is on the quay",
            "the box is gone",
            "the red box is on quay",
            "red box is gone",
            "ship red box",
        ),
        ("Ship box1", "packed box1", "gone box1", "packed box a", "gone box a", "ship box a"),
        ("Ship box, lid and port", "fits lid box", "at box port", "fits k x", "at x y", "ship x, k and y"),
        ("Ship", "tide", "gone", "tide", "gone", "ship"),
    ],
)
def test_forms_of_parameters(listed, needs, gives, initial, goal, plan):
    assert judge(read(task(listed, needs, gives, "", initial, goal, plan))) == VALID
    assert judge(read(task(listed, needs, gives, "", initial, goal, "[PLAN]\n[PLAN END]"))) != VALID


def test_a_rule_may_name_an_object():
    assert judge(read(task(takes="open lima", goal="open lima"))) == (None, {"open lima"})


def test_a_fact_that_is_removed_and_added_stays_true():
    assert judge(read(task(takes="at box_a port_b"))) == VALID


@pytest.mark.parametrize(
    ("needs", "why"),
    [
        ("not packed box_a", 'because of "not"'),
        ("box_a isn’t packed", 'because of "isn\'t"'),
        ("packed box_a or open port_b", 'because of "or"'),
        ("packed box_a unless open port_b", 'because of "unless"'),
        ("packed box_a, open every port_b", 'because of "every"'),
        ("packed box_a, open other port_b", 'because of "other"'),
        ("!packed box_a", 'because of "!packed"'),
        ("-packed box_a", 'because of "-packed"'),
        ("packed box_a and port_b", "says nothing about the parameters"),
        ("packed box_a,, open port_b", "a fact is missing"),
        ("packed box_a, open port_b and", 'because of "and"'),
        ("packed box_c", 'names "box_c", which is not a parameter'),
        ("packed bx_a, open port_b", '"bx_a" is neither a parameter'),
        ("box_a is packed", "may or may not be the same kind of fact"),
        ("tightly packed box_a, open port_b", "may be prose"),
        ("open port_b, packed", "may be prose or a slip"),
        ("open port_b, at box_a port_b today", "may be prose or a slip"),
        ("open port_b, care is needed", "may be prose"),
        ("open port_b, on weekdays", "may be prose"),
        ("open port_b, box_a is in a crate", "may be prose"),
        ("open port_b, packed box_a, box_a differs from port_b", "may be prose"),
        ("open port_b, packed box_a, distinct box_a port_b", "may be prose"),
        ("open port_b, packed box_a, box_a equals port_b", "may be prose"),
        ("open port_b, not_sunk box_a", "may be prose"),
        ("open port_b, unpacked box_a", "may be prose"),
        ("open port_b, box_a's lid is shut", "has a parameter inside the word"),
    ],
)
def test_a_rule_that_is_more_than_facts_is_refused(needs, why):
    reason = refusal(task(needs=needs))
    assert why in reason
    assert needs in reason or "same kind" in why


@pytest.mark.parametrize(
    ("listed", "needs", "initial"),
    [
        ("Ship box city", "box is in the city city", "tea is in the city oslo"),
        ("Ship a b", "b holds a coin", "oslo holds a coin"),
        ("Ship from to", "from is next to to", "tea is next to oslo"),
        ("Ship box crate", "box is in a crate", "tea is in a crate"),
    ],
)
def test_a_parameter_that_may_be_an_ordinary_word_is_refused(listed, needs, initial):
    first, second = listed.split()[1:]
    text = task(listed, needs, f"at {first}, at {second}", "", initial, "at tea and at oslo")
    assert "may be the parameter or an ordinary word" in refusal(text)


@pytest.mark.parametrize(
    ("listed", "why"),
    [
        ("Ship box_a port_b only", '"only" is not one'),
        ("Ship box_a port_b first", '"first" is not one'),
        ("Ship box_a box_a port_b", 'two parameters are called "box_a"'),
        ("Ship box_a port_b\nShip with care", "line 2 already lists that action"),
        ("Ship box_a port_b\nSink box_a", "nor an action that has such rules"),
        ("", '"ship" is not in the list of actions'),
    ],
)
def test_the_list_of_actions_must_match_the_rules(listed, why):
    assert why in refusal(task(listed=listed))


@pytest.mark.parametrize(
    "fact",
    [
        "not open oslo",
        "open oslo or lima",
        "open everywhere",
        "open oslo/lima",
        "opne oslo",
        "open",
        "unpacked tea",
        "never_open oslo",
        "shipped tea",
        "sunny paris",
        "oslo",
        "oslo is frozen",
        "oslo equals tea",
        "roughly",
        "daylight",
        "tomorrow",
        "000",
    ],
)
@pytest.mark.parametrize("part", ["initial", "goal"])
def test_a_fact_outside_the_vocabulary_is_refused(part, fact):
    reason = refusal(task(**{part: f"packed tea and {fact}"}))
    assert reason.startswith(f"cannot read line {6 if part == 'initial' else 7}, ")
    assert f': "{fact}"' in reason


@pytest.mark.parametrize(
    "step",
    [
        "ship tea",
        "ship tea oslo lima",
        "ship it oslo",
        "ship tea paris",
        "do not ship tea oslo",
        "ship tea oslo?",
        "~~ship tea oslo~~",
        "# ship tea oslo",
        "- [x] ship tea oslo",
        'ship "tea oslo"',
        "ship tea oslo. Twice.",
    ],
)
def test_an_uncertain_step_is_refused(step):
    assert refusal(task(plan=f"ship tea lima\n{step}")).startswith(f'cannot read line 10, "{step}": ')


@pytest.mark.parametrize("fact", ["sunny lima", "rye likes lima", "route lima rye lima", "box tea"])
def test_an_initial_fact_that_no_rule_uses_holds_throughout(fact):
    initial = f"packed tea, packed rye, {fact}, open oslo and open lima"
    assert judge(read(task(initial=initial, goal=f"at tea oslo and {fact}"))) == VALID
    assert f'"{fact}" fits no fact' in refusal(task(goal=f"at tea oslo and {fact}"))


@pytest.mark.parametrize("word", ["nil", "ditto", "the above", "the lot", "preconditions", "0"])
@pytest.mark.parametrize("part", ["needs", "takes"])
def test_a_lone_word_that_may_be_no_fact_is_one_only_if_it_is_given(part, word):
    assert f'"{word}" may be prose' in refusal(task(**{part: word}))
    assert judge(read(task(**{part: word}, initial=f"packed tea, open oslo, {word}"))) == VALID


def test_any_other_lone_word_is_a_fact():
    assert judge(read(task(needs="paperwork, open port_b"))) == (1, {"paperwork"})


def test_a_comparison_that_the_initial_facts_spell_out_is_a_fact():
    assert judge(read(task(needs="distinct box_a port_b", initial="distinct tea oslo"))) == VALID


def test_a_slip_in_what_an_action_ends_is_refused():
    assert '"packd box_a" may be prose or a slip' in refusal(task(takes="packd box_a", goal="packed tea"))


def test_a_noun_that_may_mean_a_parameter_is_refused():
    assert '"the box is dry" may be prose' in refusal(
        task(needs="the box is dry", gives="the box is dry, at box_a port_b")
    )


@pytest.mark.parametrize("more", [" and sealed", " and is sealed", ", sealed, and dry", " and at PORT"])
def test_a_fact_that_may_share_a_subject_is_refused(more):
    needs = "box_a is packed" + more.replace("PORT", "port_b")
    initial = "rye is packed, tea is packed" + more.replace("PORT", "oslo")
    text = task(
        needs=needs, gives="port_b has box_a", takes="", initial=initial, goal="oslo has rye", plan="ship rye oslo"
    )
    assert "may share the subject" in refusal(text)


@pytest.mark.parametrize(
    ("needs", "initial"),
    [
        ("box_a is packed and tide", "tide and tea is packed"),
        ("tide and box_a is packed", "tea is packed and tide"),
        ("box_a is packed, and tide", "tea is packed and tide"),
        ("box_a is packed and open port_b", "tea is packed and open oslo"),
    ],
)
def test_a_fact_that_stands_by_itself_somewhere_shares_no_subject(needs, initial):
    assert judge(read(task(needs=needs, takes="", initial=initial))) == VALID


@pytest.mark.parametrize(
    "changes",
    [{"initial": "packed tea, open ports"}, {"initial": "packed tea, open others"}, {"goal": "at tea the port"}],
)
def test_a_word_for_objects_in_general_is_refused(changes):
    assert "may stand for other objects" in refusal(task(**changes))


@pytest.mark.parametrize("label", ["Restrictions:", "## Rules", "## Task 2"])
def test_a_label_among_facts_or_steps_is_refused(label):
    for changes in {"initial": f"\n- packed tea\n{label}\n- open oslo"}, {"plan": f"{label}\nship tea oslo"}:
        assert f'"{label}": a heading among' in refusal(task(**changes))
    assert judge(read(task(plan="Actions:\nship tea oslo"))) == VALID


def test_a_coded_fact_may_be_new_in_the_initial_facts_or_the_goal():
    text = task(needs="pred1 box_a", takes="", initial="pred1 tea, pred2 oslo", goal="at tea oslo, pred3 tea")
    assert judge(read(text)) == (None, {"pred3 tea"})


def test_an_unused_fact_is_false_of_other_objects():
    text = task(initial="packed tea, open oslo, open lima and p7 lima", goal="p7 tea")
    assert judge(read(text)) == (None, {"p7 tea"})
    assert 'may be a way to say "sunny tea"' in refusal(text.replace("p7", "sunny"))


def test_an_unused_fact_may_have_is_where_the_rules_do():
    text = task(needs="port_b is open", initial="oslo is open, lima is open, lima is a harbour and tea is green")
    assert meaning(read(text))[0] == {"oslo is open", "lima is open", "lima is a harbour", "tea is green"}


def test_worked_examples_may_use_facts_that_the_rules_have_dropped():
    rules, statement = task().split("As initial")
    example = (
        "[STATEMENT]\nAs initial conditions I have that, packed tea and sunny oslo.\n"
        "My goal is to have that sold tea.\nMy plan is as follows:\n[PLAN]\nship tea oslo\n[PLAN END]\n"
        "[VERIFICATION]\nThe above plan is invalid. This is the unmet goal condition:\nsold tea\n"
    )
    assert meaning(read(f"{rules}{example}[STATEMENT]\nAs initial{statement}")) == meaning(read(task()))


def test_an_action_with_conditions_alone_changes_nothing():
    listed = (
        "Ship box_a port_b\nWeigh box_a\nTo perform weigh action, the following facts need to be true: packed box_a"
    )
    assert judge(read(task(listed, plan="weigh tea\nship tea oslo"))) == VALID
    assert judge(read(task(listed, plan="ship tea oslo\nweigh tea"))) == (2, {"packed tea"})


def test_rules_with_no_effects_at_all_are_refused():
    lines = [line for line in task().splitlines() if not line.startswith("Once")]
    assert "says what any action does" in refusal("\n".join(lines))


def test_a_step_may_introduce_an_object_of_which_it_needs_nothing():
    changes = {"needs": "packed box_a", "takes": "", "initial": "packed tea"}
    assert judge(read(task(**changes, plan="ship tea paris\nship paris oslo"))) == (2, {"packed paris"})
    for word in ("quickly", "there", "back", "port"):
        assert f'"{word}" is not an object' in refusal(task(**changes, plan=f"ship tea {word}"))
    assert refusal(task(**changes, plan="ship tea olso")).endswith('did you mean "oslo"?')


def test_a_numbered_sibling_of_a_known_object_is_an_object():
    text = task(initial="packed tea and open dock_1", plan="ship tea dock_2")
    assert judge(read(text)) == (1, {"open dock_2"})


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"goal": ""}, "the goal names no fact"),
        ({"goal": "at tea there"}, '"there" may stand for other objects'),
        ({"goal": "at box tea oslo"}, '"tea" and "box tea" may be one object or two'),
        ({"initial": "packed tea, open Oslo and open OSLO"}, '"Oslo" and "OSLO" may be one name or two'),
        ({"goal": "at box box box"}, "may mean at(box, box box) or at(box box, box)"),
        (
            {"gives": "box_a visits port_b", "takes": "at box_a port_b", "initial": "packed at and open visits"}
            | {"goal": "packed oslo", "plan": "ship at oslo"},
            'it involves "at visits oslo"',
        ),
    ],
)
def test_two_readings_are_refused(changes, why):
    assert why in refusal(task(**changes))


def test_a_near_miss_names_the_phrase():
    assert refusal(task(plan="shipp tea oslo")).endswith('the nearest is "ship OBJECT OBJECT"')


def test_a_quote_is_short_and_inert():
    reason = refusal(task(plan="\x1b[2J" + "x" * 5000))
    assert "\x1b" not in reason
    assert len(reason) < 600


def test_an_empty_text_is_bad_input():
    with pytest.raises(InputError, match="empty"):
        read(" \n")


def test_a_long_plan_with_new_facts_all_along():
    boxes = [f"b{number}" for number in range(10_000)]
    initial = ", ".join(["open oslo", *(f"packed {box}" for box in boxes)])
    plan = "\n".join(f"{number}. ship {box} oslo" for number, box in enumerate(boxes, 1))
    result = read(task(initial=initial, goal="at b9999 oslo", plan=plan))
    assert len(meaning(result)[0]) == 10_001
    assert judge(result) == VALID
