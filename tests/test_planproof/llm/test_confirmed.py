"""What confirms the verdict on an LLM's translation."""

from pathlib import Path

import pytest

from tests.support.cli import ROOT

EXAMPLE = ROOT / "examples/llm"
REPLIES = Path(__file__).parent / "replies"


def test_an_llms_task_is_simulated(with_reply):
    text, reply = ((EXAMPLE / name).read_text() for name in ("bakery.txt", "bakery-task-reply.md"))
    result = with_reply(text, reply, translator="llm-task")
    assert (result["verdict"], result["confirmed_by"]) == ("invalid", "simulation")


@pytest.mark.parametrize("name", ["enum-facts", "input-actions", "modules"])
def test_an_llms_model_gets_the_checkers_second_opinion(with_reply, name):
    result = with_reply((REPLIES / "task.txt").read_text(), (REPLIES / f"{name}.md").read_text())
    assert result["verdict"] != "unknown"
    assert result["confirmed_by"]
