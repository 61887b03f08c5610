"""`llm-smv`, the paper's translator: the LLM writes the model and its specification."""

from __future__ import annotations

from kripke.model import Model
from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from smvparse.reader import read_model
from translator.llm.faults import rejection
from translator.llm.service.conversation import prompt
from translator.task import Untranslatable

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


def read_smv(smv: str) -> Model:
    """Raises Untranslatable, since a fault in the model is the LLM's and not the user's."""
    try:
        model = read_model(Source(smv, "the LLM's model"))
    except InputError as error:
        raise rejection(error, smv) from None
    if not model.specs:
        raise Untranslatable("the reply holds a model but no LTLSPEC", "format")
    return model
