"""Random SMV models over the whole language, small enough to check state by state.

An assignment reads, in the same state, only what was declared before its variable, so none is circular.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise, product
from math import isqrt, prod
from typing import Literal, NamedTuple

from hypothesis import strategies as st

from kripke.values import BOOLEAN, INTEGER, BooleanDomain, Domain, EnumDomain, RangeDomain, WordDomain
from planproof.reports.text.trace import value_text
from planproof.testing.choices import drawing
from planproof.testing.smv_expressions import MAX_WIDTH, Expressions, Named, SmvChooser

Kind = Literal["ltl", "invar", "ctl"]

_ENUMERATIONS = [("red", "green"), ("red", "green", "blue"), ("blue", "red"), (1, 3, 4), (0, "red", 2)]
#: The shapes that people write, besides one operator at a time. Each `{}` is a smaller formula.
_LTL_FORMS = [
    *("G {}", "F {}", "X {}", "!{}", "({} U {})", "({} V {})", "({} & {})", "({} | {})", "({} -> {})"),
    *("({} <-> {})", "({} xor {})", "Y {}", "Z {}", "O {}", "H {}", "({} S {})", "({} T {})"),
    *("G F {}", "F G {}", "G ({} -> F {})", "G ({} -> X {})", "G ({} | {})", "X X {}"),
]
_BOUNDED_FORMS = ["F[1,2] {}", "G[0,2] {}", "O[1,2] {}", "H[0,1] {}", "({} U[1,2] {})"]
_CTL_FORMS = [
    *("AG {}", "AF {}", "AX {}", "EF {}", "EG {}", "EX {}", "!{}", "A[{} U {}]", "E[{} U {}]"),
    *("({} & {})", "({} | {})", "({} -> {})", "({} <-> {})", "AG ({} -> AF {})", "AG ({} -> AX {})", "AG AF {}"),
    *("!EF {}", "!EG {}"),
]


@st.composite
def smv_models(
    draw: st.DrawFn,
    *,
    specs: Sequence[Kind] = ("ltl",),
    max_states: int = 64,
    portable: bool = False,
    faults: bool = False,
) -> str:
    """The text of a model whose module main has one spec for each kind in `specs`.

    `max_states` limits the valuations of its declared variables. `portable` keeps to the syntax of
    NuSMV 2.5. With `faults`, the text may hold one slip, such as a wrong type or a missing guard or bracket.
    """
    choose = SmvChooser(drawing(draw), portable, faults)
    return write_model(choose, specs, max_states)


def write_model(choose: SmvChooser, specs: Sequence[Kind], max_states: int) -> str:
    main = _Module(choose, "main", [], max_states)
    main.write_body(may_instantiate=True)
    for kind in specs:
        main.write_spec(kind)
    return main.text()


class _Assignable(NamedTuple):
    """A variable or an array's element, and how many of its module's terms were declared before it."""

    name: str
    domain: Domain
    rank: int


class _Module:
    def __init__(self, choose: SmvChooser, name: str, parameters: list[Named], room: int) -> None:
        self._choose, self._name = choose, name
        self._header = name
        self._terms = list(parameters)
        self._inherited = len(parameters)
        #: By how much the number of valuations may still be multiplied.
        self._room = room
        self._size = 1
        self._lines: list[str] = []
        self._others: list[str] = []
        self._awaiting_next: list[_Assignable] = []

    def text(self) -> str:
        lines, others = self._lines, self._others
        if lines and self._choose.one_in(12):
            others = [*others, "\n  ".join([f"MODULE {self._name}_base", lines[0]]) + "\n"]
            lines = [f"ISA {self._name}_base", *lines[1:]]
        return "\n".join(["\n  ".join([f"MODULE {self._header}", *lines]) + "\n", *others])

    def write_body(self, may_instantiate: bool) -> None:
        self._variable()
        declarations = [self._variable] * 4 + [self._input, self._define, self._array, self._table, self._frozen]
        declarations += [self._instances] * 2 if may_instantiate else []
        for _ in range(5 if self._name == "main" else 1):
            if not self._choose.up_to(3):
                break
            self._choose.pick(declarations if self._room > 1 else [self._define, self._table])()
        for variable in self._awaiting_next:
            if self._choose.up_to(5):
                self._assign_next(variable)
        for _ in range(3 if self._name == "main" else 1):
            if not self._choose.up_to(1):
                break
            self._constraint()

    def write_spec(self, kind: Kind) -> None:
        on_steps = kind != "ctl" and self._choose.one_in(4)
        atoms = (
            self._on_steps(reads_next=not self._choose.portable or kind == "invar") if on_steps else self._on_states()
        )
        if kind == "invar":
            self._lines.append(f"INVARSPEC {atoms.condition(1)} | {atoms.condition(2)}")
        elif kind == "ltl":
            self._lines.append(f"LTLSPEC {ltl_spec(self._choose, atoms)}")
        else:
            self._lines.append(f"SPEC {ctl_spec(self._choose, atoms)}")

    def _on_states(self) -> Expressions:
        if self._choose.slips(25):
            return self._on_steps(reads_next=not self._choose.portable)
        return Expressions(self._choose, _about_states(self._terms))

    def _on_steps(self, rank: int | None = None, reads_next: bool = True) -> Expressions:
        earlier = self._terms[:rank] if reads_next else []
        terms = [term for term in self._terms if not term.reads_next or term in earlier]
        return Expressions(self._choose, terms, _about_states(earlier))

    def _fresh(self, prefix: str) -> str:
        return f"{prefix}{len(self._terms)}"

    def _domain(self, copies: int = 1) -> Domain:
        """A domain of which that many variables still fit; it takes their room."""
        choose = self._choose
        domain: Domain = BooleanDomain()
        match choose.pick(["boolean", "range", "range", "enumeration", "word"]):
            case "range":
                low = choose.pick([0, 0, 1, -1, -3])
                domain = RangeDomain(low, low + choose.pick([1, 2, 3, 4, 5]))
            case "enumeration":
                domain = EnumDomain(choose.pick(_ENUMERATIONS))
            case "word":
                domain = WordDomain(1 + choose.up_to(MAX_WIDTH - 1), choose.one_in(2))
        if _count(domain) ** copies > self._room:
            domain = BooleanDomain()
        self._take_room(_count(domain) ** copies)
        return domain

    def _take_room(self, size: int) -> None:
        self._room = max(1, self._room // size)
        self._size *= size

    def _variable(self, indexes: tuple[RangeDomain, ...] = ()) -> None:
        name, domain = self._fresh("r" if indexes else "v"), self._domain(prod(map(_count, indexes)))
        arrays = "".join(f"array {index.low}..{index.high} of " for index in indexes)
        self._lines.append(f"VAR {name} : {arrays}{_type_text(domain)};")
        for place in product(*(index.values for index in indexes)):
            variable = _Assignable(name + "".join(f"[{at}]" for at in place), domain, len(self._terms))
            if variable.rank and self._choose.one_in(8):
                self._assign(variable.name, domain)
            else:
                self._awaiting_next.append(variable)
                if self._choose.up_to(4):
                    self._assign(f"init({variable.name})", domain)
        self._terms.append(Named(name, domain.sort, domain, indexes))

    def _array(self) -> None:
        shapes = [[(0, 1)], [(1, 2)], [(0, 2)], [(-1, 0)], [(0, 1), (1, 2)]]
        indexes = tuple(RangeDomain(*ends) for ends in self._choose.pick(shapes))
        self._variable(indexes if 2 ** prod(map(_count, indexes)) <= self._room else ())

    def _frozen(self) -> None:
        name, domain = self._fresh("f"), self._domain()
        self._lines.append(f"FROZENVAR {name} : {_type_text(domain)};")
        if self._choose.one_in(2):
            self._assign(f"init({name})", domain)
        self._terms.append(Named(name, domain.sort, domain))

    def _input(self) -> None:
        name, domain = self._fresh("i"), self._domain()
        self._lines.append(f"IVAR {name} : {_type_text(domain)};")
        self._terms.append(Named(name, domain.sort, domain, reads_input=True))

    def _define(self) -> None:
        on_steps = self._choose.one_in(4)
        expressions = self._on_steps() if on_steps else self._on_states()
        sort = self._choose.pick([BOOLEAN, INTEGER, INTEGER._replace(is_set=True)])
        name = self._fresh("d")
        self._lines.append(f"DEFINE {name} := {expressions.of_sort(sort, 2)};")
        self._terms.append(Named(name, sort, reads_input=on_steps, reads_next=on_steps))

    def _table(self) -> None:
        name, domain, length = self._fresh("t"), RangeDomain(0, 2), 2 + self._choose.up_to(1)
        entries = [self._on_states().within(domain, 0) for _ in range(length)]
        self._lines.append(f"DEFINE {name} := [{', '.join(entries)}];")
        self._terms.append(Named(name, INTEGER, domain, (RangeDomain(0, length - 1),)))

    def _assign(self, target: str, domain: Domain) -> None:
        self._lines.append(f"ASSIGN {target} := {self._on_states().within(domain, 1, sets=True)};")

    def _assign_next(self, variable: _Assignable) -> None:
        name, domain, rank = variable
        expressions = self._on_steps(None if self._choose.slips(10) else rank, self._choose.one_in(3))
        value = expressions.within(domain, 2, sets=True)
        if self._choose.one_in(2):
            # A counter makes for long paths, which random functions seldom do.
            counted = _successor(name, domain)
            value = counted if self._choose.one_in(2) else f"({expressions.condition(1)} ? {value} : {counted})"
        self._lines.append(f"ASSIGN next({name}) := {value};")

    def _constraint(self) -> None:
        section = self._choose.pick(["FAIRNESS", "TRANS", "TRANS", "INVAR", "INIT", "JUSTICE", "COMPASSION"])
        on_steps = section == "TRANS" or (section == "FAIRNESS" and self._choose.one_in(2))
        expressions = self._on_steps(reads_next=section == "TRANS") if on_steps else self._on_states()
        if section == "COMPASSION":
            self._lines.append(f"COMPASSION ({expressions.condition(0)}, {expressions.condition(0)})")
        elif section in ("FAIRNESS", "JUSTICE"):
            self._lines.append(f"{section} {expressions.condition(1)}")
        else:
            self._lines.append(f"{section} {expressions.condition(1)} | {expressions.condition(2)}")

    def _instances(self) -> None:
        """Declares a module, and one or two instances of it."""
        choose = self._choose
        is_process = self._name == "main" and choose.one_in(2)
        copies = 2 if self._room >= 8 and choose.one_in(2) else 1
        parameters = [Named("flag", BOOLEAN), Named("number", INTEGER)][: choose.up_to(2)]
        formals = [parameter.name for parameter in parameters]
        calls = [[self._on_states().of_sort(each.sort, 1) for each in parameters] for _ in range(copies)]
        if choose.one_in(5):
            own = _about_states(self._terms[self._inherited :])
            parameters += [term._replace(name=f"parent.{term.name}") for term in own]
            formals, calls = [*formals, "parent"], [[*call, "self"] for call in calls]
        if is_process:
            parameters.append(Named("running", BOOLEAN, reads_input=True))
        child = _Module(
            choose, f"{self._name}_{self._fresh('m')}", parameters, isqrt(self._room) if copies == 2 else self._room
        )
        if self._awaiting_next and (is_process or copies == 1) and choose.one_in(2):
            shared = self._awaiting_next[-1] if is_process and choose.one_in(2) else self._awaiting_next.pop()
            child._borrow(shared.domain)
            formals, calls = [*formals, "shared"], [[*call, shared.name] for call in calls]
        child.write_body(may_instantiate=self._name == "main" and choose.one_in(4))
        if is_process and choose.one_in(2):
            child._lines.append("FAIRNESS running")
        child._header += _bracketed(formals)
        self._others.append(child.text())
        for call in calls:
            self._instantiate(child, call, is_process)

    def _borrow(self, domain: Domain) -> None:
        """Takes a parameter `shared` that is the caller's variable, for this module to assign."""
        self._terms.append(Named("shared", domain.sort, domain))
        self._awaiting_next.append(_Assignable("shared", domain, 0))
        self._inherited += 1

    def _instantiate(self, child: _Module, arguments: list[str], is_process: bool) -> None:
        name = self._fresh("p")
        self._lines.append(f"VAR {name} : {'process ' * is_process}{child._name}{_bracketed(arguments)};")
        self._terms += [term._replace(name=f"{name}.{term.name}") for term in child._terms[child._inherited :]]
        if is_process:
            self._terms.append(Named(f"{name}.running", BOOLEAN, reads_input=True))
        self._take_room(child._size)


