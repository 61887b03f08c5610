"""The bakery example's replies to `llm-task`, and a scripted server's way to give them."""

import copy
import json
import re

from tests.support.cli import ROOT
from translator.llm.extract import extract_json

EXAMPLE = ROOT / "examples/llm"
TEXT = (EXAMPLE / "bakery.txt").read_text()
PARTS = extract_json((EXAMPLE / "bakery-task-reply.md").read_text())


def changed(change):
    parts = copy.deepcopy(PARTS)
    change(parts)
    return parts


def steps(parts):
    return parts["plan"]["steps"]


def line(sentence, action, *arguments):
    return {"sentences": [sentence], "action": action, "arguments": list(arguments)}


def title(request):
    return request["response_format"]["json_schema"]["name"]


def said(server, part):
    """All that the last request for this part holds."""
    request = [request for request in server.requests if title(request) == part][-1]
    return "\n".join(message["content"] for message in request["messages"])


def comparison(request, fault_of=lambda text: None):
    """A reply to the check of meaning. `fault_of` is asked of each sentence and each line."""
    shown = request["messages"][1]["content"]
    sentences, lines = (re.findall(form, shown, re.MULTILINE) for form in (r"^\[(\d+)\] (.*)", r"^\((\d+)\) (.*)"))
    return {
        "sentences": [{"number": int(number), "lines": [], "fault": fault_of(text)} for number, text in sentences],
        "lines": [{"number": int(number), "sentences": [], "fault": fault_of(text)} for number, text in lines],
    }


def with_meaning(*models, fault_of=lambda text: None):
    """For `llm-smv`: these replies in turn, the last for ever, and an answer to each check of meaning."""
    waiting = list(models)

    def answer(request):
        if "response_format" in request:
            return json.dumps({"meaning": comparison(request, fault_of)})
        return waiting.pop(0) if len(waiting) > 1 else waiting[0]

    return answer


def answering(parts, fault_of=lambda text: None):
    def answer(request):
        name = title(request)
        return json.dumps({name: comparison(request, fault_of) if name == "meaning" else parts[name]})

    return answer
