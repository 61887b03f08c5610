"""From an LLM's translation to a verdict. `translator.llm` asks for the translation.

Read `verification` first. Of a translation into a task, `reliance` finds what the verdict leans on, and `samples`
compares two. `models` handles a translation into SMV, and `audit` tests whether it can be trusted.
"""
