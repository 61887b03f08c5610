"""What domain and problem files share: `define`, its sections, and typed lists."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from kripke.text.suggestions import did_you_mean
from translator.pddl.forms import Document, Form
from translator.task import OBJECT

_UNSUPPORTED = {
    ":durative-action": "durative actions",
    ":process": "processes (PDDL+)",
    ":event": "events (PDDL+)",
    ":task": "hierarchical tasks (HDDL)",
    ":method": "hierarchical tasks (HDDL)",
    ":htn": "hierarchical tasks (HDDL)",
    ":extends": "domains that extend others",
    ":timeless": "timeless facts",
    ":safety": "safety conditions",
    ":domain-variables": "domain variables",
    ":situation": "named situations",
    ":goal-reward": "rewards (PPDDL)",
    ":sensor": "sensing actions",
}


def definition(document: Document, kind: str, known: Collection[str]) -> tuple[Form, defaultdict[str, list[Form]]]:
    """The file's `(define (KIND name) ...)`, and its sections by keyword. They may come in any order."""
    root, found = document.root, []
    other = None
    for index in range(len(root.items)):
        form = document.form(root, index, f"(define ({kind} NAME) ...)")
        if form.head == "in-package":
            continue
        if form.head != "define":
            raise document.error(form, None, f"expected (define ({kind} NAME) ...); every section belongs inside it")
        header = document.form(form, 1, f"({kind} NAME)")
        if header.head not in ("domain", "problem"):
            raise document.error(header, 0, f"expected ({kind} NAME)")
        if header.head == kind:
            found.append(form)
        else:
            other = header
    if len(found) > 1:
        raise document.error(found[1], None, f"this is a second {kind}; keep one in each file")
    if not found:
        if other:
            raise document.error(other, 0, f"this is a {other.head}, not a {kind}; are the two files swapped?")
        raise document.error(root, None, f"the file has no (define ({kind} NAME) ...)")
    sections = defaultdict(list)
    for index in range(2, len(found[0].items)):
        section = document.form(found[0], index, "a section, such as (:predicates ...) or (:init ...)")
        if section.head in _UNSUPPORTED:
            raise document.unsupported(section, 0, _UNSUPPORTED[section.head])
        if section.head not in known:
            hint = did_you_mean(section.head, known, "check the parentheses before it")
            raise document.error(section, 0, f"a {kind} has no section {section.head!r}{hint}", "name")
        sections[section.head].append(section)
    return found[0], sections


def typed_list(
    document: Document, form: Form, start: int, known: Collection[str] | None
) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    """The index, name and types of each entry of `a b - t c - (either u v) d`. Any type is `known` to None."""
    untyped: list[tuple[int, str]] = []
    index = start
    while index < len(form.items):
        item = form.items[index]
        if isinstance(item, Form) and item.head == ":private":
            raise document.unsupported(item, 0, "private declarations (MA-PDDL)")
        word = document.word(form, index, "a name")
        following = form.items[index + 1] if index + 1 < len(form.items) else "?"
        glued = word[0] == "?" and word[-1] == "-" and (isinstance(following, Form) or following[0] not in "?-")
        if word[0] != "-":
            untyped.append((index, word[:-1] if glued else word))
        if word[0] == "-" or glued:
            index += glued or word == "-"
            types = _types(document, form, index, known)
            yield from [(position, name, types) for position, name in untyped]
            untyped = []
        index += 1
    yield from [(position, name, (OBJECT,)) for position, name in untyped]


def _types(document: Document, form: Form, index: int, known: Collection[str] | None) -> tuple[str, ...]:
    either = form.items[index] if index < len(form.items) else None
    if isinstance(either, Form) and either.head == "either" and len(either.items) > 1:
        places = [(either, position) for position in range(1, len(either.items))]
    else:
        places = [(form, index)]
    names = []
    for parent, position in places:
        name = document.word(parent, position, "a type").removeprefix("-")
        if name[:1] in ("", "?"):
            raise document.error(parent, position, "expected a type after '-'")
        if known is not None and name != OBJECT and name not in known:
            if name == "number":
                raise document.unsupported(parent, position, "numeric parameters")
            hint = did_you_mean(name, known, "declare it under :types")
            raise document.error(parent, position, f"unknown type {name!r}{hint}", "name")
        names.append(name)
    return tuple(names)


def read_objects(
    document: Document, sections: Sequence[Form], known: Collection[str] | None
) -> dict[str, tuple[str, ...]]:
    """A name that is declared several times has each of the types."""
    objects: dict[str, tuple[str, ...]] = {}
    for section in sections:
        for index, name, types in typed_list(document, section, 1, known):
            if name[0] in "?:" or name.endswith(","):
                advice = "separate names with spaces alone" if name[-1] == "," else f"remove the {name[0]!r}"
                raise document.error(section, index, f"{name!r} cannot be a name; {advice}")
            objects[name] = tuple(dict.fromkeys((*objects.get(name, ()), *types)))
    return objects
