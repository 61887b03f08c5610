"""A LangGraph workflow with a review loop, wired rightly and wrongly. Running this file verifies both."""

from pathlib import Path
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

import planproof


class Report(TypedDict, total=False):
    text: str
    approved: bool
    published: bool


def workflow(after_revising: str) -> StateGraph:
    graph = StateGraph(Report)
    graph.add_node("draft", lambda report: {"text": "Sales rose."})
    graph.add_node("review", lambda report: {"approved": "%" in report["text"]})
    graph.add_node("revise", lambda report: {"text": "Sales rose by 4%."})
    graph.add_node("publish", lambda report: {"published": True})
    graph.add_edge(START, "draft")
    graph.add_edge("draft", "review")
    graph.add_conditional_edges(
        "review", lambda report: "accept" if report["approved"] else "reject", {"accept": "publish", "reject": "revise"}
    )
    graph.add_edge("revise", after_revising)
    graph.add_edge("publish", END)
    return graph


valid = workflow(after_revising="review").compile()
invalid = workflow(after_revising="publish").compile()

if __name__ == "__main__":
    domain = planproof.load_domain(Path(__file__).with_name("domain.yaml"), {"goal": "published"})
    for each in (valid, invalid):
        print(domain.verify(each).feedback())
