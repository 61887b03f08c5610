"""Finds the model in a file that was saved from a web page, a chat or a Markdown document."""

from __future__ import annotations

import re

from kripke.text.markdown import code_of, split_at_fences

_MODULE = r"(?m)^[^\S\n]*MODULE\b"
_TITLE = r"(?m)^#{1,6} [^\n]*"


def without_markdown(text: str) -> str:
    """Blanks out titles, fences and the prose around fences. What is left keeps its lines and columns."""
    if "```" not in text and "~~~" not in text and "# " not in text:
        return text
    blocks = split_at_fences(text)
    first = next((block for block in blocks if re.search(_MODULE, block.text)), None)
    if first is not None and first.language is not None:
        # Every fenced block counts, so that a spec in a later one is never dropped in silence.
        return code_of(blocks)
    module = re.search(_MODULE, text)
    return re.sub(_TITLE, "", text[: module.start()]) + text[module.start() :] if module else text
