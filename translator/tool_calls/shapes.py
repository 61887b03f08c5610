"""The keys, kinds and values that are known. Whatever is not listed here might hide a call, and is refused."""

from __future__ import annotations

import re
from collections.abc import Collection

from translator.documents.node import Node
from translator.reading.wrapping import word_set
from translator.task import Untranslatable

WRITE_A_STEP = "write `{action: NAME, arguments: ...}`"
NAME_KEYS = ("name", "tool", "toolName", "tool_name")
ARGUMENT_KEYS = ("arguments", "args", "input", "tool_input", "action_input", "parameters")
#: The first that is present ties a result to its call.
ID_KEYS = ("call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "id")
#: Keys under which one call, or one result, is wrapped.
CALL_WRAPPERS = ("function", "function_call", "functionCall", "toolUse", "custom", "tool_call", "toolCall")
RESULT_WRAPPERS = ("function_response", "functionResponse", "toolResult", "tool_response", "toolResponse")
#: Gemini's own tool, whose parts do not name it.
CODE_WRAPPERS = ("executable_code", "executableCode")
CODE_RESULT_WRAPPERS = ("code_execution_result", "codeExecutionResult")
#: Where a message lists calls, beside its content.
CALL_LISTS = ("tool_calls", "toolCalls", "invalid_tool_calls", "tool_call_chunks", "function_call")
RESULT_VALUES = ("content", "output", "result", "response", "structuredContent", "structured_content")
ENDINGS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "status")
GEMINI_HISTORY = ("automatic_function_calling_history", "automaticFunctionCallingHistory")

AGENTS = word_set("assistant model ai AIMessageChunk")
USERS = word_set("user human HumanMessageChunk")
TOOLS = word_set("tool function ToolMessageChunk")
SPEAKERS = AGENTS | USERS | TOOLS | word_set("system developer")

# Values of `type`.
CALLS = word_set("""
    function custom function_call custom_tool_call mcp_call mcp_approval_request tool_use server_tool_use mcp_tool_use
    tool_call tool-call tool_call_chunk invalid_tool_call server_tool_call server_tool_call_chunk
""")
RESULTS = word_set("tool_result tool-result tool_search_output program_output")
TEXTS = word_set("text output_text input_text")
NO_CALLS = word_set("""
    refusal thinking redacted_thinking reasoning reasoning_content reasoning_deadline current_time_reminder
    image image_url input_image audio input_audio video document file input_file text-plain search_result
    container_upload compaction fallback mcp_list_tools mcp_tool_listing additional_tools configuration_update
""")

NORMAL_ENDINGS = word_set("""
    stop end_turn stop_sequence eos eos_token complete completed tool_calls tool_call tool_use function_call
    pause_turn compaction finish_reason_unspecified
""")
FAILED = word_set("error failed failure outcome_failed outcome_deadline_exceeded")
NOT_FAILED = word_set("success ok completed outcome_ok in_progress calling searching generating interpreting")
#: MCP methods that run no tool.
OTHER_METHODS = re.compile(
    r"initialize|ping|tools/list|server/discover"
    r"|(?:notifications|resources|prompts|logging|completion|roots|elicitation|sampling|subscriptions)/.+"
)

