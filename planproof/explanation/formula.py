"""ψ_k as a student would write it: the model's own names, each with its time as a subscript.

¬Prop is not a description of an encoding but the output of one: the textbook encoding is run on a path whose
literals are text.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeVar

from bmc.circuit.gates import FALSE, TRUE
from bmc.encodings.textbook import TextbookEncoding, textbook_work
from bmc.sat.cnf import Cnf
from kripke import expr as exprs
from kripke.expr import Apply, Const, Define, Expr, NextValue, Var, subexpressions
from kripke.model import Model, Spec
from kripke.sorts import Operator
from kripke.values import BOOLEAN
from ltl.formula import Always, Atom, Eventually, Formula, Next, Not, atoms, map_atoms, subformulas
from ltl.normal import negation_normal_form
from planproof.reports.text.style import filled
from planproof.results.explanation import subscript
from smvparse.write.notation import Notation, Printable

T = TypeVar("T")

_CUT = "…"
_WIDTH = 92
_MOST_LINES, _MOST_CHARACTERS = 12, 480
_ROOM_FOR_CASES = 1_200
_MOST_NODES = 120
_LONGEST_LINE, _LONGEST_CASE = 3 * _WIDTH, 4 * _WIDTH
#: ¬Prop is spelled out only within these numbers of literals and of nodes.
_MOST_SPELLED_LITERALS, _LARGEST_SPELLED_FORMULA = 50_000, 100
_OPPOSITES: dict[Operator, Operator] = {"=": "!=", "!=": "="}
_SYMBOLS = {"&": "∧", "|": "∨", "->": "→", "<->": "↔", "!=": "≠", "<=": "≤", ">=": "≥", "in": "∈", "!": "¬"}


def init_lines(model: Model) -> list[str]:
    conjuncts = [_assignment(var, var, value) for var, value in model.init_values.items()]
    written = _summarised([*conjuncts, *_split(model.init), *_invariants(model)], lambda part: _conjunct(part, 0), 48)
    return _filled(written, "∧") or ["TRUE"]


def trans_lines(model: Model, time: int) -> list[str]:
    values = {**model.next_values, **{var: var for var in model.variables if var.role == "frozen"}}
    conjuncts = [_assignment(var, exprs.next_value(var), value) for var, value in values.items()]
    conjuncts += [*_split(model.trans), *map(exprs.next_value, _invariants(model))]
    written = _summarised(conjuncts, lambda part: _conjunct(part, time))
    return [f"{'∧' if index else ' '} {line}" for index, line in enumerate(written)] or ["TRUE"]


def definition_lines(model: Model, spec: Spec) -> list[str]:
    """The DEFINEs that ψ_k uses, at any time i."""
    assert spec.formula is not None
    used = [node for node in subexpressions([*model.expressions(), *atoms(spec.formula)]) if isinstance(node, Define)]
    return _summarised(used, lambda define: f"{_text(define, 'i')} := {_text(define.body, 'i')}")


def loop_lines(model: Model, spec: Spec, k: int, encoded: bool) -> list[str]:
    if _target(model, spec) is not None:
        needless = "None is needed: a path that reaches a bad state is a counterexample as it stands."
        return [needless, *["This encoding tries each loop all the same."] * encoded]
    if k == 0:
        return ["There is none, since a loop takes at least one step."]
    state = [var for var in model.variables if var.role != "input" and var not in model.values]

    def loop(start: int) -> str:
        equal = [f"{var.name}{subscript(k)} = {var.name}{subscript(start)}" for var in state[:_MOST_NODES]]
        return _shortened(f"L{subscript(start)} := {' ∧ '.join(equal) or 'TRUE'}", _WIDTH)

    lines = _summarised(range(k), loop)
    fairness = [f"some step of the loop has {_conjunct(condition, '')}" for condition in model.justice]
    fairness += [
        f"if some step of the loop has {_conjunct(premise, '')}, then some has {_conjunct(response, '')}"
        for premise, response in model.compassion
    ]
    lines += _summarised(fairness, "and, for fairness, {}".format)
    if spec.formula is not None and any(atom.reads for atom in atoms(spec.formula)):
        lines.append("and each atom about a step has one value on the steps into both states (TRUE for state 0)")
    return lines


def property_lines(model: Model, spec: Spec, k: int) -> list[str]:
    negated = _negated(spec)
    heading = f"¬φ = {_text(negated, '')}"
    target = _target(model, spec)
    if target is not None:
        times = range(k + 1 - bool(target.reads))
        written = _summarised(times, lambda time: _conjunct(target, time), 24)
        return [f"{heading}, which on this path is", *(_filled(written, "∨") or ["  FALSE"])]
    if textbook_work(negated, k) > _MOST_SPELLED_LITERALS or len(subformulas(negated)) > _LARGEST_SPELLED_FORMULA:
        return [f"{heading}, on the path as it stands or on one of its loops. It is too large to write out."]
    cases = _WrittenPath(k).cases(spec, only_lassos=bool(model.justice or model.compassion))
    lines = [
        f"{'∨' if index else ' '} {case}" for index, case in enumerate(_summarised(cases, str, room=_ROOM_FOR_CASES))
    ]
    return [f"{heading}, which on this path is", *(lines or ["  FALSE"])]


def atom_texts(spec: Spec) -> dict[Expr, str]:
    """SMV text with no time, cut short if it is long."""
    pieces = {atom: Notation(_TimedNames("")).text(atom).partition(_CUT) for atom in atoms(_negated(spec))}
    return {atom: _shortened(kept + cut, _WIDTH).replace(_CUT, "...") for atom, (kept, cut, _) in pieces.items()}


def _negated(spec: Spec) -> Formula[Expr]:
    assert spec.formula is not None
    formula = map_atoms(spec.formula, _signed)
    return negation_normal_form(Not(Always(formula) if spec.kind == "invar" else formula))


def _signed(atom: Expr) -> Formula[Expr]:
    """Lifts a `!` out of an atom, so that it can cancel another."""
    is_negation = isinstance(atom, Apply) and atom.operator == "!" and not atom.reads
    return Not(Atom(atom.operands[0])) if is_negation else Atom(atom)


def _target(model: Model, spec: Spec) -> Expr | None:
    """The bad states, if all that a counterexample has to do is reach one."""
    match _negated(spec):
        case Eventually(Atom(atom) | Not(Atom(atom)) as literal):
            if spec.kind == "invar" or not (atom.reads or model.justice or model.compassion):
                return atom if isinstance(literal, Atom) else _opposite(atom)
    return None


class _WrittenCnf(Cnf):
    """Keeps the operands of each gate, in order, and adds no clause."""

    def __init__(self) -> None:
        super().__init__()
        self.operands: dict[int, tuple[int, ...]] = {}
        self._gates: dict[frozenset[int], int] = {}

    def all_of(self, literals: Iterable[int]) -> int:
        flat = [part for literal in literals for part in self.operands.get(literal, (literal,))]
        parts = tuple(dict.fromkeys(part for part in flat if part != TRUE))
        if FALSE in parts:
            return FALSE
        if len(parts) < 2:
            return parts[0] if parts else TRUE
        gate = self._gates.setdefault(frozenset(parts), self.variables + 1)
        if gate not in self.operands:
            self.operands[self.fresh()] = parts
        return gate


class _WrittenPath:
    """A `bmc.encodings.encoding.Path` whose literals stand for text. Fairness is left to the loop condition."""

    justice: Sequence[int] = ()
    compassion: Sequence[tuple[int, int]] = ()

    def __init__(self, steps: int) -> None:
        self.cnf, self.steps = _WrittenCnf(), steps
        self._atoms: list[Expr] = []
        self._literals: dict[str, int] = {}
        self._texts = {TRUE: "TRUE", FALSE: "FALSE"}
        self._timed: dict[int, tuple[Expr, int]] = {}

    def cases(self, spec: Spec, only_lassos: bool) -> list[str]:
        """The ways to violate the spec: as a prefix, and with each loop."""
        negated = _negated(spec)
        self._atoms = atoms(negated)
        numbered = map_atoms(negated, self._numbered)
        witness = TextbookEncoding(self, negation_normal_form(numbered)).witness()
        lassos = [literal for literal in witness.loops.values() if literal != FALSE]
        disjuncts = [-part for part in self.cnf.operands.get(-witness.holds, (-witness.holds,))]
        prefix = FALSE if only_lassos else self.cnf.any_of(part for part in disjuncts if part not in lassos)
        return [self._written(literal) for literal in (prefix, *lassos) if literal != FALSE]

    def at(self, literal: int, time: int, /) -> int:
        atom = self._atoms[literal]
        if atom.reads and time == 0:
            return TRUE
        time -= bool(atom.reads)
        leaf = self._leaf(_conjunct(atom, time), _conjunct(_opposite(atom), time))
        self._timed[leaf] = atom, time
        return leaf

    def same_state(self, first: int, second: int, /) -> int:
        return self.loop_selector(first)

    def loop_selector(self, time: int, /) -> int:
        return self._leaf(f"L{subscript(time)}", f"¬L{subscript(time)}")

    def closing(self) -> int:
        return TRUE

    def _numbered(self, atom: Expr) -> Formula[int]:
        """An atom about a step is known one state later, as in `LoweredModel.violations`."""
        numbered = Atom(self._atoms.index(atom))
        return Next(numbered) if atom.reads else numbered

    def _leaf(self, text: str, opposite: str) -> int:
        if text not in self._literals:
            literal = self._literals[text] = self.cnf.fresh()
            self._texts[literal], self._texts[-literal] = text, opposite
        return self._literals[text]

    def _written(self, literal: int) -> str:
        text = ""
        for piece in self._pieces(literal, bracketed=False):
            text += piece
            if len(text) > _LONGEST_CASE:
                break
        return _shortened(text, _LONGEST_CASE)

    def _pieces(self, literal: int, bracketed: bool) -> Iterator[str]:
        if literal in self._texts:
            yield self._texts[literal]
            return
        sign, connective = (1, " ∧ ") if literal > 0 else (-1, " ∨ ")
        for index, operand in enumerate(self._abridged([sign * each for each in self.cnf.operands[abs(literal)]])):
            yield connective if index else "(" * bracketed
            yield from [_CUT] if operand is None else self._pieces(operand, bracketed=True)
        yield ")" * bracketed

    def _abridged(self, literals: list[int]) -> Iterator[int | None]:
        """None stands for the middle of a long run of one atom at successive times."""

        def run(pair: tuple[int, int]) -> object:
            atom, time = self._timed.get(abs(pair[1]), (None, 0))
            return pair[0] if atom is None else (atom, pair[1] > 0, time - pair[0])

        for _, pairs in groupby(enumerate(literals), run):
            alike = [literal for _, literal in pairs]
            is_long = len(alike) > 3 and sum(len(self._texts[literal]) for literal in alike) > _WIDTH // 3
            yield from (alike[0], None, alike[-1]) if is_long else alike


class _TimedNames(dict[Expr | str, str]):
    """Names for `Notation` that carry a time, and that cut an expression short once it has too many nodes."""

    def __init__(self, time: int | str) -> None:
        self._time, self._nodes = time, 0

    def get(self, key: Expr | str, default: Any = None, /) -> Any:
        self._nodes += 1
        if self._nodes > _MOST_NODES:
            return _CUT
        if isinstance(key, Var | Define):
            return key.name + subscript(self._time)
        if isinstance(key, NextValue) and isinstance(self._time, int):
            later = Notation(_TimedNames(self._time + 1)).text(key.operand)
            return later if isinstance(key.operand, Var | Define) else f"({later})"
        return default


def _text(term: Printable, time: int | str) -> str:
    return _symbolic(Notation(_TimedNames(time)).text(term))


def _conjunct(term: Printable, time: int | str) -> str:
    return _symbolic(Notation(_TimedNames(time)).conjunct(term))


def _symbolic(text: str) -> str:
    kept, cut, _ = text.partition(_CUT)
    return _shortened(re.sub(r"(?<= )(?:[&|]|<?->|[!<>]=|in)(?= )|!", lambda found: _SYMBOLS[found[0]], kept) + cut)


def _shortened(text: str, longest: int = _LONGEST_LINE) -> str:
    """It is cut after a connective or a branch, or failing that after a word."""
    if len(text) <= longest:
        return text
    kept = re.match(r".*(?:[∧∨;])(?= )|.*(?= )|.*", text[:longest], re.DOTALL)
    return f"{kept[0] if kept else ''} {_CUT}"


def _opposite(atom: Expr) -> Expr:
    if isinstance(atom, Apply) and atom.operator in _OPPOSITES:
        return replace(atom, operator=_OPPOSITES[atom.operator])
    return atom.arguments[0] if isinstance(atom, Apply) and atom.operator == "!" else exprs.negate(atom)


def _assignment(var: Var, target: Expr, value: Expr) -> Expr:
    if isinstance(value, Const) and var.sort == BOOLEAN:
        return target if value.value else exprs.negate(target)
    return Apply("in" if value.sort.is_set else "=", (target, value), BOOLEAN, target.reads | value.reads, None)


def _invariants(model: Model) -> list[Expr]:
    return [*(_assignment(var, var, value) for var, value in model.values.items()), *_split(model.invar)]


def _split(constraints: Iterable[Expr]) -> list[Expr]:
    return [
        part
        for constraint in constraints
        for part in (
            constraint.operands if isinstance(constraint, Apply) and constraint.operator == "&" else [constraint]
        )
    ]


def _summarised(
    items: Sequence[T], write: Callable[[T], str], most: int = _MOST_LINES, room: int = _MOST_CHARACTERS
) -> list[str]:
    """The first few and the last, if they are many or long."""
    written: list[str] = []
    for item in items:
        left = len(items) - len(written)
        if left > 2 and (len(written) >= most - 2 or sum(map(len, written)) > room):
            return [*written, f"{_CUT} {left - 1:,} more {_CUT}", write(items[-1])]
        written.append(write(item))
    return written


def _filled(items: Iterable[str], connective: str) -> list[str]:
    pieces = [f"{connective if index else ' '} {item}" for index, item in enumerate(items)]
    return filled(pieces, _WIDTH)
