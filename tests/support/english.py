"""Random STRIPS tasks, a writer that puts them into each style of English, and a small judge of their plans."""

import textwrap
from typing import NamedTuple

from hypothesis import strategies as st

from kripke.text.source import text_source
from translator.english import read_task
from translator.task import Not, Untranslatable

ROLES = ("requires", "forbids", "adds", "removes")
WORDS = "brisk amber 64bit x9k2 vase next before café größe re-lit v1.2 zorp 7up mesa quill 工作".split()  # noqa: SIM905
VERBS = ["polish", "3rdparty", "rück", "hand over", "tune-up", "plan"]
PARAMETERS = {
    "numbered": ["object_0", "object_1", "object_2", "object_3"],
    "lettered": ["module_a", "host_b", "module_c", "host_d"],
    "nouns": ["crate", "dock", "crane", "barge"],
    "other": ["object", "other object", "third object", "fourth object"],
    "labelled": ["object x", "object y", "object z", "object w"],
}
OBJECTS = {
    "numbered": ["object_0", "object_1", "object_12"],
    "lettered": ["api", "2fa", "zürich", "module_a"],
    "nouns": ["1 crate", "blue crate", "b7 crate"],
    "other": ["object a", "object b", "object i"],
    "labelled": ["object x", "object a", "object b"],
}


class Sketch(NamedTuple):
    """A task. A fact or a step is a name and its arguments: objects, or in a rule the numbers of parameters."""

    naming: str
    #: The words of each predicate, with {} for its arguments.
    predicates: dict
    #: The words of each action, and its facts by role.
    actions: dict
    initial: list
    goal: list
    plan: list

    def words(self, fact, names=None):
        name, arguments = fact
        return self.predicates[name].format(*(arguments if names is None else [names[at] for at in arguments]))

    def meaning(self):
        """As `meaning` gives it for the task that is read."""
        steps = [
            {role: {self.words(fact, arguments) for fact in self.actions[name][1][role]} for role in ROLES}
            for name, arguments in self.plan
        ]
        return set(map(self.words, self.initial)), set(map(self.words, self.goal)), steps


class Style(NamedTuple):
    stop: str = "."
    last_separator: str = " and "
    says_action: bool = True
    empty_lists: bool = False
    markers: bool = False
    step_marker: str = ""
    case: object = str
    fenced: bool = False
    width: int | None = None


styles = st.builds(
    Style,
    st.sampled_from([".", ""]),
    st.sampled_from([" and ", ", and ", ", "]),
    st.booleans(),
    st.booleans(),
    st.booleans(),
    st.sampled_from(["", "- ", "* ", "• ", "{}. ", "{}) ", "Step {}: "]),
    st.sampled_from([str, str.lower, lambda text: "".join(c if c == "ß" else c.upper() for c in text)]),
    st.booleans(),
    st.none() | st.integers(40, 90),
)


@st.composite
def sketches(draw):
    def pick(choices):
        return list(choices)[draw(st.integers(0, len(choices) - 1))]

    def several(make, least, most):
        return list(dict.fromkeys(make() for _ in range(draw(st.integers(least, most)))))

    def facts(names, arguments, least, most):
        def fact():
            name = pick(names)
            return name, tuple(pick(arguments) for _ in range(predicates[name].count("{}")))

        return several(fact, least, most)

    def step():
        verb = pick(actions)
        return verb, tuple(pick(objects) for _ in range(actions[verb][0].count("{}")))

    naming = pick(PARAMETERS)
    predicates, actions = {}, {}
    for word in several(lambda: pick(WORDS), 2, 5):
        forms = ["W {}", "{} is W", "W {} {}", "{} W {}", "{} is W of {}", "W {} {} {}"] + ["W"] * (word != "before")
        predicates[word] = pick(forms).replace("W", word)
    for verb in several(lambda: pick(VERBS), 1, 3):
        links = several(lambda: pick([" ", " from ", " with ", " on top of "]), 0, 3)
        roles = {role: facts(predicates, range(len(links) + 1), int(role == "adds"), 3) for role in ROLES}
        actions[verb] = (verb + " {}" + "".join(link + "{}" for link in links), roles)
    used = sorted({name for _, roles in actions.values() for role in ROLES for name, _ in roles[role]})
    initial, goal = facts(used, OBJECTS[naming], 0, 8), facts(used, OBJECTS[naming], 1, 3)
    objects = sorted({name for _, arguments in initial + goal for name in arguments})
    plan = [step() for _ in range(draw(st.integers(0, 6)))] if objects else []
    return Sketch(naming, predicates, actions, initial, goal, plan)


