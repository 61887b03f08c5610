"""A model as one flat SMV module, laid out for a person to read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from kripke.expr import Apply, Case, Const, Define, Expr, Var, subexpressions
from kripke.model import Model, Spec
from kripke.values import BooleanDomain, Domain, EnumDomain, RangeDomain, sole_value
from ltl.formula import And, Formula, Or, atoms
from smvparse.syntax.identifiers import SPEC_KEYWORDS, NameTable, is_writable
from smvparse.write.notation import Notation, Printable

_WIDTH = 100
#: A subexpression of more nodes than this is named if it is used twice, so that the text stays linear in the model.
_LARGEST_REPEATED = 60
_SECTIONS = {"frozen": "FROZENVAR", "input": "IVAR", "state": "VAR"}


def print_formula(formula: Formula[Expr]) -> str:
    return Notation({}).text(formula)


def print_model(model: Model) -> str:
    """SMV text with the model's meaning. A name that SMV cannot spell is replaced by one that it can."""
    return "\n".join(_ModelPrinter(model).lines()) + "\n"


class _ModelPrinter:
    def __init__(self, model: Model) -> None:
        self._model = model
        roots = [*model.defines, *model.expressions()]
        roots += [atom for spec in model.specs for formula in spec.formulas for atom in atoms(formula)]
        nodes = subexpressions(roots)
        repeated = _large_and_repeated(nodes, roots)
        self._named = [node for node in nodes if isinstance(node, Define) or node in repeated]
        enumerations = [var.domain.values for var in model.variables if isinstance(var.domain, EnumDomain)]
        listed = {value: None for values in enumerations for value in values if isinstance(value, str)}
        used = {node.value: None for node in nodes if isinstance(node, Const) and isinstance(node.value, str)}
        self._unlisted_symbols = [symbol for symbol in used if symbol not in listed]
        self._names = _spellings([*model.variables, *self._named], [*listed, *self._unlisted_symbols])
        self._notation = Notation(self._names)
        self._spec_names = NameTable()

    def lines(self) -> Iterator[str]:
        yield from _comment(self._model.comments.get(None, ""), "")
        yield "MODULE main"
        for section in self._sections():
            yield ""
            yield from section

    def _sections(self) -> Iterator[list[str]]:
        model = self._model
        if self._unlisted_symbols:
            yield ["CONSTANTS", *_filled([self._names[symbol] for symbol in self._unlisted_symbols], "  ", ";", "  ")]
        yield from self._declarations()
        if self._named:
            yield ["DEFINE", *(line for node in self._named for line in self._definition(node))]
        if assignments := list(self._assignments()):
            yield ["ASSIGN", *assignments]
        constraints = {"INIT": model.init, "INVAR": model.invar, "TRANS": model.trans, "JUSTICE": model.justice}
        for keyword, conditions in constraints.items():
            for condition in conditions:
                lines = self._statement(keyword, condition, "", "")
                yield lines if isinstance(condition, Var | Define) else self._commented(condition, lines, "")
        for often, also_often in model.compassion:
            yield [f"COMPASSION ({self._notation.text(often)}, {self._notation.text(also_often)})"]
        for spec in model.specs:
            yield self._spec(spec)

    def _declarations(self) -> Iterator[list[str]]:
        """Variables keep their order, so a role's section may come more than once."""
        for role, variables in groupby(self._model.variables, lambda var: var.role):
            section = [_SECTIONS[role]]
            for var in variables:
                section += self._commented(var, self._declaration(f"  {self._names[var]} : ", var.domain), "  ")
            yield section

    def _declaration(self, head: str, domain: Domain) -> list[str]:
        if isinstance(domain, EnumDomain):
            return _filled([self._notation.symbol(value) for value in domain.values], head + "{", "};", "    ")
        if isinstance(domain, RangeDomain):
            return [f"{head}{domain.low}..{domain.high};"]
        return [f"{head}{'boolean' if isinstance(domain, BooleanDomain) else domain.sort};"]

    def _definition(self, node: Expr) -> list[str]:
        if isinstance(node, Define):
            return self._commented(node, self._statement(f"{self._names[node]} :=", node.body, ";", "  "), "  ")
        return [f"  {self._names[node]} := {self._notation.body(node)};"]

    def _assignments(self) -> Iterator[str]:
        model = self._model
        for form, values in (("init({})", model.init_values), ("{}", model.values), ("next({})", model.next_values)):
            for var, value in values.items():
                # To NuSMV a variable with one value is a constant, which cannot be assigned.
                if sole_value(var.domain) is None:
                    yield from self._statement(f"{form.format(self._names[var])} :=", value, ";", "  ")

    def _spec(self, spec: Spec) -> list[str]:
        head = SPEC_KEYWORDS[spec.kind]
        if not spec.formulas:
            return _comment(f"{head} {spec.text}", "")
        if spec.name is not None:
            head += f" NAME {self._spec_names.claim(f'{spec.instance} {spec.name}')} :="
        if spec.delay is not None:
            return [f"{head} {spec.delay.extreme} [{', '.join(map(self._notation.text, spec.formulas))}]"]
        assert spec.formula is not None
        return self._commented(spec.formula, self._statement(head, spec.formula, "", ""), "")

    def _statement(self, head: str, node: Printable, end: str, indent: str) -> list[str]:
        """On one line if it fits; else a case has a line for each branch, and a junction for each part."""
        notation, inner = self._notation, indent + "  "
        if isinstance(node, Case) and node not in self._names:
            branches = [f"{inner}{notation.text(guard)} : {notation.text(value)};" for guard, value in node.branches]
            return [f"{indent}{head} case", *branches, f"{indent}esac{end}"]
        line = f"{indent}{head} {notation.text(node)}{end}"
        operator, parts = self._junction(node)
        if len(line) <= _WIDTH or len(parts) < 2:
            return [line]
        lines = [f"{inner}{operator if index else ' '} {notation.conjunct(part)}" for index, part in enumerate(parts)]
        return [indent + head, *lines[:-1], lines[-1] + end]

    def _junction(self, node: Printable) -> tuple[str, Sequence[Printable]]:
        if isinstance(node, And | Or):
            return "&" if isinstance(node, And) else "|", node.parts
        if isinstance(node, Apply) and node.operator in ("&", "|") and node not in self._names:
            return node.operator, node.arguments
        return "", ()

    def _commented(self, subject: Printable, lines: list[str], indent: str) -> list[str]:
        comment = _comment(self._model.comments.get(subject, ""), indent)
        if indent and len(comment) == len(lines) == 1 and len(lines[0]) + len(comment[0]) <= _WIDTH:
            return [lines[0] + comment[0]]
        return comment + lines


