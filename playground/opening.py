"""Files that a user opens: their bytes as text, and the place of each in a piece of work."""

from __future__ import annotations

import json
import re
from base64 import b64decode
from importlib.resources import files
from typing import Any

from kripke.text.diagnostics import InputError
from kripke.text.source import Source, decode_source
from planproof.plans.readers import is_smv
from translator.taskfile import looks_like_task_file

Json = dict[str, Any]

#: For each format, its title and its files as they are when new. The page reads the same table.
FORMATS: Json = json.loads((files(__package__) / "formats.json").read_text(encoding="utf-8"))


def opened(uploads: list[Json], current: Json) -> Json:
    """New work made of the uploads. If it has the format of the current work, that gives the files which they lack."""
    sources = [decode_source(b64decode(upload["base64"]), upload["name"]) for upload in uploads]
    kinds = {_kind(source): source for source in sources}
    name = _format(set(kinds), current["format"])
    roles = {_ROLES[name].get(kind): source for kind, source in kinds.items()}
    if None in roles or len(roles) < len(sources):
        names = ", ".join(source.name for source in sources)
        raise InputError.at(None, f"{names} do not make one input; open one model or plan, with its domain and problem")
    chosen = [
        file | {"name": roles[file["role"]].name, "text": roles[file["role"]].text} if file["role"] in roles else file
        for file in (current if current["format"] == name else FORMATS[name])["files"]
    ]
    if name == "smv" and not chosen[0]["name"].endswith(".smv"):
        chosen[0]["name"] += ".smv"
    return {"work": {"title": roles.get("input", sources[0]).name, "format": name, "files": chosen}}


#: For each format, the role of each kind of file that it takes.
_ROLES = {
    "smv": {"smv": "input"},
    "english": {"prose": "input"},
    "task": {"task": "input", "rules": "domain"},
    "pddl": {"domain": "domain", "problem": "problem", "steps": "input", "calls": "input", "prose": "input"},
    "trace": {"rules": "domain", "calls": "input", "steps": "input", "prose": "input"},
}


def _format(kinds: set[str], current: str) -> str:
    if "smv" in kinds:
        return "smv"
    if kinds & {"domain", "problem"}:
        return "pddl"
    if "task" in kinds:
        return "task"
    if kinds == {"rules"}:
        return "task" if current == "task" else "trace"
    if "rules" in kinds or "calls" in kinds:
        return "trace"
    return "pddl" if "steps" in kinds else "english"


def _kind(source: Source) -> str:
    if is_smv(source):
        return "smv"
    if defined := re.search(r"(?i)\(\s*define\s*\(\s*(domain|problem)\b", source.text):
        return defined[1].lower()
    if looks_like_task_file(source) or source.name.lower().endswith((".json", ".jsonl")):
        keys = _top_keys(source.text)
        return "task" if keys & {"plan", "goal"} else "rules" if keys & {"actions", "facts", "rules"} else "calls"
    return "steps" if re.match(r"(?:\s*;.*\n)*\s*(?:[\d.]+:\s*)?\(", source.text) else "prose"


def _top_keys(text: str) -> set[str]:
    """Not those inside: a tool may well have an argument called `plan`."""
    try:
        top = json.loads(text)
    except ValueError:
        return set(re.findall(r"(?m)^(\w+)\s*:", text))
    return set(top) if isinstance(top, dict) else set()