def write(sketch, style=Style()):  # noqa: B008
    def listed(facts, names=None):
        items = [sketch.words(fact, names) for fact in facts]
        return style.last_separator.join(filter(None, [", ".join(items[:-1]), *items[-1:]]))

    def sentence(text):
        wraps = style.width and style.stop and len(rules) > 1
        text += style.stop
        return textwrap.wrap(text, style.width, break_on_hyphens=False) if wraps else [text]

    names = PARAMETERS[sketch.naming]
    lines = ["I am playing with a set of objects. Here are the actions I can do", ""]
    rules = []
    for verb, (wording, roles) in sketch.actions.items():
        lines.append(wording.format(*names).replace(" other ", " another ").capitalize() + style.stop)
        subject = verb + " action" * style.says_action
        openings = [f"To perform {verb} action, the following facts need to be {value}:" for value in ("true", "false")]
        openings += [f"Once {subject} is performed the following facts will be {value}:" for value in ("true", "false")]
        for role, opening in zip(ROLES, openings, strict=True):
            if roles[role] or style.empty_lists:
                rules.append(f"{opening} {listed(roles[role], names)}".rstrip())
    lines += ["", "I have the following restrictions on my actions:"]
    lines += [line for rule in rules for line in sentence(rule)]
    lines += ["", "[STATEMENT]"] if style.markers else [""]
    lines += sentence(f"As initial conditions I have that, {listed(sketch.initial)}")
    lines += sentence(f"My goal is to have that {listed(sketch.goal)}")
    steps = [
        style.step_marker.format(number) + sketch.actions[verb][0].format(*arguments) + style.stop
        for number, (verb, arguments) in enumerate(sketch.plan, 1)
    ]
    lines += [
        "My plan is as follows:",
        "",
        *(["[PLAN]", *steps, "[PLAN END]"] if style.markers or not steps else steps),
    ]
    text = style.case("\n".join(lines))
    return f"# A task\n\n```text\n{text}\n```\n" if style.fenced else text + "\n"


def read(text, library=()):
    return read_task(text_source(text), library)


def refusal(text, library=()):
    """Why the text cannot be read."""
    try:
        task = read(text, library)
    except Untranslatable as error:
        return error.reason
    raise AssertionError(f"it was read as {meaning(task)}")


def meaning(task):
    """The initial facts, the goal, and each step's facts by role, all in words."""

    def words(fact, binding):
        return task.domain.predicates[fact.predicate].phrase.format(*(binding.get(a, a) for a in fact.arguments))

    steps = []
    for step in task.plan:
        action = task.domain.actions[step.action]
        binding = {parameter.name: name for parameter, name in zip(action.parameters, step.arguments, strict=True)}
        roles = {role: set() for role in ROLES}
        for condition in action.precondition.conditions:
            role, fact = ("forbids", condition.condition) if isinstance(condition, Not) else ("requires", condition)
            roles[role].add(words(fact, binding))
        for effect in action.effects:
            roles["adds" if effect.value else "removes"].add(words(effect.fact, binding))
        steps.append(roles)
    initial, goal = task.problem.initial, task.problem.goal.conditions
    return {words(fact, {}) for fact in initial}, {words(fact, {}) for fact in goal}, steps


def judge(task):
    """The first failing step, or None at the end, and what is unmet there."""
    state, goal, steps = meaning(task)
    for number, step in enumerate(steps, 1):
        if unmet := (step["requires"] - state) | {f"not {fact}" for fact in step["forbids"] & state}:
            return number, unmet
        state -= step["removes"]
        state |= step["adds"]
    return None, goal - state
