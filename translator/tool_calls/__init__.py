"""What agent frameworks emit, read as a transcript: OpenAI, Anthropic, Gemini, Bedrock, LangChain and MCP.

Read `transcript` for the result, then `reader`, which walks responses and messages, and `calls`, which reads one call
or result. Every key and block is read, or is listed in `shapes` as harmless, or stops the verdict. `results` puts
what a call returned on its step, and `agent_text` makes sure that no call hides in what the agent said.
"""
