"""From an LLM's translation to a verdict. `translator.llm` asks for the translation.

Read `verification` first. `models` handles a translation into SMV, and `audit` tests whether it can be trusted.
"""
