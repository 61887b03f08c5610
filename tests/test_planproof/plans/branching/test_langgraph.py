"""Graphs of the real LangGraph package, as plans."""

import enum
import functools
import operator
import runpy
from typing import Annotated, Literal, TypedDict
from unittest.mock import Mock

import pytest
from langgraph.graph import END, START, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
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


def both(_):
    return ["b", "c"]


async def both_by_a_helper(state):
    chosen = both(state)
    return chosen if state else "b"


class Router:
    def __call__(self, state):
        return self.pick(state)

    def pick(self, state):
        return both(state)


def stale(_) -> Command[Literal["b"]]:
    return Command(goto="c", update={"ran": ["a"]})


def may_stay(state) -> Command[Literal["b"]] | dict:
    if state["ran"]:
        return Command(goto="b")
    return {"ran": ["a"]}


def to_both(_) -> Command[Literal["b", "c"]]:
    return Command(goto=["b", "c"], update={"ran": ["a"]})


def routed(router, *path_map):
    return graph_of("^a b$ c$").add_conditional_edges("a", router, *path_map)


@pytest.mark.parametrize(
    "graph",
    [
        routed(lambda _: ["b", "c"], ["b", "c"]),
        routed(both, ["b", "c"]),
        routed(both),
        routed(functools.partial(both)),
        routed(Router()),
        routed(lambda state: {True: ["b", "c"], False: "b"}[bool(state)], ["b", "c"]),
        routed(lambda state: [] if state else "b", ["b"]),
        routed(lambda state: END if state else "b"),
        graph_of("^a b$ c$", a=stale),
        graph_of("^a b$", a=may_stay),
        graph_of("^a b$ c$", a=to_both),
        graph_of("^a ab c$", a=lambda _: Command(goto="c", update={"ran": ["a"]})),
        graph_of("^a ab", a=lambda _: Command(update={"ran": ["a"]})),
    ],
)
def test_the_run_that_langgraph_makes_is_among_those_checked(graph):
    ran = graph.compile().invoke({"ran": []})["ran"]
    that_run = " and ".join(f"{name}s = {ran.count(name)}" for name in "abc")
    assert planproof.verify(graph, domain=counting(), problem={"goal": f"not ({that_run})"}).failure.kind == "goal"


def test_nodes_that_are_only_picked_together_are_not_picked_alone():
    def verdict(router):
        return planproof.verify(routed(router, ["b", "c"]), domain=counting(), problem={"goal": "bs = cs"}).verdict

    assert (verdict(both), verdict(both_by_a_helper)) == ("valid", "invalid")


def test_code_that_shows_nothing_is_taken_at_its_word():
    model = Mock()
    graph = graph_of("^a b$ c$", a=lambda state: model(state))
    graph.add_conditional_edges("a", lambda state: state["next"], ["b", "c"])
    assert planproof.verify(graph, domain=counting(), problem={"goal": "bs + cs = 1"}).valid


def test_a_tool_node_leads_where_its_tools_do():
    def search(query: str):
        """Look it up."""
        return f"nothing on {query}"

    def hand_over():
        """Let c go on."""
        return Command(goto="c")

    def verdict(*tools):
        graph = graph_of("^a c$", tools=ToolNode(tools)).add_conditional_edges("a", tools_condition)
        return planproof.verify(graph, domain={"actions": ["a", "c", "tools"], "rules": ["never c"]}).verdict

    assert (verdict(search), verdict(search, hand_over)) == ("valid", "invalid")


class Mark(enum.Enum):
    PASS = "pass"


@pytest.mark.parametrize(("answer", "label"), [(True, True), (True, "True"), (Mark.PASS, "pass"), (END, "end")])
def test_an_answer_is_named_as_yaml_would_have_it(answer, label):
    graph = routed(lambda state: state["next"], {answer: "b", "other": "c"})
    domain = counting(routes={"a": {label: "as = 1", "other": "else"}})
    assert planproof.verify(graph, domain=domain, problem={"goal": "bs = 1"}).valid


def test_a_subgraph_is_spelled_out_unless_it_is_an_action():
    def verify(inner, **more):
        return planproof.verify(graph_of("^a as sb", s=graph_of(inner).compile()), **more)

    assert verify("^c cd", domain=counting(rules=["never b before d"]), problem={"goal": "cs + ds = 2"}).valid
    assert verify("^c cd", domain=counting(rules=["never d"])).failure.action == "d"
    assert verify("^c cd dc", domain={"actions": list("abcd")}).failure.kind == "endless"
    assert verify("^c cd", domain={"actions": list("abs"), "rules": ["eventually s"]}).valid
    assert "the subgraph s, and one for its node d" in verify("^c cd", domain={"actions": list("abds")}).reason


def several(state) -> list[str]:
    return state["next"]


def gathered(state):
    chosen = ["b"]
    if state:
        chosen.append("c")
    return chosen


def inside(_):
    def pick():
        return ["b", "c"]

    return pick()


TABLE = {"all": ["b", "c"]}


def sends():
    return [Send("b", {})]


def upward(_):
    return Command(goto="b", graph=Command.PARENT)


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        (routed(lambda state: state["next"]), "does not say where it may lead"),
        (routed(lambda _: [Send("b", {})], ["b"]), "several nodes at once"),
        (routed(lambda _: sends(), ["b"]), "several nodes at once"),
        (routed(several, ["b", "c"]), "several nodes at once"),
        (routed(inside, ["b", "c"]), "several nodes at once"),
        (routed(eval("lambda _: ['b', 'c']"), ["b", "c"]), "several nodes at once"),
        (routed(lambda state: TABLE.get(state["kind"], "b"), ["b", "c"]), "several nodes at once"),
        (routed(lambda state: state["next"].split(","), ["b", "c"]), "several nodes at once"),
        (routed(gathered, ["b", "c"]), "several nodes at once"),
        (routed(lambda state: [name for name in "bc" if state[name]], ["b", "c"]), "several nodes at once"),
        (graph_of("^a b$", a=lambda state: Command(goto=state["next"])), "returns a Command"),
        (graph_of("^a b$", a=graph_of("^z", z=upward).compile()), "Command.PARENT"),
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
