"""The syntax tree, and what each rule of the grammar builds.

A node's kind is its operator or keyword, as written. The other kinds, with their parts:

    name: text    number: int    word constant: text    field: node, text    index, slice, neg, table: nodes
    enumeration: members    instance: module name, actual parameters...    spec: claim, name or None, context or None
    bounded F, bounded EBU, ...: steps, operands...    AU, EU: operands
"""

from __future__ import annotations

from typing import Any, NamedTuple

from kripke.text.lalr.driver import ListBuilder
from kripke.text.limits import limit
from kripke.values import INTEGER_RANGE
from smvparse.syntax.tokens import Tokens

_NESTING_PER_LEVEL = 1_000


class Node:
    __slots__ = ("at", "kind", "parts")

    def __init__(self, kind: str, at: int, parts: list[Any]) -> None:
        self.kind = kind
        #: The number of the token that messages point at.
        self.at = at
        self.parts = parts


class Module(NamedTuple):
    name: str
    at: int
    parameters: list[Node]
    sections: list[Node]


class TreeBuilder(ListBuilder):
    """One method for each alias in smv.lark. A token arrives as its number."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._texts = tokens.texts
        self._levels: dict[Node, int] = {}
        self._most_levels = max(limit("nesting") // _NESTING_PER_LEVEL, 2)

    def enclosed(self, _open: int, inner: Any, _close: int) -> Any:
        return inner

    def module(self, _keyword: int, name: int, parameters: list[Node], sections: list[Node]) -> Module:
        return Module(self._texts[name], name, parameters, sections)

    def listing(self, keyword: int, items: list[Node], *_: int) -> Node:
        return Node(self._texts[keyword], keyword, items)

    def empty_listing(self, keyword: int, _semicolon: int) -> Node:
        return self.listing(keyword, [])

    def leaf(self, token: int) -> Node:
        return Node(self._texts[token], token, [])

    def prefix(self, operator: int, operand: Node, *_: object) -> Node:
        return Node(self._texts[operator], operator, [operand])

    def infix(self, left: Node, operator: int, right: Node, *_: int) -> Node:
        return Node(self._texts[operator], operator, [left, right])

    def junction(self, left: Node, operator: int, right: Node) -> Node:
        """A chain of one associative operator is one node, however long."""
        kind = self._texts[operator]
        if left.kind != kind:
            return Node(kind, operator, [left, right])
        left.parts.append(right)
        return left

    def pair(self, keyword: int, _open: int, left: Node, _comma: int, right: Node, *_: object) -> Node:
        return Node(self._texts[keyword], keyword, [left, right])

    def unnamed_spec(self, claim: Node, context: list[Node], _semicolon: object) -> Node:
        return Node("spec", claim.at, [claim, None, context[0] if context else None])

    def named_spec(self, _keyword: int, name: Node, _is: int, claim: Node, context: list[Node], _: object) -> Node:
        return Node("spec", claim.at, [claim, name, context[0] if context else None])

    def enumeration(self, brace: int, members: list[Node], _close: int) -> Node:
        return Node("enumeration", brace, members)

    def array_type(self, keyword: int, indexes: Node, _of: int, element: Node) -> Node:
        return self._around(element, Node("array", keyword, [indexes, element]))

    def word_type(self, keyword: int, _open: int, width: Node, _close: int) -> Node:
        return Node("word", keyword, [width])

    def instance(self, module: int, *call: Any) -> Node:
        return Node("instance", module, [self._texts[module], *(call[1] if len(call) == 3 else ())])

    def table(self, bracket: int, items: list[Node], _close: int) -> Node:
        return self._around(max(items, key=lambda item: self._levels.get(item, 0)), Node("table", bracket, items))

    def timed_assignment(self, time: int, _open: int, target: Node, _close: int, _is: int, value: Node, _: int) -> Node:
        return Node(self._texts[time], time, [target, value])

    def name(self, token: int) -> Node:
        return Node("name", token, [self._texts[token]])

    def field(self, owner: Node, _dot: int, name: int) -> Node:
        return self._around(owner, Node("field", name, [owner, self._texts[name]]))

    def index(self, array: Node, bracket: int, index: Node, _close: int) -> Node:
        return self._around(array, Node("index", bracket, [array, index]))

    def slice(self, word: Node, bracket: int, high: Node, _colon: int, low: Node, _close: int) -> Node:
        return Node("slice", bracket, [word, high, low])

    def number(self, token: int) -> Node:
        digits = self._texts[token].lstrip("0") or "0"
        if len(digits) > 10 or int(digits) not in INTEGER_RANGE:
            message = f"integers are 32 bits wide, so the largest is {INTEGER_RANGE[-1]}; use a word for more"
            raise self._tokens.error(token, message, "syntax")
        return Node("number", token, [int(digits)])

    def positive_number(self, _plus: int, token: int) -> Node:
        return self.number(token)

    def word(self, token: int) -> Node:
        return Node("word constant", token, [self._texts[token]])

    def minus(self, sign: int, operand: Node) -> Node:
        return Node("number", sign, [-operand.parts[0]]) if operand.kind == "number" else Node("neg", sign, [operand])

    def ternary(self, condition: Node, mark: int, then: Node, _colon: int, otherwise: Node) -> Node:
        branches = [Node(":", mark, [condition, then]), Node(":", mark, [Node("TRUE", mark, []), otherwise])]
        return Node("case", mark, branches)

    def set(self, brace: int, members: list[Node], _close: int) -> Node:
        """To NuSMV, `{e}` is just `e`."""
        return members[0] if len(members) == 1 else Node("union", brace, members)

    def call(self, function: int, _open: int, arguments: list[Node], _close: int) -> Node:
        return Node(self._texts[function], function, arguments)

    def window(self, bracket: int, low: Node, _comma: int, high: Node, _close: int) -> Node:
        return Node("..", bracket, [low, high])

    def bounded_prefix(self, operator: int, steps: Node, operand: Node) -> Node:
        return Node(f"bounded {self._texts[operator]}", operator, [steps, operand])

    def bounded_infix(self, left: Node, operator: int, steps: Node, right: Node) -> Node:
        return Node(f"bounded {self._texts[operator]}", operator, [steps, left, right])

    def quantified_until(self, quantifier: int, _open: int, hold: Node, _until: int, goal: Node, _close: int) -> Node:
        return Node(f"{self._texts[quantifier]}U", quantifier, [hold, goal])

    def quantified_bounded_until(
        self, quantifier: int, _open: int, hold: Node, _until: int, steps: Node, goal: Node, _close: int
    ) -> Node:
        return Node(f"bounded {self._texts[quantifier]}BU", quantifier, [steps, hold, goal])

    def _around(self, inner: Node, node: Node) -> Node:
        """Each dot and dimension lengthens a flat name, so their cost is quadratic and their limit is low."""
        self._levels[node] = levels = self._levels.get(inner, 0) + 1
        if levels > self._most_levels:
            message = f"more than {self._most_levels} dots or dimensions; set PLANPROOF_MAX_NESTING to raise the limit"
            raise self._tokens.error(node.at, message, "limit")
        return node


def start_of(node: Node) -> int:
    """The leftmost token that the node keeps."""
    at = node.at
    while node.parts and isinstance(node.parts[0], Node):
        node = node.parts[0]
        at = min(at, node.at)
    return at
