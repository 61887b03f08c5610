"""Finding the model, the JSON or the verdict in a reply, whatever prose and fences surround it."""

from __future__ import annotations

import json
import re
from typing import Any

from kripke.text.markdown import Block, split_at_fences
from translator.reading.wrapping import with_straight_quotes
from translator.task import Untranslatable

_THOUGHTS = re.compile(r"\A.*</think(?:ing)?>|\A\s*<think(?:ing)?>.*", re.DOTALL)
_SPEC_WORDS = "LTLSPEC|INVARSPEC|CTLSPEC|SPEC"
_SECTION_WORDS = f"MODULE|VAR|IVAR|FROZENVAR|DEFINE|CONSTANTS|ASSIGN|INIT|INVAR|TRANS|FAIRNESS|JUSTICE|{_SPEC_WORDS}"
_SECTION = re.compile(rf"\s*(?:{_SECTION_WORDS})\b")
_SPEC = re.compile(rf"\b(?:{_SPEC_WORDS})\b")
_MAIN = re.compile(r"^[ \t]*MODULE\s+main\b", re.MULTILINE)
_FORMULA = re.compile(r"[\s(!]*[FGX]+\b")
_INLINE_CODE = re.compile(r"`([^`\n]+)`")
_MARKUP = re.compile(r"\s*(?:#|\*\*|</?\w+>|`|\d+\.\s|={3})")
_SENTENCE = re.compile(r"\s*(?:[-*] )?[A-Z][A-Za-z']*,?(?: [A-Za-z`][\w'`]*|:\s*$|:? ?[A-Z][a-z]|[.!]\s*$)")
_FORMULA_LABEL = re.compile(r"^[\s*#]*LTL[\w ]*[:*]+\s*")


def extract_smv(reply: str) -> str:
    """The last `MODULE main` of the reply, with the other modules, sections and specifications that belong to it."""
    blocks = _blocks(reply)
    code = [block for block in blocks if block.language is not None]
    prose = "\n".join(block.text for block in blocks if block.language is None)
    if not any(_MAIN.search(block.text) for block in code):
        code = _unfenced(prose) + code
    mains = [index for index, block in enumerate(code) if _MAIN.search(block.text)]
    if not mains:
        raise Untranslatable("the reply holds no SMV model: there is no `MODULE main`", "format")
    # A later model usually mends a draft. After words about the plan, it may be of a plan that the LLM likes better.
    if any(re.search(r"\bplan\b", _bare(part), re.IGNORECASE) for part in _MAIN.split(visible_text(reply))[1:-1]):
        raise Untranslatable("the reply holds several models; give only that of the plan as it is written", "format")
    earlier = [_bare(block.text) for block in code[: mains[-1]] if not _MAIN.search(block.text)]
    modules = [text for text in earlier if text.startswith("MODULE")] if len(mains) == 1 else []
    model = code[mains[-1]].text
    for block in code[mains[-1] + 1 :]:
        if _bare(block.text).startswith("MODULE"):
            modules.append(block.text)
        else:
            model = _joined(model, block)
    if not _SPEC.search(_bare(model)):
        for stray in [*filter(_SPEC.match, earlier), *_formulas_in(prose)]:
            model = _joined(model, Block(stray, 0, "ltl"))
    return "\n".join([model, *modules]).strip("\n") + "\n"


def extract_json(reply: str) -> dict[str, Any]:
    """The reply's JSON object; of several in fences, their union."""
    blocks = _blocks(reply)
    texts = [block.text for block in blocks if block.language is not None and block.text.lstrip().startswith("{")]
    found: dict[str, Any] = {}
    for text in map(with_straight_quotes, texts or ["\n".join(block.text for block in blocks)]):
        if "{" not in text:
            raise Untranslatable("the reply holds no JSON object", "format")
        try:
            found |= json.JSONDecoder(object_pairs_hook=_object).raw_decode(text, text.index("{"))[0]
        except (ValueError, RecursionError) as error:
            raise Untranslatable(f"the reply is broken JSON: {error}", "format") from None
    return found


def visible_text(reply: str) -> str:
    """The reply without the reasoning that some servers put before it."""
    return _THOUGHTS.sub("", reply).replace("\r\n", "\n").replace("\xa0", " ")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("an object has the same key twice")
    return fields


def _blocks(reply: str) -> list[Block]:
    blocks = split_at_fences(visible_text(reply))
    if not blocks[-1].closed and blocks[-1].text.strip():
        raise Untranslatable("the reply is cut off inside a code block", "truncated")
    return [
        block if block.language is None else block._replace(text=block.text[1:].rstrip())
        for block in blocks
        if block.closed
    ]


def _unfenced(prose: str) -> list[Block]:
    """Code with no fence starts at a section's keyword, and ends at a sentence or at markup."""
    stretches: list[list[str]] = []
    inside = False
    for line in prose.split("\n"):
        if _SECTION.match(line) and not line.rstrip().endswith("."):
            if not inside or _MAIN.match(line):
                stretches.append([])
            inside = True
        elif _MARKUP.match(line) or (_SENTENCE.match(line) and not _FORMULA.match(line) and ";" not in line[-1:]):
            inside = False
        if inside:
            stretches[-1].append(line)
    return [Block("\n".join(lines), 0, "") for lines in stretches]


def _joined(model: str, block: Block) -> str:
    """The model with the block added, unless that is a remark, a command, or an excerpt of the model."""
    text, known = _bare(block.text), _bare(model)
    if not text:
        return model
    if _SECTION.match(text):
        return model if _is_repeated(text, known) else f"{model}\n{block.text}"
    is_formula = block.language == "ltl" or (_FORMULA.match(text) and not _SPEC.search(known))
    if is_formula and not _is_repeated(text, known):
        lines = [line for line in text.split("\n") if line.strip()]
        formulas = lines if all(map(_FORMULA.match, lines)) and all(map(_is_whole, lines)) else [text]
        return "\n".join([model, *(f"LTLSPEC {formula}" for formula in formulas)])
    return model


def _formulas_in(prose: str) -> list[str]:
    """Formulas in inline code, on a line of their own, or after a label such as `LTL formula:`."""
    candidates = [*_INLINE_CODE.findall(prose), *(_FORMULA_LABEL.sub("", line, 1) for line in prose.split("\n"))]
    formulas = [_SPEC.sub("", text, 1).strip() for text in candidates if "`" not in text]
    return [text for text in formulas if _FORMULA.match(text) and " " in text and _is_whole(text)]


def _is_whole(formula: str) -> bool:
    return formula.count("(") == formula.count(")") and formula.rstrip()[-1] not in "&|>."


def _is_repeated(text: str, known: str) -> bool:
    return "".join(text.split()).rstrip(";") in "".join(known.split())


def _bare(code: str) -> str:
    return re.sub(r"--.*", "", code).strip()
