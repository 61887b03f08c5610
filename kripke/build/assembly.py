"""Gathers the parts of a model, checking that each is well formed. The SMV reader and the builder share it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from kripke.build.circularity import cycle_among
from kripke.expr import READS_INPUT, READS_NEXT, TRUE, Apply, Case, Const, Define, Expr, Var, apply, case, next_value
from kripke.faults.fault_scopes import fault_scopes
from kripke.faults.obligations import Faults
from kripke.model import Model, Obligation, Spec
from kripke.sorts import common_sort
from kripke.text.diagnostics import InputError, Location
from kripke.text.limits import deep_recursion
from kripke.values import BOOLEAN, EnumDomain, RangeDomain, Sort, describe

#: `init(x) := e`, `next(x) := e`, or `x := e`.
Time = Literal["init", "next", "always"]
Constraint = Literal["INIT", "INVAR", "TRANS", "FAIRNESS"]

#: What an expression may read besides the current state, in each place that takes a condition.
_MAY_READ = {
    "INIT": 0,
    "INVAR": 0,
    "TRANS": READS_INPUT | READS_NEXT,
    "FAIRNESS": READS_INPUT,
    "COMPASSION": READS_INPUT,
    "LTLSPEC": READS_INPUT | READS_NEXT,
    "INVARSPEC": READS_INPUT | READS_NEXT,
    "CTLSPEC": 0,
    "COMPUTE": 0,
}
NOT_BOOLEANS = "0 and 1 are not booleans: write FALSE and TRUE, or convert with bool() or toint()"


class _Assignment(NamedTuple):
    value: Expr
    where: Location | None


class Assembly:
    def __init__(self) -> None:
        self.variables: list[Var] = []
        self.defines: list[Define] = []
        self.specs: list[Spec] = []
        #: By time and variable, then by the condition that the assigning process runs.
        self._assignments: dict[Time, dict[Var, dict[Expr, _Assignment]]] = {"init": {}, "next": {}, "always": {}}
        self._constraints: dict[Constraint, list[Expr]] = {"INIT": [], "INVAR": [], "TRANS": [], "FAIRNESS": []}
        self._compassion: list[tuple[Expr, Expr]] = []

    def assign(self, time: Time, var: Var, value: Expr, where: Location | None, running: Expr = TRUE) -> None:
        """A `next` assignment applies in steps where `running` holds. If none applies, the variable keeps its value."""
        target = _target(time, var)
        _check_role(time, var, where)
        _check_assignable(target, var, value, where)
        if time != "next":
            check_reads(value, 0, f"the value of {target}", where)
            running = TRUE
        self._check_unassigned(time, var, running, where)
        self._assignments[time].setdefault(var, {})[running] = _Assignment(value, where)

    def constrain(self, kind: Constraint, condition: Expr, where: Location | None) -> None:
        check_condition(kind, condition, where)
        self._constraints[kind].append(condition)

    def add_compassion(self, often: Expr, also_often: Expr, where: Location | None) -> None:
        check_condition("COMPASSION", often, where)
        check_condition("COMPASSION", also_often, where)
        self._compassion.append((often, also_often))

    def model(self, also_evaluated: Iterable[Expr] = ()) -> Model:
        """The model so far, with its obligations and those of the expressions in `also_evaluated`."""
        init_values, values, next_values = self._values("init"), self._values("always"), self._values("next")
        self._refuse_cycle("init", {**init_values, **values}, {})
        trans = [*self._constraints["TRANS"], *self._untangle(values, next_values)]
        model = Model(
            variables=tuple(self.variables),
            defines=tuple(self.defines),
            init_values=init_values,
            next_values=next_values,
            values=values,
            init=tuple(self._constraints["INIT"]),
            invar=tuple(self._constraints["INVAR"]),
            trans=tuple(trans),
            justice=tuple(self._constraints["FAIRNESS"]),
            compassion=tuple(self._compassion),
            specs=tuple(self.specs),
        )
        return replace(model, obligations=self._obligations([*fault_scopes(model), *also_evaluated]))

    def _check_unassigned(self, time: Time, var: Var, running: Expr, where: Location | None) -> None:
        for other_time, assigned in self._assignments.items():
            earlier = assigned.get(var)
            if earlier and other_time == time and running in earlier:
                fix = "merge the two into one case"
                if where is not None and where == earlier[running].where:
                    fix = "this line applies more than once, so assign it in one place only"
                    fix += ", or from processes" if time == "next" else ""
                message = f"{_target(time, var)} is assigned twice{_also(earlier[running])}; {fix}"
                raise InputError.at(where, message, "assignment")
            if earlier and (time == "always") != (other_time == "always"):
                message = (
                    f"{_target(time, var)} and {_target(other_time, var)} are both assigned"
                    f"{_also(next(iter(earlier.values())))}; '{var.name} := ...' fixes it in every state,"
                    f" so keep either that or init({var.name}) and next({var.name})"
                )
                raise InputError.at(where, message, "assignment")

    def _values(self, time: Time) -> dict[Var, Expr]:
        return {var: _merged(var, by_process) for var, by_process in self._assignments[time].items()}

    def _untangle(self, values: Mapping[Var, Expr], next_values: dict[Var, Expr]) -> list[Expr]:
        """Refuse a cycle of `next` assignments within one process.

        NuSMV lets through one that passes between processes, or through an `x := e`. A model's assignments
        must have an order, so then those that read `next` leave `next_values`, and come back as constraints.
        """
        looking_ahead = {var: value for var, value in next_values.items() if value.reads & READS_NEXT}
        if not looking_ahead or not cycle_among(values, looking_ahead):
            return []
        by_process: dict[Expr, dict[Var, Expr]] = {}
        for var in looking_ahead:
            for running, assignment in self._assignments["next"][var].items():
                by_process.setdefault(running, {})[var] = assignment.value
        for own in by_process.values():
            self._refuse_cycle("next", {}, own)
        return [apply("in" if value.sort.is_set else "=", next_value(var), next_values.pop(var))
                for var, value in looking_ahead.items()]  # fmt: skip

    def _refuse_cycle(self, time: Time, same_state: Mapping[Var, Expr], next_state: Mapping[Var, Expr]) -> None:
        cycle = cycle_among(same_state, next_state)
        if not cycle:
            return
        times: list[Time] = [time if var in self._assignments[time] else "always" for var in cycle]
        targets = list(map(_target, times, cycle))
        fix = "read the current value of one of them" if time == "next" else "use next() for a value over time"
        if len(cycle) == 1 and time == "next":
            fix = f"write {cycle[0].name} for its current value"
        message = f"{targets[0]} is recursively defined: {circle(targets)}; {fix}"
        raise InputError.at(next(iter(self._assignments[times[0]][cycle[0]].values())).where, message, "assignment")

    @deep_recursion()
    def _obligations(self, evaluated: list[Expr]) -> tuple[Obligation, ...]:
        faults = Faults()
        found = faults.in_evaluating(evaluated)
        for time, assigned in self._assignments.items():
            for var, by_process in assigned.items():
                for running, assignment in by_process.items():
                    found += faults.in_assigning(_target(time, var), var, assignment.value, running, assignment.where)
        return tuple(found)


def check_condition(place: str, condition: Expr, where: Location | None) -> None:
    """`place` is the keyword of a constraint or spec."""
    if condition.sort != BOOLEAN:
        fix = "test membership with 'in'" if condition.sort.is_set else comparison_for(condition)
        if condition.sort.kind == "integer" and not condition.sort.is_set:
            fix += f"; {NOT_BOOLEANS}"
        raise InputError.at(where, f"{place} needs a boolean here, not {_a(condition.sort)}; {fix}", "type")
    check_reads(condition, _MAY_READ[place], place, where)


def comparison_for(value: Expr) -> str:
    """How to make a condition of what is only a value."""
    if isinstance(value, Const):
        return f"compare a variable with it, as in 'x = {value.value}'"
    return "compare it with a value"


def check_reads(expr: Expr, allowed: int, place: str, where: Location | None) -> None:
    forbidden = expr.reads & ~allowed
    if forbidden & READS_NEXT:
        message = f"{place} cannot use next(){_through(expr, READS_NEXT)}; a rule about steps belongs in TRANS"
        raise InputError.at(where, message, "type")
    if forbidden:
        message = (
            f"{place} cannot read an input variable{_through(expr, READS_INPUT)}, since inputs belong to steps,"
            " not to states; declare it with VAR instead"
        )
        raise InputError.at(where, message, "type")


def circle(names: list[str]) -> str:
    """`a needs b needs a`, shortened if it is long."""
    shown = names if len(names) <= 6 else [*names[:3], "...", *names[-2:]]
    return " needs ".join([*shown, names[0]])


def _through(expr: Expr, reads: int) -> str:
    """Names the variable or define by which the expression reads an input or `next`."""
    while not isinstance(expr, Var | Define):
        culprits = [operand for operand in expr.operands if operand.reads & reads]
        if not culprits:
            return ""
        expr = culprits[0]
    return f" ({expr.name})" if isinstance(expr, Var) else f" (through {expr.name})"


def _check_role(time: Time, var: Var, where: Location | None) -> None:
    if var.role == "input":
        message = f"{var.name} is an input variable and cannot be assigned; restrict it in TRANS, or make it a VAR"
        raise InputError.at(where, message, "assignment")
    if var.role == "frozen" and time != "init":
        message = f"{var.name} is frozen, so only init({var.name}) can be assigned; make it a VAR if it changes"
        raise InputError.at(where, message, "assignment")


def _check_assignable(target: str, var: Var, value: Expr, where: Location | None) -> None:
    wanted, given = var.sort, value.sort
    if given == wanted or common_sort((wanted, given._replace(is_set=False))) == wanted:
        return
    if given == BOOLEAN and _restates(var, value):
        fix = f"; write just the new value, without '{var.name} ='"
    elif {wanted.kind, given.kind} == {"boolean", "integer"}:
        fix = f"; {NOT_BOOLEANS}"
    elif isinstance(var.domain, EnumDomain | RangeDomain):
        fix = f"; give it one of {describe(var.domain)}, or change its type"
    else:
        fix = ""
    raise InputError.at(where, f"cannot assign {_a(given)} to {target}, which is {_a(wanted)}{fix}", "type")


def _restates(var: Var, value: Expr) -> bool:
    """Whether a value is written as the statement `x = ...`."""
    first = value.branches[0][1] if isinstance(value, Case) else value
    return isinstance(first, Apply) and first.operator == "=" and first.arguments[0] is var


def _a(sort: Sort) -> str:
    noun = f"{sort} value" if sort.kind in ("symbolic", "mixed") and not sort.is_set else str(sort)
    return f"{'an' if noun[0] in 'iu' else 'a'} {noun}"


def _merged(var: Var, by_process: Mapping[Expr, _Assignment]) -> Expr:
    if TRUE in by_process:
        return by_process[TRUE].value
    return case([*((running, assignment.value) for running, assignment in by_process.items()), (TRUE, var)])


def _target(time: Time, var: Var) -> str:
    return var.name if time == "always" else f"{time}({var.name})"


def _also(earlier: _Assignment) -> str:
    return f" (see line {earlier.where.line})" if earlier.where else ""
