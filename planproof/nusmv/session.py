"""What the shell remembers between commands: settings, the model, its properties, and traces."""

from __future__ import annotations

from dataclasses import dataclass, field
from random import Random
from typing import Any

from kripke.model import SpecKind
from kripke.text.diagnostics import InputError
from kripke.text.source import Source, read_source
from planproof.cli.terminal import show_raw
from planproof.nusmv.traces import StoredTrace
from planproof.stepping.model import LoadedModel, load_model

#: A command's flags, such as {"-k": "5", "-v": ""}.
Flags = dict[str, str]

#: The order in which NuSMV numbers and checks the kinds of spec.
KINDS: tuple[SpecKind, ...] = ("ctl", "compute", "ltl", "psl", "invar")


def refusal(message: str) -> InputError:
    return InputError.at(None, message)


def number(text: str, what: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 100):
        raise refusal(f"{what} takes a whole number from 0 up, not {text!r}")
    return int(text)


@dataclass
class Settings:
    """The variables of `set` that have an effect, under NuSMV's names and with its defaults."""

    input_file: str = ""
    bmc_length: int = 10
    bmc_invar_alg: str = "classic"
    counter_examples: bool = True
    default_simulation_steps: int = 10
    default_trace_plugin: int = 0
    on_failure_script_quits: bool = False
    shown_states: int = 25
    traces_show_defines: bool = True
    use_coi_size_sorting: bool = True


@dataclass
class Property:
    kind: SpecKind
    text: str
    #: The arguments of `check` that select it.
    selection: dict[str, Any]
    instance: str = ""
    #: With the path of the instance that declares it, which `IN` does not change.
    name: str | None = None
    #: How many variables it depends on, by which NuSMV orders its work.
    cone: int = 0
    #: Unchecked, True, False, or the value of a COMPUTE.
    status: str = "Unchecked"
    trace_number: int | None = None


@dataclass
class Session:
    settings: Settings = field(default_factory=Settings)
    #: Seconds for each spec; None is the default of `check`.
    timeout: float | None = None
    properties: list[Property] = field(default_factory=list)
    traces: list[StoredTrace] = field(default_factory=list)
    #: The simulation stands at the last state of this trace.
    current: StoredTrace | None = None
    seeds: Random = field(default_factory=Random)
    #: Holds the output while a command's `-o` is in force.
    captured: list[str] | None = None
    _loaded: tuple[Source, LoadedModel] | None = None

    @property
    def has_model(self) -> bool:
        return self._loaded is not None

    @property
    def source(self) -> Source:
        return self._required()[0]

    @property
    def model(self) -> LoadedModel:
        return self._required()[1]

    def say(self, *lines: str) -> None:
        text = "".join(f"{line}\n" for line in lines)
        if self.captured is None:
            show_raw(text)
        else:
            self.captured.append(text)

    def read(self) -> None:
        if not self.settings.input_file:
            raise refusal("no input file is set: name one on the command line, or use read_model -i FILE")
        source = read_source(self.settings.input_file)
        model = load_model(source)
        self._loaded = source, model
        # To NuSMV, a variable with one value is a DEFINE.
        variables = {variable.name for variable in model.variables if variable.size > 1}
        self.properties = []
        for spec in sorted(model.specs, key=lambda spec: KINDS.index(spec.kind)):
            cone = len(variables.intersection(model.cone(spec.number)))
            depth = len(model.model.specs[spec.number].nesting) - 1
            name = spec.name and ".".join([*spec.instance.split(".")[:depth], spec.name])
            self.properties.append(Property(spec.kind, spec.text, {"spec": spec.number}, spec.instance, name, cone))

    def reset(self) -> None:
        self._loaded, self.current, self.properties, self.traces = None, None, [], []

    def _required(self) -> tuple[Source, LoadedModel]:
        if self._loaded is None:
            raise refusal('A model must be read before. Use the "read_model" command.')
        return self._loaded
