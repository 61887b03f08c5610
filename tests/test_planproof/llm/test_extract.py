"""Finding the model, the JSON and the verdict in a reply."""

import pytest

from translator.llm.extract import extract_json, extract_smv
from translator.llm.judge import read_opinion
from translator.llm.text import TaskText
from translator.task import Untranslatable

MODEL = "MODULE main\nVAR\n  lit : boolean;\n\nASSIGN\n  next(lit) := case\n    TRUE : lit;\n  esac;"
SPEC = "LTLSPEC F (lit)"
WHOLE = f"{MODEL}\n{SPEC}"


@pytest.mark.parametrize(
    "reply",
    [
        WHOLE,
        f"Sure!\n\n{WHOLE}\n\nThis model says that the lamp is lit.",
        f"Model:\n{MODEL}\n\nThe property follows.\n\n{SPEC}\n\nDone.",
        f"<smv>\n{WHOLE}\n</smv>",
        f"```\n{WHOLE}```",
        f"~~~ NuSMV\n{WHOLE}\n~~~",
        f"````smv title=plan.smv\n{WHOLE}\n````",
        f"1. The model:\n   ```smv\n{WHOLE}\n   ```",
        f"```smv\n{WHOLE}\n```".replace("\n", "\r\n").replace("  lit", "\xa0 lit"),
        f"<think>\n```smv\nMODULE main VAR draft\n</think>\n```smv\n{WHOLE}\n```",
        f"```smv\nMODULE main\nVAR draft : boolean;\nLTLSPEC G draft\n```\nCorrected:\n```smv\n{WHOLE}\n```",
        f"```text\ns0 -> s1\n```\n```smv\n{WHOLE}\n```\n```bash\nNuSMV plan.smv\n```",
        f"```smv\n{MODEL}\n```\n```smv\n-- the goal\n{SPEC}\n```",
        f"```smv\n{SPEC}\n```\nis checked on\n```smv\n{MODEL}\n```",
        f"```smv\n{MODEL}\n```\n```ltl\nF (lit)\n```",
        f"```smv\n{MODEL}\n```\n```\nF (lit)\n```",
        f"```smv\n{MODEL}\n```\nThe property is `F (lit)`, as asked.",
        f"```smv\n{MODEL}\n```\n**LTL formula:** F (lit)",
        f"```smv\n{MODEL}\n```\n{SPEC}",
        f"```smv\n{WHOLE}\n```\nNote this part:\n```smv\nVAR\n  lit : boolean;\n```\nand\n```ltl\nF (lit)\n```",
        "```smv\nMODULE main\nVAR\n  lit : boolean;\n```\nThen:\n```smv\n" + WHOLE[WHOLE.index("ASSIGN") :] + "\n```",
    ],
)
def test_the_model_is_found(reply):
    assert extract_smv(reply).replace("-- the goal", "").split() == WHOLE.split()


def test_other_modules_are_kept():
    found = extract_smv(f"```smv\nMODULE lamp\nVAR on : boolean;\n```\n```smv\n{WHOLE}\n```")
    assert found.split() == f"{WHOLE} MODULE lamp VAR on : boolean;".split()


def test_a_second_formula_is_not_lost():
    found = extract_smv(f"```smv\n{MODEL}\n```\n```ltl\nF (lit)\nG (lit)\n```")
    assert found.endswith("LTLSPEC F (lit)\nLTLSPEC G (lit)\n")


@pytest.mark.parametrize(
    ("reply", "category"),
    [
        ("The plan is valid.", "format"),
        (f"```smv\n{WHOLE}\n```\nA plan that works:\n```smv\n{WHOLE} & lit\n```", "format"),
        (f"<think>\n```smv\n{WHOLE}\n```", "format"),
        (f"```smv\n{WHOLE}", "truncated"),
        (f"```smv\n{WHOLE}\n```\n```smv\nLTLSPEC G", "truncated"),
    ],
)
def test_no_model(reply, category):
    with pytest.raises(Untranslatable) as caught:
        extract_smv(reply)
    assert caught.value.category == category


@pytest.mark.parametrize(
    "reply", ['{"a": 1, "b": 2}', 'Here: {"a": 1, "b": 2} Enjoy.', '```json\n{"a": 1}\n```\n```\n{"b": 2}\n```']
)
def test_the_json_is_found(reply):
    assert extract_json(reply) == {"a": 1, "b": 2}


@pytest.mark.parametrize("reply", ["none", '{"a": ', '{"a": 1, "a": 2}', '{"a":' * 5000])
def test_broken_json(reply):
    with pytest.raises(Untranslatable) as caught:
        extract_json(reply)
    assert caught.value.category == "format"


TEXT = TaskText((), (), ("wash", "dry"), listed=True)


@pytest.mark.parametrize(
    ("reply", "valid"),
    [
        ("Step 1 is valid.\nVERDICT: invalid", False),
        ("No step is invalid.\n**Verdict:** Valid", True),
        ('{"verdict": "invalid"}', False),
        ("The above plan is invalid.The following action fails.", False),
        ("valid", True),
        ("Now for the verdict:\nStep 1 works.\n## Verdict\n\nThe plan is valid.\nStep 2: fine", True),
        ("VERDICT: invalid, since the cup is dry", False),
    ],
)
def test_the_verdict_is_found(reply, valid):
    assert read_opinion(reply, TEXT).valid is valid


@pytest.mark.parametrize(
    "reply",
    [
        "I doubt that the plan is valid.",
        "VERDICT: valid\nVERDICT: invalid",
        "VERDICT: valid or invalid",
        "Valid steps: 1",
        "Verdict:\nValid steps: 1",
        "VERDICT: valid (probably)",
        "If it were wet I would say VERDICT: valid",
        "VERDICT: valid\nSTEP: 2\nUNMET: the cup is wet",
        "VERDICT: valid\nNo, step 2 fails.",
        "VERDICT: valid\nFinal verdict: not valid",
        "The plan is invalid.\nVERDICT: valid",
        '{"verdict": {"valid": false}}',
    ],
)
def test_an_unclear_verdict_is_none(reply):
    with pytest.raises(Untranslatable):
        read_opinion(reply, TEXT)


@pytest.mark.parametrize("babble", ["\n", "-\n", "LTL "])
def test_a_reply_that_runs_on_is_read_in_one_pass(babble):
    reply = f"{WHOLE.replace(SPEC, '')}\nThat is all\n{babble * 100_000}"
    assert extract_smv(reply).split() == MODEL.split()
    assert read_opinion(f"The plan is invalid.{babble * 100_000}", TEXT) == (False, None)


def test_the_judges_failure_is_read():
    failure = read_opinion("VERDICT: invalid\nSTEP: 2\nUNMET: the cup is wet; it is warm.", TEXT).failure
    assert failure[:4] == ("precondition", 2, "dry", ("the cup is wet", "it is warm"))
    assert read_opinion("VERDICT: invalid\nSTEP: 3", TEXT).failure is None
