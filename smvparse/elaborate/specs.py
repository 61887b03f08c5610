"""Reads a model's specs, and numbers them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from kripke.expr import Apply, Case, Choice, Define, Expr, NextValue, Var, apply, case, choice, subexpressions
from kripke.faults.obligations import Faults
from kripke.model import Delay, Obligation, Spec, SpecKind
from kripke.values import INTEGER
from ltl.formula import Atom, Formula, atoms, map_atoms
from smvparse.elaborate.case_gaps import GapFiller
from smvparse.elaborate.declarations import Elaborator
from smvparse.elaborate.formulas import FormulaReader
from smvparse.elaborate.hierarchy import Instance
from smvparse.syntax.identifiers import SPEC_KEYWORDS
from smvparse.syntax.tree import Node, start_of

KINDS: dict[str, SpecKind] = {"SPEC": "ctl", **{keyword: kind for kind, keyword in SPEC_KEYWORDS.items()}}
_UNGUARDABLE = "no guard helps in an LTLSPEC, so give the result a VAR, and guard it in 'ASSIGN q := case ... esac;'"


class SpecReader:
    def __init__(self, reader: Elaborator, earlier: Iterable[Spec] = ()) -> None:
        self._reader, self._tokens = reader, reader.tokens
        self._counts = Counter((spec.kind, spec.instance) for spec in earlier)
        self._names: dict[tuple[str, str], int] = {}
        self._gaps = GapFiller()
        #: NuSMV evaluates each of these by itself, so no connective around it excuses a fault.
        self.unguarded: list[Expr] = []
        self._ltl_atoms: list[Expr] = []

    def read(self, kind: SpecKind, node: Node, scope: Instance, start: int, at: int) -> Spec:
        """`start` is the first token after the spec's keyword, and `at` the one to report as its place."""
        claim, name_path, context = node.parts
        name = None
        if name_path is not None:
            after_name = self._tokens.texts.index(":=", start)
            name, start = self._tokens.excerpt(start + 1, after_name), after_name + 1
        if context is not None:
            scope = self._context(context, scope)
        if name is not None:
            self._claim_name(name, scope, name_path.at)
        formulas = [] if kind == "psl" else self._formulas(kind, claim, scope)
        delay = Delay("MIN" if claim.kind == "MIN" else "MAX", *formulas) if kind == "compute" else None
        formula = formulas[0] if len(formulas) == 1 else None
        stop = self._tokens.section_end(start) if context is None else start_of(context) - 1
        text = self._tokens.excerpt(start, stop).removesuffix(";").rstrip()
        self._counts[kind, scope.name] += 1
        ordinal = self._counts[kind, scope.name] - 1
        return Spec(kind, formula, text, name, scope.name, ordinal, self._tokens.location(at), delay=delay)

    def ltl_obligations(self) -> list[Obligation]:
        """No guard excuses a division of integers in an LTLSPEC, nor in a define that it uses.

        NuSMV 2.7.0 turns each comparison in the tableau into bits by itself. A condition that reads an
        input or `next` is spared: it moves into the model first, and a variable stands for it.
        """
        nodes = subexpressions([atom for atom in self._ltl_atoms if not atom.reads])
        divisions = [
            node for node in nodes if isinstance(node, Apply) and node.operator in ("/", "mod") and node.sort == INTEGER
        ]
        places = {division.where for division in divisions}
        return [
            obligation._replace(message=obligation.message.replace("guard it with a case", _UNGUARDABLE))
            for obligation in Faults().in_evaluating(divisions)
            if obligation.where in places
        ]

    def _formulas(self, kind: SpecKind, claim: Node, scope: Instance) -> list[Formula[Expr]]:
        if (kind == "compute") != (claim.kind in ("MIN", "MAX")):
            raise self._tokens.error(claim.at, "MIN[start, end] and MAX[start, end] go with COMPUTE only", "syntax")
        reader = FormulaReader(self._reader, scope, SPEC_KEYWORDS[kind], self._gaps)
        formulas = [reader.formula(part) for part in (claim.parts if kind == "compute" else [claim])]
        if kind == "ltl":
            self._ltl_atoms += atoms(formulas[0])
        elif kind != "invar":
            self.unguarded += [atom for formula in formulas for atom in atoms(formula)]
        return [_without_idle_next(formula) for formula in formulas]

    def _context(self, path: Node, scope: Instance) -> Instance:
        name = self._reader.hierarchy.referent(path, scope)
        if name is None or name not in self._reader.hierarchy.instances:
            raise self._tokens.error(path.at, "IN must be followed by a module instance", "name")
        return self._reader.hierarchy.instances[name]

    def _claim_name(self, name: str, scope: Instance, at: int) -> None:
        earlier = self._names.setdefault((scope.name, name), at)
        if earlier != at:
            message = f"two specs are named {name} (see line {self._tokens.location(earlier).line}); rename one"
            raise self._tokens.error(at, message, "name")


def _without_idle_next(formula: Formula[Expr]) -> Formula[Expr]:
    """As in NuSMV, a spec is about states, not steps, if it has no input and its every `next` reads only FROZENVARs."""
    nodes = [node for node in subexpressions(atom for atom in atoms(formula) if atom.reads) if node.reads]
    shifted = subexpressions(node for node in nodes if isinstance(node, NextValue | Var))
    if not nodes or any(isinstance(node, Var) and node.role != "frozen" for node in shifted):
        return formula
    rebuilt: dict[Expr, Expr] = {}

    def plain(expr: Expr) -> Expr:
        return rebuilt.get(expr, expr)

    for node in nodes:
        parts = [plain(operand) for operand in node.operands]
        match node:
            case NextValue() | Define():
                rebuilt[node] = parts[0]
            case Apply():
                rebuilt[node] = apply(node.operator, *parts, where=node.where)
            case Choice():
                rebuilt[node] = choice(parts)
            case Case():
                read = node.array_read and node.array_read._replace(position=plain(node.array_read.position))
                rebuilt[node] = case(zip(parts[::2], parts[1::2], strict=True), node.where, read)
    return map_atoms(formula, lambda atom: Atom(plain(atom)))
