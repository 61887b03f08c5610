"""The planning task: what English, PDDL, task files and LLM replies are all read into.

An argument that starts with `?` is a parameter; any other names an object. Every effect of an action
reads the state before the action, and deletes apply before adds.

Facts are of two sorts. A `Predicate` has few values, so each of its facts is a variable of the model. A `DataFact`
holds any value under any keys, and reaches the model only through the conditions that read it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from kripke.text.diagnostics import Location, PlanproofError
from ltl.formula import Formula
from translator.expressions import Expression, Lookup, Loop
from translator.immutable import immutable
from translator.values import Answer, Record, Undefined, Unknown, Value

#: Every object has this type.
OBJECT = "object"
#: The type of a parameter that takes any value. No object has it.
VALUE = "any value"
#: The object that each parameter stands for, and the value of each variable that only expressions read.
Binding = Mapping[str, Any]
#: What a data fact holds until it is given a value, if it has no default.
UNSET = Undefined("it has no value")
#: The result of a step that has not been run.
NOT_RUN = Unknown(0)
#: A string is a value of an enum.
FactValue = bool | int | str
Number = int | Fraction


class Parameter(NamedTuple):
    """`name` starts with `?`. An object fits if it has any one of `types`."""

    name: str
    types: tuple[str, ...] = (OBJECT,)


@immutable
class Fact:
    """A predicate applied to arguments: a condition if the predicate is boolean, else a term."""

    predicate: str
    arguments: tuple[str, ...] = ()


@immutable
class Arithmetic:
    operator: Literal["+", "-", "*"]
    left: TaskTerm
    right: TaskTerm


#: A string is an object, a parameter, or a value of an enum. Among integers, an object named `3` is that number.
TaskTerm = Fact | Arithmetic | int | str


@immutable
class Compare:
    operator: Literal["=", "!=", "<", "<=", ">", ">="]
    left: TaskTerm
    right: TaskTerm


@immutable
class Not:
    condition: Condition


@immutable
class AllOf:
    conditions: tuple[Condition, ...] = ()


@immutable
class AnyOf:
    conditions: tuple[Condition, ...] = ()


@immutable
class Quantified:
    quantifier: Literal["forall", "exists"]
    parameters: tuple[Parameter, ...]
    condition: Condition


@immutable
class Holds:
    """A condition on data. If the expression is undefined, so is its negation, and neither is met."""

    expression: Expression


Condition = Fact | Compare | Not | AllOf | AnyOf | Quantified | Holds


@immutable
class Set:
    """Add a fact (True), delete it (False), or give an enum or integer fact a value.

    A step is not applicable if it would take a value out of its predicate's range, or give one fact two values.
    """

    fact: Fact
    value: bool | TaskTerm = True


@immutable
class Increase:
    """Add to an integer fact, or subtract from it.

    A step's increases of one fact add up, and their total counts as one value that the step gives it.
    """

    fact: Fact
    amount: TaskTerm
    operator: Literal["+", "-"] = "+"


@immutable
class When:
    """For every binding of `parameters` (one, if there are none) under which `condition` holds."""

    condition: Condition
    effects: tuple[Effect, ...]
    parameters: tuple[Parameter, ...] = ()


@immutable
class OneOf:
    """Exactly one outcome happens, and the plan does not choose which."""

    outcomes: tuple[tuple[Effect, ...], ...]
    #: A step that is taken again and again has each of the outcomes again and again.
    fair: bool = False


@immutable
class Charge:
    """Inside a `When` or a `OneOf`: a further cost of the step, as one item of `Action.cost` is."""

    amount: Fact | float


@immutable
class Assign:
    """Give a data fact a value, or add to it or subtract from it, under the same terms as `Set` and `Increase`.

    A step is not applicable if a key or a value of its effects, or a condition on them, is undefined.
    """

    fact: Lookup
    value: Expression
    operator: Literal[":=", "+", "-"] = ":="


@immutable
class ForEach:
    loops: tuple[Loop, ...]
    effects: tuple[Effect, ...]


Effect = Set | Increase | When | OneOf | Charge | Assign | ForEach


class Predicate(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...] = ()
    #: None for a boolean, else the bounded integers or the enum's values.
    values: range | tuple[str, ...] | None = None
    #: The value of a non-boolean fact that the problem does not mention.
    default: int | str | None = None
    #: The fact in words, with `{0}`, `{1}` for its arguments and braces doubled. None: the name, then the arguments.
    phrase: str | None = None


class DataFact(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...] = ()
    default: Value | Undefined = UNSET
    #: As `Predicate.phrase`.
    phrase: str | None = None
    #: If given, the fact is never assigned: this is its value. It sees only the parameters, and is not recursive.
    means: Expression | None = None
    #: For a reader: the one of `translator.values.KINDS` that it is meant to hold, or None for any.
    kind: str | None = None


class Open(NamedTuple):
    """What a parameter of type `VALUE` accepts. A reader marks a step that does not fit as malformed."""

    name: str
    #: One of `translator.values.KINDS`, or None for any.
    kind: str | None = None
    optional: bool = False


class Span(NamedTuple):
    """The rest of an action that takes time. The action's own precondition and effects are those of its start."""

    #: What the duration must be: `=`, `<=` or `>=`, and a limit that is read at the start.
    limits: tuple[tuple[str, Expression], ...] = ()
    #: Holds between the start and the end, both left out.
    invariant: Condition = AllOf()
    #: At the end.
    condition: Condition = AllOf()
    effects: tuple[Effect, ...] = ()
    end_limits: tuple[tuple[str, Expression], ...] = ()
    #: These follow each happening at which `invariant` would be checked. They note what does not hold throughout.
    notes: tuple[Effect, ...] = ()
    #: In clock time: the parameters and names that a step has to itself while it runs. None stands for its agent.
    uses: tuple[str, ...] | None = None


