"""A system joined with the tableau of an LTL formula, so that its paths are those that satisfy the formula.

After Clarke, Grumberg and Hamaguchi, "Another Look at LTL Model Checking" (1994), with implications in
place of equivalences. An input makes a promise about the next position, a latch remembers it, and a
step is allowed only if the state keeps the promises made to it. Justice stops an Until from being put off for ever.
"""

from __future__ import annotations

from typing import NamedTuple

from bmc.circuit.gates import FALSE, TRUE, Circuit
from bmc.circuit.system import System
from bmc.encodings.expansion import expand
from bmc.encodings.linear import reachability_target
from kripke.deadline import check_time
from ltl.formula import Always, Eventually, Formula, Release, Until, subformulas

Node = Formula[int]


class Reachability(NamedTuple):
    """The question that every proof engine answers: can the system reach a state where `bad` holds?"""

    system: System
    bad: int


def has_finite_witnesses(formula: Formula[int]) -> bool:
    """Whether every path that satisfies the formula has a prefix that shows it."""
    return not any(isinstance(node, Always | Release) for node in subformulas(formula))


def prefix_product(system: System, formula: Formula[int]) -> Reachability:
    """The bad states end the prefixes that witness the formula. Fairness is dropped."""
    target = reachability_target(formula)
    if target is not None:
        return Reachability(system.without_fairness(), target[0] * target[1])
    tableau = _Tableau(system.circuit, formula)
    (kept_without_promising,) = system.circuit.substitute([tableau.kept], dict.fromkeys(tableau.inputs, FALSE))
    return Reachability(tableau.join(system.without_fairness()), kept_without_promising)


def fair_product(system: System, formula: Formula[int]) -> System:
    """Its fair paths are the system's fair paths that satisfy the formula. It has justice, and no compassion."""
    circuit = system.circuit
    tableau = _Tableau(circuit, formula)
    product = tableau.join(system)
    justice = [*system.justice, *tableau.justice]
    for premise, response in system.compassion:
        # Either the response recurs, or a moment is guessed after which the premise never holds.
        stopped, stops = circuit.leaf("a compassion premise has stopped"), circuit.leaf("a compassion premise stops")
        latches = {stopped: circuit.either(stopped, stops)}
        product = product.extended(latches, [-stopped], [stops], [-circuit.both(stopped, premise)])
        justice.append(circuit.either(stopped, response))
    return product._replace(justice=tuple(dict.fromkeys(justice)) or (TRUE,), compassion=())


class _Tableau:
    def __init__(self, circuit: Circuit, formula: Node) -> None:
        self._circuit = circuit
        self._values: dict[Node, int] = {}
        self._promises: dict[Node, int] = {}
        self._memories: dict[tuple[Node, bool], int] = {}
        for node in subformulas(formula):
            check_time()
            self._values[node] = expand(node, self, circuit)
        self.inputs = list(self._promises.values())
        owed = {node: circuit.leaf(f"promise {index} is due") for index, node in enumerate(self._promises)}
        if formula not in owed:
            owed[formula] = circuit.leaf("the formula is due")
        self.kept = circuit.all_of([circuit.either(-due, self._values[node]) for node, due in owed.items()])
        self.justice = [
            circuit.either(-promise, self._values[node.operands[-1]])
            for node, promise in self._promises.items()
            if isinstance(node, Until | Eventually)
        ]
        self._latches = {due: self._promises.get(node, FALSE) for node, due in owed.items()}
        self._latches |= {latch: self._values[node] for (node, _), latch in self._memories.items()}
        self._init = [due if node is formula else -due for node, due in owed.items()]
        self._init += [latch if at_start else -latch for (_, at_start), latch in self._memories.items()]

    def join(self, system: System) -> System:
        return system.extended(self._latches, self._init, self.inputs, [self.kept])

    def atom(self, literal: int) -> int:
        return literal

    def now(self, node: Node) -> int:
        return self._values[node]

    def promise(self, node: Node) -> int:
        if node not in self._promises:
            self._promises[node] = self._circuit.leaf(f"promise {len(self._promises)} is made")
        return self._promises[node]

    def before(self, node: Node, at_start: bool) -> int:
        if (node, at_start) not in self._memories:
            self._memories[node, at_start] = self._circuit.leaf(f"past formula {len(self._memories)} held")
        return self._memories[node, at_start]
