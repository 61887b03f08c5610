"""A LangGraph `StateGraph` as a plan. It is read through its attributes, so the package is never imported.

`reader` turns the graph's supersteps into a plan. `answers` looks in a router's or a node's code for where it may lead.
"""
