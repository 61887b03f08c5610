"""Every way to satisfy a constraint, for many states at once.

A *row* is one case, as a string of 0s and 1s. A *column* is one signal across all the rows, as the bits
of an integer, so that a gate is evaluated for thousands of rows by one `&`. Free leaves start unknown.
Each round evaluates the circuit in three values, drops the rows that fail, hands out those that are
decided, and splits each of the others on one leaf that its answer still depends on.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from bmc.circuit.gates import AND, FALSE, LEAF, TRUE, Circuit

_MOST_ROWS = 1 << 16
#: With no more rows or leaves than this, it is quicker to try every value of the free leaves at once.
_ROWS_WORTH_GUESSING, _LEAVES_WORTH_GUESSING = 1 << 12, 3
_AS_FLAGS = bytes.maketrans(b"01", b"\0\1")


class _Batch(NamedTuple):
    #: For each row, the position of the given row that it came from.
    origins: list[int]
    #: The columns of the given leaves, then where each free leaf is known TRUE, then where it is known FALSE.
    columns: list[int]


class Enumerator:
    """`constraints` are worked on in order, so those that rule out the most should come first."""

    def __init__(
        self,
        circuit: Circuit,
        given: Sequence[int],
        free: Sequence[int],
        constraints: Sequence[int],
        outputs: Sequence[int],
    ) -> None:
        self._given, self._constraints, self._outputs = given, constraints, outputs
        #: A measure of the work done so far.
        self.rows_evaluated = 0
        cone = circuit.cone((*constraints, *outputs))
        self._free = sorted(set(free).intersection(cone))
        self._gates = [
            (node, circuit.kinds[node], circuit.operands[node]) for node in cone if circuit.kinds[node] != LEAF
        ]

    def solutions(self, rows: Sequence[bytes]) -> Iterator[tuple[list[int], list[bytes]]]:
        """For rows of the given leaves: rows of the outputs, with the position of the row that each came from."""
        batch = _Batch(list(range(len(rows))), _to_columns(rows, len(self._given)) + [0] * (2 * len(self._free)))
        if len(rows) << len(self._free) <= _ROWS_WORTH_GUESSING or len(self._free) <= _LEAVES_WORTH_GUESSING:
            for leaf in self._free:
                batch = self._split(batch, {leaf: (1 << len(batch.origins)) - 1})
        pending = [batch]
        while pending:
            batch = pending.pop()
            size = len(batch.origins)
            if size > _MOST_ROWS:
                pending += _halves(batch)
                continue
            self.rows_evaluated += size
            known = self._evaluate(batch)
            alive = known[TRUE]
            for constraint in self._constraints:
                alive &= ~known[-constraint]
            needs, undecided = self._needed_leaves(known, alive)
            decided = _flags(alive & ~undecided, size)
            answers = _to_rows([known[output] for output in self._outputs], size, decided)
            yield list(compress(batch.origins, decided)), answers
            if undecided:
                flags = _flags(undecided, size)
                columns = [*batch.columns, *needs.values()]
                columns = _to_columns(_to_rows(columns, size, flags), len(columns))
                kept = _Batch(list(compress(batch.origins, flags)), columns[: len(batch.columns)])
                pending.append(self._split(kept, dict(zip(needs, columns[len(batch.columns) :], strict=True))))

    def _evaluate(self, batch: _Batch) -> dict[int, int]:
        """For each literal, the rows where it is known to hold."""
        every = (1 << len(batch.origins)) - 1
        known = dict(zip((*self._given, *self._free, *(-leaf for leaf in self._free)), batch.columns, strict=True))
        known.update({-leaf: every ^ known[leaf] for leaf in self._given})
        known[TRUE], known[FALSE] = every, 0
        for gate, kind, operands in self._gates:
            if kind == AND:
                true, false = every, 0
                for operand in operands:
                    true &= known[operand]
                    false |= known[-operand]
            else:
                condition, then, otherwise = operands
                true = known[condition] & known[then] | known[-condition] & known[otherwise]
                false = known[condition] & known[-then] | known[-condition] & known[-otherwise]
            known[gate], known[-gate] = true, false
        return known

    def _needed_leaves(self, known: dict[int, int], alive: int) -> tuple[dict[int, int], int]:
        """Follows one unknown output of each row down to a leaf. Returns each leaf's rows, and all those rows."""
        needs: defaultdict[int, int] = defaultdict(int)

        def hand_down(rows: int, literals: Sequence[int]) -> int:
            for literal in literals:
                settled = rows & (known[literal] | known[-literal])
                if settled != rows:
                    needs[abs(literal)] |= rows ^ settled
                    rows = settled
            return rows

        undecided = alive ^ hand_down(alive, (*self._constraints, *self._outputs))
        for gate, kind, operands in reversed(self._gates) if undecided else ():
            if rows := needs.pop(gate, 0):
                if kind == AND:
                    hand_down(rows, operands)
                else:
                    condition, then, otherwise = operands
                    hand_down(rows, (condition,))
                    hand_down(rows & known[condition], (then,))
                    hand_down(rows & known[-condition], (otherwise,))
        return needs, undecided

    def _split(self, batch: _Batch, needs: dict[int, int]) -> _Batch:
        """Doubles each row: the leaf that it needs is FALSE in the first copy and TRUE in the second."""
        size, first = len(batch.origins), len(self._given)
        columns = [column << size | column for column in batch.columns]
        for position, leaf in enumerate(self._free, first):
            if leaf in needs:
                columns[position] |= needs[leaf]
                columns[position + len(self._free)] |= needs[leaf] << size
        return _Batch(batch.origins * 2, columns)


# The first row is a column's highest bit, so that a column in binary reads in the order of the rows.
def _to_columns(rows: Sequence[bytes], width: int) -> list[int]:
    table = b"".join(rows)
    return [int(table[position::width], 2) for position in range(width)]


def _to_rows(columns: Sequence[int], size: int, wanted: bytes) -> list[bytes]:
    width = len(columns)
    table = bytearray(size * width)
    for position, column in enumerate(columns):
        table[position::width] = _binary(column, size)
    frozen = bytes(table)
    return [frozen[row * width : row * width + width] for row in compress(range(size), wanted)]


def _binary(column: int, size: int) -> bytes:
    return format(column, f"0{size}b").encode()


def _flags(column: int, size: int) -> bytes:
    return _binary(column, size).translate(_AS_FLAGS)


def _halves(batch: _Batch) -> list[_Batch]:
    low = len(batch.origins) // 2
    return [
        _Batch(batch.origins[:-low], [column >> low for column in batch.columns]),
        _Batch(batch.origins[-low:], [column & (1 << low) - 1 for column in batch.columns]),
    ]
