"""Resolve the names in an expression over data, and refuse one that could never have a value."""

from __future__ import annotations

import re
from datetime import datetime
from typing import Literal, cast

from kripke.text.suggestions import did_you_mean, nearest
from translator import expressions as data
from translator.documents.node import Node
from translator.expressions import TOOL, Apply, Constant, Count, Expression, Keys, Lookup, Loop, Members, Variable
from translator.reading.wrapping import count_of
from translator.task import Parameter
from translator.taskfile.language.kinds import argument_fault, comparison_fault, kind_of_expression
from translator.taskfile.language.names import Names, is_open
from translator.taskfile.language.syntax import COMPARISONS, INTEGER, Comprehension, Parser, Syntax, as_comprehension
from translator.values import FUNCTIONS, SPECIAL, Undefined, Value, call, pattern_fault
from translator.values.literals import literal, literal_kind

#: The fewest and the most arguments of each function that is written as a call.
CALLS: dict[str, tuple[int, int | None]] = {
    **{name: (each.least, each.most) for name, each in FUNCTIONS.items() if name.isidentifier()},
    **SPECIAL,
    "count": (1, None),
}
for _operator in ("not", "in", "neg", "list", "record", "and", "or", "if"):
    del CALLS[_operator]

_ONLY_FOR_DATA = {"literal", "list", "record", "for", "if", ".", "[]", "/", "in"}
#: For functions that other languages have.
_INSTEAD = {
    "contains": "part in whole",
    "unique": "set(items)",
    "first": "items[0]",
    "last": "items[-1]",
    "str": "text(x)",
    "int": "floor(number(x))",
    "float": "number(x)",
    "exists": "defined(x)",
    "year": 'number(text(day, "%Y"))',
    "month": 'number(text(day, "%m"))',
    "hour": "time(moment)",
}


def read_expression(node: Node, names: Names) -> Expression:
    return Expressions(names.at(node)).value(one_value(node))


def one_value(node: Node) -> Syntax:
    body, binders, guard = Parser(node).whole_line()
    if binders or guard:
        advice = "write a list as `[x for x in items]`, and a choice as `(a if condition else b)`"
        raise node.error(f"expected one value; {advice}", "syntax", (guard or binders[0]).offset)
    return body


def speaks_of_data(syntax: Syntax, names: Names) -> bool:
    """Whether this needs more than objects, and facts that are true or false, bounded integers or enums."""
    symbols, text = names.symbols, syntax.text
    if syntax.kind in _ONLY_FOR_DATA:
        return True
    if syntax.kind in ("word", "parameter") and text in names.bound:
        return is_open(names.bound[text])
    if syntax.kind in ("word", "quoted", "call") and text in symbols.data:
        return text not in symbols.objects or syntax.kind == "call"
    if syntax.kind == "word":
        if text in symbols.predicates or INTEGER.match(text) or symbols.is_constant(text):
            return False
        if text == "_" or text in symbols.actions:
            return False
        # Where there is data, the reader of data has the better advice for an unknown name.
        return text == "null" or bool(
            literal_kind(text) or symbols.data or symbols.groups or any(map(is_open, names.bound.values()))
        )
    if syntax.kind == "call":
        is_method = names.holds_data(text.partition(".")[0])
        if text not in symbols.predicates and (text in CALLS or text in symbols.functions or is_method):
            return True
        return any(part.parts or speaks_of_data(part, names) for part in syntax.parts)
    if syntax.kind in ("all", "any"):
        body, binders, guard = as_comprehension(syntax)
        if not all(map(names.is_over_objects, binders)):
            return True
        inner = names.binding(names.parameters(binders))
        return any([speaks_of_data(part, inner) for part in (body, guard) if part])  # noqa: C419
    return any([speaks_of_data(part, names) for part in syntax.parts])  # noqa: C419 (no recursion through C)


