"""What domain and problem files share: `define`, its sections, and typed lists."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from kripke.text.suggestions import did_you_mean
from translator.pddl.forms import Form, PddlFile
from translator.task import OBJECT

_UNSUPPORTED = {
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


def definition(file: PddlFile, kind: str, known: Collection[str]) -> tuple[Form, defaultdict[str, list[Form]]]:
    """The file's `(define (KIND name) ...)`, and its sections by keyword. They may come in any order."""
    root, found = file.root, []
    other = None
    for index in range(len(root.items)):
        form = file.form(root, index, f"(define ({kind} NAME) ...)")
        if form.head == "in-package":
            continue
        if form.head != "define":
            raise file.error(form, None, f"expected (define ({kind} NAME) ...); every section belongs inside it")
        header = file.form(form, 1, f"({kind} NAME)")
        if header.head not in ("domain", "problem"):
            raise file.error(header, 0, f"expected ({kind} NAME)")
        if header.head == kind:
            found.append(form)
        else:
            other = header
    if len(found) > 1:
        raise file.error(found[1], None, f"this is a second {kind}; keep one in each file")
    if not found:
        if other:
            raise file.error(other, 0, f"this is a {other.head}, not a {kind}; are the two files swapped?")
        raise file.error(root, None, f"the file has no (define ({kind} NAME) ...)")
    sections = defaultdict(list)
    for index in range(2, len(found[0].items)):
        section = file.form(found[0], index, "a section, such as (:predicates ...) or (:init ...)")
        if section.head in _UNSUPPORTED:
            raise file.unsupported(section, 0, _UNSUPPORTED[section.head])
        if section.head not in known:
            hint = did_you_mean(section.head, known, "check the parentheses before it")
            raise file.error(section, 0, f"a {kind} has no section {section.head!r}{hint}", "name")
        sections[section.head].append(section)
    return found[0], sections


def typed_list(
    file: PddlFile, form: Form, start: int, known: Collection[str] | None
) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    """The index, name and types of each entry of `a b - t c - (either u v) d`. Any type is `known` to None."""
    untyped: list[tuple[int, str]] = []
    index = start
    while index < len(form.items):
        item = form.items[index]
        if isinstance(item, Form) and item.head == ":private":
            raise file.unsupported(item, 0, "private declarations (MA-PDDL)")
        word = file.word(form, index, "a name")
        following = form.items[index + 1] if index + 1 < len(form.items) else "?"
        glued = word[0] == "?" and word[-1] == "-" and (isinstance(following, Form) or following[0] not in "?-")
        if word[0] != "-":
            untyped.append((index, word[:-1] if glued else word))
        if word[0] == "-" or glued:
            index += glued or word == "-"
            types = _types(file, form, index, known)
            yield from [(position, name, types) for position, name in untyped]
            untyped = []
        index += 1
    yield from [(position, name, (OBJECT,)) for position, name in untyped]


def _types(file: PddlFile, form: Form, index: int, known: Collection[str] | None) -> tuple[str, ...]:
    either = form.items[index] if index < len(form.items) else None
    if isinstance(either, Form) and either.head == "either" and len(either.items) > 1:
        places = [(either, position) for position in range(1, len(either.items))]
    else:
        places = [(form, index)]
    names = []
    for parent, position in places:
        name = file.word(parent, position, "a type").removeprefix("-")
        if name[:1] in ("", "?"):
            raise file.error(parent, position, "expected a type after '-'")
        if known is not None and name != OBJECT and name not in known:
            if name == "number":
                raise file.unsupported(parent, position, "numeric parameters")
            hint = did_you_mean(name, known, "declare it under :types")
            raise file.error(parent, position, f"unknown type {name!r}{hint}", "name")
        names.append(name)
    return tuple(names)


def read_objects(file: PddlFile, sections: Sequence[Form], known: Collection[str] | None) -> dict[str, tuple[str, ...]]:
    """A name that is declared several times has each of the types."""
    objects: dict[str, tuple[str, ...]] = {}
    for section in sections:
        for index, name, types in typed_list(file, section, 1, known):
            if name[0] in "?:" or name.endswith(","):
                advice = "separate names with spaces alone" if name[-1] == "," else f"remove the {name[0]!r}"
                raise file.error(section, index, f"{name!r} cannot be a name; {advice}")
            objects[name] = tuple(dict.fromkeys((*objects.get(name, ()), *types)))
    return objects
