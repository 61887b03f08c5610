"""Instantiates the modules from main down, and resolves names to the declarations that they mean.

Every declaration gets a flat name, such as `cell.busy`. Nothing is evaluated here.
"""

from __future__ import annotations

from typing import Literal

from kripke.build.assembly import circle
from kripke.text.diagnostics import InputError
from kripke.text.limits import limit, over_limit
from kripke.text.suggestions import did_you_mean
from smvparse.elaborate.arrays import Item
from smvparse.syntax.identifiers import PROCESS_SELECTOR
from smvparse.syntax.tokens import Tokens
from smvparse.syntax.tree import Module, Node, start_of

Kind = Literal["VAR", "IVAR", "FROZENVAR", "DEFINE", "parameter", "instance", "running"]
_NOUNS = {
    "DEFINE": "a define",
    "parameter": "a parameter",
    "instance": "a module instance",
    "running": "a process flag",
}
_UNBOUNDED = "every variable needs a finite type, such as 0..100 or signed word[32]"
_FOREIGN_TYPES = {
    **dict.fromkeys(("integer", "int", "real", "float", "natural", "nat", "clock"), _UNBOUNDED),
    **dict.fromkeys(("boolean", "bool"), "write 'boolean'"),
    **dict.fromkeys(("string", "enum"), "list the values, as in {on, off}"),
}
#: In tokens. Even an empty module takes work to instantiate.
_LEAST_MODULE_SIZE = 25


class Instance:
    """One copy of a module. Expressions are read in the scope of an instance."""

    __slots__ = ("known", "name", "parent", "process", "sections")

    def __init__(self, name: str, parent: Instance | None, is_process: bool) -> None:
        self.name = name
        self.parent = parent
        #: The instance whose turn this one shares.
        self.process: Instance = self if is_process or parent is None else parent.process
        self.sections: list[Node] = []
        #: What the plain names met so far stand for.
        self.known: dict[str, Item] = {}


class Declaration:
    """`node` is its type, body or actual parameter, to be read in `scope`."""

    __slots__ = ("at", "item", "kind", "name", "node", "scope")

    def __init__(self, kind: Kind, name: str, at: int, node: Node, scope: Instance) -> None:
        self.kind, self.name, self.at, self.node, self.scope = kind, name, at, node, scope
        self.item: Item | None = None

    @property
    def noun(self) -> str:
        return _NOUNS.get(self.kind, "a variable")


