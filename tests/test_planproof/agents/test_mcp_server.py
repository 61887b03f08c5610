"""The MCP server, through the SDK's own client."""

import asyncio
import json
import sys

import pytest

from kripke.text.source import read_source
from planproof import load_domain
from tests.support.cli import COMMAND, ROOT, environment, run_cli

mcp = pytest.importorskip("mcp")

DOMAIN = ROOT / "examples/release/domain.yaml"
PROBLEM = "initial: build_minutes = 30\ngoal: tested(api)\n"


@pytest.fixture
def call():
    from planproof.agents.mcp_server import Served, make_server

    def call(tool, timeout=30.0, **arguments):
        async def ask():
            server = make_server({"release": Served(read_source(DOMAIN), load_domain(DOMAIN))}, (), timeout)
            async with mcp.Client(server) as client:
                return await client.call_tool(tool, arguments)

        return asyncio.run(ask())

    return call


def test_a_client_starts_the_command_and_verifies_plans(tmp_path):
    (tmp_path / "today.yaml").write_text(PROBLEM)
    arguments = [*COMMAND[1:], "mcp", "--domain", str(DOMAIN), "--problem", str(tmp_path / "today.yaml")]
    started = mcp.StdioServerParameters(command=COMMAND[0], args=arguments, env=environment())

    async def converse():
        async with mcp.Client(started) as client:
            tools = (await client.list_tools()).tools
            plans = ["run_tests(api)", "{broken", "build(api)\nrun_tests(api)"]
            return tools, [await client.call_tool("verify_plan", {"plan": plan, "domain": "domain"}) for plan in plans]

    tools, (invalid, broken, valid) = asyncio.run(converse())
    assert {tool.name for tool in tools} == {"verify_plan", "check_model", "show_domain"}
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert (invalid.is_error, invalid.structured_content["failure"]["step"]) == (False, 1)
    assert invalid.content[0].text.startswith("The plan is invalid. Step 1")
    assert broken.is_error
    assert valid.structured_content["verdict"] == "valid"


def test_tool_calls_as_json_and_every_failure(call):
    plan = json.dumps([{"name": "run_tests", "arguments": {"service": service}} for service in ("api", "web")])
    answer = call("verify_plan", plan=plan, domain="release", problem=PROBLEM, all_failures=True)
    assert [failure["step"] for failure in answer.structured_content["failures"]] == [1, 2]


def test_a_task_in_english(call):
    answer = call("verify_plan", plan=(ROOT / "examples/english/robot-invalid.txt").read_text())
    assert answer.structured_content["failure"]["unmet"] == ["robot is in hall"]


def test_a_domain_of_the_client_s_own(call):
    domain = "(define (domain lamp) (:predicates (on)) (:action press :effect (on)))"
    problem = "(define (problem p) (:domain lamp) (:init) (:goal (on)))"
    assert (
        call("verify_plan", plan="(press)", domain_text=domain, problem=problem).content[0].text == "The plan is valid."
    )


def test_a_model(call):
    answer = call("check_model", model="MODULE main VAR on : boolean; INVARSPEC on")
    assert [spec["verdict"] for spec in answer.structured_content["specs"]] == ["false"]
    assert "1:41" in call("check_model", model="MODULE main VAR on : boolean; INVARSPEC of").content[0].text


def test_a_domain_is_shown(call):
    assert call("show_domain", domain="release").content[0].text == DOMAIN.read_text()


def test_a_request_has_a_time_limit(call):
    answer = call("verify_plan", timeout=1e-9, plan="build(api)", domain="release", problem=PROBLEM)
    assert "time limit" in answer.structured_content["reason"]


_opened = []


@pytest.fixture(scope="module")
def opened():
    """The names of the files that this process opens or lists. A hook cannot be removed, so it is left idle."""
    watching = [True]
    events = ("open", "os.listdir", "os.scandir")
    sys.addaudithook(lambda event, args: watching and event in events and _opened.append(str(args[0])))
    yield _opened
    watching.clear()


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("verify_plan", {"plan": "PATH"}),
        ("verify_plan", {"plan": "domain: PATH\ngoal: []\nplan: [whisper]"}),
        ("verify_plan", {"plan": '{"domain": "PATH", "goal": [], "plan": ["whisper"]}'}),
        ("verify_plan", {"plan": "version: 1\ninclude: PATH\nplan: []"}),
        ("verify_plan", {"plan": "version: 1\nactions: !include PATH\nplan: []"}),
        ("verify_plan", {"plan": "whisper", "domain": "PATH"}),
        ("verify_plan", {"plan": "whisper", "domain_text": "PATH"}),
        ("verify_plan", {"plan": "whisper", "domain_text": "domain: PATH"}),
        ("verify_plan", {"plan": "whisper", "domain": "release", "problem": "PATH"}),
        ("check_model", {"model": "PATH"}),
        ("check_model", {"model": '#include "PATH"\nMODULE main'}),
        ("show_domain", {"domain": "PATH"}),
    ],
)
def test_a_client_cannot_name_a_file(call, opened, tmp_path, tool, arguments):
    path = tmp_path / "private.yaml"
    path.write_text("actions: [whisper]\n")
    given = {name: text.replace("PATH", path.as_posix()) for name, text in arguments.items()}
    opened.clear()
    answer = call(tool, **given)
    assert [name for name in opened if tmp_path.name in name] == []
    assert answer.is_error or answer.structured_content["verdict"] == "unknown"
    path.unlink()
    assert call(tool, **given).content == answer.content


def test_the_watch_on_files_sees_a_domain_that_is_read(opened):
    load_domain(DOMAIN)
    assert str(DOMAIN) in opened


def test_a_faulty_domain_stops_the_server_from_starting(tmp_path):
    (tmp_path / "d.yaml").write_text("actons: []")
    outcome = run_cli("mcp", "--domain", tmp_path / "d.yaml")
    assert (outcome.code, outcome.out) == (2, "")
    assert "did you mean 'actions'" in outcome.err


def test_a_missing_sdk_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "planproof.agents.mcp_server", raising=False)
    monkeypatch.setitem(sys.modules, "mcp.server", None)
    assert "planproof[mcp]" in run_cli("mcp").err