def _about_states(terms: Sequence[Named]) -> list[Named]:
    return [term for term in terms if not term.reads_input and not term.reads_next]


def _count(domain: Domain) -> int:
    return len(list(domain.values))


def _bracketed(items: Sequence[str]) -> str:
    return f"({', '.join(items)})" if items else ""


def _type_text(domain: Domain) -> str:
    if isinstance(domain, RangeDomain):
        return f"{domain.low}..{domain.high}"
    return f"{{{', '.join(map(str, domain.values))}}}" if isinstance(domain, EnumDomain) else str(domain.sort)


def _successor(name: str, domain: Domain) -> str:
    """The domain's next value after the variable's, going round."""
    values = [value_text(value) for value in domain.values]
    branches = [f"{name} = {value} : {following};" for value, following in pairwise(values)]
    if isinstance(domain, RangeDomain):
        branches = [f"{name} < {domain.high} : {name} + 1;"]
    return f"case {' '.join([*branches, f'TRUE : {values[0]};'])} esac"


def ltl_spec(choose: SmvChooser, atoms: Expressions) -> str:
    return _spec(choose, _LTL_FORMS if choose.portable else _LTL_FORMS + _BOUNDED_FORMS, atoms, 3)


def ctl_spec(choose: SmvChooser, atoms: Expressions) -> str:
    return _spec(choose, _CTL_FORMS, atoms, 3)


def _spec(choose: SmvChooser, forms: list[str], atoms: Expressions, depth: int) -> str:
    form = choose.pick(forms)
    if choose.slips(20):
        form = form.strip("()") if form.startswith("(") else choose.pick(_LTL_FORMS + _CTL_FORMS)
    operands = [
        _spec(choose, forms, atoms, depth - 1) if depth > 1 and choose.one_in(2) else atoms.condition(1)
        for _ in range(form.count("{}"))
    ]
    return form.format(*operands)
