import pytest

from translator.reading.mentions import named_actions
from translator.task import Action, Domain

NAMES = ("run_tests", "deploy", "pick-up", "rollback", "sendEmail", "copy", "go", "delete", "verify", "部署")
DOMAIN = Domain("d", {}, {name: Action(name) for name in NAMES})
NAMING = {
    "run_tests": ["runTests", "RUN-TESTS", "runtests", "I ran a test", "once the tests were rerun", r"run\_tests"],
    "deploy": ["Deploying", "redeployed", "after the deployment", "de**ploy**", "déploy", "deplyo", "dep\u200bloy"],
    "pick-up": ["pickup", "Picking it up"],
    "rollback": ["roll back", "we rolled it back"],
    "sendEmail": ["send_email", "the e-mail was sent"],
    "copy": ["copies", "copied"],
    "go": ["it went east", "going"],
    "delete": ["deleting", "its deletion"],
    "verify": ["verified", "verification"],
    "部署": ["首先部署服务"],
}


@pytest.mark.parametrize(("name", "text"), [(name, text) for name, texts in NAMING.items() for text in texts])
def test_an_action_is_named_in_any_spelling(name, text):
    assert next(named_actions(text, DOMAIN)) == name


@pytest.mark.parametrize("text", ["", "Here you go:", "# Deployment plan", "Run these. The goal is a test.", "Good!"])
def test_other_prose_names_none(text):
    assert not list(named_actions(text, DOMAIN))
