"""A LangGraph tool loop with a guard round its tools. The model is scripted, so this needs no key.

Run it with `python examples/refunds/langgraph_agent.py`, after `pip install langgraph`.
"""

from pathlib import Path

from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

import planproof

POLICY = planproof.load_domain(Path(__file__).with_name("policy.yaml"))
PAID_BACK = []


def get_order(order: str) -> dict:
    """What an order cost, and how much of it was refunded."""
    return {"total": 98.70, "refunded": sum(PAID_BACK)}


def refund(order: str, amount: float) -> str:
    """Pay money back."""
    PAID_BACK.append(amount)
    return "done"


def send_receipt(order: str) -> str:
    """Email the customer a receipt."""
    return "sent"


def guarded_agent(model, guard):
    def guarded(request, run):
        call = request.tool_call
        # LangGraph runs the calls of one message at once.
        with guard.exclusive():
            decision = guard.check(call)
            if not decision.allowed:
                return ToolMessage(decision.feedback(), tool_call_id=call["id"], status="error")
            result = run(request)
            guard.record(call, result)
            return result

    async def guarded_async(request, run):
        call = request.tool_call
        async with guard.exclusive():
            decision = guard.check(call)
            if not decision.allowed:
                return ToolMessage(decision.feedback(), tool_call_id=call["id"], status="error")
            result = await run(request)
            guard.record(call, result)
            return result

    tools = ToolNode([get_order, refund, send_receipt], wrap_tool_call=guarded, awrap_tool_call=guarded_async)
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", tools)
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", tools_condition)
    graph.add_edge("tools", "model")
    return graph.compile()


def calling(name, *arguments):
    calls = [{"name": name, "args": each, "id": f"{name}-{number}"} for number, each in enumerate(arguments)]
    return AIMessage("", tool_calls=calls)


def main(run=lambda agent, state: agent.invoke(state)):
    script = [
        calling("get_order", {"order": "A17"}),
        calling("refund", {"order": "A17", "amount": 120}),
        calling("refund", {"order": "A17", "amount": 49.5}, {"order": "A17", "amount": 49.5}),
        calling("send_receipt", {"order": "A17"}),
        AIMessage("I have paid back 49.50."),
    ]
    guard = POLICY.guard()
    turn = HumanMessage("Order A17 arrived broken. Yes, I want my money back.")
    guard.user(turn)
    agent = guarded_agent(GenericFakeChatModel(messages=iter(script)), guard)
    for message in run(agent, {"messages": [turn]})["messages"]:
        if isinstance(message, ToolMessage) and message.status == "error":
            print(message.content)
    print(f"Paid back: {PAID_BACK}. The run is {guard.finish().verdict}.")


if __name__ == "__main__":
    main()
