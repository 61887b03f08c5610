"""The error for a name that means nothing, with the likeliest reason."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from kripke.text.diagnostics import InputError
from kripke.text.suggestions import nearest
from smvparse.elaborate.hierarchy import Hierarchy, Instance, joined
from smvparse.syntax.tree import Node, start_of

_MOST_COMPARED = 20_000


def unresolved(path: Node, scope: Instance, hierarchy: Hierarchy) -> InputError:
    """Why `path` is not a value."""
    tokens, name = hierarchy.tokens, hierarchy.flat_name(path, scope)
    if name in hierarchy.instances:
        members = list(_names_in(name, hierarchy))
        example = f", such as {joined(name, members[0])}" if members else ""
        message = f"{name or 'main'} is a module instance, not a value; name a part{example}"
        return tokens.error(path.at, message, "type")
    if path.kind == "name":
        text = path.parts[0]
        place = f" in {scope.name}" if scope.name else ""
        return tokens.error(path.at, f"'{text}' is undefined{place}; {_fix(text, path.at, scope, hierarchy)}", "name")
    owner = path.parts[0]
    if owner.kind == "number":
        return tokens.error(owner.at, "SMV has no real numbers; scale the value to an integer", "syntax")
    owner_name = hierarchy.referent(owner, scope)
    if owner_name is not None and owner_name in hierarchy.instances:
        parts = ", ".join(islice(_names_in(owner_name, hierarchy), 12)) or "no parts"
        fix = _did_you_mean(path.parts[1], _names_in(owner_name, hierarchy)) or f"{owner_name or 'main'} has {parts}"
        return tokens.error(path.at, f"'{name}' is undefined; {fix}", "name")
    if owner_name is not None and owner_name not in hierarchy.declarations and owner.kind in ("name", "field"):
        passed = hierarchy.declarations.get(hierarchy.flat_name(owner, scope) or "")
        if passed is None:
            return unresolved(owner, scope, hierarchy)
        return tokens.error(start_of(passed.node), f"'{owner_name}' is undefined", "name")
    if owner_name is None and owner.kind == "index":
        message = "an index cannot choose an instance; use a case, as in 'case i = 0 : p[0].x; i = 1 : p[1].x; esac'"
        return tokens.error(owner.at, message, "name")
    what = owner_name or "what stands before the dot"
    return tokens.error(path.at, f"{what} is not a module instance, so it has no part '{path.parts[1]}'", "name")


def _fix(text: str, at: int, scope: Instance, hierarchy: Hierarchy) -> str:
    known = [*_names_in(scope.name, hierarchy), *hierarchy.symbols]
    if text.upper() in ("TRUE", "FALSE"):
        return f"write {text.upper()}"
    if text.lower() in ("default", "else", "otherwise"):
        return "the default branch of a case is 'TRUE :'"
    if text == "main":
        return "main's names need no prefix there, and other modules get them as parameters"
    if text == "running":
        return "only main and the instances declared with 'process' have it, in a model with processes"
    if "-" in text and text.partition("-")[0] in known:
        spaced = text.replace("-", " - ")
        if text.endswith("--"):
            return f"SMV has no '--' operator; write {text[:-2]} - 1, or put a space before a comment"
        if "--" in text:
            spaced = text.replace("--", " --")
        elif text.endswith("-") and hierarchy.tokens.texts[at + 1] == ">":
            spaced = f"{text[:-1]} ->"
        return f"'-' can be part of a name, so put a space before it: '{spaced.strip()}'"
    if f"{joined(scope.name, text)}[0]" in hierarchy.declarations:
        return f"elements declared one by one take only a plain number as index; declare '{text} : array 0..n of ...'"
    if text.startswith('"') and " " in text:
        return "text in double quotes is one name, so a formula takes none"
    for each in hierarchy.declarations.values():
        if each.kind == "instance" and each.node.parts[0] == text:
            return f"it is a module, and its parts belong to its instances, such as '{each.name}'"
    if scope.parent is not None and joined(scope.parent.name, text) in hierarchy.declarations:
        return "a module cannot see its parent's names; pass it as a parameter"
    if guess := _did_you_mean(text, known):
        return guess
    inside = (name for name in hierarchy.declarations if name.startswith(scope.name) and name.endswith(f".{text}"))
    if (found := next(inside, None)) is not None:
        return f"did you mean '{found.removeprefix(f'{scope.name}.')}'?"
    return "declare it in VAR or DEFINE or, if it is a value, add it to the variable's enumeration"


def _names_in(instance: str, hierarchy: Hierarchy) -> Iterable[str]:
    prefix = joined(instance, "")
    inside = (name.removeprefix(prefix) for name in hierarchy.declarations if name.startswith(prefix))
    return (name for name in inside if "." not in name)


def _did_you_mean(text: str, candidates: Iterable[str]) -> str:
    meant = nearest(text, islice(candidates, _MOST_COMPARED))
    return f"did you mean '{meant}'?" if meant else ""
