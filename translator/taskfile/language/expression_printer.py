"""Expressions over data as the text that `expressions` reads."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime, time
from fractions import Fraction
from typing import Self, assert_never

from kripke.text.diagnostics import InputError
from translator.expressions import (
    Apply,
    Comprehension,
    Constant,
    Count,
    Expression,
    Keys,
    Lookup,
    Loop,
    Members,
    Variable,
)
from translator.task import OBJECT, VALUE, Domain, Open, Parameter
from translator.taskfile.language.syntax import COMPARISONS, NAME, RESERVED
from translator.values import Record, Value, kind_of, show

#: How tightly each kind of text binds. A text is put in parentheses where a tighter one is needed.
PATTERN, IFF, IMPLIES, OR, AND, UNTIL, PREFIX, SUM, PRODUCT, SIGNED, PRIMARY = range(11)
_INFIXES = {"or": OR, "and": AND, "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}


def quoted(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def spelled(name: str) -> str:
    return name if re.fullmatch(NAME, name) and name not in RESERVED else quoted(name)


def call(name: str, arguments: Sequence[str]) -> str:
    return f"{spelled(name)}({', '.join(arguments)})" if arguments else spelled(name)


def bracketed(text: str, strength: int, needed: int) -> str:
    return f"({text})" if strength < needed else text


def constant(value: Value, needed: int = PATTERN) -> str:
    match value:
        case str():
            return quoted(value)
        case tuple():
            return f"[{', '.join([constant(item) for item in value])}]"
        case Record():
            return "{" + ", ".join([f"{quoted(name)}: {constant(field)}" for name, field in value.items()]) + "}"
        case time() | datetime() if value.microsecond:
            return f"{kind_of(value)}({quoted(show(value))})"
        case Fraction() if "/" in show(value):
            return bracketed(show(value).replace("/", " / "), PRODUCT, needed)
    return bracketed(text := show(value), SIGNED if text.startswith("-") else PRIMARY, needed)


class ExpressionPrinter:
    def __init__(self, domain: Domain, names: dict[str, str] | None = None, in_rule: bool = False) -> None:
        self.domain = domain
        #: The printed name of each parameter in force.
        self.names = names or {}
        self.in_rule = in_rule

    def binding(self, parameters: Sequence[Parameter], opened: Sequence[Open] = ()) -> tuple[Self, str]:
        """A printer that knows these parameters too, and their declaration."""
        names, binders, domain = dict(self.names), [], self.domain
        for parameter in parameters:
            name = parameter.name[1:]
            while name in names.values():
                name += "_"
            if parameter.name in names:
                # The outer name is out of reach, but still hides a fact or an object.
                names[f"outer {len(names)}"] = names[parameter.name]
            names[parameter.name] = name
            implied = (
                name if name in domain.types else VALUE if domain.other_tools or domain.other_arguments else OBJECT
            )
            types = "" if parameter.types == (implied,) else f" in {' | '.join(map(spelled, parameter.types))}"
            if parameter.types == (VALUE,):
                _, kind, optional = next((each for each in opened if each.name == parameter.name), Open(name))
                types = f"{'?' * optional} in {kind or 'value'}"
            binders.append(spelled(name) + types)
        return type(self)(domain, names, self.in_rule), ", ".join(binders)

    def argument(self, name: str) -> str:
        if name in self.names:
            text = spelled(self.names[name])
            return text if text == self.names[name] else f"?{text}"
        return quoted(name) if name in self.names.values() else spelled(name)

    def expression(self, expression: Expression, needed: int = PATTERN) -> str:
        match expression:
            case Constant(value):
                return constant(value, needed)
            case Variable(name):
                return self.argument(name) if name in self.names else name.lstrip("?.")
            case Lookup(name, keys):
                plain = name.isidentifier() and name not in RESERVED and name not in self.names.values()
                return call(name, [self.expression(key) for key in keys]) + "()" * (not keys and not plain)
            case Keys(name):
                return f"keys({spelled(name)})"
            case Members(types):
                return f"[each for each in {' | '.join(map(spelled, types))}]"
            case Count(actions):
                return call("count", [spelled(action) for action in actions])
            case Comprehension(kind, element, loops):
                inner, text = self.loops(loops)
                text = f"{inner.expression(element)} for {text}"
                return f"[{text}]" if kind == "list" else f"{kind}({text})"
            case Apply(function, arguments):
                return bracketed(*self._applied(function, arguments), needed)
            case _:
                assert_never(expression)

    def loops(self, loops: Sequence[Loop]) -> tuple[Self, str]:
        """The printer inside the loops, and what follows their `for`."""
        printer, binders, conditions = self, [], []
        for variable, source, condition in loops:
            over = (
                " | ".join(map(spelled, source.types))
                if isinstance(source, Members)
                else printer.expression(source, SUM)
            )
            printer, _ = printer.binding([Parameter(variable)])
            binders.append(f"{printer.argument(variable)} in {over}")
            conditions += [printer.expression(condition, AND)] if condition else []
        return printer, ", ".join(binders) + (f" if {' and '.join(conditions)}" if conditions else "")

    def _applied(self, function: str, arguments: Sequence[Expression]) -> tuple[str, int]:
        def each(needed: int = PATTERN) -> list[str]:
            return [self.expression(argument, needed) for argument in arguments]

        match function, arguments:
            case "and" | "or", ():
                return str(function == "and").lower(), PRIMARY
            case _, (first, *rest) if strength := _INFIXES.get(function):
                others = [self.expression(other, strength + 1) for other in rest]
                return f" {function} ".join([self.expression(first, strength + (strength < SUM)), *others]), strength
            case _ if function in (*COMPARISONS, "in"):
                return f" {function} ".join(each(SUM)), UNTIL
            case "not", _:
                return f"not {each(PREFIX)[0]}", PREFIX
            case "neg", _:
                return f"- {each(SIGNED)[0]}", SIGNED
            case "if", _:
                return "({1} if {0} else {2})".format(*each()), PRIMARY
            case ".", (whole, Constant(str() as field)) if field.isidentifier():
                text = self.expression(whole, PRIMARY)
                return (
                    f"{text}.{field}" if isinstance(whole, Variable) or text[-1] in ")]" else f"({text}).{field}"
                ), PRIMARY
            case "." | "[]", (whole, key):
                return f"{self.expression(whole, PRIMARY)}[{self.expression(key)}]", PRIMARY
            case "list", _:
                return f"[{', '.join(each())}]", PRIMARY
            case "record", _:
                texts = each()
                return "{" + ", ".join(map("{}: {}".format, texts[::2], texts[1::2])) + "}", PRIMARY
        if function in self.domain.predicates or function in self.domain.data:
            raise InputError.at(None, f"in a task file, the fact {function!r} would hide the function", "unsupported")
        return f"{function}({', '.join(each())})", PRIMARY
