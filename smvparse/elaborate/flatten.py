"""Flattens a hierarchy of module instances into the parts of one model."""

from __future__ import annotations

from typing import cast

from kripke.build.assembly import Constraint, Time
from kripke.expr import TRUE, Case, Expr, Var, define, variable
from kripke.values import EnumDomain, sole_value
from smvparse.elaborate.arrays import Array, scalars_of, shape_of
from smvparse.elaborate.declarations import ROLES, Elaborator
from smvparse.elaborate.hierarchy import Instance, joined
from smvparse.elaborate.specs import KINDS, SpecReader
from smvparse.syntax.identifiers import PROCESS_SELECTOR
from smvparse.syntax.tree import Node, start_of


def flatten(reader: Elaborator, specs: SpecReader) -> None:
    """Fill the reader's assembly. Specs come in file order, and one in a module comes once for each instance."""
    turns = _schedule(reader)
    _declare(reader)
    written_specs = []
    for scope in reader.hierarchy.instances.values():
        for section in scope.sections:
            if section.kind in KINDS:
                written_specs.append((section, scope))
            elif section.kind == "ASSIGN":
                for assignment in section.parts:
                    _assign(assignment, scope, turns.get(scope.process, TRUE), reader)
            else:
                _constrain(section, scope, reader)
    for section, scope in sorted(written_specs, key=lambda pair: pair[0].at):
        spec = specs.read(KINDS[section.kind], section.parts[0], scope, section.at + 1, section.at)
        nesting = [section.at]
        while scope.parent is not None:
            nesting.append(reader.hierarchy.declarations[scope.name].at)
            scope = scope.parent
        reader.assembly.specs.append(spec._replace(nesting=tuple(reversed(nesting))))


def _schedule(reader: Elaborator) -> dict[Instance, Expr]:
    """An input picks the process that runs in each step. Returns each one's `running`."""
    processes, declarations = reader.hierarchy.processes, reader.hierarchy.declarations
    if not processes:
        return {}
    selector = declarations[PROCESS_SELECTOR].item = variable(PROCESS_SELECTOR, EnumDomain(tuple(processes)), "input")
    reader.assembly.variables.append(selector)
    turns: dict[Instance, Expr] = {}
    for name, process in processes.items():
        running = define(joined(process.name, "running"), reader.apply("=", [selector, reader.constant(name)], 0))
        turns[process] = declarations[running.name].item = running
        reader.assembly.defines.append(running)
    return turns


def _declare(reader: Elaborator) -> None:
    """Every define is checked, used or not. A parameter is read only where it is used."""
    hierarchy = reader.hierarchy
    for declaration in hierarchy.declarations.values():
        if declaration.kind == "DEFINE":
            if (own_name := declaration.name.rpartition(".")[2]) in hierarchy.symbols:
                raise hierarchy.clash(own_name, declaration.at, declaration.noun)
            reader.declared(declaration)
        elif declaration.kind in ROLES:
            reader.assembly.variables += cast("list[Var]", list(scalars_of(reader.declared(declaration))))
    for var in reader.assembly.variables:
        if (other := hierarchy.declarations.get(var.name)) and other.item is not var:
            message = f"{var.name} is declared twice: it is also an element of an array; rename one"
            raise reader.tokens.error(other.at, message, "name")


def _assign(assignment: Node, scope: Instance, running: Expr, reader: Elaborator) -> None:
    left, right = assignment.parts
    time = cast(Time, "always" if assignment.kind == ":=" else assignment.kind)
    at = start_of(assignment)
    target = reader.item(left, scope)
    value = reader.item(right, scope) if isinstance(target, Array) else reader.expr(right, scope)
    if shape_of(target) != shape_of(value):
        message = "an array can be assigned only an array with the same indexes; assign each element instead"
        raise reader.tokens.error(at, message, "type")
    for var, element in zip(scalars_of(target), scalars_of(value), strict=True):
        reader.spend(1, at)
        reader.assembly.assign(time, _assignable(var, left, reader), element, reader.tokens.location(at), running)


def _assignable(target: Expr, left: Node, reader: Elaborator) -> Var:
    if isinstance(target, Var) and sole_value(target.domain) is None:
        return target
    if isinstance(target, Var):
        message = f"{target.name} has only one value, so it is a constant; drop this assignment, or widen its type"
    elif isinstance(target, Case) and (read := target.array_read):
        message = (
            "the index on the left of ':=' must be constant; assign each element, as in"
            f" 'next({read.array}[{read.low}]) := case i = {read.low} : ...; TRUE : {read.array}[{read.low}]; esac;'"
        )
    else:
        message = "only a variable can be assigned, and this is a define, a constant or an expression; declare a VAR"
    raise reader.tokens.error(start_of(left), message, "assignment")


def _constrain(section: Node, scope: Instance, reader: Elaborator) -> None:
    conditions = [reader.expr(part, scope) for part in section.parts]
    where = reader.tokens.location(start_of(section.parts[0]))
    if section.kind == "COMPASSION":
        reader.assembly.add_compassion(conditions[0], conditions[1], where)
    else:
        kind = cast(Constraint, "FAIRNESS" if section.kind == "JUSTICE" else section.kind)
        reader.assembly.constrain(kind, conditions[0], where)
