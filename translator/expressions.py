"""Expressions over data: a call's arguments, its result, and the facts that hold values.

An expression comes to a value, or is undefined. `and`, `or`, `all` and `any` follow Kleene's three-valued logic, and
every other function of an undefined argument is undefined, but for `defined` and `default`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from translator.immutable import immutable
from translator.values import Value, identity

#: The name of the action; a call's result, parsed; and its raw text, or a user's turn. No argument has such a name.
TOOL, RESULT, TEXT = "?.tool", "?.result", "?.text"


@dataclass(frozen=True, slots=True, eq=False)
class Constant:
    value: Value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and identity(self.value) == identity(other.value)

    def __hash__(self) -> int:
        return hash(self.value)


@immutable
class Variable:
    """A parameter, an argument of the call or a loop's variable, with its `?`. An absent argument is null."""

    name: str


@immutable
class Apply:
    """A function of `translator.values.FUNCTIONS` or `SPECIAL`, or one of the domain's own."""

    function: str
    arguments: tuple[Expression, ...] = ()


@immutable
class Lookup:
    """The value of a data fact, or of an ordinary one."""

    predicate: str
    keys: tuple[Expression, ...] = ()


@immutable
class Keys:
    """The keys for which a data fact has been set to neither false nor null. Several keys make a list."""

    predicate: str


@immutable
class Members:
    """The list of the declared objects that have any of the types."""

    types: tuple[str, ...]


@immutable
class Count:
    """How many steps of these actions have succeeded so far."""

    actions: tuple[str, ...]


class Loop(NamedTuple):
    """Over the items of a list, or the keys of a record, for which `condition` holds."""

    variable: str
    source: Expression
    condition: Expression | None = None


@immutable
class Comprehension:
    """The list of the elements, or whether all or any of them hold. The first loop is the outermost."""

    kind: Literal["list", "all", "any"]
    element: Expression
    loops: tuple[Loop, ...]


Expression = Constant | Variable | Apply | Lookup | Keys | Members | Count | Comprehension


def values_of(predicate: str, arity: int) -> Comprehension:
    """`values(predicate)`: what a data fact holds under each of its `Keys`."""
    key = Variable("?key")
    each = (key,) if arity == 1 else tuple([Apply("[]", (key, Constant(index))) for index in range(arity)])
    return Comprehension("list", Lookup(predicate, each), (Loop(key.name, Keys(predicate)),))


def valued_fact(expression: Expression) -> str | None:
    """The fact that the expression is the `values_of`, if any."""
    match expression:
        case Comprehension("list", Lookup(predicate, keys)) if expression == values_of(predicate, len(keys)):
            return predicate
    return None


def subexpressions(expression: Expression) -> Iterator[Expression]:
    """The expression and all that is in it."""
    pending = [expression]
    while pending:
        yield (part := pending.pop())
        match part:
            case Apply(_, parts) | Lookup(_, parts):
                pending += parts
            case Comprehension(_, element, loops):
                pending += [element, *[each for loop in loops for each in loop[1:] if each is not None]]
