"""`llm-smv`, the paper's translator: the LLM writes the model and its specification."""

from __future__ import annotations

from translator.llm.service.conversation import prompt

_STRICT = {
    "sequencing": "If a step's preconditions do not hold, `stage` becomes `failed` for good and no fact changes.",
    "property": "The specification says that the last stage is reached, and that the whole goal holds there.",
    "failed_stage": ", failed",
    "otherwise": "stage = s2 : s2; TRUE : failed;",
    "spec": "F (stage = s2 & hot_kettle)",
}
_PAPER = {
    "sequencing": "It moves on when a step is taken.",
    "property": "The specification is `F (goal)`: the goal eventually holds.",
    "failed_stage": "",
    "otherwise": "TRUE : stage;",
    "spec": "F (hot_kettle)",
}


def smv_instructions(paper: bool) -> str:
    return prompt("smv", **(_PAPER if paper else _STRICT))
