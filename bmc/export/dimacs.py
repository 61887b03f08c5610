"""ψ_k as a DIMACS file in which every variable is named, and a DRUP proof for one that is unsatisfiable."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import inf

from bmc.circuit.gates import AND, LEAF
from bmc.export.inspection import PartKey, Psi
from bmc.sat.solver import refutation
from bmc.unroll.transition_cnf import TimedNode

#: A gate with more operands than this, all the way down, goes by its number.
_LARGEST_SPELLED_GATE = 8


class Meanings:
    """What each variable of a named ψ_k stands for. `atoms` gives the text of some literals of the circuit."""

    def __init__(self, psi: Psi, atoms: Mapping[int, str]) -> None:
        self._meanings, self._circuit, self._atoms = psi.cnf.meanings or {}, psi.path.system.circuit, atoms
        self._gates: dict[int, str] = {}

    def timed_node(self, variable: int) -> TimedNode | None:
        meaning = self._meanings.get(variable)
        return meaning if isinstance(meaning, TimedNode) else None

    def __getitem__(self, variable: int) -> str:
        timed = self.timed_node(variable)
        if timed is None or timed.name is not None:
            return str(self._meanings.get(variable, "auxiliary"))
        if timed.node not in self._gates:
            self._gates[timed.node] = self._gate(timed.node)
        return f"{self._gates[timed.node]} at time {timed.time}"

    def _gate(self, node: int) -> str:
        if node in self._atoms:
            return f"({self._atoms[node]})"
        if -node in self._atoms:
            return f"!({self._atoms[-node]})"
        reached = [node]
        for literal in reached:
            reached += self._circuit.operands[abs(literal)]
            if len(reached) > 1 + _LARGEST_SPELLED_GATE:
                return f"gate {node}"
        return self._spelled(node)

    def _spelled(self, literal: int) -> str:
        node, sign = abs(literal), "!" * (literal < 0)
        if self._circuit.kinds[node] == LEAF:
            name = self._circuit.names[node]
            return sign + (f"[{name}]" if " " in name else name)
        operands = [self._spelled(operand) for operand in self._circuit.operands[node]]
        is_and = self._circuit.kinds[node] == AND
        return f"{sign}({' & '.join(operands) if is_and else '{} ? {} : {}'.format(*operands)})"


def part_name(key: PartKey) -> str:
    kind, time = key
    return {"init": "Init(s0)", "trans": f"Trans(s{time}, s{time + 1})", "loop": "Loop", "property": "not Prop"}[kind]


def dimacs(psi: Psi, meanings: Meanings, heading: Iterable[str] = ()) -> str:
    """All comments come before the `p` line, where every solver accepts them."""
    comments, first, (_, sizes) = list(heading), 1, psi.sizes()
    for key in psi.parts:
        if sizes[key]:
            comments.append(f"clauses {first} to {first + sizes[key] - 1}: {part_name(key)}")
            first += sizes[key]
    comments += [f"var {variable} {meanings[variable]}" for variable in range(1, psi.variables + 1)]
    body = (f"{' '.join(map(str, clause))} 0" for _, clauses in psi.clauses_by_part() for clause in clauses)
    return "\n".join([*map(_comment, comments), f"p cnf {psi.variables} {psi.clauses}", *body, ""])


def drup(psi: Psi, deadline: float = inf) -> str | None:
    """A refutation of the file that `dimacs` writes, or None if that is satisfiable."""
    lines = refutation((clause for _, clauses in psi.clauses_by_part() for clause in clauses), deadline)
    return None if lines is None else "".join(f"{line}\n" for line in lines)


def _comment(text: str) -> str:
    """One line of ASCII, whatever the text holds."""
    return f"c {text if text.isascii() and text.isprintable() else ascii(text)[1:-1]}"
