"""Random numeric and timed PDDL tasks, and their meaning straight from the definitions of PDDL 2.1 and 3.

Nothing here uses planproof. A formula is a nested tuple, which prints as PDDL.
"""

import operator
from fractions import Fraction
from typing import NamedTuple

FACTS, NUMBERS, OBJECTS = ("p", "q"), ("x", "y"), ("a", "b")
OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt,
}  # fmt: skip
UPDATES = {"increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/", "assign": None}
TRUE = ("and",)


class Action(NamedTuple):
    start: tuple
    start_effects: list
    #: None if it takes no time.
    limit: tuple | None = None
    invariant: tuple = TRUE
    end: tuple = TRUE
    end_effects: tuple = ()


class Case(NamedTuple):
    actions: list
    initial: dict
    literals: list
    goal: tuple
    constraints: list
    preferences: list
    #: Start, action, object and duration.
    plan: list


def random_case(random, timed):
    def amount():
        return Fraction(random.randint(0, 8), 2)

    def term(whose, depth=1):
        if depth and random.random() < 0.25:
            return random.choice("++-*/"), term(whose, 0), term(whose, 0)
        return (random.choice(NUMBERS), random.choice(whose)) if random.random() < 0.5 else amount() + 1

    def literal(whose):
        fact = random.choice(FACTS), random.choice(whose)
        return fact if random.random() < 0.7 else ("not", fact)

    def condition(whose):
        if random.random() < 0.5:
            return literal(whose)
        return random.choice(["<", "<=", "<=", ">=", ">=", ">", "="]), term(whose), term(whose)

    def effects(whose):
        found = [literal(whose) for _ in range(random.randint(0, 1))]
        if random.random() < 0.6:
            found.append((random.choice(["increase", *UPDATES]), (random.choice(NUMBERS), "?o"), term(whose)))
        return [("when", condition(whose), each) if random.random() < 0.15 else each for each in found]

    def action():
        whose = ["?o", "?o", *OBJECTS]
        start, invariant, end = [condition(whose) if random.random() < 0.25 else TRUE for _ in range(3)]
        if not timed or random.random() < 0.2:
            return Action(start, effects(whose))
        limit = random.choice(["=", "<=", ">="]), "?duration", term(whose, 0) if random.random() < 0.1 else amount() + 1
        return Action(start, effects(whose), limit, invariant, end, effects(whose))

    def constraint():
        p, q, time = literal(OBJECTS), literal(OBJECTS), amount()
        plain = [("always", p), ("sometime", p), ("sometime-after", p, q), ("sometime-before", p, q)]
        late = [("within", time, p), ("always-within", time, p, q), ("hold-during", time, time + amount(), p)]
        return random.choice([*plain, *late, *late, ("hold-after", time, p)])

    actions, plan = [action() for _ in range(3)], []
    for number in range(1, random.randint(1, 5) + 1):
        limit = actions[index := random.randrange(3)].limit
        duration = limit and (limit[2] if isinstance(limit[2], Fraction) and random.random() < 0.9 else amount())
        plan.append((amount() + amount() if timed else number, index, random.choice(OBJECTS), duration))
    initial = {(name, each): random.random() < 0.7 for name in FACTS for each in OBJECTS}
    initial |= {(name, each): amount() for name in NUMBERS for each in OBJECTS if random.random() < 0.97}
    return Case(
        actions,
        initial,
        [(amount() + amount(), literal(OBJECTS)) for _ in range(random.randint(0, 2) * timed)],
        condition(OBJECTS) if random.random() < 0.4 else TRUE,
        [constraint() for _ in range(random.random() < 0.4)],
        [constraint() for _ in range(random.randint(0, 2))],
        sorted(plan, key=lambda step: step[0]),
    )


def text(form):
    if isinstance(form, tuple | list):
        return f"({' '.join(map(text, form))})"
    return f"{float(form):g}" if isinstance(form, Fraction) else str(form)


def files(case):
    """The domain, the problem and the plan."""
    actions = []
    for index, each in enumerate(case.actions):
        if each.limit is None:
            parts = ":precondition", each.start, ":effect", ("and", *each.start_effects)
        else:
            needs = "and", ("at start", each.start), ("over all", each.invariant), ("at end", each.end)
            does = "and", ("at start", ("and", *each.start_effects)), ("at end", ("and", *each.end_effects))
            parts = ":duration", each.limit, ":condition", needs, ":effect", does
        actions.append((":durative-action" if each.limit else ":action", f"do{index}", ":parameters (?o)", *parts))
    declarations = "(:constants a b) (:predicates (p ?o) (q ?o)) (:functions (x ?o) (y ?o))"
    start = [
        fact if value is True else ("=", fact, value) for fact, value in case.initial.items() if value is not False
    ]
    problem = [
        (":init", *start, *[("at", *each) for each in case.literals]),
        (":goal", case.goal),
        (":constraints", ("and", *case.constraints, *[("preference", "nice", each) for each in case.preferences])),
        "(:metric minimize (+ (total-time) (* 100 (is-violated nice))))",
    ]
    plan = [f"{text(at)}: (do{index} {each})" + f" [{text(d)}]" * (d is not None) for at, index, each, d in case.plan]
    return (
        text(("define (domain d)", declarations, *actions)) + "\n",
        text(("define (problem p) (:domain d)", *problem)) + "\n",
        "\n".join(plan) + "\n",
    )


