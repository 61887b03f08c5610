"""The transition relation, and the image of a set of states under it.

Burch, Clarke and Long, "Symbolic Model Checking with Partitioned Transition Relations" (1991). The relation is a
conjunction that is seldom small enough to build. So it is kept as a few clusters, a set is conjoined with one after
the other, and each variable is quantified as soon as no later cluster reads it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from bmc.circuit.system import System
from bmc.engines.bdd.diagrams import Bdd, Diagrams
from bmc.engines.engine import Work

_CLUSTER_NODES = 2_500
#: The bits of a long enumeration spell arbitrary codes, so a product with only some of them is larger than with all.
_LONG_ENUMERATION_BITS, _ENUMERATION_NODES = 6, 50_000


class _Part(NamedTuple):
    diagram: Bdd
    #: It depends on no other variables.
    support: set[int]


#: Each cluster, with the variables that are quantified as it is conjoined.
_Schedule = list[tuple[Bdd, Bdd]]


class Relation:
    def __init__(self, diagrams: Diagrams, clusters: Sequence[_Part]) -> None:
        self._diagrams, self._clusters = diagrams, clusters
        manager, primed = diagrams.manager, diagrams.primed
        variables = set(range(manager.num_vars()))
        self._forward = self._schedule(clusters, variables - set(primed.values()))
        self._backward = self._schedule(clusters, variables - set(primed))
        self._prime = Bdd.make_substitution((now, manager.var(then)) for now, then in primed.items())
        self._unprime = Bdd.make_substitution((then, manager.var(now)) for now, then in primed.items())

    def image(self, states: Bdd, condition: Bdd) -> Work[Bdd]:
        """`condition` is on the step, and may read the inputs that justice does."""
        return (yield from self._product(states & condition, self._forward)).substitute(self._unprime)

    def preimage(self, states: Bdd, condition: Bdd) -> Work[Bdd]:
        return self._product(states.substitute(self._prime) & condition, self._backward)

    def narrow_to(self, reachable: Bdd) -> Work[None]:
        """From now on a preimage is right only within `reachable`, and so need not tell the other states apart."""
        diagrams, narrowed = self._diagrams, []
        for cluster, support in self._clusters:
            unread = diagrams.all_true(diagrams.primed.keys() - support)
            shadow = yield from diagrams.and_exists(reachable, diagrams.true, unread)
            narrowed.append(_Part((yield from diagrams.apply(and_, cluster, shadow)), support))
        self._backward = self._schedule(narrowed, set(range(diagrams.manager.num_vars())) - diagrams.primed.keys())

    def _product(self, product: Bdd, schedule: _Schedule) -> Work[Bdd]:
        yield from self._diagrams.suit_order_to(product)
        for cluster, finished in schedule:
            product = yield from self._diagrams.and_exists(product, cluster, finished)
        return product

    def _schedule(self, clusters: Sequence[_Part], quantified: set[int]) -> _Schedule:
        ordered = _in_order(clusters, quantified)
        last_read = dict.fromkeys(quantified, 0)
        for place, cluster in enumerate(ordered):
            last_read |= dict.fromkeys(cluster.support & quantified, place)
        return [
            (cluster.diagram, self._diagrams.all_true(each for each, last in last_read.items() if last == place))
            for place, cluster in enumerate(ordered)
        ]


def relation_of(system: System, diagrams: Diagrams) -> Work[Relation]:
    parts = yield from _parts(system, diagrams)
    states = {*diagrams.primed, *diagrams.primed.values()}
    # An input that one cluster alone reads is quantified there, once and for all.
    kept = states | diagrams.support(*system.justice)
    readers = Counter(variable for part in parts for variable in part.support)
    clusters, read = [_Part(diagrams.true, set())], Counter[int]()
    for part in parts:
        for last in (clusters[-1], _Part(diagrams.true, set())):
            support, reads = last.support | part.support, read + Counter(part.support)
            local = {variable for variable in support - kept if reads[variable] == readers[variable]}
            joined = yield from diagrams.and_exists(last.diagram, part.diagram, diagrams.all_true(local))
            if not last.support or joined.node_count() <= _CLUSTER_NODES:
                clusters[-1], read = _Part(joined, support - local), reads
                break
            clusters.append(last)
            read = Counter()
    diagrams.lasting = [cluster.diagram for cluster in clusters]
    return Relation(diagrams, clusters)


def _parts(system: System, diagrams: Diagrams) -> Work[list[_Part]]:
    """One for each constraint on steps and each bit or long enumeration of the next state, from the top down."""
    literals = [*system.step_constraints, *system.latches.values()]
    built = dict(zip(literals, (yield from diagrams.of(literals)), strict=True))
    parts = [_Part(built[literal], diagrams.support(literal)) for literal in system.step_constraints]
    for variable, latches in diagrams.latches_of.items():
        functions, primed = [system.latches[latch] for latch in latches], diagrams.primed[variable]
        equation = diagrams.manager.var(primed).equiv(reduce(or_, map(built.__getitem__, functions)))
        support, word = {primed} | diagrams.support(*functions), diagrams.variables[latches[0]]
        if len(word) >= _LONG_ENUMERATION_BITS and variable != word[0]:
            joined = yield from diagrams.apply(and_, parts[-1].diagram, equation)
            if joined.node_count() <= _ENUMERATION_NODES:
                equation, support = joined, support | parts.pop().support
        parts.append(_Part(equation, support))
        yield
    primed_ones = set(diagrams.primed.values())
    parts = [part for part in parts if not part.diagram.valid()]
    diagrams.lasting = [part.diagram for part in parts]
    return sorted(parts, key=lambda part: max(part.support & primed_ones or part.support, default=0))


def _in_order(parts: Sequence[_Part], quantified: set[int]) -> list[_Part]:
    """Greedily: next comes the part that lets the most variables go, and brings the fewest in."""
    left, ordered, present = list(parts), [], set[int]()
    readers = Counter(variable for part in parts for variable in part.support)

    def gain(place: int) -> float:
        support = left[place].support
        return sum(1 / readers[each] ** 2 for each in support & quantified) - len(support - quantified - present) / 2

    while left:
        ordered.append(left.pop(max(range(len(left)), key=gain)))
        readers.subtract(ordered[-1].support)
        present |= ordered[-1].support
    return ordered
