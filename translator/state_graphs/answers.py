"""Where a router or a node may send the run, as far as its annotation and its source show. Nothing of it is run.

A `return` is followed through conditional expressions, local variables, constants, tables and calls.
"""

from __future__ import annotations

import ast
import dis
import inspect
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

#: In the annotation of a router that may pick several nodes at once.
_SEVERAL = re.compile(r"\b(?:list|List|Sequence|tuple|Tuple|Iterable|Send)\b")
_COLLECTIONS = (list, tuple, set, sorted)
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_UNSEEN = object()
_NONE = frozenset(["None"])


@dataclass
class Answers:
    #: Each is a set of labels that are picked together. It is empty for a node that returns no `goto`.
    seen: set[frozenset[str]] = field(default_factory=set)
    #: Whether it may pick a label that its code does not show.
    unseen: bool = False
    #: Whether it may pick any number of nodes, or send work to one.
    fans_out: bool = False
    #: Whether it may lead into the graph round its own.
    leaves: bool = False


def label_of(answer: object) -> str:
    """As YAML would have it."""
    answer = answer.value if isinstance(answer, Enum) else answer
    return str(answer).lower() if isinstance(answer, bool) else str(answer)


def router_answers(runnable: Any) -> Answers:
    answers, function = Answers(), _function(runnable)
    _Code(function, answers).returns(is_node=False)
    answers.seen.discard(_NONE)  # It is no node, and most often a variable's value before it is set.
    if answers.unseen and _SEVERAL.search(re.sub(r"Literal\[.*?\]", "", _annotation(function))):
        answers.fans_out = True
    return answers


def node_answers(runnable: Any) -> Answers:
    """The `goto` of each `Command` that it returns. A `ToolNode` passes on those of its tools."""
    answers, functions = Answers(), [runnable]
    if isinstance(tools := getattr(runnable, "tools_by_name", None), dict):
        answers.seen.add(frozenset())
        functions = [getattr(tool, "func", None) or getattr(tool, "coroutine", None) for tool in tools.values()]
    for function in functions:
        _Code(_function(function), answers).returns(is_node=True)
    # Several tools may be called at once.
    answers.fans_out |= len(functions) > 1 and len(answers.seen - {frozenset(), _NONE}) > 1
    answers.seen = {labels - _NONE for labels in answers.seen}
    return answers


