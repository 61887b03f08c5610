"""A PDDL domain file."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import field, replace

from kripke.text.diagnostics import Location
from kripke.text.limits import deep_recursion
from kripke.text.source import Source
from kripke.text.suggestions import did_you_mean
from translator.expressions import Constant, Lookup
from translator.immutable import immutable
from translator.pddl.constraints import read_constraints
from translator.pddl.durative import DurativeReader
from translator.pddl.forms import Form, PddlFile
from translator.pddl.formulas import FormulaReader, function_key
from translator.pddl.sections import definition, read_objects, typed_list
from translator.pddl.unfolding import Definitions, numeric_definitions
from translator.reading.consistency import unstratified
from translator.reading.prose import check_prose_round
from translator.task import (
    OBJECT,
    Action,
    AllOf,
    AnyOf,
    Assign,
    Charge,
    Compare,
    Condition,
    DataFact,
    Derivation,
    Domain,
    Effect,
    Fact,
    Not,
    OneOf,
    Parameter,
    Predicate,
    Preference,
    Quantified,
    When,
)
from translator.timing.quantities import TOTAL_COST, VIOLATIONS, lookup
from translator.values import to_value

_SECTIONS = (
    *(":requirements", ":types", ":constants", ":predicates", ":functions"),
    *(":action", ":durative-action", ":derived", ":axiom", ":constraints"),
)
_UNSUPPORTED_PARTS = {
    ":observe": "sensing actions",
    ":agent": "agents in actions (MA-PDDL)",
    ":expansion": "hierarchical actions",
    ":only-in-expansions": "hierarchical actions",
    ":maintain": "hierarchical actions",
}


@immutable
class PddlDomain(Domain):
    """A domain, with what only the reader of its problems needs."""

    #: Each function's number of arguments.
    arities: Mapping[str, int] = field(default_factory=dict)
    #: Where the domain first mentions each object that it leaves for a problem to declare.
    undeclared: Mapping[str, Location] = field(default_factory=dict)
    #: The names of its preferences, and those under its `:constraints`.
    preferred: frozenset[str] = frozenset()
    preferences: tuple[Preference, ...] = ()
    #: The derived predicates that read numbers, and so are not among its derivations.
    definitions: Definitions = field(default_factory=dict)

    @property
    def numeric(self) -> bool:
        """Whether its functions are facts with values, and not a table of action costs."""
        return bool(self.data)


@deep_recursion()
def read_domain(source: Source) -> Domain:
    """`:requirements` is not enforced, since many published domains use more than they declare."""
    file = PddlFile(source)
    define, sections = definition(file, "domain", _SECTIONS)
    name = file.word(file.form(define, 1, "(domain NAME)"), 1, "the domain's name")
    types = _types(file, sections[":types"])
    known = types or None
    constants = read_objects(file, sections[":constants"], known)
    predicates = _predicates(file, sections[":predicates"])
    functions = _functions(file, sections[":functions"])
    derived: dict[str, Form] = {}
    reader = FormulaReader(file, known, predicates, functions, constants, derived)
    derivations = []
    for section in (*sections[":derived"], *sections[":axiom"]):
        derivations.append((_derivation if section.head == ":derived" else _axiom)(reader, section))
        derived[derivations[-1].predicate] = section
    if circular := unstratified(derivations):
        message = f"{circular!r} depends on its own negation, so it has no meaning"
        raise file.error(derived[circular], 1, message, "value")
    if reader.numeric:
        reader.definitions, recursive = numeric_definitions(derivations)
        if recursive:
            raise file.unsupported(derived[recursive], 1, "recursive derived predicates that read numbers")
    actions: dict[str, Action] = {}
    durative, warnings = DurativeReader(reader), []
    for section in sorted((*sections[":action"], *sections[":durative-action"]), key=lambda form: form.offset):
        action = _action(reader, durative, section)
        if actions.setdefault(action.name, action) is not action:
            warnings.append(file.warning(section, 1, f"the action {action.name!r} is defined again; the first is used"))
    rules, preferences = read_constraints(reader, sections[":constraints"])
    domain = PddlDomain(
        name,
        predicates | durative.memories,
        actions,
        types,
        constants,
        tuple([each for each in derivations if each.predicate not in reader.definitions]),
        tuple(rules),
        case_sensitive=False,
        warnings=tuple(warnings),
        arities=functions,
        undeclared=file.locate_all(reader.undeclared),
        preferred=frozenset(reader.preferred),
        preferences=tuple(preferences),
        definitions=reader.definitions,
    )
    check_prose_round(source, domain)
    return with_numbers(domain) if reader.numeric else domain


def with_numbers(domain: PddlDomain) -> PddlDomain:
    """The domain with a fact for each function, and with its costs as increases of `total-cost`."""
    if domain.numeric:
        return domain
    counts = {function_key(name, domain.predicates): count for name, count in domain.arities.items()}
    data = {name: DataFact(name, _keys(count), kind="number") for name, count in counts.items()}
    data[TOTAL_COST] = data[TOTAL_COST]._replace(default=0)
    if domain.preferred:
        data[VIOLATIONS] = DataFact(VIOLATIONS, _keys(1), default=0)
    actions = {}
    for name, action in domain.actions.items():
        span = action.span and action.span._replace(effects=_counted(action.span.effects))
        effects = _counted((*action.effects, *map(Charge, action.cost)))
        actions[name] = action._replace(effects=effects, cost=(), span=span)
    return replace(domain, data=data, actions=actions)


def _keys(count: int) -> tuple[Parameter, ...]:
    return tuple([Parameter(f"?x{place + 1}") for place in range(count)])


def _counted(effects: Sequence[Effect]) -> tuple[Effect, ...]:
    def counted(effect: Effect) -> Effect:
        match effect:
            case Charge(cost):
                amount = lookup(cost) if isinstance(cost, Fact) else Constant(to_value(cost))
                return Assign(Lookup(TOTAL_COST), amount, "+")
            case When():
                return replace(effect, effects=_counted(effect.effects))
            case OneOf(outcomes):
                return OneOf(tuple(map(_counted, outcomes)))
        return effect

    return tuple(map(counted, effects))


def _types(file: PddlFile, sections: Sequence[Form]) -> dict[str, tuple[str, ...]]:
    """A supertype needs no declaration of its own."""
    types: dict[str, tuple[str, ...]] = {}
    for name, supertypes in read_objects(file, sections, None).items():
        types[name] = tuple(each for each in supertypes if each not in (OBJECT, name))
        for supertype in supertypes:
            types.setdefault(supertype, ())
    if not types.get(OBJECT):
        types.pop(OBJECT, None)
    return types


def _predicates(file: PddlFile, sections: Sequence[Form]) -> dict[str, Predicate]:
    predicates: dict[str, Predicate] = {}
    for section in sections:
        for index in range(1, len(section.items)):
            form = file.form(section, index, "a predicate, such as (on ?x ?y)")
            name = file.word(form, 0, "a predicate's name")
            if name == ":private":
                raise file.unsupported(form, 0, "private declarations (MA-PDDL)")
            # Only the number of variables affects a verdict, and some domains repeat a name.
            parameters: dict[str, Parameter] = {}
            for position, variable, own_types in typed_list(file, form, 1, None):
                if variable[0] != "?":
                    raise file.error(form, position, f"{variable!r} is not a variable; write ?{variable}")
                unique = f"{variable}_{position}" if variable in parameters else variable
                parameters[unique] = Parameter(unique, own_types)
            earlier = predicates.setdefault(name, Predicate(name, tuple(parameters.values())))
            if len(earlier.parameters) != len(parameters):
                message = f"{name!r} is already declared with another number of arguments; rename one"
                raise file.error(form, 0, message, "name")
    return predicates


def _functions(file: PddlFile, sections: Sequence[Form]) -> dict[str, int]:
    functions = {TOTAL_COST: 0}
    for section in sections:
        for index, item in enumerate(section.items[1:], 1):
            if isinstance(item, Form):
                functions[file.word(item, 0, "a function's name")] = len([*typed_list(file, item, 1, None)])
            elif item.lstrip("-") not in ("", "number", "int", "integer", "float", "real"):
                if item[0] != "-" and section.items[index - 1] != "-":
                    raise file.error(section, index, f"expected a function in parentheses; write ({item})")
                raise file.unsupported(section, index, "object fluents", "a function's type must be `number`")
    return functions


def _parts(file: PddlFile, section: Form, start: int, known: Collection[str]) -> dict[str, Form]:
    """The `:keyword (form)` pairs of an action or axiom."""
    parts = {}
    for index in range(start, len(section.items), 2):
        keyword = file.word(section, index, f"one of {', '.join(known)} (put several conditions in (and ...))")
        if keyword in _UNSUPPORTED_PARTS:
            raise file.unsupported(section, index, _UNSUPPORTED_PARTS[keyword])
        if keyword not in known:
            raise file.error(section, index, f"unknown keyword {keyword!r}{did_you_mean(keyword, known)}", "name")
        if keyword in parts:
            raise file.error(section, index, f"{keyword} appears twice; merge the two with (and ...)")
        parts[keyword] = file.form(section, index + 1, f"a list in parentheses after {keyword}")
    return parts


def _action(reader: FormulaReader, durative: DurativeReader, section: Form) -> Action:
    name = reader.file.word(section, 1, "the action's name")
    if name[0] == ":":
        raise reader.file.error(section, 1, f"expected the action's name before {name}")
    if section.head == ":durative-action":
        keywords = (":parameters", ":duration", ":condition", ":effect")
        return durative.action(name, section, _parts(reader.file, section, 2, keywords))
    parts = _parts(reader.file, section, 2, (":parameters", ":precondition", ":effect", ":vars"))
    empty = Form([], section.offset)
    parameters, local = reader.parameters(parts.get(":parameters", empty)), reader.parameters(parts.get(":vars", empty))
    variables = frozenset(parameter.name for parameter in (*parameters, *local))
    precondition, wishes = reader.hard_and_soft(parts.get(":precondition", empty), variables)
    costs: list[Fact | float] = []
    effects = tuple(reader.effects(parts.get(":effect", empty), variables, costs))
    effects += tuple([reader.penalty(*wish) for wish in wishes])
    if local:
        bound = When(precondition, (*effects, *map(Charge, costs)), local)
        return Action(name, parameters, _holds_once(local, precondition), (bound,))
    return Action(name, parameters, precondition, effects, tuple(costs))


def _holds_once(variables: tuple[Parameter, ...], condition: Condition) -> Condition:
    """The `:vars` of PDDL 1.2 are bound by the precondition, and there must be exactly one way to bind them."""
    conditions = [Quantified("exists", variables, condition)]
    for variable in variables:
        only = Parameter(f"{variable.name}-only", variable.types)
        agree = Quantified("forall", variables, AnyOf((Not(condition), Compare("=", variable.name, only.name))))
        conditions.append(Quantified("exists", (only,), agree))
    return AllOf(tuple(conditions))


def _derivation(reader: FormulaReader, section: Form) -> Derivation:
    head, body = reader.operands(section, 2)
    entries = list(typed_list(reader.file, head, 1, reader.types))
    variables = {name: Parameter(name, types) for _, name, types in entries if name[0] == "?"}
    bare_head = Form([*head.items[:1], *[name for _, name, _ in entries]], head.offset)
    return _derive(reader, bare_head, variables, body)


def _axiom(reader: FormulaReader, section: Form) -> Derivation:
    """PDDL 1.2's spelling of a derived predicate."""
    parts = _parts(reader.file, section, 1, (":vars", ":context", ":implies"))
    if ":implies" not in parts:
        raise reader.file.error(section, 0, "an axiom needs :implies")
    empty = Form([], section.offset)
    variables = {parameter.name: parameter for parameter in reader.parameters(parts.get(":vars", empty))}
    return _derive(reader, parts[":implies"], variables, parts.get(":context", empty))


def _derive(reader: FormulaReader, head: Form, variables: dict[str, Parameter], body: Form) -> Derivation:
    """A constant or a repeated variable in the head becomes a fresh parameter and an equation."""
    fact = reader.fact(head, frozenset(variables))
    condition = reader.condition(body, frozenset(variables))
    parameters, equations = [], []
    for index, argument in enumerate(fact.arguments):
        if argument in variables:
            parameters.append(variables.pop(argument))
        else:
            parameters.append(Parameter(f"?argument {index + 1}"))
            equations.append(Compare("=", parameters[-1].name, argument))
    if variables:
        condition = Quantified("exists", tuple(variables.values()), condition)
    return Derivation(fact.predicate, tuple(parameters), AllOf((*equations, condition)) if equations else condition)
