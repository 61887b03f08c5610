"""Builds a model in Python, with no SMV text: from typed variables, or from K = (S, S0, R, L) written out.

>>> counter = ModelBuilder()
>>> x = counter.integer("x", 0, 3)
>>> counter.init(x, 0)
>>> counter.next(x, counter.case((x < 3, x + 1), default=0))
>>> [var.name for var in counter.build().variables]
['x']

The rules are SMV's, and a fault raises `InputError` with the line of Python that caused it.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

from kripke.build.assembly import Assembly, Constraint, Time
from kripke.build.ownership import DeclaredNames
from kripke.build.term import Operand, Term, as_expr, blaming_the_caller, caller, sort_among
from kripke.expr import TRUE, ArrayRead, Case, Expr, Role, Var, apply, case, const, define, variable
from kripke.model import Model
from kripke.text.diagnostics import InputError
from kripke.text.limits import limit, over_limit
from kripke.values import INTEGER_RANGE, BooleanDomain, Domain, EnumDomain, RangeDomain, WordDomain

#: One value, or a collection to choose from.
Choices = Operand | Collection[Operand]
_ROLES = ("state", "input", "frozen")


class ModelBuilder:
    """Declare variables, say how they start and change, then `build`.

    A variable that nothing constrains takes any value, in every state. Its `role` may be "input", which
    labels a step instead of a state, or "frozen", which keeps its initial value.
    """

    def __init__(self) -> None:
        self._assembly = Assembly()
        self._declared = DeclaredNames()
        self._names: set[str] = set()

    def boolean(self, name: str, *, role: Role = "state") -> Term:
        return self._variable(name, BooleanDomain(), role)

    def integer(self, name: str, low: int, high: int, *, role: Role = "state") -> Term:
        """A variable from `low` to `high`, both included."""
        if not (_is_integer(low) and _is_integer(high) and low <= high):
            raise _fault(f"{name} needs two 32-bit integers, the smaller first, not {low!r} and {high!r}")
        return self._variable(name, RangeDomain(low, high), role)

    def enum(self, name: str, values: Iterable[str | int], *, role: Role = "state") -> Term:
        listed = () if isinstance(values, str) else tuple(_in_order(values))
        if not listed or not all(isinstance(value, str) or _is_integer(value) for value in listed):
            raise _fault(f"{name} needs a list of strings or integers, such as ['on', 'off']")
        if len(set(listed)) < len(listed):
            raise _fault(f"{name} lists a value twice")
        return self._variable(name, EnumDomain(listed), role)

    def word(self, name: str, width: int, *, signed: bool = False, role: Role = "state") -> Term:
        """A variable of `width` bits, whose arithmetic wraps."""
        if not _is_integer(width) or width < 1:
            raise _fault(f"{name} needs a width of one bit or more, not {width!r}")
        if width > limit("word_width"):
            raise over_limit("word_width", caller())
        return self._variable(name, WordDomain(width, signed), role)

    def define(self, name: str, value: Choices) -> Term:
        """Name a value, so that specs written as text can use it."""
        named = define(name, self._expr(value))
        self._claim(name)
        self._assembly.defines.append(named)
        return Term(named)

    def case(self, *branches: tuple[Any, Choices], default: Choices | None = None) -> Term:
        """The value of the first (condition, value) branch whose condition holds. Without `default`, one must."""
        listed = [*branches, *([] if default is None else [(True, default)])]
        if not listed:
            raise _fault("a case needs at least one branch")
        beside = sort_among([value for _, value in listed])
        with blaming_the_caller():
            return Term(case([(as_expr(guard), as_expr(value, beside)) for guard, value in listed], caller()))

    def select(self, items: Sequence[Operand], index: Term) -> Term:
        """`items[index]`, for an index that varies."""
        selected = self.case(*((index.eq(position), item) for position, item in enumerate(items)))
        if index.value.sort.kind != "integer":
            return selected
        assert isinstance(selected.value, Case)
        read = ArrayRead("the list", index.value, 0, len(items) - 1)
        return Term(case(selected.value.branches, selected.value.where, read))

    def count(self, conditions: Iterable[Term | bool]) -> Term:
        """How many of the conditions hold."""
        counted = [self._expr(condition) for condition in conditions]
        with blaming_the_caller():
            return Term(apply("count", *counted) if counted else const(0))

    def init(self, var: Term, value: Choices) -> None:
        """The variable starts with this value, or with any of these."""
        self._assign("init", var, value)

    def next(self, var: Term, value: Choices) -> None:
        """Each step gives the variable this value, or any of these."""
        self._assign("next", var, value)

    def initially(self, condition: Any) -> None:
        """Only states that meet the condition are initial: SMV's INIT."""
        self._constrain("INIT", condition)

    def invariant(self, condition: Any) -> None:
        """Only states that meet the condition exist: SMV's INVAR. This is an assumption, not a spec."""
        self._constrain("INVAR", condition)

    def transition(self, condition: Any) -> None:
        """Only steps that meet the condition exist: SMV's TRANS. `x.next` is the value after the step."""
        self._constrain("TRANS", condition)

    def fairness(self, condition: Any, *, whenever: Any = None) -> None:
        """Only paths on which the condition holds infinitely often count: SMV's FAIRNESS.

        With `whenever`, that is asked only of the paths on which `whenever` holds infinitely often: COMPASSION.
        """
        if whenever is None:
            self._constrain("FAIRNESS", condition)
        else:
            self._assembly.add_compassion(self._expr(whenever), self._expr(condition), caller())

    def build(self) -> Model:
        """The model so far. Faults that take a solver to find are raised when it is checked."""
        return self._assembly.model()

    def _variable(self, name: str, domain: Domain, role: Role) -> Term:
        if role not in _ROLES:
            raise ValueError(f"role must be one of {', '.join(_ROLES)}, not {role!r}")
        self._claim(name)
        var = variable(name, domain, role, caller())
        self._assembly.variables.append(var)
        self._declared.declare(var)
        return Term(var)

    def _claim(self, name: str) -> None:
        if not isinstance(name, str) or not name:
            raise TypeError(f"a name is a string that is not empty, not {name!r}")
        if name in self._names:
            raise InputError.at(caller(), f"{name} is declared twice; rename one", "name")
        self._names.add(name)

    def _assign(self, time: Time, target: Term, value: Choices) -> None:
        var = self._expr(target)
        if not isinstance(var, Var):
            raise InputError.at(caller(), "only a variable can be assigned", "assignment")
        self._assembly.assign(time, var, self._expr(value, var), caller())

    def _constrain(self, kind: Constraint, condition: object) -> None:
        self._assembly.constrain(kind, self._expr(condition), caller())

    def _expr(self, value: object, beside: Expr = TRUE) -> Expr:
        with blaming_the_caller():
            expr = as_expr(value, beside.sort)
        self._declared.check(expr, caller())
        return expr