class _Code:
    def __init__(self, function: Any, answers: Answers, callers: tuple[Any, ...] = ()) -> None:
        self._object = function.__self__ if isinstance(function, MethodType) else _UNSEEN
        function = inspect.unwrap(function.__func__) if isinstance(function, MethodType) else function
        self._function, self._answers, self._callers = function, answers, (*callers, function)
        self._definition = _definition(function.__code__) if isinstance(function, FunctionType) else None
        self._nodes = list(_own_nodes(self._definition)) if self._definition else []
        self._followed: set[tuple[str, bool]] = set()

    def returns(self, is_node: bool) -> None:
        """Note what the function returns: an update or a `Command` if `is_node`, and else labels."""
        names = _names_in(self._function)
        self._answers.fans_out |= "Send" in names
        self._answers.leaves |= "PARENT" in names
        if self._definition is None or self._callers.count(self._function) > 1:
            self._unread(is_node)
        elif isinstance(self._definition, ast.Lambda):
            self._value(self._definition.body, is_node)
        else:
            for node in self._nodes:
                if isinstance(node, ast.Return):
                    self._value(node.value or ast.Constant(None), is_node)
            if is_node and _falls_through(self._definition.body):
                self._answers.seen.add(frozenset())

    def _value(self, value: ast.expr, is_node: bool) -> None:
        match value:
            case ast.IfExp(_, one, other):
                self._each([one, other], is_node)
            case ast.BoolOp(ast.Or(), values):
                self._each(values, is_node)
            case ast.Await(inner) | ast.NamedExpr(_, inner):
                self._value(inner, is_node)
            case ast.Name(name) if self._is_local(name):
                self._variable(name, is_node)
            case ast.Subscript(ast.Dict(_, values)):
                self._each(values, is_node)
            case ast.Call():
                self._call(value, is_node)
            case ast.Dict() | ast.DictComp() | ast.Constant() if is_node:
                self._answers.seen.add(frozenset())
            case ast.List() | ast.Tuple() | ast.ListComp() if is_node:
                self._answers.fans_out |= self._mentions_command()
            case _ if is_node:
                self._unseen(is_node)
            case ast.List(items) | ast.Tuple(items):
                self._labels([self._constant(item) for item in items])
            case ast.ListComp() | ast.GeneratorExp() | ast.Set() | ast.SetComp() | ast.Subscript(_, ast.Slice()):
                self._answers.fans_out = True
            case ast.BinOp(left, ast.Add(), right) if isinstance(left, ast.List) or isinstance(right, ast.List):
                self._answers.fans_out = True
            case ast.Subscript(table):
                self._table(table)
            case _ if (constant := self._constant(value)) is not _UNSEEN:
                self._labels(constant if isinstance(constant, list | tuple) else [constant])
            case _:
                self._unseen(is_node)

    def _each(self, values: Iterable[ast.expr], is_node: bool) -> None:
        for value in values:
            self._value(value, is_node)

    def _labels(self, labels: Iterable[object]) -> None:
        if all(isinstance(label, str | int | Enum | None) for label in labels):
            self._answers.seen.add(frozenset(map(label_of, labels)))
        else:
            self._answers.fans_out = True

    def _variable(self, name: str, is_node: bool) -> None:
        if (name, is_node) in self._followed:
            return
        self._followed.add((name, is_node))
        values, stores = [], 0
        for node in self._nodes:
            match node:
                case ast.Assign([ast.Name(target)], value) | ast.AnnAssign(ast.Name(target), _, ast.expr() as value):
                    values += [value] * (target == name)
                case ast.Name(target, ast.Store()) | ast.arg(target):
                    stores += target == name
                case ast.Attribute(ast.Name(target), "append" | "extend" | "insert" | "remove") if target == name:
                    self._answers.fans_out |= not is_node
                case ast.AugAssign(ast.Name(target), _, ast.List() | ast.ListComp()) if target == name:
                    self._answers.fans_out |= not is_node
        self._each(values, is_node)
        if stores != len(values) or not values:
            self._unseen(is_node)

    def _call(self, call: ast.Call, is_node: bool) -> None:
        called = _function(self._constant(call.func))
        if is_node and getattr(called, "__name__", "") == "Command":
            given = {keyword.arg: keyword.value for keyword in call.keywords}
            self._answers.leaves |= "graph" in given
            self._answers.unseen |= None in given
            self._value(given.get("goto", ast.List([])), is_node=False)
        elif not is_node and any(called is each for each in _COLLECTIONS):
            self._answers.fans_out = True
        elif isinstance(called, FunctionType | MethodType):
            _Code(called, self._answers, self._callers).returns(is_node)
        elif isinstance(call.func, ast.Name):
            self._unread(is_node, inner=call.func.id)
        elif not is_node and isinstance(call.func, ast.Attribute) and call.func.attr == "get":
            self._table(call.func.value)
            self._each(call.args[1:], is_node)
        elif not is_node and isinstance(call.func, ast.Attribute) and call.func.attr == "split":
            self._answers.fans_out = True
        else:
            self._unseen(is_node)

    def _table(self, table: ast.expr) -> None:
        """An answer is looked up in it. It may have gained entries by then."""
        self._answers.unseen = True
        if isinstance(table, ast.Dict):
            self._each(table.values, is_node=False)
        elif isinstance(entries := self._constant(table), dict):
            self._answers.fans_out |= any(isinstance(entry, list | tuple) for entry in entries.values())

    def _constant(self, value: ast.expr) -> Any:
        """A literal, or what a name outside the function stands for."""
        match value:
            case ast.Constant(constant):
                return constant
            case ast.Name(name) if self._object is not _UNSEEN and name in self._function.__code__.co_varnames[:1]:
                return self._object
            case ast.Name(name) if not self._is_local(name):
                cells = dict(zip(self._function.__code__.co_freevars, self._function.__closure__ or (), strict=True))
                if name in cells:
                    return _contents(cells[name])
                return self._function.__globals__.get(name, self._function.__builtins__.get(name, _UNSEEN))
            case ast.Attribute(owner, name) if isinstance(found := self._constant(owner), ModuleType | type):
                return getattr(found, name, _UNSEEN)
            case ast.Attribute(owner, name) if (found := self._constant(owner)) is not _UNSEEN:
                # Its data may change, and a property would be run, so only a method is taken from an object.
                method = inspect.getattr_static(type(found), name, None)
                return MethodType(method, found) if isinstance(method, FunctionType) else _UNSEEN
            case ast.Subscript(generic) if isinstance(found := self._constant(generic), type):
                return found
        return _UNSEEN

    def _is_local(self, name: str) -> bool:
        return name in (*self._function.__code__.co_varnames, *self._function.__code__.co_cellvars)

    def _unread(self, is_node: bool, inner: str | None = None) -> None:
        """Of the function, or of one inside it, only the bytecode is looked at. A list there may be its answer."""
        self._unseen(is_node)
        for code in _codes(self._function) if not is_node else ():
            if inner in (None, code.co_name):
                self._answers.fans_out |= any(each.opname == "BUILD_LIST" for each in dis.get_instructions(code))

    def _unseen(self, is_node: bool) -> None:
        self._answers.unseen |= not is_node or self._mentions_command()

    def _mentions_command(self) -> bool:
        return "Command" in _names_in(self._function) or "Command" in _annotation(self._function)