def _large_and_repeated(nodes: Sequence[Expr], roots: Sequence[Expr]) -> set[Expr]:
    uses = Counter(roots)
    uses.update(operand for node in nodes for operand in node.operands)
    sizes: dict[Expr, int] = {}
    repeated = set()
    for node in nodes:
        size = 1 if isinstance(node, Define) else 1 + sum(map(sizes.__getitem__, node.operands))
        if size > _LARGEST_REPEATED and uses[node] > 1:
            repeated.add(node)
            size = 1
        sizes[node] = size
    return repeated


def _spellings(nodes: Sequence[Expr], symbols: Sequence[str]) -> dict[Expr | str, str]:
    """A distinct, legal name for each node and symbol: its own, where that will do."""
    wanted: dict[Expr | str, str] = {node: node.name if isinstance(node, Var | Define) else "" for node in nodes}
    # NuSMV refuses a symbol that is named like a variable of any module.
    last_parts = {name.rpartition(".")[2] for name in wanted.values()}
    wanted.update({symbol: symbol for symbol in symbols})
    table, kept = NameTable(), dict[str, Expr | str]()
    for name in last_parts:
        table.reserve(name)
    for owner, name in wanted.items():
        clashes = isinstance(owner, str) and (name in last_parts or "[" in name or "." in name)
        if is_writable(name) and not clashes:
            kept.setdefault(name, owner)
            table.reserve(name)
    return {owner: name if kept.get(name) is owner else table.claim(name or "shared") for owner, name in wanted.items()}


def _filled(items: Sequence[str], start: str, end: str, indent: str) -> list[str]:
    lines = [start + items[0]]
    for item in items[1:]:
        if len(lines[-1]) + len(item) + 4 > _WIDTH:
            lines[-1] += ","
            lines.append(indent + item)
        else:
            lines[-1] += f", {item}"
    lines[-1] += end
    return lines


def _comment(text: str, indent: str) -> list[str]:
    """No line break or control character in the text can end the comment early."""
    lines = text.splitlines()
    safe = [line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line) for line in lines]
    return [f"{indent}-- {line}".rstrip() for line in safe]
