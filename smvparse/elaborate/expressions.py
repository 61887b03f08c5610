"""Turns expression syntax into typed expressions over flat variables. Recurses: use under `deep_recursion`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, cast

from kripke import expr as build
from kripke.build.assembly import check_reads, comparison_for
from kripke.expr import FALSE, TRUE, ArrayRead, Const, Expr
from kripke.sorts import Operator, SortError
from kripke.text.diagnostics import InputError
from kripke.text.limits import limit, over_limit
from kripke.values import BOOLEAN, INTEGER, Value, Word
from smvparse.elaborate.arrays import Array, Item, shape_of
from smvparse.elaborate.constants import Constants, check_width, word_literal
from smvparse.elaborate.hierarchy import Declaration, Hierarchy, Instance, joined
from smvparse.syntax.tree import Node, start_of

_PLAIN = ("!", "&", "|", "xor", "xnor", "->", "<->", "=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "count")
#: Operators with rules of their own; the functions among them, with the number of arguments of each.
_SPECIAL = ("/", "mod", "<<", ">>", "::", "in", "slice")
_FUNCTIONS = {
    **dict.fromkeys(("next", "abs", "toint", "bool", "word1", "signed", "unsigned", "sizeof"), 1),
    **dict.fromkeys(("min", "max", "extend", "resize", "swconst", "uwconst"), 2),
}
#: A read at a variable index takes a comparison and a branch for each element.
_TERMS_PER_ELEMENT = 10


class ExpressionReader(ABC):
    """Equal subexpressions become one node, unless they can fail and so need a place of their own."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self.hierarchy, self.tokens = hierarchy, hierarchy.tokens
        self._terms_left = limit("expansion")
        self._constants = Constants()
        self._shared: dict[object, Expr] = {}
        self._readers: dict[str, Callable[[Node, Instance], Item]] = {
            **dict.fromkeys(_PLAIN, self._plain),
            **dict.fromkeys(_SPECIAL, self._special),
            **dict.fromkeys(_FUNCTIONS, self._call),
            "TRUE": lambda _node, _scope: TRUE,
            "FALSE": lambda _node, _scope: FALSE,
            "number": lambda node, _scope: self.constant(node.parts[0]),
            "word constant": lambda node, _scope: self.constant(word_literal(self.tokens, node.at)),
            "neg": self._negation,
            "name": self._name,
            "self": self._path,
            "field": self._path,
            "index": self._index,
            "case": self._case,
            "union": self._union,
            "..": self._interval,
        }

    def item(self, node: Node, scope: Instance) -> Item:
        """An expression or a whole array."""
        return self._readers.get(node.kind, self._temporal)(node, scope)

    def expr(self, node: Node, scope: Instance) -> Expr:
        item = self._readers.get(node.kind, self._temporal)(node, scope)
        if isinstance(item, Array):
            message = f"{item.name} is an array; use one element at a time, such as {item.name}[{item.indexes[0]}]"
            raise self.tokens.error(start_of(node), message, "type")
        return item

    def integer(self, node: Node, scope: Instance, what: str) -> int:
        value = self._constants.value(self.expr(node, scope))
        if type(value) is not int:
            message = f"{what} must be a constant integer: a number, or arithmetic on numbers and DEFINEs of them"
            raise self.tokens.error(start_of(node), message, "type")
        return value

    def constant(self, value: Value) -> Expr:
        return self._shared.get(value) or self._shared.setdefault(value, build.const(value))

    def apply(self, operator: str, arguments: list[Expr], at: int) -> Expr:
        key = (operator, *arguments)
        return self._shared.get(key) or self._shared.setdefault(key, self._apply_afresh(operator, arguments, at))

    def spend(self, terms: int, at: int) -> None:
        """Count terms that the text does not spell out."""
        self._terms_left -= terms
        if self._terms_left < 0:
            raise over_limit("expansion", self.tokens.location(at))

    @abstractmethod
    def declared(self, declaration: Declaration) -> Item:
        """What a declaration stands for."""

    def _name(self, node: Node, scope: Instance) -> Item:
        text = node.parts[0]
        item = scope.known.get(text)
        if item is None:
            declaration = self.hierarchy.declarations.get(joined(scope.name, text))
            if text not in self.hierarchy.symbols:
                item = self._path(node, scope)
            elif declaration is None or declaration.kind == "instance":
                item = self.constant(text)
            else:
                raise self.hierarchy.clash(text, node.at, declaration.noun)
            scope.known[text] = item
        return item

    def _path(self, node: Node, scope: Instance) -> Item:
        name = self.hierarchy.flat_name(node, scope) or ""
        declaration = self.hierarchy.declarations.get(name)
        if declaration is None or declaration.kind == "instance":
            if name in self.hierarchy.processes:
                return self.constant(name)
            from smvparse.errors.name_errors import unresolved

            raise unresolved(node, scope, self.hierarchy)
        if node.kind == "field" and node.parts[1] in self.hierarchy.symbols:
            raise self.hierarchy.clash(node.parts[1], node.at, declaration.noun)
        return self.declared(declaration)

    def _index(self, node: Node, scope: Instance) -> Item:
        if (self.hierarchy.flat_name(node, scope) or "") in self.hierarchy.declarations:
            return self._path(node, scope)
        array, position = self.item(node.parts[0], scope), self.expr(node.parts[1], scope)
        if not isinstance(array, Array):
            fix = "; one bit of a word w is w[i:i]" if array.sort.kind == "word" else ""
            raise self.tokens.error(node.at, f"only an array can be indexed, and this is {array.sort}{fix}", "type")
        if position.sort.kind == "word":
            position = self.apply("toint", [position], node.at)
        if position.sort != INTEGER:
            raise self.tokens.error(node.at, f"an array index must be an integer, not {position.sort}", "type")
        index = self._constants.value(position)
        if not isinstance(index, int):
            return self._variable_read(array, position, node.at)
        if index not in array.indexes:
            message = f"array access out of bounds: the index is {index}, but those of {array.name} are {array.bounds}"
            raise self.tokens.error(node.at, message, "value")
        return array.element(index)

    def _variable_read(self, array: Array, position: Expr, at: int) -> Item:
        self.spend(_TERMS_PER_ELEMENT * len(array.indexes), at)
        guards = [self.apply("=", [position, self.constant(index)], at) for index in array.indexes]
        read = ArrayRead(array.name, position, array.indexes[0], array.indexes[-1])
        return self._select(guards, [array.element(index) for index in array.indexes], at, read)

    def _case(self, node: Node, scope: Instance) -> Item:
        guards, values = [], []
        for branch in node.parts:
            guard = self.expr(branch.parts[0], scope)
            if guard.sort != BOOLEAN:
                is_default = isinstance(guard, Const) and guard.sort == INTEGER and branch is node.parts[-1]
                fix = "the default branch is 'TRUE :'" if is_default else comparison_for(guard)
                message = f"a condition must be boolean, not {guard.sort}; {fix}"
                raise self.tokens.error(start_of(branch.parts[0]), message, "type")
            guards.append(guard)
            values.append(self.item(branch.parts[1], scope))
        return self._select(guards, values, node.at, None)

    def _select(self, guards: list[Expr], values: list[Item], at: int, read: ArrayRead | None) -> Item:
        """A case, taken element by element if its values are arrays."""
        arrays = [value for value in values if isinstance(value, Array)]
        if arrays:
            if len(arrays) < len(values) or len({tuple(shape_of(array)) for array in arrays}) > 1:
                raise self.tokens.error(at, "to choose between arrays, all must have the same indexes", "type")

            def select_element(index: int) -> Item:
                self.spend(2 * len(arrays), at)
                return self._select(guards, [array.element(index) for array in arrays], at, read)

            return Array(f"{read.array}[...]" if read else arrays[0].name, arrays[0].indexes, select_element)
        scalars = cast("list[Expr]", values)
        try:
            return build.case(zip(guards, scalars, strict=True), self.tokens.location(at), read)
        except SortError as error:
            raise self._misfit(error, "case", scalars, at) from None

    def _union(self, node: Node, scope: Instance) -> Expr:
        options = [self.expr(part, scope) for part in node.parts]
        self._refuse_word_set(options, node.at)
        try:
            return build.choice(options)
        except SortError as error:
            raise self._misfit(error, "union", options, node.at) from None

    def _refuse_word_set(self, members: list[Expr], at: int) -> None:
        if members[0].sort.kind == "word":
            message = "there are no sets of words; join comparisons with '|', or choose with an IVAR and a case"
            raise self.tokens.error(at, message, "type")

    def _interval(self, node: Node, _scope: Instance) -> Expr:
        low, high = node.parts
        if low.kind != "number" or high.kind != "number":
            message = "outside a type, both ends of a range must be plain numbers; else write 'low <= x & x <= high'"
            raise self.tokens.error(node.at, message, "syntax")
        try:
            return build.interval(low.parts[0], high.parts[0])
        except SortError as error:
            raise self.tokens.error(low.at, f"{error}; put the smaller number first", "type") from None

    def _plain(self, node: Node, scope: Instance) -> Expr:
        arguments = []
        for part in node.parts:
            arguments.append(self.expr(part, scope))
        return self.apply(node.kind, arguments, node.at)

    def _negation(self, node: Node, scope: Instance) -> Expr:
        """A negative word is written with a minus sign, and is still one constant."""
        operand = self.expr(node.parts[0], scope)
        if isinstance(operand, Const) and isinstance(word := operand.value, Word):
            return self.constant(Word.wrapped(-word.number, word.width, word.signed))
        return self.apply("neg", [operand], node.at)

    def _special(self, node: Node, scope: Instance) -> Expr:
        operator, arguments = node.kind, [self.expr(node.parts[0], scope)]
        if operator in ("slice", "extend", "resize"):
            arguments += [
                self.constant(self.integer(part, scope, "a bit count or position")) for part in node.parts[1:]
            ]
        else:
            arguments.append(self.expr(node.parts[1], scope))
        if operator == "in":
            self._refuse_word_set(arguments, node.at)
        if operator in ("<<", ">>") and arguments[1].sort.signed:
            raise self.tokens.error(node.at, "a shift amount must be an integer or an unsigned word", "type")
        if operator in ("/", "mod", "<<", ">>"):
            return self._apply_afresh(operator, arguments, node.at, located=True)
        result = self.apply(operator, arguments, node.at)
        if result.sort.kind == "word":
            check_width(result.sort.width, self.tokens, node.at)
        return result

    def _call(self, node: Node, scope: Instance) -> Item:
        wanted = _FUNCTIONS[node.kind]
        if len(node.parts) != wanted:
            message = f"{node.kind}() takes {'one argument' if wanted == 1 else 'two arguments'}, not {len(node.parts)}"
            raise self.tokens.error(node.at, message, "type")
        match node.kind:
            case "next":
                return self._next(self.item(node.parts[0], scope), node.at)
            case "extend" | "resize":
                return self._special(node, scope)
            case "sizeof":
                sort = self.expr(node.parts[0], scope).sort
                if sort.kind != "word":
                    raise self.tokens.error(node.at, f"sizeof() takes a word, not {sort}", "type")
                return self.constant(sort.width)
            case "swconst" | "uwconst":
                number, width = [self.integer(part, scope, f"an argument of {node.kind}()") for part in node.parts]
                check_width(width, self.tokens, node.at)
                signed = node.kind == "swconst"
                # NuSMV takes a negative number in two's complement either way, and lets swconst(123, 1) through.
                if number < -(1 << (width - 1)) or (width > signed and number >= 1 << (width - signed)):
                    message = f"{number} does not fit {'a signed' if signed else 'an unsigned'} word of {width} bits"
                    raise self.tokens.error(node.at, f"{message}; give {node.kind}() a larger width", "type")
                return self.constant(Word.wrapped(number, width, signed))
            case "toint":
                operand = self.expr(node.parts[0], scope)
                if operand.sort.kind == "word" and operand.sort.width > 31 + operand.sort.signed:
                    message = f"integers have 32 bits with the sign, too few for {operand.sort}"
                    raise self.tokens.error(node.at, f"{message}; give toint() a slice, as in w[30:0]", "type")
                return self.apply("toint", [operand], node.at)
        return self._plain(node, scope)

    def _next(self, item: Item, at: int) -> Item:
        if isinstance(item, Array):
            return Array(item.name, item.indexes, lambda index: self._next(item.element(index), at))
        if item.reads:
            check_reads(item, 0, "the operand of next()", self.tokens.location(at))
        return self._shared.get(item) or self._shared.setdefault(item, build.next_value(item))

    def _apply_afresh(self, operator: str, arguments: list[Expr], at: int, located: bool = False) -> Expr:
        try:
            where = self.tokens.location(at) if located else None
            return build.apply(cast(Operator, operator), *arguments, where=where)
        except SortError as error:
            raise self._misfit(error, operator, arguments, at) from None

    def _misfit(self, error: SortError, operator: str, operands: list[Expr], at: int) -> InputError:
        from smvparse.errors.type_errors import explain_misfit

        return self.tokens.error(at, explain_misfit(str(error), operator, operands), "type")

    def _temporal(self, node: Node, _scope: Instance) -> Any:
        operator = self.tokens.texts[node.at]
        message = (
            f"the temporal operator '{operator}' cannot stand here: it belongs in an LTLSPEC or CTLSPEC, under no"
            " operators but temporal ones and ! & | xor xnor -> <->"
        )
        if operator == "X":
            message += "; the value of x after the step is next(x)"
        elif operator == "G" and self.tokens.texts[node.at - 1] in ("INVAR", "TRANS", "FAIRNESS", "JUSTICE"):
            message += f"; {self.tokens.texts[node.at - 1]} speaks of the whole path already"
        raise self.tokens.error(node.at, message, "type")