def _function(runnable: Any) -> Any:
    """The function or method inside a runnable, a decorator, a `partial` or a callable object."""
    match runnable:
        case FunctionType():
            return inspect.unwrap(runnable)
        case MethodType():
            return runnable
        case partial(func=inner):
            return _function(inner)
        case object(__dict__=own) if wrapped := own.get("func") or own.get("afunc"):
            return _function(wrapped)
    call = inspect.getattr_static(type(runnable), "__call__", None)
    return MethodType(call, runnable) if isinstance(call, FunctionType) and not isinstance(runnable, type) else runnable


def _annotation(function: Any) -> str:
    return str(getattr(function, "__annotations__", {}).get("return", ""))


def _contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _UNSEEN


def _codes(function: Any) -> list[CodeType]:
    """Its own code, and that of the functions and comprehensions inside it."""
    codes = [function.__code__] if isinstance(function, FunctionType) else []
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
    return codes


def _names_in(function: Any) -> set[str]:
    """The globals and attributes that its code mentions."""
    return {name for code in _codes(function) for name in (*code.co_names, *code.co_freevars)}


def _definition(code: CodeType) -> _Definition | None:
    """None if the source is not at hand. A line may hold several lambdas, which their columns tell apart."""
    try:
        definitions = _definitions("".join(inspect.findsource(code)[0]))
    except (OSError, SyntaxError):
        return None
    if code.co_name != "<lambda>":
        named = [each for each in definitions if not isinstance(each, ast.Lambda) and each.name == code.co_name]
        starts = {min(node.lineno for node in (each, *each.decorator_list)): each for each in named}
        return starts.get(code.co_firstlineno)
    spans = set(code.co_positions())
    for each in definitions:
        if isinstance(each, ast.Lambda) and each.lineno == code.co_firstlineno:
            parts = [node for node in _own_nodes(each) if isinstance(node, ast.expr)]
            if spans & {(part.lineno, part.end_lineno, part.col_offset, part.end_col_offset) for part in parts}:
                return each
    return None


@lru_cache(maxsize=8)
def _definitions(source: str) -> list[_Definition]:
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, _Definition)]


def _own_nodes(parent: ast.AST) -> Iterator[ast.AST]:
    """Without the insides of nested functions."""
    for node in ast.iter_child_nodes(parent):
        yield node
        if not isinstance(node, _Definition):
            yield from _own_nodes(node)


def _falls_through(body: list[ast.stmt]) -> bool:
    """Whether the function may end with no `return`."""
    match body[-1] if body else None:
        case ast.Return() | ast.Raise() | ast.While(ast.Constant(True)):
            return False
        case ast.If(_, then, otherwise):
            return _falls_through(then) or _falls_through(otherwise)
        case ast.With(_, inner) | ast.AsyncWith(_, inner):
            return _falls_through(inner)
        case ast.Try(tried, handlers, otherwise):
            return any(map(_falls_through, [otherwise or tried, *[handler.body for handler in handlers]]))
        case ast.Match(_, cases) if isinstance(cases[-1].pattern, ast.MatchAs) and cases[-1].guard is None:
            return any(_falls_through(case.body) for case in cases)
    return True
