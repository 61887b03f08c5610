"""What agent frameworks emit, read as a transcript: OpenAI, Anthropic, Gemini, Bedrock, LangChain and MCP.

Every key and block is read, or is listed in `shapes` as harmless, or stops the verdict.
"""
