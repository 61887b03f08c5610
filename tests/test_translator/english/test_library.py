"""Library domains apply to exactly their own rules, and their files are checked."""

import hashlib
import textwrap
from pathlib import Path

import pytest

from kripke.text.diagnostics import InputError
from tests.support.english import judge, meaning, read, refusal

SAMPLE = Path(__file__).with_name("samples") / "ferry-version-1.toml"
DOMAIN = SAMPLE.read_text(encoding="utf-8")
FERRY = (Path(__file__).parents[3] / "examples/english/ferry.txt").read_text(encoding="utf-8")
RULES, STATEMENT = FERRY.split("\n\n")


@pytest.fixture
def library(tmp_path):
    def save(text, name="domain.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return [tmp_path]

    return save


def test_a_version_1_file_supplies_the_unsaid_effects():
    task = read(FERRY.replace("- Land the red car at the south bank.\n", ""), [SAMPLE])
    assert task.library_domain == "ferry"
    assert judge(task) == (3, {"the deck is free"})


@pytest.mark.parametrize(
    "rules",
    [RULES.upper(), textwrap.fill(RULES, 30), "\n".join(f"* {line[:-1]}" for line in reversed(RULES.split("\n")))],
    ids=["upper case", "wrapped", "reordered bullets"],
)
def test_the_form_of_the_rules_does_not_count(rules):
    assert meaning(read(f"{rules}\n{STATEMENT}", [SAMPLE])) == meaning(read(FERRY, [SAMPLE]))


def test_every_word_of_the_rules_counts():
    words = RULES.split(" ")
    for at in range(len(words)):
        for changed in ([], ["not", words[at]], ["x" + words[at]]):
            rules = " ".join([*words[:at], *changed, *words[at + 1 :]])
            assert refusal(f"{rules}\n{STATEMENT}", [SAMPLE]).startswith("cannot read line")


def test_an_added_rule_is_quoted():
    reason = refusal(f"{RULES}\nRed cars pay double.\n{STATEMENT}", [SAMPLE])
    assert reason.startswith(
        'cannot read line 5, "Red cars pay double.": the rules are those of the library domain ferry'
    )


@pytest.mark.parametrize(("at", "place"), [(0, "before"), (2, "after")])
def test_a_removed_rule_is_placed(at, place):
    lines = FERRY.split("\n")
    del lines[at]
    assert f"has a sentence {place} this one that the text lacks" in refusal("\n".join(lines), [SAMPLE])


def test_digests_stand_for_sentences(library):
    digests = [hashlib.sha256(line.lower().rstrip(".").encode()).hexdigest()[:32] for line in RULES.split("\n")]
    folder = library(DOMAIN.replace(f'rules = """\n{RULES}\n"""', f"rule_digests = {digests}"))
    assert read(FERRY, folder).library_domain == "ferry"


@pytest.mark.parametrize("name", ["north bank", "green car", "same car", "other car", "car"])
def test_a_step_needs_a_known_object_of_the_right_type(name):
    assert "line 9" in refusal(FERRY.replace("Board the red car", f"Board the {name}"), [SAMPLE])


def test_an_indefinite_article_is_not_a_name():
    assert "line 6" in refusal(FERRY.replace("the red car", "a car"), [SAMPLE])
    assert judge(read(FERRY.replace("red car", "a car"), [SAMPLE])) == (None, set())


def test_initial_facts_must_agree_with_a_definition(library):
    folder = library(DOMAIN + '[exactly_one]\ncar = ["car_at car *", "aboard car"]')
    assert judge(read(FERRY, folder)) == (None, set())
    reason = refusal(FERRY.replace("the deck is free,", "the red car is aboard,"), folder)
    assert 'exactly one of "the red car is at the ...", "the red car is aboard" holds, but it gives 2' in reason


def test_an_edited_file_is_read_again(library):
    assert read(FERRY, library(DOMAIN)).library_domain == "ferry"
    assert read(FERRY, library(DOMAIN.replace('"ferry"', '"river"') + "\n")).library_domain == "river"


def test_two_domains_may_not_claim_the_same_rules(library):
    library(DOMAIN, "copy.toml")
    with pytest.raises(InputError, match="the same rules as"):
        read(FERRY, library(DOMAIN))


def test_the_ending_may_be_in_any_case(library):
    assert read(FERRY, library(DOMAIN, "Ferry.TOML")).library_domain == "ferry"


@pytest.mark.parametrize("name", ["ferry.toml.txt", "ferry.tml", "ferry.yaml", "boats/ferry.toml"])
def test_a_file_that_looks_meant_is_named_when_no_domain_fits(library, tmp_path, name):
    (tmp_path / "boats").mkdir()
    assert "was not read" not in refusal(FERRY, library("Notes", "README.md"))
    assert f"{tmp_path / name} was not read" in refusal(FERRY, library(DOMAIN, name))
    assert read(FERRY, library(DOMAIN, "river.toml")).library_domain == "ferry"


def test_a_missing_library_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read(FERRY, [tmp_path / "absent"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2\nnew_key = 1", "has version 2"),
        ("version = 1", "", "start the file with version = 1"),
        ("version = 1", "version: 1", r"domain.toml:1:8: error: a library domain is a TOML file"),
        ('name = "ferry"', "", "give the domain a name"),
        (RULES, "", "give the sentences"),
        ("requires", "require", "unknown key 'require'"),
        ('["aboard car"]', "[1]", "expected a string"),
        ('["aboard car"]', '["on_deck car"]', "'on_deck' is not under"),
        ('["aboard car"]', '["aboard"]', "aboard takes 1"),
        ('["aboard car"]', '["aboard van"]', "'van' in 'aboard van' is not a slot"),
        ('["aboard car"]', '["aboard bank"]', "must be of type car"),
        ("{car} is aboard", "{van} is aboard", "'van' is not under"),
        ("{car} is aboard", "{car}'s aboard", "is not a slot"),
        ("{car} is aboard", "{car}", "needs a word of its own"),
        ("{from:bank} to the {to:bank}", "{bank} to the {bank}", "two slots have one name"),
        ("waits at the {bank}", "waits", "the same slots"),
        ("[facts]", '[exactly_one]\ncar = ["car_at * *"]\n[facts]', "one argument must be car"),
    ],
)
def test_a_faulty_file_is_explained(library, old, new, message):
    with pytest.raises(InputError, match=message):
        read(FERRY, library(DOMAIN.replace(old, new)))
