"""IC3's frames, and the SAT queries on them.

A cube is a conjunction of latch literals, in the numbering of one CNF copy of the system. Frame 0 is the
initial states. Frame i > 0 is the states outside every cube that is blocked at level i or higher.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from bmc.circuit.gates import TRUE
from bmc.circuit.system import Run, System
from bmc.sat.solver import Solver
from bmc.sat.tseitin import Clause, Tseitin

Cube = tuple[int, ...]

#: Each query leaves a dead variable behind, and a satisfiable call pays for every variable.
_QUERIES_PER_SOLVER = 600


class _ScratchSolver:
    """A solver for queries that each need one clause of their own."""

    def __init__(self, clauses: Iterable[Clause], variables: int) -> None:
        self.solver = Solver()
        self.solver.add_all(clauses)
        self.solver.add((variables + 1, -variables - 1))  # so that a model covers every variable
        self._first = self._last = variables + 1
        self._switch = 0
        self.assumptions: list[int] = []

    @property
    def is_worn(self) -> bool:
        return self._last - self._first > _QUERIES_PER_SOLVER

    def fresh(self) -> int:
        self._last += 1
        return self._last

    def solve(self, assumptions: list[int], clause: Sequence[int] | None, deadline: float) -> bool:
        if self._switch:
            self.solver.add((-self._switch,))
            self._switch = 0
        if clause is not None:
            self._switch = self.fresh()
            self.solver.add((-self._switch, *clause))
            assumptions = [self._switch, *assumptions]
        self.assumptions = assumptions
        return self.solver.solve(assumptions, deadline)

    def core(self) -> set[int]:
        return set(self.solver.core(self.assumptions))


class Frames:
    def __init__(self, system: System, bad: int) -> None:
        self.deadline = 0.0
        #: The cubes blocked at each level, and at no higher one.
        self.blocked: list[set[frozenset[int]]] = [set(), set()]
        self._lowest_changed = 1
        leaves, constraints = (*system.latches, *system.inputs), (*system.known, *system.input_ranges)
        outputs = (bad, system.circuit.all_of(system.trans), *system.latches.values())
        self._tseitin = Tseitin(system.circuit, leaves, roots=(*outputs, *constraints))
        self._tseitin.define(outputs)
        self._tseitin.require(constraints)
        self._tseitin.simplify((*leaves, *outputs))
        self._clauses: list[Clause] = [(TRUE,)]
        self.retarget(system, bad)

    def retarget(self, system: System, bad: int) -> None:
        """Keeps the frames. `system` may only add constraints on steps, and latches that nothing old depends on."""
        tseitin, circuit = self._tseitin, system.circuit
        self._system = system
        self._latches, self._inputs = tseitin.define(system.latches), tseitin.define(system.inputs)
        self._next = dict(zip(self._latches, tseitin.define(system.latches.values()), strict=True))
        self._next |= {-latch: -function for latch, function in self._next.items()}
        self._bad, self._steps = tseitin.define((bad, circuit.all_of(system.trans)))
        fixed, others = system.initial_literals()
        self._not_initial = {-literal for literal in tseitin.define(fixed.values())}
        self._init = [-literal for literal in self._not_initial] + tseitin.implying(others)
        self._clauses += tseitin.take_clauses()
        self._starts = None
        if others:
            self._starts = _ScratchSolver([*self._clauses, *((literal,) for literal in self._init)], tseitin.variables)
        self._lifter = _ScratchSolver(self._clauses, tseitin.variables)
        self._rebuild()

    @property
    def top(self) -> int:
        return len(self.blocked) - 1

    def add_frame(self) -> None:
        self.blocked.append(set())
        self._switches.append(self._main.fresh())
        self._main.solver.add((-self._switches[-2], self._switches[-1]))

    def block(self, cube: Iterable[int], level: int, lowest: int = 1) -> None:
        """Also drops the cubes that this one subsumes, from level `lowest` up."""
        literals = frozenset(cube)
        for cubes in self.blocked[lowest : level + 1]:
            cubes.difference_update([other for other in cubes if literals <= other])
        self.blocked[level].add(literals)
        self._lowest_changed = min(self._lowest_changed, level)
        self._main.solver.add((-self._switches[level], *[-literal for literal in literals]))

    def propagate(self) -> tuple[Clause, ...] | None:
        """Blocks each cube as high as it holds. If two frames become equal, returns their clauses."""
        for level in range(max(1, self._lowest_changed), self.top):
            self._lowest_changed = level
            for cube in sorted(self.blocked[level], key=len):
                if cube in self.blocked[level] and not self.steps_into(tuple(cube), level, from_outside=False):
                    self.block(self.needed_part(tuple(cube)), level + 1, lowest=level)
            if not self.blocked[level]:
                return self.clauses_from(level + 1)
        self._lowest_changed = self.top
        return None

    def blocked_level(self, cube: Cube, level: int) -> int | None:
        """The highest level, from `level` up, with a cube that subsumes this one."""
        covers = frozenset(cube).issuperset
        return next((at for at in range(self.top, level - 1, -1) if any(map(covers, self.blocked[at]))), None)

    def meets_initial(self, cube: Sequence[int]) -> bool:
        if not self._not_initial.isdisjoint(cube):
            return False
        return self._starts is None or self._starts.solve(list(cube), None, self.deadline)

    def has_bad_state(self) -> bool:
        return self._ask([self._switches[-1], self._bad], None)

    def steps_into(self, cube: Sequence[int], level: int, from_outside: bool = True) -> bool:
        """Whether a state of frame `level`, outside the cube if `from_outside`, has a successor in it."""
        assumptions = [self._switches[level], self._steps, *map(self._next.__getitem__, cube)]
        return self._ask(assumptions, [-literal for literal in cube] if from_outside else None)

    def needed_part(self, cube: Sequence[int]) -> Cube:
        """After `steps_into` said no: the literals that its answer rests on, and enough to exclude the start."""
        core = self._main.core()
        kept = [literal for literal in cube if self._next[literal] in core]
        if self.meets_initial(kept):
            excluder = next(filter(self._not_initial.__contains__, cube), None)
            if excluder is None and self._starts is not None and not self.meets_initial(cube):
                excluders = self._starts.core()
                return tuple([literal for literal in cube if literal in excluders or literal in kept])
            kept += cube if excluder is None else [excluder]
        return tuple(kept)

    def found_step(self) -> tuple[Cube, Cube]:
        """After a query said yes: the state and the inputs."""
        model = self._main.solver.model()
        return tuple([model[latch - 1] for latch in self._latches]), tuple([model[leaf - 1] for leaf in self._inputs])

    def lift(self, state: Sequence[int], inputs: Cube, target: Sequence[int] | None) -> Cube:
        """The part of `state` that, with these inputs, is enough to step into `target`; or to be bad, if None."""
        if self._lifter.is_worn:
            self._lifter = _ScratchSolver(self._clauses, self._tseitin.variables)
        misses = [-self._bad] if target is None else [-self._steps, *[-self._next[literal] for literal in target]]
        if self._lifter.solve([*inputs, *state], misses, self.deadline):
            return tuple(state)
        return tuple(filter(self._lifter.core().__contains__, state))

    def run(self, cube: Cube, inputs: Iterable[Cube]) -> Run:
        """The run that starts at an initial state in `cube`."""
        start = {*cube, *self._init}
        if self._starts is not None:
            self._starts.solve(list(cube), None, self.deadline)
            start = set(self._starts.solver.model())
        return Run(
            self._true_leaves(self._system.latches, start),
            tuple([self._true_leaves(self._system.inputs, set(step)) for step in inputs]),
        )

    def clauses_from(self, level: int) -> tuple[Clause, ...]:
        """Frame `level`, as clauses over the circuit's latches."""
        latches = dict(zip(self._latches, self._system.latches, strict=True))
        latches |= {-number: -latch for number, latch in latches.items()}
        cubes = [cube for cubes in self.blocked[level:] for cube in cubes]
        return tuple([tuple(sorted([-latches[literal] for literal in cube], key=abs)) for cube in cubes])

    def _true_leaves(self, leaves: Iterable[int], literals: set[int]) -> frozenset[int]:
        return frozenset(leaf for leaf in leaves if self._tseitin.numbers[leaf] in literals)

    def _ask(self, assumptions: list[int], clause: Sequence[int] | None) -> bool:
        if self._main.is_worn:
            level = self._switches.index(assumptions[0])
            self._rebuild()
            assumptions[0] = self._switches[level]
        return self._main.solve(assumptions, clause, self.deadline)

    def _rebuild(self) -> None:
        """A frame is switched on by one variable, which also switches on the frames above it."""
        first = self._tseitin.variables + 1
        switches = self._switches = list(range(first, first + len(self.blocked)))
        self._main = _ScratchSolver(self._clauses, switches[-1])
        add_all = self._main.solver.add_all
        add_all([(-switch, switch + 1) for switch in switches[:-1]])
        add_all([(-switches[0], literal) for literal in self._init])
        for switch, cubes in zip(switches, self.blocked, strict=True):
            add_all([(-switch, *[-literal for literal in cube]) for cube in cubes])