def expected(case):
    """The kind of failure and its time, or "valid" and the metric. The time of a broken constraint is left out."""
    events = [(time, None, TRUE, [literal]) for time, literal in case.literals]
    invariants = []
    for number, (start, index, argument, duration) in enumerate(case.plan):
        action = Action(*_filled(tuple(case.actions[index]), {"?o": argument, "?duration": duration}))
        events.append((start, number, ("and", action.start, action.limit or TRUE), action.start_effects))
        if action.limit:
            events.append((start + duration, number, action.end, action.end_effects))
            invariants.append((start, start + duration, action.invariant))
    run = [(0, case.initial)]
    for time in sorted({event[0] for event in events}):
        state = _happen([event[2:] for event in events if event[0] == time], run[-1][1])
        if state is None or not all(_holds(each, state) for start, end, each in invariants if start <= time < end):
            return "precondition", time
        run.append((time, state))
    if not _holds(case.goal, run[-1][1]):
        return "goal", None
    if not all(_kept(each, run) for each in case.constraints):
        return "rule", None
    timed = case.literals or any(action.limit for action in case.actions)
    end = max(start + (duration or 0) for start, _, _, duration in case.plan) if timed else len(case.plan)
    return "valid", end + 100 * sum(not _kept(each, run) for each in case.preferences)


def _filled(form, values):
    if isinstance(form, tuple | list):
        return tuple(_filled(part, values) for part in form)
    return values.get(form, form)


def _value(form, state):
    if isinstance(form, Fraction):
        return form
    head, *parts = form
    if head in (*FACTS, *NUMBERS):
        return state[form]
    values = [_value(part, state) for part in parts]
    return all(values) if head == "and" else not values[0] if head == "not" else OPERATORS[head](*values)


def _holds(form, state):
    try:
        return _value(form, state)
    except (KeyError, ZeroDivisionError):
        return False


def _mentioned(form):
    if not isinstance(form, tuple):
        return set()
    return {form} if form[0] in (*FACTS, *NUMBERS) else set().union(*map(_mentioned, form[1:]))


def _happen(events, before):
    """The state after simultaneous events, or None if they cannot happen."""
    footprints, after = [], dict(before)
    try:
        for condition, effects in events:
            if not _value(condition, before):
                return None
            reads, writes = _mentioned(condition), {}
            for effect in effects:
                if effect[0] == "when":
                    reads |= _mentioned(effect[1])
                    if effect[2][0] in UPDATES:
                        reads |= _mentioned(effect[2][2])
                    if not _value(effect[1], before):
                        continue
                    effect = effect[2]
                if effect[0] in UPDATES:
                    kind, fact, amount = effect
                    reads |= _mentioned(amount)
                    writes[fact] = "sum" if kind in ("increase", "decrease") else object()
                    change = _value(amount, before)
                    after[fact] = OPERATORS[UPDATES[kind]](after[fact], change) if UPDATES[kind] else change
                else:
                    fact = effect[1] if effect[0] == "not" else effect
                    writes[fact] = after[fact] = effect[0] != "not"
            footprints.append((reads, writes))
    except (KeyError, ZeroDivisionError):
        return None
    for one, (_, writes) in enumerate(footprints):
        for reads, others in footprints[:one] + footprints[one + 1 :]:
            if any(fact in reads or others.get(fact, how) != how for fact, how in writes.items()):
                return None
    return after


def _kept(constraint, run):
    kind, *parts = constraint
    limits = [part for part in parts if isinstance(part, Fraction)]
    rows = [[_holds(part, state) for _, state in run] for part in parts[len(limits) :]]
    p, q, times, states = rows[0], rows[-1], [time for time, _ in run], range(len(run))
    if kind in ("hold-during", "hold-after"):
        in_force = max(i for i in states if times[i] <= limits[0])
        inside = [limits[0] <= t < limits[1] if kind == "hold-during" else t > limits[0] for t in times]
        return p[in_force] and all(p[i] for i in states if inside[i])
    if kind == "within":
        return any(p[i] and times[i] <= limits[0] for i in states)
    if kind == "always-within":
        return all(any(q[j] and times[j] - times[i] <= limits[0] for j in states[i:]) for i in states if p[i])
    if kind in ("sometime-after", "sometime-before"):
        return all(any(q[i:] if kind == "sometime-after" else q[:i]) for i in states if p[i])
    return all(p) if kind == "always" else any(p)