def explicit_model(
    states: Iterable[Hashable],
    initial: Iterable[Hashable],
    transitions: Mapping[Any, Iterable[Hashable]] | Iterable[tuple[Hashable, Hashable]],
    labels: Mapping[Any, Iterable[str]],
    *,
    propositions: Iterable[str] = (),
    fairness: Iterable[Iterable[Hashable]] = (),
    final_states_stay: bool = False,
) -> Model:
    """The Kripke structure K = (S, S0, R, L), as a model with one variable, `state`, and a define for each label.

    `transitions` is pairs of states, or a mapping from each state to its successors. `labels` maps a state to the
    propositions that hold there; `propositions` adds any that hold nowhere. A fair path visits each set in
    `fairness` infinitely often. A state that is neither a string nor an integer goes by its `str`.

    A state with no successor is a dead end, and LTL and CTL ignore the paths that end there. With
    `final_states_stay`, such a state repeats for ever instead, so those paths count.

    >>> model = explicit_model(["a", "b"], ["a"], [("a", "b"), ("b", "a")], {"b": ["done"]})
    >>> [define.name for define in model.defines]
    ['done']
    """
    space, builder = _States(states), ModelBuilder()
    state = builder.enum("state", space.values.values())
    if starts := space.some(initial, "initial"):
        builder.init(state, starts)
    else:
        raise _fault("there must be an initial state")
    successors = space.successors(transitions)
    builder.next(
        state, builder.case(*((state.eq(one), some) for one, some in successors.items() if some), default=state)
    )
    dead_ends = [one for one, some in successors.items() if not some]
    if dead_ends and not final_states_stay:
        builder.transition(~state.is_in(dead_ends))
    holders: dict[str, list[str | int]] = {name: [] for name in _several(propositions, "propositions")}
    for one, names in labels.items():
        value = space.one(one, "labels")
        for name in _several(names, f"the labels of {one!r}"):
            holders.setdefault(name, []).append(value)
    for name, where_true in holders.items():
        builder.define(name, space.test(state, where_true))
    for visited in fairness:
        builder.fairness(space.test(state, space.some(visited, "each set in fairness")))
    return builder.build()


class _States:
    """The value of `state` that stands for each of the user's states."""

    def __init__(self, states: Iterable[Hashable]) -> None:
        listed = _several(states, "states")
        as_numbers = all(map(_is_integer, listed))
        self.values: dict[Hashable, str | int] = {state: state if as_numbers else str(state) for state in listed}
        if len(set(self.values.values())) < len(self.values):
            raise _fault("two different states are written alike; give each a name of its own")

    def one(self, state: Hashable, place: str) -> str | int:
        if state not in self.values:
            raise InputError.at(caller(), f"{state!r}, in {place}, is not one of the states", "name")
        return self.values[state]

    def some(self, states: Iterable[Hashable], place: str) -> list[str | int]:
        return [self.one(state, place) for state in _several(states, place)]

    def successors(self, transitions: Mapping[Any, Any] | Iterable[Any]) -> dict[str | int, list[str | int]]:
        successors: dict[str | int, list[str | int]] = {value: [] for value in self.values.values()}
        if isinstance(transitions, Mapping):
            for source, targets in transitions.items():
                successors[self.one(source, "transitions")] = self.some(targets, f"the successors of {source!r}")
        else:
            for source, target in _in_order(transitions):
                successors[self.one(source, "transitions")].append(self.one(target, "transitions"))
        return successors

    def test(self, state: Term, values: list[str | int]) -> Term | bool:
        return state.is_in(values) if values else False


def _several(items: Iterable[Any], what: str) -> list[Any]:
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise TypeError(f"{what} must be a collection, such as [{items!r}]")
    return _in_order(items)


def _in_order(items: Iterable[Any]) -> list[Any]:
    """A set is sorted, so that every run builds the same model."""
    return sorted(items, key=repr) if isinstance(items, set | frozenset) else list(items)


def _is_integer(value: object) -> bool:
    return type(value) is int and value in INTEGER_RANGE


def _fault(message: str) -> InputError:
    return InputError.at(caller(), message, "type")