class Action(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...] = ()
    precondition: Condition = AllOf()
    effects: tuple[Effect, ...] = ()
    #: Summed. A fact is looked up in `Problem.costs`, and a step whose cost is not there is not applicable.
    cost: tuple[Fact | float, ...] = ()
    #: As `Predicate.phrase`.
    phrase: str | None = None
    #: Named arguments of a tool call that play no part, such as free text.
    ignored: tuple[str, ...] = ()
    open: tuple[Open, ...] = ()
    #: What a result tells. After `effects`, these assign data facts in order, each seeing those before it.
    on_result: tuple[Effect, ...] = ()
    #: For a reader: whether a result is a failure, and how its text is read.
    fails: Expression | None = None
    returns: Literal["json", "yaml", "text"] | None = None
    span: Span | None = None


class Derivation(NamedTuple):
    """The fact holds where `condition` does: a stratified least fixed point. A predicate may have several."""

    predicate: str
    parameters: tuple[Parameter, ...]
    condition: Condition


@immutable
class Did:
    """In a rule: the step that led to this state was this action. An argument of None matches any object."""

    action: str
    arguments: tuple[str | None, ...] | None = None
    #: It also met this, which is read as a `Check`'s condition is. The rule's parameters hide the call's arguments.
    where: Condition | None = None


class Rule(NamedTuple):
    """A formula over the states of a run, from the initial one to the last, for every binding of `parameters`.

    It has finite-trace meaning: `X p` is false in the last state.
    """

    name: str
    formula: Formula[Condition | Did]
    parameters: tuple[Parameter, ...] = ()
    #: Breaking it is reported, and leaves the plan valid.
    warning: bool = False
    #: In a timed plan, for a formula `G (p -> F q)`: how much later than p its q may come.
    within: Number | None = None


class Preference(NamedTuple):
    """Rules that a valid plan may break. It counts once for each binding of their first `counted` parameters."""

    name: str
    rules: tuple[Rule, ...]
    counted: int = 0


class TimedEffect(NamedTuple):
    """Something that happens at a set time, whatever the plan does."""

    time: Number
    effect: Effect


class Window(NamedTuple):
    """In clock time: a stretch during which a fact holds."""

    fact: Fact
    start: Number
    end: Number
    #: The weekdays on which it begins, with Monday as 0. None if its times have dates.
    days: frozenset[int] | None = None


class Check(NamedTuple):
    """A rule on each call of some actions, over the call's arguments and the state before it."""

    name: str
    #: Every action, if there are none.
    actions: tuple[str, ...]
    condition: Condition
    warning: bool = False


@immutable
class Domain:
    name: str
    predicates: Mapping[str, Predicate]
    actions: Mapping[str, Action]
    #: Each type's direct supertypes.
    types: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: Each constant's types.
    constants: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    derivations: tuple[Derivation, ...] = ()
    rules: tuple[Rule, ...] = ()
    #: False if every name is in lower case and stands for any spelling, as in PDDL.
    case_sensitive: bool = True
    data: Mapping[str, DataFact] = field(default_factory=dict)
    checks: tuple[Check, ...] = ()
    #: As `Action.on_result`: after every successful step's own, and at each turn of the user.
    on_result: tuple[Effect, ...] = ()
    on_user: tuple[Effect, ...] = ()
    #: As `Action.fails`, for the actions that do not say.
    fails: Expression | None = None
    #: Calls may name actions, or pass arguments, that are not declared.
    other_tools: bool = False
    other_arguments: bool = False
    #: For a reader: names for sets of actions.
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: Pure functions on values that a user has registered from Python.
    functions: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    #: What its reader let pass.
    warnings: tuple[str, ...] = ()
    #: For a LangGraph node, when its router gives each answer. None is where no other condition holds.
    routes: Mapping[str, Mapping[str, Condition | None]] = field(default_factory=dict)

    def action(self, name: str) -> Action | None:
        """An undeclared action, where that is allowed, takes nothing, needs nothing and does nothing."""
        return self.actions.get(name) or (Action(name) if self.other_tools else None)

    def knows_failure(self, name: str) -> bool:
        """Whether the domain says how a failed call of this tool is recognised."""
        action = self.action(name)
        return action is not None and (action.fails or self.fails) is not None


