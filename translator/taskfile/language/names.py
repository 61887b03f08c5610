"""What the names in an expression stand for: parameters, a call's arguments, loop variables and objects."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Self

from kripke.text.diagnostics import InputError
from kripke.text.suggestions import did_you_mean
from translator.documents.node import Node
from translator.reading.wrapping import count_of
from translator.task import OBJECT, VALUE, Action, Parameter
from translator.taskfile.language.symbols import SymbolTable
from translator.taskfile.language.syntax import Syntax

#: What an open parameter or a fact may be declared to hold. A declared type of the same name wins.
VALUE_KINDS = ("value", "number", "string", "boolean", "date", "time", "datetime", "duration", "list", "record")


def is_open(parameter: Parameter | None) -> bool:
    return parameter is not None and parameter.types == (VALUE,)


class Names:
    """The names in force at one node of the document."""

    def __init__(self, symbols: SymbolTable, node: Node, bound: dict[str, Parameter] | None = None) -> None:
        self.symbols = symbols
        self.node = node
        #: Parameters by their name without the `?`.
        self.bound = bound or {}
        #: The kind of value that an open one holds, where that is known.
        self.kinds: dict[str, str | None] = {}

    def at(self, node: Node) -> Self:
        scope = copy(self)
        scope.node = node
        return scope

    def error(self, syntax: Syntax, message: str, category: str = "type") -> InputError:
        return self.node.error(message, category, syntax.offset)

    def binding(self, parameters: Sequence[Parameter]) -> Self:
        scope = copy(self)
        scope.bound = self.bound | {each.name[1:]: each for each in parameters}
        scope.kinds = self.kinds | dict.fromkeys([each.name for each in parameters])
        return scope

    def opening(self, kinds: Mapping[str, str | None]) -> Self:
        """With these open variables, each of a kind or of any."""
        scope = self.binding([Parameter(f"?{name}", (VALUE,)) for name in kinds])
        scope.kinds |= {f"?{name}": kind for name, kind in kinds.items()}
        return scope

    def within(self, action: Action) -> Self:
        return self.binding(action.parameters).opening({each.name[1:]: each.kind for each in action.open})

    def seeing(self, *variables: str) -> Self:
        """With some of `tool`, `result` and `text`, unless the file has its own use for the name."""
        symbols, scope = self.symbols, self.binding(())
        for variable in variables:
            name = variable.removeprefix("?.")
            if not any(name in taken for taken in (self.bound, symbols.predicates, symbols.data, symbols.objects)):
                scope.bound[name] = Parameter(variable, (VALUE,))
                scope.kinds[variable] = None if name == "result" else "string"
        return scope

    def is_over_objects(self, binder: Syntax) -> bool:
        """Whether a loop is over the objects of types, and not over a list. An unknown name is taken for a type."""
        return all(
            source.kind in ("word", "quoted")
            and (source.text in self.symbols.types or not self.holds_data(source.text.partition(".")[0]))
            for source in binder.parts
        )

    def holds_data(self, name: str) -> bool:
        if name in self.bound:
            return is_open(self.bound[name])
        return name in self.symbols.data or name in self.symbols.groups

    def parameters(self, binders: Sequence[Syntax]) -> tuple[Parameter, ...]:
        """Parameters for objects. One that is given no type has the type of its own name, if there is one."""
        found = {}
        for binder in binders:
            if binder.text in found:
                advice = f"name them apart, as in `a in {binder.text}, b in {binder.text}`"
                raise self.error(binder, f"two parameters are called {binder.text!r}; {advice}", "name")
            if binder.kind == "optional":
                raise self.error(binder, "only an action's argument that takes a value, not an object, may be optional")
            if self.symbols.is_policy and not (
                binder.parts or binder.text in self.symbols.types or self.symbols.objects
            ):
                raise self.error(
                    binder, f"there are no objects for {binder.text!r} to stand for; write `{binder.text} in LIST`"
                )
            types = tuple(self._type(source) for source in binder.parts)
            implied = binder.text if binder.text in self.symbols.types else OBJECT
            found[binder.text] = Parameter(f"?{binder.text}", types or (implied,))
        return tuple(found.values())

    def _type(self, source: Syntax) -> str:
        if source.kind not in ("word", "quoted", "true", "false"):
            raise self.error(source, "expected a type; a loop over a list cannot stand here", "syntax")
        lists = [name for name in (*self.bound, *self.symbols.data) if self.holds_data(name)]
        return self.symbols.type_named(source.text, self.node, source.offset, lists)

    def check_arity(self, call: Syntax, parameters: Sequence[Parameter]) -> None:
        if len(call.parts) != len(parameters):
            usage = f"{call.text}({', '.join(each.name[1:] for each in parameters)})" if parameters else call.text
            wanted = count_of(len(parameters), "argument")
            raise self.error(call, f"{call.text!r} takes {wanted}, not {len(call.parts)}; write `{usage}`")

    def parameter(self, syntax: Syntax) -> Parameter | None:
        """The parameter that this names, if it names one."""
        return self.bound.get(syntax.text) if syntax.kind in ("word", "parameter") else None

    def argument(self, syntax: Syntax, wanted: Parameter | None = None) -> str:
        """A parameter or an object."""
        symbols, name = self.symbols, syntax.text
        if syntax.kind not in ("word", "quoted", "parameter", "true", "false"):
            raise self.error(syntax, "this argument must be the name of an object or of a parameter")
        if is_open(self.parameter(syntax)):
            advice = "give it a type, or let the fact take any value, as in `seen(id in string)`"
            raise self.error(syntax, f"{name!r} may be any value, and only an object can stand here; {advice}")
        if parameter := self.parameter(syntax):
            name, types = parameter.name, parameter.types
            fits = wanted is None or symbols.overlap(types, wanted.types)
        elif syntax.kind in ("word", "quoted", "true", "false") and name in symbols.objects:
            types = symbols.objects[name]
            fits = wanted is None or symbols.fits(name, wanted.types)
        elif name == "_":
            raise self.error(syntax, "`_` cannot stand here; write `any(... for x in type)` or `all(...)`", "name")
        else:
            hint = did_you_mean(name, [*self.bound, *symbols.objects], "declare it under `objects`")
            raise self.error(syntax, f"{name!r} is neither an object nor a parameter{hint}", "name")
        if wanted and not fits:
            mismatch = f"{syntax.text!r} has the type {' or '.join(types)}, not {' or '.join(wanted.types)}"
            raise self.error(syntax, f"{mismatch}; check the order of the arguments")
        return name
