"""Graphs of the real LangGraph package, as plans."""

import operator
import runpy
from typing import Annotated, Literal, TypedDict

import pytest
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Send

import planproof
from tests.support.formats import EXAMPLES

DOMAIN = EXAMPLES / "review-loop/domain.yaml"


class Log(TypedDict):
    ran: Annotated[list, operator.add]


def graph_of(edges, **functions):
    """Each node logs its name. `edges` is such as "^a ab a$", where ^ is START and $ is END; "bc>d" waits for both."""
    graph, ends = StateGraph(Log), {"^": START, "$": END}
    for name in sorted(set(filter(str.isalpha, edges)) | set(functions)):
        graph.add_node(name, functions.get(name, lambda _, name=name: {"ran": [name]}))
    for edge in edges.split():
        graph.add_edge(list(edge[:-2]) if ">" in edge else ends.get(edge[0], edge[0]), ends.get(edge[-1], edge[-1]))
    return graph


def counting(**more):
    actions = {name: {"effects": [f"{name}s += 1"]} for name in "abcde"}
    return {"facts": {f"{name}s": {"values": "0..3", "default": 0} for name in actions}, "actions": actions, **more}


def test_the_example():
    example = runpy.run_path(str(EXAMPLES / "review-loop/workflow.py"))
    assert example["valid"].invoke({})["approved"]
    assert not example["invalid"].invoke({})["approved"]
    assert planproof.verify(example["valid"], domain=DOMAIN, problem={"goal": "published"}).valid
    assert planproof.verify(example["valid"].builder, domain=DOMAIN).valid
    failure = planproof.verify(example["invalid"], domain=DOMAIN).failure
    assert (failure.kind, failure.action) == ("rule", "publish")
    assert [event.text for event in failure.story if event.step] == ["draft", "review", "revise", "publish"]


@pytest.mark.parametrize(
    "edges", ["^a ab ac bd cd", "^a ab ac be cd ed", "^a ab ac be ce>d", "^a ^b ab b$", "^a ab bc>d"]
)
def test_each_node_runs_as_often_as_langgraph_runs_it(edges):
    graph = graph_of(edges).compile()
    ran = graph.invoke({"ran": []})["ran"]
    goal = [f"{name}s = {ran.count(name)}" for name in "abcde"]
    assert planproof.verify(graph, domain=counting(), problem={"goal": goal}).valid


def test_nodes_that_run_side_by_side_run_in_any_order():
    domain = counting(rules=["always bs >= cs"])
    assert planproof.verify(graph_of("^a ab bc"), domain=domain).valid
    assert planproof.verify(graph_of("^a ab ac"), domain=domain).failure.action == "c"


def test_a_conditional_edge_is_free_unless_the_domain_gives_its_condition():
    def router(_) -> Literal["a", "b"]:
        return "b"

    graph = graph_of("^a b$").add_conditional_edges("a", router)
    assert planproof.verify(graph, domain={"actions": ["a", "b"]}).failure.kind == "endless"
    routed = counting(routes={"a": {"a": "as < 2", "b": "else"}})
    assert planproof.verify(graph, domain=routed, problem={"goal": "as = 2 and bs = 1"}).valid
    with pytest.raises(planproof.InputError, match="`routes` names 'c' after a"):
        planproof.verify(graph, domain=counting(routes={"a": {"c": "else"}}))
    with pytest.raises(planproof.InputError, match="there is no action 'z'"):
        planproof.verify(graph, domain=counting(routes={"z": {"a": "else"}}))


def test_a_command_goes_to_any_of_its_declared_nodes():
    def decide(_) -> Command[Literal["b", "c"]]:
        return Command(goto="b")

    graph = graph_of("^a b$ c$", a=decide).compile()
    assert planproof.verify(graph, domain=counting(), problem={"goal": "bs + cs = 1"}).valid
    assert planproof.verify(graph, domain=counting(), problem={"goal": "bs = 1"}).failure.kind == "goal"


def test_a_node_that_is_no_action_is_malformed():
    assert planproof.verify(graph_of("^a az"), domain=counting()).failure[:3] == ("malformed", 2, "z")


def several(_) -> list[str]:
    return ["b", "c"]


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        (graph_of("^a b$").add_conditional_edges("a", lambda _: "b"), "does not say where it may lead"),
        (graph_of("^a b$").add_conditional_edges("a", lambda _: [Send("b", {})], ["b"]), "several nodes at once"),
        (graph_of("^a b$ c$").add_conditional_edges("a", several, ["b", "c"]), "several nodes at once"),
        (graph_of("^a b$", a=lambda _: Command(goto="b")), "returns a Command"),
        (graph_of("^a").add_node("b", several, defer=True), "is deferred"),
    ],
)
def test_a_graph_that_hides_its_flow_is_unknown(graph, reason):
    result = planproof.verify(graph.compile(), domain=counting())
    assert result.verdict == "unknown"
    assert reason in result.reason


def test_a_graph_needs_a_domain():
    with pytest.raises(TypeError, match="needs domain="):
        planproof.verify(graph_of("^a"))
