"""Random tasks with data: open arguments, results, turns, rules on calls, and values that are often undefined."""

from dataclasses import replace
from fractions import Fraction
from random import Random

from ltl import formula as ltl
from translator import task as t
from translator.expressions import RESULT, TEXT, Apply, Comprehension, Constant, Count, Keys, Lookup, Loop, Variable
from translator.values import Record, show

NUMBERS = (0, 1, 2, Fraction(5, 2))
NAMES = ("a", "b", "c")
ACTIONS = ("one", "two", "three")
_FLAG, _LEVEL = t.Fact("flag"), t.Fact("level")
_DATA = {
    "total": t.DataFact("total", (), 0),
    "price": t.DataFact("price", (t.Parameter("?key", (t.VALUE,)),)),
    "seen": t.DataFact("seen", (t.Parameter("?key", (t.VALUE,)),), False),
    "doubled": t.DataFact("doubled", (t.Parameter("?n", (t.VALUE,)),), means=Apply("*", (Variable("?n"), Constant(2)))),
}
_CALL = {"?amount": "number", "?name": "string", "?names": "list"}


def apply(function, *arguments):
    return Apply(function, arguments)


class DataTasks(Random):
    """With `forks`, steps may have several outcomes and the start is open. With `sloppy`, types are sometimes wrong."""

    def __init__(self, seed, *, forks=False, sloppy=True):
        super().__init__(seed)
        self.forks, self.sloppy = forks, sloppy

    def task(self, steps=5):
        predicates = {"flag": t.Predicate("flag"), "level": t.Predicate("level", (), range(4), 0)}
        domain = t.Domain(
            "random",
            predicates,
            {name: self.action(name) for name in ACTIONS},
            data=_DATA,
            checks=self.some(2, self.check),
            rules=self.some(1, self.rule),
            on_user=self.some(2, lambda: self.effect({TEXT: "string"}, 1, data_only=True)),
        )
        unknown = self.some(2, lambda: self.choice([_FLAG, _LEVEL])) if self.forks else ()
        prices = {("price", (name,)): self.choice(NUMBERS) for name in NAMES if self.random() < 0.9}
        goal = t.AllOf(self.some(1, lambda: self.lenient({})))
        plan = tuple(self.step() for _ in range(self.randint(1, steps)))
        return t.Task(domain, t.Problem({}, {}, goal, unknown, data=prices), plan, last_turns=self.turns())

    def reordered(self, task):
        plan = [
            step._replace(after=self.some(1, lambda at=at: self.randint(1, at)) if at else ())
            for at, step in enumerate(task.plan)
        ]
        return replace(task, plan=tuple(plan))

    def branching(self, task):
        def item(index):
            test = self.condition({}, 1)
            loop = t.Repeat(test, (index,), self.random() < 0.5, 2)
            forms = [index, index, t.If(test, (index,)), loop, t.Choose(((index,), ()))]
            return self.choice([*forms, t.Wait(self.lenient({}), index)])

        def joined(items):
            first, rest, test = items[:1], items[1:], self.condition({}, 1)
            agents, loop = t.Parallel((("one", first), ("other", rest))), t.Repeat(test, items, False, 2)
            return self.choice([items, items, (t.If(test, first, rest),), (agents,), (loop,)])

        first, *others = map(item, range(len(task.plan)))
        return replace(task, flow=joined((first, *joined(tuple(others)))) if others[1:] else joined((first, *others)))

    def some(self, most, make):
        return tuple(make() for _ in range(self.randint(0, most)))

    def turns(self):
        return (self.choice(NAMES),) if self.random() < 0.3 else ()

    def step(self):
        values = {"amount": self.value("number"), "name": self.value("string"), "names": self.value("list")}
        step = t.Step(self.choice(ACTIONS), (show(values["amount"]),), values=Record(values), turns=self.turns())
        return self.answered(step._replace(failed=self.random() < 0.1))

    def answered(self, step):
        result = Record({"number": self.value("number"), "string": self.value("string"), "list": self.value("list")})
        return step._replace(result=result, result_text=self.choice(NAMES))

    def value(self, kind):
        if self.sloppy and self.random() < 0.02:
            return self.choice([None, True, "1", 1, ()])
        if kind == "list":
            return self.some(2, lambda: self.choice(NAMES))
        return self.choice(NUMBERS if kind == "number" else NAMES)

    def action(self, name):
        told = {**_CALL, RESULT: "record", TEXT: "string"}
        return t.Action(
            name,
            (t.Parameter("?amount", (t.VALUE,)),),
            t.AllOf(self.some(1, lambda: self.lenient(_CALL))),
            self.some(2, lambda: self.effect(_CALL, 2)),
            on_result=self.some(2, lambda: self.effect(told, 2, data_only=True)),
        )

    def check(self):
        return t.Check(
            f"check {self.randint(1, 2)}",
            tuple(self.sample(ACTIONS, self.randint(0, 2))),
            self.lenient(_CALL),
            self.random() < 0.1,
        )

    def rule(self):
        body = ltl.Or((self.formula(2, True), self.formula(1, True)))
        return t.Rule("rule", self.choice([ltl.Always(body), ltl.Always(body), body]), warning=self.random() < 0.1)

    def formula(self, depth, future):
        if not depth:
            did = t.Did(self.choice(ACTIONS), None, self.choice([None, self.condition(_CALL, 1)]))
            return ltl.Atom(self.choice([did, self.condition({}, 1)]))
        kind = self.choice(
            [ltl.Not, ltl.Not, ltl.Implies, ltl.Iff, *ltl.PAST_OPERATORS, *ltl.FUTURE_OPERATORS * future]
        )
        future &= kind not in ltl.PAST_OPERATORS
        return kind(*[self.formula(depth - 1, future) for _ in range(1 + issubclass(kind, ltl.Binary))])

    def effect(self, scope, depth, data_only=False):
        def inner(scope=scope):
            return tuple(self.effect(scope, depth - 1, data_only) for _ in range(self.choice([1, 1, 2])))

        def assign(fact, keys, value):
            return t.Assign(Lookup(fact, keys), value, ":=" if fact == "seen" else self.choice([":=", "+", "+", "-"]))

        makers = [
            lambda: assign("total", (), self.term("number", scope, 1)),
            lambda: assign("price", (self.term("string", scope, 0),), self.term("number", scope, 1)),
            lambda: assign(
                "seen", (self.term("string", scope, 0),), self.choice([Constant(True), self.truth(scope, 0)])
            ),
        ]
        if not data_only:
            makers += [lambda: self.choice([t.Set(_FLAG, True), t.Set(_FLAG, False), t.Increase(_LEVEL, 1)])]
        if depth:
            makers += [lambda: t.When(self.condition(scope, 1), inner())]
            makers += [lambda: t.ForEach((self.loop(scope),), inner({**scope, "?item": "string"}))]
            makers += (
                [lambda: t.OneOf((inner(), inner()))] * 2 * (self.forks and not data_only and "?item" not in scope)
            )
        return self.choice(makers)()

    def lenient(self, scope):
        return t.AnyOf(tuple(self.condition(scope, 1) for _ in range(self.randint(2, 3))))

    def condition(self, scope, depth):
        kind = self.choice([t.Holds, t.Holds, t.Holds, t.Fact, *[t.Not, t.AllOf, t.AnyOf] * depth])
        if kind is t.Holds:
            return t.Holds(self.truth(scope, depth))
        if kind is t.Fact:
            return self.choice([_FLAG, t.Compare("<", _LEVEL, 2)])
        parts = self.condition(scope, depth - 1), self.condition(scope, depth - 1)
        return t.Not(parts[0]) if kind is t.Not else kind(parts)

    def loop(self, scope):
        condition = self.truth({**scope, "?item": "string"}, 0) if self.random() < 0.4 else None
        return Loop("?item", self.term("list", scope, 0), condition)

    def truth(self, scope, depth):
        def term(kind):
            return self.term(kind, scope, depth)

        def truth(scope=scope):
            return self.truth(scope, depth - 1)

        makers = [
            lambda: apply(self.choice(["=", "!=", "<", "<=", ">", ">="]), term("number"), term("number")),
            lambda: apply(self.choice(["<=", ">"]), Lookup("total"), Constant(self.choice(NUMBERS))),
            lambda: apply(self.choice(["=", "!="]), term("string"), term("string")),
            lambda: apply("in", term("string"), term("list")),
            lambda: apply("defined", term("number")),
            lambda: self.choice([Lookup("seen", (term("string"),)), Lookup("flag")]),
        ]
        if depth:
            makers += [
                lambda: apply("not", truth()),
                lambda: apply(self.choice(["and", "or"]), truth(), truth()),
                lambda: Comprehension(
                    self.choice(["all", "any"]), truth({**scope, "?item": "string"}), (self.loop(scope),)
                ),
            ]
        return self.choice(makers)()

    def term(self, kind, scope, depth):
        def term(kind=kind, scope=scope):
            return self.term(kind, scope, max(0, depth - 1))

        makers = [lambda: Constant(self.value(kind))]
        makers += [lambda name=name: Variable(name) for name, own in scope.items() if own == kind] * 2
        makers += [lambda: apply(".", Variable(RESULT), Constant(kind))] * 3 * (RESULT in scope)
        if kind == "list":
            makers += [lambda: Keys(self.choice(["seen", "price"]))]
        if kind == "number":
            makers += [lambda: Lookup("total"), lambda: Lookup("price", (term("string"),))]
            makers += [lambda: self.choice([Lookup("level"), Count(tuple(self.sample(ACTIONS, 2)))])]
        if kind == "number" and depth:
            inner = {**scope, "?item": "string"}
            makers += [
                lambda: apply(self.choice(["+", "-", "+", "-", "/", "default"]), term(), term()),
                lambda: self.choice([Lookup("doubled", (term(),)), apply("if", self.truth(scope, 0), term(), term())]),
                lambda: apply("sum", Comprehension("list", term(kind, inner), (self.loop(scope),))),
            ]
        return self.choice(makers)()