@immutable
class Problem:
    #: Each object's types.
    objects: Mapping[str, tuple[str, ...]]
    #: A boolean fact that is neither here nor in `unknown` is false.
    initial: Mapping[Fact, FactValue]
    goal: Condition
    #: Facts whose initial value is open, within `assumptions`, unless `initial` gives it.
    unknown: tuple[Fact, ...] = ()
    #: What is known of the initial state besides `initial`.
    assumptions: tuple[Condition, ...] = ()
    rules: tuple[Rule, ...] = ()
    costs: Mapping[Fact, float] = field(default_factory=dict)
    #: Initial values of data facts, by name and keys.
    data: Mapping[tuple[str, tuple[Value, ...]], Value] = field(default_factory=dict)
    checks: tuple[Check, ...] = ()
    #: Data facts that start at any number from a least to a greatest.
    ranges: Mapping[tuple[str, tuple[Value, ...]], tuple[Number, Number]] = field(default_factory=dict)
    timed: tuple[TimedEffect, ...] = ()
    #: In clock time: when facts hold, and by when each condition must have held.
    hours: tuple[Window, ...] = ()
    deadlines: tuple[tuple[Condition, Number], ...] = ()
    #: How far a duration may miss its limit. What happens within a tenth of this is simultaneous.
    tolerance: Number = Fraction(1, 1000)
    preferences: tuple[Preference, ...] = ()
    metric: Expression | None = None
    #: As `Domain.warnings`.
    warnings: tuple[str, ...] = ()


class Step(NamedTuple):
    """A step as its author wrote it: the action may not exist, and the arguments may not fit."""

    action: str
    arguments: tuple[str, ...] = ()
    #: The step in the plan's own words.
    text: str | None = None
    where: Location | None = None
    #: The steps, counted from 1, that must be done first. None means the step before it.
    after: tuple[int, ...] | None = None
    agent: str | None = None
    #: Why the reader already knows that the step is malformed.
    fault: str | None = None
    #: The step is known to have failed. It is judged where it stands, as an attempt, and then left out of the run.
    failed: bool = False
    #: The call's arguments by name. For a parameter of type `VALUE`, `arguments` holds only the words for its value.
    values: Record = Record()
    result: Answer = NOT_RUN
    result_text: str | None = None
    #: What the user said since the step before.
    turns: tuple[str, ...] = ()
    #: In PDDL's unit of time, or in minutes of clock time.
    start: Number | None = None
    duration: Number | None = None


@immutable
class _Written:
    where: Location | None = field(default=None, kw_only=True, compare=False)
    #: The same for all the copies that `for` and sub-plans make of one item.
    origin: str = field(default="", kw_only=True, compare=False)


@immutable
class If(_Written):
    condition: Condition
    then: Flow
    otherwise: Flow = ()


@immutable
class Repeat(_Written):
    """`while condition` if it tests first, else `repeat ... until condition`."""

    condition: Condition
    body: Flow
    tests_first: bool
    at_most: int | None = None


@immutable
class Choose(_Written):
    """Something outside the plan picks one."""

    options: tuple[Flow, ...]


@immutable
class Wait(_Written):
    """No other step comes between the end of the wait and `step`."""

    condition: Condition
    step: int | None = None


@immutable
class Stop(_Written):
    """Go on after the innermost loop, sub-plan or parallel branch, or end the plan."""

    what: Literal["loop", "subplan", "branch", "plan"]


@immutable
class SubPlan:
    """What `Stop("subplan")` leaves. Its body is not empty."""

    name: str
    body: Flow


@immutable
class Parallel(_Written):
    #: Each with its agent, if it has one.
    branches: tuple[tuple[str | None, Flow], ...]


@immutable
class Edge(_Written):
    #: None leaves the graph.
    target: str | None
    #: None holds where no other condition of the node's edges does.
    condition: Condition | None = AllOf()


class GraphNode(NamedTuple):
    name: str
    body: Flow
    #: Any whose condition holds may be taken. There is at least one.
    edges: tuple[Edge, ...]


@immutable
class Graph(_Written):
    #: It starts at the first.
    nodes: tuple[GraphNode, ...]


#: An integer is a step of `Task.plan`, counted from 0.
FlowItem = int | If | Repeat | Choose | Wait | Stop | SubPlan | Parallel | Graph
Flow = tuple[FlowItem, ...]


@immutable
class Task:
    domain: Domain
    problem: Problem
    plan: tuple[Step, ...]
    #: The library domain that supplied what the text left unsaid.
    library_domain: str | None = None
    #: What the user said after the last step. Only the goal can see its effects.
    last_turns: tuple[str, ...] = ()
    #: How the plan branches and loops, if it does. `plan` then only lists the steps, and has no `after`.
    flow: Flow | None = None


class Untranslatable(PlanproofError):
    """The input cannot be read with certainty, so the verdict is `unknown`. `category` is a stable word for why."""

    def __init__(self, reason: str, category: str = "unread") -> None:
        super().__init__(reason, category)
        self.reason = reason
        self.category = category

    def __str__(self) -> str:
        return self.reason
