"""The temporal rules along a run, one position at a time. A step costs only the rules that it concerns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from ltl import formula as ltl
from translator.data_use import hears_turns
from translator.simulate.monitor import FALSE, TRUE, Monitor, Reading
from translator.simulate.states.analysis import parts_of
from translator.simulate.states.evaluation import Truth
from translator.simulate.states.state import State
from translator.task import Binding, Condition, Did, Fact, Holds, Rule, Step


@dataclass(eq=False, slots=True)
class Watcher:
    """A ground condition, looked at again only when something that it read has changed."""

    condition: Condition
    binding: Binding
    reading: Reading = FALSE
    instances: list[Instance] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Instance:
    """A rule for one binding of its parameters."""

    number: int
    rule: Rule
    binding: Binding
    monitor: Monitor
    memory: Hashable
    #: For each of the monitor's atoms, its watcher, or None if it speaks of the step.
    watchers: list[Watcher | None] = field(default_factory=list)
    broken: bool = False

    @property
    def title(self) -> str:
        objects = ", ".join(f"{name[1:]} = {value}" for name, value in self.binding.items())
        return f"{self.rule.name} ({objects})" if objects else self.rule.name


#: For each rule that speaks of a step, how the atoms that do so read.
Sightings = dict[Instance, dict[int, Reading]]
_Patterns = dict[tuple[int, ...], dict[tuple[str | None, ...], list[tuple[Instance, int, Did]]]]


class Monitors:
    def __init__(self, rules: Iterable[Rule], state: State) -> None:
        self._state = state
        self._instances: list[Instance] = []
        self._watchers: dict[Hashable, Watcher] = {}
        #: The atoms about steps: by action, then by the places of the arguments that they name, then by those.
        self._patterns: defaultdict[str, _Patterns] = defaultdict(dict)
        #: The rules for which each turn of the user is a position.
        self._hearing: dict[Instance, None] = {}
        for rule in rules:
            monitor = Monitor(rule.formula, rule.name, state.world.spend)
            hears = hears_turns(rule, state.world.task.domain)
            for binding in state.world.bindings(rule.parameters):
                instance = Instance(len(self._instances), rule, binding, monitor, monitor.start)
                instance.watchers = [self._atom(instance, at, atom) for at, atom in enumerate(monitor.atoms)]
                self._instances.append(instance)
                if hears:
                    self._hearing[instance] = None
        #: The rest stay as they are for as long as they see no step, and their conditions stay as they are.
        self._awake = dict.fromkeys(self._instances)
        self._open: dict[Instance, None] = {}
        #: Whether each rule was open at the last position that was not remembered, if it had to be looked at.
        self.supposed: dict[Instance, bool] = {}
        #: The rules that the initial state breaks.
        self.start = self.advance({})

    def sight(self, step: Step, binding: Binding) -> Sightings:
        """Call this before the step changes the state."""
        seen: Sightings = {}
        for places, patterns in self._patterns.get(step.action, {}).items():
            for instance, at, did in patterns.get(tuple([step.arguments[place] for place in places]), ()):
                truth = did.where is None or self._state.truth(did.where, {**binding, **instance.binding})
                seen.setdefault(instance, {})[at] = self._reading(truth)
        return seen

    def advance(self, seen: Sightings, remember: bool = True) -> list[Instance]:
        """The rules that the present state breaks, as the next position of the run.

        A rule about facts alone that was broken already is broken anew only if one of those facts has changed.
        """
        touched = {instance: None for watcher in self.look_again() for instance in watcher.instances}
        due = {**self._awake, **touched, **dict.fromkeys(seen)}
        self._awake = {} if remember else due
        return self._position(due, touched, seen, remember)

    def hear(self) -> list[Instance]:
        """The rules that a turn of the user breaks, which has just changed the state."""
        if not self._hearing:
            return []
        touched = {instance: None for watcher in self.look_again() for instance in watcher.instances}
        self._awake.update(self._hearing)
        return self._position(self._hearing, touched, {}, True)

    @contextmanager
    def forgetting_turns(self) -> Iterator[None]:
        before = [(each, each.memory, each.broken, each in self._open) for each in self._hearing]
        try:
            yield
        finally:
            for each, memory, broken, is_open in before:
                self._remember(each, memory, broken, is_open)

    def _position(
        self, due: Iterable[Instance], touched: Container[Instance], seen: Sightings, remember: bool
    ) -> list[Instance]:
        broken, self.supposed = [], {}
        for each in due:
            self._state.world.spend(2 + len(each.watchers))
            steps = seen.get(each, {})
            readings = [
                watcher.reading if watcher else steps.get(at, FALSE) for at, watcher in enumerate(each.watchers)
            ]
            memory, is_broken, unfulfilled = each.monitor.after(each.memory, tuple(readings))
            reads_steps = None in each.watchers
            if is_broken and (reads_steps or each in touched or not each.broken):
                broken.append(each)
            if remember:
                if steps or memory != each.memory or (is_broken and reads_steps):
                    self._awake[each] = None
                self._remember(each, memory, is_broken, unfulfilled)
            else:
                self.supposed[each] = unfulfilled
        return in_order(broken)

    def _remember(self, instance: Instance, memory: Hashable, broken: bool, is_open: bool) -> None:
        instance.memory, instance.broken = memory, broken
        self._open.pop(instance, None)
        if is_open:
            self._open[instance] = None

    def unfulfilled(self, supposed: Mapping[Instance, bool] | None = None) -> list[Instance]:
        """The rules that fail if the run ends here."""
        standing = {**dict.fromkeys(self._open, True), **(supposed or {})}
        return in_order([each for each, is_open in standing.items() if is_open])

    def look_again(self) -> Sequence[Watcher]:
        stale, self._state.stale = list(self._state.stale), {}
        for watcher in stale:
            self._look(watcher)
        return stale

    def _atom(self, instance: Instance, at: int, node: ltl.Atom[Condition | Did]) -> Watcher | None:
        value, binding = node.value, instance.binding
        if isinstance(value, Did):
            named = {place: binding.get(name, name) for place, name in enumerate(value.arguments or ()) if name}
            patterns = self._patterns[value.action].setdefault(tuple(named), {})
            patterns.setdefault(tuple(named.values()), []).append((instance, at, value))
            return None
        names = set(_names_in(value, binding))
        key = node, *[name for parameter, name in binding.items() if parameter in names]
        if key not in self._watchers:
            self._watchers[key] = Watcher(value, binding)
            self._look(self._watchers[key])
        self._watchers[key].instances.append(instance)
        return self._watchers[key]

    def _look(self, watcher: Watcher) -> None:
        watcher.reading = self._reading(self._state.watch(watcher, watcher.condition, watcher.binding))

    def _reading(self, truth: Truth) -> Reading:
        if isinstance(truth, bool):
            return TRUE if truth else FALSE
        passes = self._state.world.passes(truth)
        return passes, passes


def _names_in(condition: Condition, binding: Binding) -> Iterator[object]:
    for part, _ in parts_of(condition):
        if isinstance(part, Fact | Holds | str):
            yield from part.arguments if isinstance(part, Fact) else binding if isinstance(part, Holds) else [part]


def in_order(instances: Iterable[Instance]) -> list[Instance]:
    return sorted(set(instances), key=lambda each: each.number)
