"""A model together with the specs that a user picked from it or gave beside it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, Protocol, runtime_checkable

from kripke.expr import Expr, const
from kripke.model import Model, Spec, SpecKind
from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.source import Source, text_source, with_source_line
from kripke.values import BOOLEAN
from ltl.formula import Atom, Formula, map_atoms
from planproof.inputs import PathName, as_source

#: SMV text, an expression, or a formula whose atoms are either.
Property = str | Expr | Formula[Any]


@runtime_checkable
class HasModel(Protocol):
    """Such as a `LoadedModel`."""

    @property
    def model(self) -> Model: ...


class Selection(NamedTuple):
    """Which specs to take. With neither part, that is all of the model's own."""

    #: Numbers and names of the model's specs.
    picked: tuple[int | str, ...] = ()
    given: tuple[tuple[SpecKind, Property], ...] = ()

    @contextmanager
    def quoted_in_errors(self) -> Iterator[None]:
        """Give its source line to a fault that the checker finds in a given spec."""
        try:
            yield
        except InputError as error:
            from smvparse.reader import spec_source_name

            for number, (_, text) in enumerate(self.given, 1):
                name = spec_source_name(number, len(self.given))
                if isinstance(text, str) and error.diagnostic.file == name:
                    raise InputError(with_source_line(error.diagnostic, text_source(text, name))) from None
            raise


class Selected(NamedTuple):
    name: str
    #: Its specs end with the given ones.
    model: Model
    #: The selected specs, as positions in `model.specs`.
    numbers: list[int]


def origin_of(model: PathName | Source | Model | HasModel | None, text: str | None) -> Source | Model:
    if model is None and text is not None:
        return text_source(text)
    if model is None or text is not None:
        raise TypeError("give either a model or text=, and not both")
    if isinstance(model, str) and model.lstrip().startswith("MODULE ") and "\n" not in model and ";" in model:
        raise ValueError("a string with no line break names a file; pass one line of SMV as text=")
    if isinstance(model, HasModel):
        if not isinstance(model.model, Model):
            raise TypeError(f"this {type(model).__name__} holds no model")
        return model.model
    return model if isinstance(model, Model) else as_source(model)


def load(origin: Source | Model, selection: Selection) -> Selected:
    """Read the model if need be, add the given specs, and find the picked ones."""
    given = selection.given
    if isinstance(origin, Model):
        name, model = "<model>", _with_specs(origin, given)
    else:
        texts = [(kind, text) for kind, text in given if isinstance(text, str)]
        model = _read(origin, texts) if len(texts) == len(given) else _with_specs(_read(origin, []), given)
        name = origin.name
    own = len(model.specs) - len(given)
    if not selection.picked and not given:
        return Selected(name, model, list(range(own)))
    picked = [number for key in selection.picked for number in _find(key, model.specs[:own], name)]
    return Selected(name, model, [*dict.fromkeys(picked), *range(own, len(model.specs))])


def _read(source: Source, texts: list[tuple[SpecKind, str]]) -> Model:
    from smvparse.reader import read_model

    try:
        return read_model(source, texts)
    except InputError as error:
        if not source.text.strip() or re.search(r"(?i:\bmodule\b)|VAR\b|SPEC\b", source.text):
            raise
        message = "this is not an SMV model, which starts with 'MODULE main'; for a plan, use `planproof verify`"
        raise InputError(replace(error.diagnostic, message=message)) from None


def _find(key: int | str, specs: tuple[Spec, ...], file: str) -> list[int]:
    """A spec that is named inside a module answers to that name in every instance, and to `instance.name` in one."""
    if isinstance(key, int):
        if 0 <= key < len(specs):
            return [key]
        known = f"they count from 0 to {len(specs) - 1}"
    elif isinstance(key, str):
        found = [n for n, spec in enumerate(specs) if spec.name and key in (spec.name, f"{spec.instance}.{spec.name}")]
        if found:
            return found
        names = list(dict.fromkeys(spec.name for spec in specs if spec.name))
        known = (
            f"the names are {', '.join(map(repr, names[:20]))}{', ...' * (len(names) > 20)}"
            if names
            else "none has a name"
        )
        known += "; pick one by its number, or give a formula with --ltl or --invar"
    else:
        raise TypeError(f"a spec is picked by its name or its number, not by {key!r}")
    raise InputError(Diagnostic(f"there is no spec {key!r}: {known if specs else 'the model has none'}", file))


def _with_specs(model: Model, given: tuple[tuple[SpecKind, Property], ...]) -> Model:
    if not given:
        return model
    from kripke.build.ownership import with_specs
    from smvparse.reader import spec_source_name

    ordinals = Counter(spec.kind for spec in model.specs if not spec.instance)
    specs = []
    for number, (kind, wanted) in enumerate(given, 1):
        spec = _spec(model, kind, wanted, spec_source_name(number, len(given)))
        specs.append(spec._replace(ordinal=ordinals[kind], where=None))
        ordinals[kind] += 1
    return with_specs(model, specs)


def _spec(model: Model, kind: SpecKind, wanted: Property, name: str) -> Spec:
    from smvparse.reader import read_spec
    from smvparse.write.printer import print_formula

    def formula_of(atom: object) -> Formula[Expr]:
        if isinstance(atom, str):
            read = read_spec(model, atom, "invar", name).formula
            assert read is not None
            return read
        expr = const(atom) if isinstance(atom, bool) else atom
        if not isinstance(expr, Expr) or expr.sort != BOOLEAN:
            raise TypeError(f"a spec is made of boolean expressions and SMV text, not {atom!r}")
        return Atom(expr)

    if isinstance(wanted, str):
        return read_spec(model, wanted, kind, name)
    if kind == "compute":
        raise TypeError(f"compute takes SMV text such as 'MIN[p, q]', not {wanted!r}")
    formula = map_atoms(wanted, formula_of) if isinstance(wanted, Formula) else formula_of(wanted)
    if kind == "invar" and not isinstance(formula, Atom):
        raise TypeError("an invariant is one boolean expression; pass a formula as ltl=")
    return Spec(kind, formula, print_formula(formula))
