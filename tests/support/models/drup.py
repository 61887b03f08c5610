"""A strict DIMACS reader and a DRUP checker. Neither shares code with planproof or uses a solver."""

from collections import defaultdict


def read_dimacs(text):
    """The comments, the number of variables and the clauses."""
    lines = text.split("\n")
    assert lines.pop() == ""
    header = next(index for index, line in enumerate(lines) if not line.startswith("c "))
    p, cnf, variables, count = lines[header].split()
    clauses = [_clause(line) for line in lines[header + 1 :]]
    assert (p, cnf, int(count)) == ("p", "cnf", len(clauses))
    assert all(0 < abs(literal) <= int(variables) for clause in clauses for literal in clause)
    return [line[2:] for line in lines[:header]], int(variables), clauses


def refutes(clauses, proof):
    """Whether each lemma follows by unit propagation from what is there, up to the empty clause.

    Deletions only save time, so they are passed over.
    """
    database = _Database(clauses)
    for line in proof.splitlines():
        if line.startswith("d "):
            continue
        lemma = _clause(line)
        if not database.conflicts_with([-literal for literal in lemma]):
            return False
        if not lemma:
            return True
        database.add(lemma)
    return False


def _clause(line):
    *literals, end = map(int, line.split())
    assert end == 0
    return literals


class _Database:
    def __init__(self, clauses):
        self._containing = defaultdict(list)
        self._units = []
        for clause in clauses:
            self.add(clause)

    def add(self, literals):
        clause = frozenset(literals)
        self._units += clause if len(clause) == 1 else ()
        for literal in clause:
            self._containing[literal].append(clause)

    def conflicts_with(self, assumed):
        true, pending = set(), [*self._units, *assumed]
        for literal in pending:
            if -literal in true:
                return True
            if literal not in true:
                true.add(literal)
                for clause in self._containing[-literal]:
                    if clause.isdisjoint(true):
                        open_literals = [other for other in clause if -other not in true]
                        if not open_literals:
                            return True
                        pending += open_literals if len(open_literals) == 1 else ()
        return False