def joined(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name


class Hierarchy:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.main = Instance("", None, is_process=True)
        self.instances: dict[str, Instance] = {"": self.main}
        self.declarations: dict[str, Declaration] = {}
        #: Each symbol of an enumeration, and its first token.
        self.symbols: dict[str, int] = {}
        #: By the symbol that stands for each in the process selector. Main comes first, if there is another.
        self.processes: dict[str, Instance] = {}
        self._modules: dict[str, Module] = {}
        self._open_modules: dict[str, None] = {}
        self._foreign_defines: list[tuple[Node, Instance]] = []
        self._most_instances, self._tokens_left = limit("instances"), limit("expansion") + len(tokens.texts)
        self._sizes: dict[str, int] = {}

    def instantiate_main(self, modules: list[Module]) -> None:
        ends = [module.at for module in modules[1:]] + [len(self.tokens.texts)]
        for module, end in zip(modules, ends, strict=True):
            if (earlier := self._modules.setdefault(module.name, module)) is not module:
                message = f"module {module.name} is declared twice (see line {self.line(earlier.at)}); rename one"
                raise self.tokens.error(module.at, message, "name")
            self._sizes[module.name] = max(end - module.at, _LEAST_MODULE_SIZE)
        main = self._modules.get("main")
        if main is None:
            alike = [module for module in modules if module.name.lower() == "main"] or modules
            message = f"there is no 'MODULE main'; rename {alike[-1].name}, or add a main module that instantiates it"
            raise self.tokens.error(alike[-1].at, message, "name")
        if main.parameters:
            raise self.tokens.error(main.at, "module main cannot have parameters; declare them with VAR", "name")
        self._paste(main, self.main, main.at)
        self._declare_running()
        for definition, scope in self._foreign_defines:
            self._declare("DEFINE", definition.parts[0], definition.parts[1], scope)

    def flat_name(self, path: Node, scope: Instance) -> str | None:
        """The name that a path spells, with the parameters before its dots followed. None if it is no plain path."""
        if path.kind == "name":
            return joined(scope.name, path.parts[0])
        if path.kind == "self":
            return scope.name
        if path.kind == "field":
            owner = self.referent(path.parts[0], scope)
            return None if owner is None else joined(owner, path.parts[1])
        if path.kind == "index" and path.parts[1].kind == "number":
            owner = self.referent(path.parts[0], scope)
            return None if owner is None else f"{owner}[{path.parts[1].parts[0]}]"
        return None

    def referent(self, path: Node, scope: Instance) -> str | None:
        """Like `flat_name`, but a parameter gives way to the path that was passed for it."""
        name = self.flat_name(path, scope)
        declaration = self.declarations.get(name or "")
        if declaration is None or declaration.kind != "parameter":
            return name
        # Set aside while it is followed, so that a parameter that is passed to itself ends the search.
        declaration.kind = "DEFINE"
        passed = self.referent(declaration.node, declaration.scope)
        declaration.kind = "parameter"
        return name if passed is None else passed

    def line(self, at: int) -> int:
        return self.tokens.location(at).line

    def _paste(self, module: Module, scope: Instance, at: int) -> None:
        """Add a module's body to an instance."""
        if module.name in self._open_modules:
            names = list(self._open_modules)
            message = f"module {module.name} contains itself: {circle(names[names.index(module.name) :])}"
            raise self.tokens.error(at, message, "name")
        self._tokens_left -= self._sizes[module.name]
        if self._tokens_left < 0:
            raise over_limit("expansion", self.tokens.location(at))
        self._open_modules[module.name] = None
        for section in module.sections:
            self._add_section(section, scope)
        del self._open_modules[module.name]

    def _add_section(self, section: Node, scope: Instance) -> None:
        match section.kind:
            case "VAR" | "IVAR" | "FROZENVAR" as kind:
                for declaration in section.parts:
                    self._declare_variable(kind, declaration, scope)
            case "DEFINE" | "MDEFINE":
                for definition in section.parts:
                    if definition.parts[0].kind == "name":
                        self._declare("DEFINE", definition.parts[0], definition.parts[1], scope)
                    else:
                        self._foreign_defines.append((definition, scope))
            case "CONSTANTS":
                self._declare_symbols(section.parts)
            case "ISA":
                name = section.parts[0]
                self._paste(self._module(name.parts[0], name.at, 0), scope, name.at)
            case _:
                scope.sections.append(section)

    def _declare_variable(self, kind: Kind, declaration: Node, scope: Instance) -> None:
        path, declared_type = declaration.parts
        if path.kind == "name" and path.parts[0] in self.symbols:
            raise self.clash(path.parts[0], path.at, "declared here")
        element = declared_type
        while element.kind == "array":
            element = element.parts[1]
        if element.kind not in ("instance", "process"):
            self._declare(kind, path, declared_type, scope)
            self._declare_symbols(element.parts if element.kind == "enumeration" else [])
            return
        call = element.parts[0] if element.kind == "process" else element
        module = self._module(call.parts[0], call.at, len(call.parts) - 1)
        if element is not declared_type:
            message = f"an array cannot hold module instances; declare each by itself, as 'p0 : {module.name}(...);'"
            raise self.tokens.error(call.at, message, "type")
        if kind != "VAR":
            raise self.tokens.error(call.at, f"a module instance is declared with VAR, not {kind}", "type")
        name = self._declare("instance", path, call, scope)
        self._instantiate(module, Instance(name, scope, element.kind == "process"), call, scope)

    def _instantiate(self, module: Module, instance: Instance, call: Node, caller: Instance) -> None:
        if len(self.instances) > self._most_instances:
            raise over_limit("instances", self.tokens.location(call.at))
        self.instances[instance.name] = instance
        # Deep nesting makes long names, which cost memory as tokens do.
        self._tokens_left -= len(instance.name) * self._sizes[module.name] // 200
        if instance.process is instance:
            self.processes["self.main" if instance.name == "main" else instance.name] = instance
        for formal, actual in zip(module.parameters, call.parts[1:], strict=True):
            self._add(Declaration("parameter", joined(instance.name, formal.parts[0]), formal.at, actual, caller))
        self._paste(module, instance, call.at)

    def _module(self, name: str, at: int, arguments: int) -> Module:
        module = self._modules.get(name)
        if module is None:
            guess = did_you_mean(name, [*self._modules, "boolean"], f"declare it with MODULE {name}")
            fix = f"; {_FOREIGN_TYPES[name.lower()]}" if name.lower() in _FOREIGN_TYPES else guess
            raise self.tokens.error(at, f"there is no type or module '{name}'{fix}", "name")
        if len(module.parameters) != arguments:
            formals = ", ".join(formal.parts[0] for formal in module.parameters)
            wanted = f"the parameters ({formals})" if formals else "no parameters"
            raise self.tokens.error(at, f"module {name} takes {wanted}, but is given {arguments}", "name")
        return module

    def _declare_symbols(self, members: list[Node]) -> None:
        for member in members:
            if member.kind == "name":
                self.symbols.setdefault(member.parts[0], member.at)

    def _declare_running(self) -> None:
        if not self.processes:
            return
        for process in self.processes.values():
            if (own_name := process.name.rpartition(".")[2]) in self.symbols:
                raise self.clash(own_name, self.declarations[process.name].at, "a process")
        self.processes = {"main": self.main, **self.processes}
        flags = {joined(process.name, "running"): process for process in self.processes.values()}
        for name, process in {PROCESS_SELECTOR: self.main, **flags}.items():
            if name in self.declarations:
                message = f"{name} is a name that processes use for themselves; rename this"
                raise self.tokens.error(self.declarations[name].at, message, "name")
            self.declarations[name] = Declaration("running", name, 0, Node("running", 0, []), process)

    def _declare(self, kind: Kind, path: Node, node: Node, scope: Instance) -> str:
        name = self.flat_name(path, scope)
        if not name or self.tokens.texts[start_of(path)] == "self":
            message = "this cannot be declared; a name may have only parts like .part and [3]"
            raise self.tokens.error(path.at, message, "name")
        self._add(Declaration(kind, name, start_of(path), node, scope))
        return name

    def _add(self, declaration: Declaration) -> None:
        earlier = self.declarations.setdefault(declaration.name, declaration)
        if earlier is not declaration:
            fix = "rename one, or give its value in ASSIGN" if earlier.noun == "a variable" else "rename one"
            message = f"{declaration.name} is declared twice: it is also {earlier.noun} on line {self.line(earlier.at)}"
            raise self.tokens.error(declaration.at, f"{message}; {fix}", "name")

    def clash(self, symbol: str, at: int, noun: str) -> InputError:
        message = (
            f"{symbol} is ambiguous: it is both {noun} and a symbol of the enumeration on line"
            f" {self.line(self.symbols[symbol])}, and symbols are global; rename one"
        )
        return self.tokens.error(at, message, "name")
