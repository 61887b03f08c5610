"""Where a plan fails and why, in the task's own words."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Literal, NamedTuple

from kripke.text.diagnostics import Location
from translator.task import Untranslatable
from translator.values import Unknown

FailureKind = Literal["precondition", "goal", "rule", "malformed", "endless", "deadlock"]
#: What the model needs of a step's effects on data. The simulator can say which effect, and why.
EFFECTS_DEFINED = "its effects are defined, and give no fact two values"


class Cause(NamedTuple):
    """Why one condition is unmet."""

    condition: str
    #: The step that last made it false. None if it never held.
    step: int | None = None
    #: That step, in the plan's own words.
    action: str | None = None
    #: What the condition found instead, such as "budget is 2".
    found: str | None = None
    #: The condition is on data, so `step` is the one that last changed a value that it read.
    on_data: bool = False


class Outcome(NamedTuple):
    """How a step with several possible outcomes turned out."""

    step: int
    action: str
    #: Counts from 1, in the order in which the action lists its outcomes.
    number: int
    effects: str


class Scenario(NamedTuple):
    """The run that breaks a plan which has more than one."""

    #: The value of each unknown initial fact that the plan, the goal, the rules or the assumptions touch.
    start: Mapping[str, bool | int | Fraction | str]
    outcomes: tuple[Outcome, ...] = ()
    #: The steps done before the failure, if the plan leaves their order open.
    order: tuple[int, ...] | None = None


class Event(NamedTuple):
    """One move of a run through a plan that branches or loops."""

    #: step, branch, round, leave, give up, choice, edge, wait, stop, fork or join.
    kind: str
    #: The step in the plan's own words, or what the plan decides.
    text: str
    #: Its place among the moves of the plan's control-flow graph, from 0.
    move: int
    step: int | None = None
    agent: str | None = None
    #: What its test found.
    because: str | None = None
    outcome: str | None = None
    line: int | None = None


class Failure(NamedTuple):
    """The first thing that goes wrong."""

    kind: FailureKind
    #: Counts from 1. 0 for a rule that the initial state breaks; None for the goal, or a rule unfulfilled at the end.
    step: int | None = None
    #: The step, in the plan's own words.
    action: str | None = None
    #: Every unmet condition; for a `rule` failure, every rule that is broken there.
    unmet: tuple[str, ...] = ()
    #: One for each unmet condition of a step or of the goal.
    causes: tuple[Cause, ...] = ()
    #: The name of the first broken rule.
    rule: str | None = None
    #: What is wrong with a malformed step, and the likely fix; or how the conditions that `rule` reads stand.
    message: str | None = None
    #: Where the step is written.
    where: Location | None = None
    scenario: Scenario | None = None
    #: The step was itself one that is known to have failed, and is judged as an attempt.
    attempt: bool = False
    #: In a timed plan: when it fails, as a number or, in clock time, as text.
    time: int | Fraction | str | None = None
    #: Which part of the step fails: start, end, instant, over all, interference or overlap.
    phase: str | None = None
    #: The step that it interferes or overlaps with.
    other_step: int | None = None
    #: The rule is only a warning.
    warning: bool = False
    #: If the plan branches or loops, all that the run does before it fails.
    story: tuple[Event, ...] = ()
    #: In an endless run, the events of `story` from this one on repeat for ever.
    loop_start: int | None = None


class Depends(Untranslatable):
    """The verdict hangs on a value that is not known. `what` is the part of the task that reads it."""

    def __init__(self, doubt: Unknown, what: str = "how the run goes on", call: str | None = None) -> None:
        """`call` is the step that the value comes from, in the plan's words."""
        step = ", ".join(filter(None, [f"step {doubt.origin}", call]))
        why = f"cannot be settled: {doubt.obstacle}" if doubt.obstacle else f"depends on the unknown result of {step}"
        super().__init__(f"{what} {why}", "undecided" if doubt.obstacle else "unknown-result")
        self.args = doubt, what, call
        self.doubt, self.what = doubt, what
