"""Against a real OpenAI-compatible server on this machine, if PLANPROOF_TEST_LLM_URL names one.

Any small model will do: these test the wire, truncation and the way to `unknown`, not the quality of translations.
"""

import json
import os
from urllib.parse import urlsplit

import pytest

import planproof
from translator.llm import schemas
from translator.llm.faults import TAXONOMY
from translator.llm.options import LlmOptions
from translator.llm.service.conversation import Service
from translator.task import Untranslatable

URL = os.environ.get("PLANPROOF_TEST_LLM_URL", "")
pytestmark = pytest.mark.skipif(not URL, reason="set PLANPROOF_TEST_LLM_URL to a local server's base URL")

TASK = (
    "I can light a lamp if it has oil.\nInitially the lamp has no oil.\nMy goal is a lit lamp.\nMy plan:\n1. Light it\n"
)


def options(**settings):
    assert urlsplit(URL).hostname in ("127.0.0.1", "::1", "localhost"), "the server must be on this machine"
    return LlmOptions(model="any", base_url=URL, api_key="dummy", temperature=0, retries=0, repairs=0, **settings)


def asking(text):
    return [{"role": "user", "content": text}]


def test_a_reply_is_counted_and_cached():
    service, question = Service(options(max_tokens=200)), asking("What is the capital of France?")
    assert service.ask(question) == service.ask(question)
    assert (service.usage["requests"], service.usage["cached"]) == (2, 1)
    assert service.usage["completion_tokens"] > 0
    assert service.answered_by


@pytest.mark.parametrize("field", ["max_completion_tokens", "max_tokens"])
def test_a_cut_off_reply_is_unknown(field):
    result = planproof.verify(text=TASK, translator="llm-judge", llm=options(max_tokens=1, length_field=field))
    assert (result.verdict, result.category) == ("unknown", "truncated")


def test_a_schema_is_obeyed():
    question = asking('Repeat this exactly: {"outline": {"steps": [1], "context": [], "asides": [], "vocabulary": []}}')
    reply = Service(options(max_tokens=200)).ask(question, schemas.OUTLINE)
    assert not list(schemas.misfits(json.loads(reply), schemas.OUTLINE, "reply"))


@pytest.mark.parametrize("schema", [schemas.WORLD, schemas.PLAN, schemas.MEANING], ids=lambda schema: schema["title"])
def test_the_server_takes_our_schemas(schema):
    with pytest.raises(Untranslatable) as caught:
        Service(options(max_tokens=4)).ask(asking("Fill this in."), schema)
    assert caught.value.category == "truncated"


def test_an_overlong_prompt_is_unknown():
    result = planproof.verify(text="Lamps burn oil. " * 100_000 + TASK, translator="llm-judge", llm=options())
    assert (result.verdict, result.category) == ("unknown", "service")
    assert "HTTP 400" in result.reason


@pytest.mark.parametrize("translator", ["llm-smv", "llm-task"])
def test_an_invalid_plan_does_not_pass(translator):
    result = planproof.verify(text=TASK, translator=translator, llm=options(max_tokens=400))
    assert result.verdict == "invalid" or result.category in TAXONOMY.keys() - {"service"}
    assert result.details["usage"]["prompt_tokens"] > 300