class Expressions:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.symbols = names.symbols
        self.error = names.error

    def hint(self, name: str, otherwise: str = "declare it under `facts`") -> str:
        symbols = self.symbols
        return did_you_mean(name, [*symbols.predicates, *symbols.data, *self.names.bound, *CALLS], otherwise)

    def kind(self, expression: Expression) -> str | None:
        return kind_of_expression(expression, self.names)

    def of_kind(self, syntax: Syntax, kind: str | None, role: str) -> Expression:
        value = self.value(syntax)
        if kind and value != Constant(None) and (found := self.kind(value)) not in (None, kind):
            raise self.error(syntax, f"{role} is a {kind}, and this is a {found}")
        return value

    def truth(self, syntax: Syntax) -> Expression:
        value = self.fact(syntax) if syntax.kind == "quoted" and self._is_fact(syntax.text) else self.value(syntax)
        if (kind := self.kind(value)) not in (None, "boolean"):
            raise self.error(syntax, f"this is a {kind}, not a condition; compare it, or write `defined(...)`")
        return value

    def value(self, syntax: Syntax) -> Expression:
        kind, parts = syntax.kind, syntax.parts
        match kind:
            case "word" | "parameter" | "literal":
                return self._word(syntax)
            case "quoted":
                return Constant(syntax.text)
            case "true" | "false":
                return Constant(kind == "true")
            case "call":
                return self.fact(syntax) if self._is_fact(syntax.text) else self._call(syntax)
            case "all" | "any" | "for":
                return self.comprehension("list" if kind == "for" else kind, as_comprehension(syntax))
            case "not" | "and" | "or":
                return Apply(kind, tuple([self.truth(part) for part in parts]))
            case "holds":
                return self.truth(parts[0])
            case "->":
                return Apply("or", (Apply("not", (self.truth(parts[0]),)), self.truth(parts[1])))
            case "<->":
                return Apply("=", (self.truth(parts[0]), self.truth(parts[1])))
            case "if":
                return Apply("if", (self.truth(parts[0]), self.value(parts[1]), self.value(parts[2])))
            case ".":
                return self._fields(self.value(parts[0]), parts[1].text.split("."), parts[1])
            case "record":
                pairs = [(Constant(field.parts[0].text), self.value(field.parts[1])) for field in parts]
                return self._apply(syntax, "record", *[each for pair in pairs for each in pair])
            case "-" if parts[0].offset == syntax.offset and parts[0].text == "0":
                return self._apply(syntax, "neg", self.value(parts[1]))
            case "+" | "-" | "*" | "/" | "[]" | "list":
                return self._apply(syntax, kind, *[self.value(part) for part in parts])
            case _ if kind in (*COMPARISONS, "in"):
                return self._comparison(syntax)
            case "+=" | "-=":
                raise self.error(syntax, f"`{kind}` changes a fact, so it belongs under `effects`")
        raise self.error(syntax, "this speaks of steps or time, which only the outside of a rule may")

    def _is_fact(self, name: str) -> bool:
        return name in self.symbols.data or name in self.symbols.predicates

    def _word(self, syntax: Syntax) -> Expression:
        text, symbols = syntax.text, self.symbols
        if parameter := self.names.parameter(syntax):
            members = () if is_open(parameter) else symbols.members(parameter.types)
            counts = members and all(INTEGER.match(member) for member in members)
            return Apply("number", (Variable(parameter.name),)) if counts else Variable(parameter.name)
        if self._is_fact(text):
            return self.fact(syntax._replace(kind="word"))
        if text in symbols.groups:
            return Constant(symbols.groups[text])
        if literal_kind(text) or syntax.kind == "literal":
            if isinstance(value := literal(text), Undefined):
                raise self.error(syntax, value.why, "value")
            return Constant(value)
        if symbols.is_constant(text):
            return Constant(text)
        if text.lower() in ("true", "false", "null"):
            return Constant({"true": True, "false": False}.get(text.lower()))
        head, *fields = text.split(".")
        if fields and self.names.holds_data(head):
            return self._fields(self._word(syntax._replace(text=head)), fields, syntax)
        raise self.error(syntax, self._why_unknown(head if head.isidentifier() else text), "name")

    def _why_unknown(self, name: str) -> str:
        for sign in "-/":
            first = name.partition(sign)[0].partition(".")[0]
            if sign in name and (first in self.names.bound or self._is_fact(first) or first.isdigit()):
                return f"unknown name {name!r}; put spaces around the '{sign}'"
        if name[:1].isdigit() and not self.symbols.objects:
            return (
                f"{name!r} cannot be read; write a number as `1000.50`, a date as `2024-05-15`, a duration as `3 days`"
            )
        if name in ("None", "nil"):
            return f"unknown name {name!r}; write `null`"
        if name in ("tool", "result", "text"):
            places = "a rule on a call and `on_result`" if name == "tool" else "`on_result` and `fails`"
            return f"`{name}` is known only in {places}" + ", and in `on_user`" * (name == "text")
        symbols = self.symbols
        known = [*self.names.bound, *symbols.data, *symbols.predicates, *symbols.groups, *symbols.objects]
        known += [
            name for each in symbols.predicates.values() if isinstance(each.values, tuple) for name in each.values
        ]
        advice = "declare it as a fact or an argument, or put a string in quotes"
        return f"unknown name {name!r}{did_you_mean(name, known, advice)}"

    def _fields(self, whole: Expression, fields: list[str], syntax: Syntax) -> Expression:
        for name in fields:
            if not name.isidentifier():
                advice = f"put spaces around an operator, and write a field with such a name as `['{name}']`"
                raise self.error(syntax, f"{name!r} cannot follow a dot; {advice}", "syntax")
            if (kind := self.kind(whole)) not in (None, "record"):
                raise self.error(syntax, f"a {kind} has no field {name!r}")
            whole = Apply(".", (whole, Constant(name)))
        return whole

    def fact(self, syntax: Syntax) -> Lookup:
        declared = self.symbols.data.get(syntax.text) or self.symbols.predicates[syntax.text]
        self.names.check_arity(syntax, declared.parameters)
        return Lookup(
            syntax.text, tuple([self._key(*pair) for pair in zip(syntax.parts, declared.parameters, strict=True)])
        )

    def _key(self, syntax: Syntax, wanted: Parameter) -> Expression:
        if is_open(wanted) or syntax.parts or (speaks_of_data(syntax, self.names) or self._names_fact(syntax)):
            return self.value(syntax)
        name = self.names.argument(syntax, wanted)
        return Variable(name) if self.names.parameter(syntax) else Constant(name)

    def _names_fact(self, syntax: Syntax) -> bool:
        name = syntax.text
        return self._is_fact(name) and name not in self.names.bound and name not in self.symbols.objects

    def collection(self, syntax: Syntax) -> Expression:
        """A fact's name without its arguments stands for the keys that it has, and a type for its objects."""
        name = syntax.text
        if (
            syntax.kind == "word"
            and name in self.symbols.types
            and not (name in self.names.bound or self._is_fact(name))
        ):
            return Members((name,))
        fact = self.symbols.data.get(name) if syntax.kind == "word" and self._names_fact(syntax) else None
        if fact is None or not fact.parameters:
            return self.value(syntax)
        if fact.name in self.symbols.derived:
            raise self.error(syntax, f"{fact.name!r} follows from its `means`, so its keys cannot be listed")
        return Keys(fact.name)

    def _comparison(self, syntax: Syntax) -> Expression:
        operator = syntax.kind
        if operator == "in":
            self._refuse_escape(syntax.parts[0])
        left = self.value(syntax.parts[0])
        right = self.collection(syntax.parts[1]) if operator == "in" else self.value(syntax.parts[1])
        if fault := comparison_fault(operator, self.kind(left), self.kind(right)):
            raise self.error(syntax, fault)
        if left == Variable(TOOL) and isinstance(right, Constant) and not self.symbols.other_tools:
            for name in right.value if isinstance(right.value, tuple) else (right.value,):
                if self.symbols.tools(self.names.node, str(name), syntax.parts[1].offset) != (name,):
                    raise self.error(syntax.parts[1], f"{name!r} is a group; write `tool in {name}`")
        return Apply(operator, (left, right))

    def _call(self, syntax: Syntax) -> Expression:
        name, parts = syntax.text, syntax.parts
        if name in self.symbols.functions:
            return Apply(name, tuple([self.value(part) for part in parts]))
        if name not in CALLS and "." in name:
            whole, _, method = name.rpartition(".")
            message = (
                f"a function comes first, as in `{nearest(method, CALLS) or method}({whole}{', ...' * bool(parts)})`"
            )
            raise self.error(syntax, message, "syntax")
        if name not in CALLS:
            hint = f"; write `{_INSTEAD[name]}`" if name in _INSTEAD else self.hint(name)
            raise self.error(syntax, f"unknown fact or function {name!r}{hint}", "name")
        least, most = CALLS[name]
        if not least <= len(parts) <= (most or len(parts)):
            wanted = count_of(least, "argument") + ("" if most == least else f" or {most or 'more'}")
            raise self.error(syntax, f"`{name}` takes {wanted}, not {len(parts)}")
        if name == "count":
            return self._count(syntax)
        takes_keys = name in ("keys", "len", "occurs_in", "values")
        *first, last = [
            *[self.value(part) for part in parts[:-1]],
            (self.collection if takes_keys else self.value)(parts[-1]),
        ]
        if isinstance(last, Keys) and name in ("keys", "values"):
            arity = len(self.symbols.data[last.predicate].parameters)
            return last if name == "keys" else data.values_of(last.predicate, arity)
        if name in ("matches", "find_all") and isinstance(last, Constant) and (fault := pattern_fault(str(last.value))):
            raise self.error(parts[-1], fault, "value")
        if name in ("matches", "find_all") and isinstance(first[0], Constant) and not isinstance(last, Constant):
            raise self.error(syntax, f"the text comes first, and the pattern second: `{name}(text, 'pattern')`")
        if name in ("split", "starts_with", "ends_with"):
            self._refuse_escape(parts[-1])
        if name == "local" and isinstance(last, Constant):
            self._apply(parts[-1], name, Constant(datetime.min), last)
        return self._apply(syntax, name, *first, last)

    def _refuse_escape(self, syntax: Syntax) -> None:
        """A text would never hold these two characters, so that a rule against them would always be kept."""
        if syntax.kind == "quoted" and re.fullmatch(r"(\\[nrt])+", syntax.text):
            advice = f"write `lines(text)`, or a pattern, as in `matches(text, '{syntax.text}')`"
            raise self.error(syntax, f"in a string, a backslash is itself; {advice}", "value")

    def _count(self, syntax: Syntax) -> Expression:
        """Successful calls so far, or the items for which a condition holds."""
        if len(syntax.parts) > 1 or syntax.parts[0].kind != "for":
            if any(part.kind not in ("word", "quoted") or part.text in self.names.bound for part in syntax.parts):
                raise self.error(syntax, "`count` takes actions, or `x for x in items if ...`; a list has a `len`")
            tools = [self.symbols.tools(self.names.node, part.text, part.offset) for part in syntax.parts]
            return Count(tuple(dict.fromkeys([name for names in tools for name in names])))
        line = as_comprehension(syntax.parts[0])
        if line.body.kind != "word" or line.body.text not in ("1", *[binder.text for binder in line.binders]):
            both = Syntax("and", "and", line.body.offset, (line.guard, line.body)) if line.guard else line.body
            line = Comprehension(Syntax("true", "true", line.body.offset), line.binders, both)
        return Apply("len", (self.comprehension("list", line),))

    def _apply(self, syntax: Syntax, function: str, *arguments: Expression) -> Expression:
        """Constants are worked out now, so that a fault in them has a place."""
        if function != "list" and (fault := argument_fault(function, [self.kind(each) for each in arguments])):
            raise self.error(syntax, fault)
        constants = [each.value for each in arguments if isinstance(each, Constant)]
        if function in SPECIAL or len(constants) < len(arguments):
            return Apply(function, arguments)
        value = call(function, constants)
        if isinstance(value, Undefined):
            raise self.error(syntax, value.why, "value")
        return Constant(cast(Value, value))

    def loops(self, binders: tuple[Syntax, ...]) -> tuple[tuple[Loop, ...], Names]:
        """The loops, and the names inside them."""
        loops, names = [], self.names
        for binder in binders:
            source: Expression
            if not binder.parts and binder.text not in self.symbols.types and len(binders) > 1:
                advice = "a loop has one variable, and a record gives its keys: `record[key] for key in record`"
                raise self.error(binder, f"{binder.text!r} is in no list; {advice}", "syntax")
            if names.is_over_objects(binder) or binder.kind == "optional":
                (parameter,) = names.parameters([binder])
                source, names = Members(parameter.types), names.binding([parameter])
            elif len(binder.parts) > 1:
                raise self.error(binder.parts[1], "a loop is over one list; join lists with `+`", "syntax")
            else:
                source = Expressions(names).collection(binder.parts[0])
                if (kind := kind_of_expression(source, names)) not in (None, "list", "record"):
                    raise self.error(binder.parts[0], f"a loop is over a list or a record, and this is a {kind}")
                names = names.opening({binder.text: None})
            loops.append(Loop(f"?{binder.text}", source))
        return tuple(loops), names

    def comprehension(self, kind: Literal["list", "all", "any"], line: Comprehension) -> Expression:
        loops, names = self.loops(line.binders)
        inner = Expressions(names)
        element = inner.value(line.body) if kind == "list" else inner.truth(line.body)
        last = loops[-1]._replace(condition=line.guard and inner.truth(line.guard))
        return data.Comprehension(kind, element, (*loops[:-1], last))
