"""Asking an LLM. `conversation` sends requests and repairs; each is answered from the `cache` or over the `wire`."""
