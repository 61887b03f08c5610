"""Reads SMV text into a model.

>>> model = read_model(Source("MODULE main VAR x : 0..3; ASSIGN next(x) := (x + 1) mod 4; LTLSPEC G F x = 0"))
>>> [var.name for var in model.variables], model.specs[0].text
(['x'], 'G F x = 0')
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from kripke.build.assembly import Assembly
from kripke.model import Model, Spec, SpecKind
from kripke.text.diagnostics import InputError
from kripke.text.limits import deep_recursion, resting_collector
from kripke.text.source import Source, text_source, with_source_line
from smvparse.elaborate.declarations import Elaborator
from smvparse.elaborate.flatten import flatten
from smvparse.elaborate.hierarchy import Hierarchy
from smvparse.elaborate.specs import KINDS, SpecReader
from smvparse.syntax.markdown import without_markdown
from smvparse.syntax.parser import parse_modules, parse_spec
from smvparse.syntax.tokens import Tokens

_SPEC_SOURCE = "<spec>"


def read_model(source: Source, extra_specs: Sequence[tuple[SpecKind, str]] = ()) -> Model:
    """The flat model, or InputError. `extra_specs` are read in module main, and come last in `model.specs`.

    Faults that take a solver to find are left in `model.obligations`.
    """
    with _reading(source):
        tokens = Tokens()
        modules = parse_modules(Source(without_markdown(source.text), source.name), tokens)
        hierarchy, assembly = Hierarchy(tokens), Assembly()
        hierarchy.instantiate_main(modules)
        reader = Elaborator(hierarchy, assembly)
        specs = SpecReader(reader)
        flatten(reader, specs)
        for number, (kind, text) in enumerate(extra_specs, 1):
            name = spec_source_name(number, len(extra_specs))
            assembly.specs.append(_lone_spec(kind, text_source(text, name), reader, specs))
        model = assembly.model(specs.unguarded)
        return replace(model, obligations=(*model.obligations, *specs.ltl_obligations()))


def read_spec(model: Model, text: str, kind: SpecKind = "ltl", name: str = _SPEC_SOURCE) -> Spec:
    """A spec over the variables and defines of any model, however it was made.

    `kripke.build.ownership.with_specs` adds it to the model, together with its obligations.
    """
    from smvparse.elaborate.flat_scope import hierarchy_of

    reader = Elaborator(hierarchy_of(model), Assembly())
    return _lone_spec(kind, text_source(text, name), reader, SpecReader(reader, model.specs))


def spec_source_name(number: int, count: int) -> str:
    """What a diagnostic calls one of the specs given beside a model. They count from 1."""
    return f"<spec {number}>" if count > 1 else _SPEC_SOURCE


def _lone_spec(kind: SpecKind, source: Source, reader: Elaborator, specs: SpecReader) -> Spec:
    with _reading(source):
        # A spec that was copied from a file may still have its keyword.
        keyword = re.match(r"\s*([A-Z]+)\s", source.text)
        if keyword and KINDS.get(keyword[1]) == kind:
            source = source._replace(text=re.sub(r"\S", " ", keyword[0]) + source.text[keyword.end() :])
        if kind == "psl":
            return Spec(kind, None, source.text.strip())
        start = len(reader.tokens.texts)
        return specs.read(kind, parse_spec(source, reader.tokens), reader.hierarchy.main, start, start)


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    """Adds the source line to an error."""
    try:
        with resting_collector(), deep_recursion():
            yield
    except InputError as error:
        diagnostic = error.diagnostic
        if diagnostic.file in (None, source.name):
            diagnostic = with_source_line(diagnostic, source)
        raise InputError(diagnostic) from None
