"""The shell's numbered traces, in NuSMV's text and XML."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree import ElementTree

from kripke.trace import Trace, Valuation
from planproof.reports.text.trace import settings, value_text
from planproof.stepping.model import LoadedModel
from planproof.stepping.parts import State, Step

#: The numbers that `show_traces -p` takes.
CHANGES, EVERYTHING, XML_DOCUMENT, XML_ELEMENT, NOTHING = PLUGINS = 0, 1, 4, 6, 7
SIMULATION, BMC_SIMULATION = _SIMULATIONS = "Simulation Trace", "BMC Simulation"


class _Section(NamedTuple):
    #: `state`, `input`, or `combinatorial` for the DEFINEs that read both.
    tag: str
    #: States count from 1, and a step has the number of the state that it leads to.
    label: int
    values: State


@dataclass
class StoredTrace:
    number: int
    description: str
    trace: Trace

    @property
    def last_label(self) -> str:
        return f"{self.number}.{self.trace.steps + 1}"

    def last_values(self) -> list[str]:
        """The last state, after the inputs that led to it."""
        return settings({**(self.trace.inputs[-1] if self.trace.inputs else {}), **self.trace.states[-1]})

    def text(self, model: LoadedModel, plugin: int, defines: bool, shown: range | None = None) -> list[str]:
        """`shown` holds the positions of the states to print, counted from 0."""
        sections = self._sections(model, defines, shown or range(self.trace.steps + 1))
        if plugin in (XML_DOCUMENT, XML_ELEMENT):
            return ['<?xml version="1.0" encoding="UTF-8"?>'] * (plugin == XML_DOCUMENT) + [self._xml(sections)]
        return [] if plugin == NOTHING else list(self._lines(sections, plugin == EVERYTHING))

    def _sections(self, model: LoadedModel, defines: bool, shown: range) -> Iterator[_Section]:
        states = self.trace.states
        roles = {variable.name: variable.role for variable in model.variables}
        for position in shown:
            if position:
                step = Step(dict(self.trace.inputs[position - 1]), states[position])
                on_step = model.defines(states[position - 1], step) if defines else {}
                mixed = {
                    name: on_step.pop(name)
                    for name in list(on_step)
                    if any(roles[variable] != "input" for variable in model.reads(name))
                }
                yield _Section("combinatorial", position + 1, mixed)
                yield _Section("input", position + 1, step.inputs | on_step)
            yield _Section("state", position + 1, state_as_shown(states[position], model, defines))

    def _lines(self, sections: Iterable[_Section], in_full: bool) -> Iterator[str]:
        yield f"Trace Description: {self.description} "
        yield f"Trace Type: {'Simulation' if self.description in _SIMULATIONS else 'Counterexample'} "
        held: State = {}
        for tag, label, values in sections:
            if tag == "state" and label - 1 == self.trace.loop_start:
                yield "  -- Loop starts here"
            if tag == "state" or (tag == "input" and values):
                yield f"  -> {tag.title()}: {self.number}.{label} <-"
            new = {name: value for name, value in values.items() if in_full or held.get(name) != value}
            yield from (f"    {line}" for line in settings(new))
            held |= values

    def _xml(self, sections: Iterable[_Section]) -> str:
        kind = str(int(self.description in _SIMULATIONS))
        root = ElementTree.Element("counter-example", type=kind, id=str(self.number), desc=self.description)
        node, loops = None, " "
        for tag, label, values in sections:
            if tag == "state":
                node = ElementTree.SubElement(root, "node")
                loops += f"{label} " * (label - 1 == self.trace.loop_start)
            if node is not None and (values or tag == "state"):
                group = ElementTree.SubElement(node, tag, id=str(label))
                for name, value in values.items():
                    ElementTree.SubElement(group, "value", variable=name).text = value_text(value)
        ElementTree.SubElement(root, "loops").text = loops
        ElementTree.indent(root, "\t")
        return ElementTree.tostring(root, "unicode", short_empty_elements=False)


def state_as_shown(state: Valuation, model: LoadedModel, defines: bool) -> State:
    """Frozen variables come first, and DEFINEs last."""
    frozen = {variable.name: state[variable.name] for variable in model.variables if variable.role == "frozen"}
    return {**frozen, **state, **(model.defines(state) if defines else {})}
