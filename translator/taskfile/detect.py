"""Tell a task file from English or PDDL without parsing it."""

from __future__ import annotations

import re
from textwrap import dedent

from kripke.text.markdown import split_at_fences
from kripke.text.source import Source

SUFFIXES = (".yaml", ".yml", ".json", ".jsonl")

_JSON = r'(?:\s|//.*)*+(?:\[\s*+)?\{(?:\s|//.*)*+["“\']'
#: Lines that English, even with lower-case headings such as `actions:` and `plan:`, does not have.
_YAML = r"""^(?:version:\s+["']?\d+["']?\s*(?:\#.*)?$|domain:.*\.(?:ya?ml|json|pddl)\b)"""
_UNVERSIONED = (r"^facts:", r"^actions:", r"^plan:", r"\beffects:")


def looks_like_task_file(source: Source) -> bool:
    if source.name.lower().endswith(SUFFIXES):
        return True
    blocks = split_at_fences(source.text, at_margin=True)
    text = dedent(source.text)  # A string in a Python function is indented as a whole.
    if any(block.language in ("yaml", "yml") for block in blocks) or re.search(_YAML, text, re.MULTILINE):
        return True
    if any(re.match(_JSON, block.text) for block in blocks if block.line == 1 or block.language is not None):
        return True
    return all(re.search(key, text, re.MULTILINE) for key in _UNVERSIONED)
