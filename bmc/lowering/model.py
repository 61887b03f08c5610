"""A model as a transition system, and a run of that system as a trace of the model.

`next(x) := e` becomes the next-state function of x's latches, with fresh inputs to pick a member
wherever e is a set. An unassigned variable takes its next value from inputs. `x := e` is a name for e.
INVAR constrains the initial states and the target of each step.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf

from bmc.circuit.gates import TRUE, Circuit
from bmc.circuit.simulation import Simulation
from bmc.circuit.system import Run, System
from bmc.lowering import bit_values, bits
from bmc.lowering.bit_values import BitValue, SparseBits, dense
from bmc.lowering.bits import Bits
from bmc.lowering.codes import Code, OneHotCode, RangeCode, code_for
from bmc.lowering.expressions import Blaster, if_then_else
from kripke.expr import Case, Choice, Define, Expr, Interval, NextValue, Var
from kripke.model import Model, Spec
from kripke.text.limits import deep_recursion
from kripke.trace import Trace
from kripke.values import Domain, Value
from ltl.formula import Always, Atom, Formula, Next, Not, map_atoms
from ltl.normal import negation_normal_form


class LoweredModel:
    @deep_recursion()
    def __init__(self, model: Model, deadline: float = inf) -> None:
        self.model = model
        self.circuit = Circuit(deadline)
        #: The latches or inputs that hold each variable. A variable that only names an expression has none.
        self.leaves: dict[Var, Bits] = {}
        self.codes: dict[Var, Code] = {}
        self._shared_codes: dict[tuple[type, Domain, bool], Code] = {}
        self._inputs: list[int] = []
        self._input_ranges: list[int] = []
        self._trans: list[int] = []
        self._next_bits: dict[Var, Bits | None] = {}
        self._after = Blaster(self.circuit, self._next_value)
        self._now = Blaster(self.circuit, self._current_value, self._after)
        for variable in model.variables:
            self._declare(variable)
        self.system = self._assemble()
        self.circuit.deadline = inf

    @deep_recursion()
    def literal(self, expr: Expr) -> int:
        return self._now.literal(expr)

    def violations(self, spec: Spec, deadline: float = inf) -> tuple[System, Formula[int]]:
        """A system, and a formula in negation normal form that its paths satisfy just if they violate the spec.

        An atom that reads an input or `next` is about a step. As in NuSMV, a monitor latch that starts
        TRUE records it, and in an LTL spec the atom becomes `X monitor`.
        """
        assert spec.formula is not None
        monitors: dict[int, int] = {}

        def lower(atom: Expr) -> Formula[int]:
            literal = self.literal(atom)
            if not atom.reads:
                return Atom(literal)
            if literal not in monitors:
                monitors[literal] = self.circuit.leaf(f"step atom {len(monitors)} held")
            return Atom(monitors[literal]) if spec.kind == "invar" else Next(Atom(monitors[literal]))

        self.circuit.deadline = deadline
        try:
            system, formula = self.system, map_atoms(spec.formula, lower)
        finally:
            self.circuit.deadline = inf
        if spec.kind == "invar":
            system, formula = system.without_fairness(), Always(formula)
        if monitors:
            system = system.extended({latch: literal for literal, latch in monitors.items()}, monitors.values())
        return system, negation_normal_form(Not(formula))

    @deep_recursion()
    def trace(self, run: Run) -> Trace:
        """`run` must give the initial value of every latch."""
        simulation = Simulation(self.system, run.initial)
        state = _Reader(self, [variable for variable in self.leaves if variable.role != "input"])
        inputs = _Reader(self, [variable for variable in self.leaves if variable.role == "input"])
        named = {var.name: self._now.blast(var) for var in self.model.variables if var not in self.leaves}

        def named_values() -> dict[str, Value]:
            return {name: bit_values.value_of(value, simulation.holds) for name, value in named.items()}

        state.flip(run.initial)
        shown = named_values()
        values = state.values() | shown
        initial = {var.name: values[var.name] for var in self.model.variables if var.role != "input"}
        changes, labels = [], []
        for before, chosen in pairwise((frozenset[int](), *run.inputs)):
            inputs.flip(before ^ chosen)
            labels.append(inputs.values())
            change = state.flip(simulation.step(chosen))
            earlier, shown = shown, named_values()
            changes.append(change | {name: value for name, value in shown.items() if earlier[name] != value})
        return Trace(initial, tuple(changes), tuple(labels), run.loop_start)

    def _declare(self, variable: Var) -> None:
        model = self.model
        if variable in model.values and not model.values[variable].sort.is_set:
            return
        key = (type(variable.domain), variable.domain, variable in model.next_values)
        if key not in self._shared_codes:
            self._shared_codes[key] = code_for(*key[1:])
        code = self.codes[variable] = self._shared_codes[key]
        if variable.role == "input":
            self.leaves[variable] = self._free_bits(code, variable.name)
        else:
            self.leaves[variable] = tuple([self.circuit.leaf(label) for label in code.labels(variable.name)])

    def _assemble(self) -> System:
        model, circuit, now = self.model, self.circuit, self._now
        latches: dict[int, int] = {}
        init, known = [], []
        for variable, stored in self.leaves.items():
            if variable.role == "input":
                continue
            latches.update(zip(stored, self._next_stored(variable), strict=True))
            legal = self.codes[variable].legal(circuit, stored)
            known.append(legal)
            start = model.init_values.get(variable)
            if start is None or start.sort.is_set:
                init += [legal, TRUE if start is None else now.member(now.blast(variable), start)]
            else:
                init.append(bits.equal(circuit, stored, self._stored_value(variable, start, now)))
        invariants = [now.literal(condition) for condition in model.invar]
        invariants += [
            now.member(now.blast(var), members) for var, members in model.values.items() if var in self.leaves
        ]
        init += [now.literal(condition) for condition in model.init]
        trans = [now.literal(condition) for condition in model.trans]
        trans += [self._after.literal(condition) for condition in model.invar]
        return System(
            circuit,
            latches,
            init=tuple(circuit.conjuncts(init + invariants)),
            trans=tuple(circuit.conjuncts(trans + self._trans)),
            known=tuple(dict.fromkeys([literal for literal in known + invariants if literal != TRUE])),
            justice=tuple([now.literal(condition) for condition in model.justice]),
            compassion=tuple([(now.literal(first), now.literal(second)) for first, second in model.compassion]),
            words=tuple([stored for variable, stored in self.leaves.items() if variable.role != "input"]),
            one_hot=tuple([stored for var, stored in self.leaves.items() if isinstance(self.codes[var], OneHotCode)]),
            inputs=tuple(self._inputs),
            input_ranges=tuple(circuit.conjuncts(self._input_ranges)),
        )

    def _current_value(self, variable: Var) -> BitValue:
        if variable not in self.leaves:
            return self._now.blast(self.model.values[variable])
        return self.codes[variable].load(self.circuit, self.leaves[variable])

    def _next_value(self, variable: Var) -> BitValue:
        if variable not in self.leaves:
            return self._after.blast(self.model.values[variable])
        return self.codes[variable].load(self.circuit, self._next_stored(variable))

    def _next_stored(self, variable: Var) -> Bits:
        model, code = self.model, self.codes[variable]
        if variable in self._next_bits:
            # None marks a value that is still being worked out, so it depends on itself: guess it, check it below.
            stored = self._next_bits[variable]
            if stored is None:
                stored = self._next_bits[variable] = self._guessed_bits(variable)
            return stored
        self._next_bits[variable] = None
        if variable.role == "frozen":
            stored = self.leaves[variable]
        elif variable in model.next_values:
            stored = self._stored_value(variable, model.next_values[variable], self._now)
        elif variable in model.values:
            stored = self._stored_value(variable, model.values[variable], self._after)
        else:
            stored = self._free_bits(code, f"next({variable.name})")
        guess = self._next_bits[variable]
        if guess is not None:
            self._trans.append(bits.equal(self.circuit, guess, stored))
        self._next_bits[variable] = guess or stored
        return guess or stored

    def _guessed_bits(self, variable: Var) -> Bits:
        plain = code_for(variable.domain)
        guess = plain.load(self.circuit, self._free_bits(plain, f"next({variable.name})"))
        code = self.codes[variable]
        return dense(code.store(self.circuit, guess), code.width)

    def _free_bits(self, code: Code, name: str) -> Bits:
        stored = tuple([self._input(label) for label in code.labels(name)])
        self._input_ranges.append(code.legal(self.circuit, stored))
        return stored

    def _input(self, name: str) -> int:
        self._inputs.append(self.circuit.leaf(name))
        return self._inputs[-1]

    def _stored_value(self, variable: Var, value: Expr, blaster: Blaster) -> Bits:
        """The bits that `variable` gets when it is assigned `value`."""
        circuit, code = self.circuit, self.codes[variable]
        done: dict[tuple[Expr, Blaster], SparseBits] = {}

        def store(expr: Expr, state: Blaster) -> SparseBits:
            if (expr, state) in done:
                return done[expr, state]
            if isinstance(expr, Case):
                guards, values = state.live_branches(expr)
                vector = state.first(guards, [store(option, state) for option in values])
            elif isinstance(expr, Var) and self.codes.get(expr) is code:
                vector = dict(enumerate(self.leaves[expr] if state is self._now else self._next_stored(expr)))
            elif isinstance(expr, NextValue):
                vector = store(expr.operand, self._after)
            elif not expr.sort.is_set:
                vector = code.store(circuit, state.blast(expr))
            elif isinstance(expr, Choice):
                picks = [
                    self._input(f"choice for {variable.name}") for _ in range((len(expr.options) - 1).bit_length())
                ]
                vector = _pick(circuit, picks, [store(option, state) for option in expr.options])
            elif isinstance(expr, Interval):
                span = RangeCode(expr.low, expr.high)
                vector = code.store(circuit, span.load(circuit, self._free_bits(span, f"choice for {variable.name}")))
            else:
                assert isinstance(expr, Define)
                vector = store(expr.body, state)
            done[expr, state] = vector
            return vector

        return dense(store(value, blaster), code.width)


class _Reader:
    """Keeps the values of some variables up to date as their bits flip."""

    def __init__(self, lowered: LoweredModel, variables: Sequence[Var]) -> None:
        self._codes = lowered.codes
        self._ones: dict[Var, set[int]] = {variable: set() for variable in variables}
        self._places = {leaf: (var, at) for var in variables for at, leaf in enumerate(lowered.leaves[var])}

    def flip(self, leaves: Iterable[int]) -> dict[str, Value]:
        """The new values of the variables that change."""
        places = [self._places[leaf] for leaf in sorted(leaves) if leaf in self._places]
        for variable, position in places:
            self._ones[variable] ^= {position}
        return {variable.name: self._codes[variable].value(self._ones[variable]) for variable, _ in places}

    def values(self) -> dict[str, Value]:
        return {variable.name: self._codes[variable].value(ones) for variable, ones in self._ones.items()}


def _pick(circuit: Circuit, picks: Sequence[int], vectors: Sequence[SparseBits]) -> SparseBits:
    """One of `vectors`, for any values of the inputs `picks`."""
    for pick in picks:
        pairs = [vectors[at : at + 2] for at in range(0, len(vectors), 2)]
        vectors = [if_then_else(circuit, pick, pair[-1], pair[0]) for pair in pairs]
    return vectors[0]
