"""The parts of ψ_k, each as a formula in the model's names and as clauses."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from bmc.circuit.gates import TRUE
from bmc.export.dimacs import Meanings
from bmc.export.inspection import PartKey, Psi
from kripke.model import Model, Spec
from planproof.explanation.formula import init_lines, loop_lines, property_lines, trans_lines
from planproof.results.explanation import Part, subscript

#: Later steps are written out while all of them together stay this short.
_MOST_WRITTEN_STEPS, _MOST_TRANS_CHARACTERS = 4, 300
_SAMPLED_CLAUSES = 16
_WIDEST_SAMPLED_CLAUSE = 8


def parts_of(psi: Psi, meanings: Meanings, model: Model, spec: Spec) -> tuple[tuple[Part, ...], dict[str, str]]:
    """The parts, and a legend for their sampled clauses."""
    variables, clauses = psi.sizes()
    written_steps = max(1, min(_MOST_WRITTEN_STEPS, _MOST_TRANS_CHARACTERS // sum(map(len, trans_lines(model, 0)))))
    path_model = model if spec.kind != "invar" else replace(model, justice=(), compassion=())

    def formula(key: PartKey) -> list[str]:
        match key:
            case "init", _:
                return init_lines(model)
            case "trans", time:
                return trans_lines(model, time) if time < written_steps else []
            case "loop", _:
                return loop_lines(path_model, spec, psi.k, encoded=clauses[key] > 0)
        return property_lines(path_model, spec, psi.k)

    names = _ShortNames(meanings)
    parts = tuple(
        Part(*key, tuple(formula(key)), variables[key], clauses[key], () if key[1] else names.sample(part_clauses))
        for key, part_clauses in psi.clauses_by_part()
    )
    return parts, {f"v{variable}": meanings[variable] for variable in sorted(names.numbered)}


class _ShortNames:
    """A bit of the model goes by its name and time, as `x₂` or `count.1₂`, and any other variable by its number."""

    def __init__(self, meanings: Meanings) -> None:
        self._meanings = meanings
        self.numbered: set[int] = set()

    def sample(self, clauses: Iterable[tuple[int, ...]]) -> tuple[str, ...]:
        return tuple(self._clause(clause) for clause in islice(clauses, _SAMPLED_CLAUSES))

    def _clause(self, clause: tuple[int, ...]) -> str:
        literals = ["¬" * (literal < 0) + self._name(abs(literal)) for literal in clause[:_WIDEST_SAMPLED_CLAUSE]]
        return f"({' ∨ '.join(literals)}{' ∨ …' * (len(clause) > len(literals))})"

    def _name(self, variable: int) -> str:
        if variable == TRUE:
            return "TRUE"
        timed = self._meanings.timed_node(variable)
        if timed is not None and timed.name is not None:
            name = re.sub(r"\Abit (\d+) of (?:the index of )?(\S+)\Z", r"\2.\1", timed.name)
            return (f"[{name}]" if " " in name else name) + subscript(timed.time)
        self.numbered.add(variable)
        return f"v{variable}"
