"""From an LLM's translation to a verdict. `translator.llm` asks for it, and `planproof.llm.audit` tests it."""