# Keys that hold no call, by what they stand in.
_ANYWHERE = word_set("""
    type id index uuid timestamp created created_at metadata meta _meta extras cache_control agent
    providerOptions providerMetadata provider_specific_fields extra_content thought_signature thoughtSignature
""")
_STATUS = word_set("status outcome error is_error isError failed")
_USAGE = word_set("model usage usage_metadata usageMetadata logprobs service_tier serviceTier")
_SETTINGS = word_set("""
    system instructions tools tool_choice functions parallel_tool_calls temperature top_p stop stop_sequences stream
    response_format reasoning reasoning_effort thinking store user modelId inferenceConfig toolConfig
""")
IN_REQUEST = (_ANYWHERE | _USAGE | _SETTINGS) | word_set("""
    name description stream_options output_config guardrailConfig projectIdentifier additionalModelRequestFields
    promptVariables additionalModelResponseFieldPaths requestMetadata performanceConfig outputConfig
    systemInstruction system_instruction generationConfig generation_config safetySettings safety_settings tool_config
""")
IN_RESPONSE = (_ANYWHERE | _USAGE | _SETTINGS).union(ENDINGS) | word_set("""
    object system_fingerprint moderation prompt_filter_results access_programs background conversation image
    input_transformations previous_response_id prompt prompt_cache_diagnostics prompt_cache_key prompt_cache_options
    prompt_cache_retention safety_identifier text tool_usage truncation billing provider done session_id
    sdk_http_response create_time createTime model_version modelVersion prompt_feedback promptFeedback response_id
    responseId model_status modelStatus parsed ResponseMetadata metrics trace performanceConfig
    additionalModelResponseFields
""")
IN_CHOICE = _ANYWHERE.union(ENDINGS) | word_set("""
    logprobs content_filter_results native_finish_reason citation_metadata citationMetadata finish_message
    finishMessage grounding_metadata groundingMetadata logprobs_result logprobsResult safety_ratings safetyRatings
    url_context_metadata urlContextMetadata continuation_token
""")
IN_MESSAGE = (_ANYWHERE | _USAGE).union(ENDINGS) | word_set("""
    role name refusal annotations parsed phase reasoning reasoning_content reasoning_details thinking thinking_blocks
    images container context_management diagnostics input_transformations stop_details stop_sequence
    response_metadata chunk_position example __openai_role__ __gemini_function_call_thought_signatures__
""")
IN_BLOCK = _ANYWHERE | word_set("""
    text annotations citations logprobs parsed parsed_output refusal thinking signature data summary content status
    encrypted_content reasoning reasoning_content deadline reason current_time created_by tool_changes role tools
    server_label mcp_server_name error from from_ to trigger source title context image image_url input_audio detail
    file file_id file_data file_url filename url base64 mime_type mimeType mediaType source_type
""")
IN_TEXT = _ANYWHERE | word_set("annotations citations logprobs parsed parsed_output")
#: Gemini's and Bedrock's parts have no `type`: a key says what they hold.
IN_PART = _ANYWHERE | word_set("""
    thought inline_data inlineData file_data fileData video_metadata videoMetadata media_resolution mediaResolution
    part_metadata partMetadata audio_transcription media_processing speech_metadata document_metadata
    spreadsheet_metadata audio_metadata image_metadata image image_url document video audio file refusal thinking
    reasoning guardContent cachePoint reasoningContent citationsContent searchResult toolAddition toolRemoval
""")
IN_CALL = (_ANYWHERE | _STATUS).union(ID_KEYS) | word_set("""
    after quote description caller namespace async async_ parsed_arguments server_label server_name toolset_name
    approval_request_id output created_by tool_type toolType task input_responses inputResponses request_state
    requestState providerExecuted
""")
#: What a provider's own tool was given, and what it found.
IN_BUILT_IN_CALL = IN_CALL | word_set("""
    action actions arguments queries results result outputs code language fingerprint container_id environment
    operation execution pending_safety_checks background output_format quality revised_prompt size svg_usage
    file_id video_id compression frames modalities start_seconds end_seconds
""")
IN_RESULT = (_ANYWHERE | _STATUS).union(ID_KEYS, NAME_KEYS, RESULT_VALUES) | word_set("""
    role artifact response_metadata caller created_by namespace execution tools max_output_length
    acknowledged_safety_checks parts scheduling tool_type toolType result_type resultType
""")

#: What a log adds to any record, as a single value: where it belongs, when it was made and how long it took.
_LOG_KEY = re.compile(
    r"""(?: trace|span|parent(?:_?span|_?run)?|run|session|request|conversation|thread|message|event|user|correlation )?
        _?(?:uu)?id
      | (?:creat|updat|start|end|finish|complet|receiv|logg)(?:ed)?_?(?:at|time) | timestamp | ts | time | date(?:time)?
      | (?:duration|latency|elapsed)(?:_?(?:ms|s|seconds))?
      | cwd | git_?branch | version | is_?sidechain | user_?type""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER = re.compile(r"-?[0-9.]+(?:[eE][-+]?[0-9]+)?")


def check_keys(node: Node, harmless: Collection[str], *read: str, numbers: bool = True) -> None:
    """Refuse any other key, unless it is empty. A number holds no call, but in a result it may mark an error."""
    for key, value in node.entries():
        name = key.text()
        if name in harmless or name in read or value.value in (None, "", []) or is_log_entry(key, value):
            continue
        if not (numbers and isinstance(value.value, str) and _NUMBER.fullmatch(value.value)):
            advice = "list calls under an assistant's `tool_calls`, and move anything else under `metadata`"
            raise key.error(f"the key {name!r} is not known here, and might hold a call or an error; {advice}", "name")


def is_log_entry(key: Node, value: Node) -> bool:
    return isinstance(value.value, str) and _LOG_KEY.fullmatch(key.text()) is not None


def text_at(node: Node, *keys: str) -> str:
    """The text at the first of the keys that has some."""
    return next((value.text() for key in keys if (value := node.get(key)) and value.value), "")


def doubt(node: Node, reason: str) -> Untranslatable:
    place = f"line {node.line}" if node.line else node.path
    return Untranslatable(f"{place}: {reason}" if place else reason)
