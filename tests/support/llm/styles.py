"""Writes a STRIPS plan as SMV in the many styles that an LLM might choose, faithfully or with a planted fault."""

from typing import NamedTuple


class Move(NamedTuple):
    text: str
    needs: tuple[str, ...]
    adds: tuple[str, ...]
    deletes: tuple[str, ...] = ()


class Plan(NamedTuple):
    initial: frozenset[str]
    moves: tuple[Move, ...]
    goal: tuple[str, ...]

    @property
    def facts(self):
        return sorted({*self.goal, *(fact for move in self.moves for fact in move.needs + move.adds + move.deletes)})

    def failure(self):
        """By simulation: the number of the step that fails, "goal", or None."""
        state = set(self.initial)
        for number, move in enumerate(self.moves, 1):
            if not state.issuperset(move.needs):
                return number
            state = state.difference(move.deletes).union(move.adds)
        return None if state.issuperset(self.goal) else "goal"


STYLES = (
    "stall", "bare", "error", "sink", "done", "start", "ok", "failed", "odd-flag", "status", "counter", "trans",
    "implications", "one-hot", "action", "in-spec", "latch", "ctl", "constants", "derived", "eager",
)  # fmt: skip
#: These hide a failure, so they are faithful only to a plan whose every step can be taken.
FRAGILE_STYLES = ("skip", "disjuncts")
FAULTS = (
    "step-dropped", "last-dropped", "step-doubled", "unguarded", "guard-dropped", "free-start", "no-frame",
    "contradiction", "wired-true", "wired-false", "wired-variable", "negated", "no-goal", "early-goal", "bare-goal",
    "implied-goal",
)  # fmt: skip

_FLAGS = {"ok": ("ok", True), "failed": ("failed", False), "odd-flag": ("mishap", False), "eager": ("plan_ok", True)}


def write_smv(plan, style, fault=None):
    return _Writer(_spoilt(plan, fault), style, fault, plan.facts).text()


def _spoilt(plan, fault):
    moves, failure = list(plan.moves), plan.failure()
    at = failure - 1 if isinstance(failure, int) else len(moves) // 2
    if fault == "step-dropped":
        del moves[at]
    elif fault == "last-dropped":
        del moves[-1]
    elif fault == "step-doubled":
        moves.insert(at, moves[at])
    elif fault == "unguarded":
        moves = [move._replace(needs=()) for move in moves]
    elif fault == "guard-dropped":
        moves[at] = moves[at]._replace(needs=())
    return plan._replace(moves=tuple(moves))


def _all(parts):
    return " & ".join(parts) or "TRUE"


def _case(branches, otherwise):
    return "case " + "".join(f"{guard} : {value}; " for guard, value in branches) + f"TRUE : {otherwise}; esac"


def _smv(value):
    return str(value).upper()


class _Writer:
    def __init__(self, plan, style, fault, facts):
        self.plan, self.style, self.fault, self.facts = plan, style, fault, facts
        self.count = len(plan.moves)
        self.goal = _all(plan.goal)
        self.lines = ["MODULE main"]
        self.flag, self.healthy = _FLAGS.get(style, (None, None))
        self.fine = self.flag if self.healthy else f"!{self.flag}" if self.flag else "TRUE"
        if style == "status":
            self.fine = "status = running"

    def at(self, index):
        if self.style == "one-hot":
            return _all([f"step{index}_done"][: index > 0] + [f"!step{index + 1}_done"][: index < self.count])
        if self.style == "action" and index < self.count:
            return f"step = {index} & action = act{index}"
        return {"counter": f"pc = {index}", "action": f"step = {index}"}.get(self.style, f"stage = s{index}")

    def needs(self, index):
        return _all(self.plan.moves[index].needs)

    def fires(self, index):
        if self.style in ("in-spec", "eager"):
            return self.at(index)
        return _all([self.at(index), *[self.fine][: self.fine != "TRUE"], *self.plan.moves[index].needs])

    def declare(self, name, kind, first, then=None):
        self.lines.append(f"VAR {name} : {kind};")
        if first is not None:
            self.lines.append(f"ASSIGN init({name}) := {first};")
        if then is not None:
            self.lines.append(f"ASSIGN next({name}) := {then};")

    def text(self):
        relational = self.style in ("trans", "implications", "disjuncts")
        self.sequencer(relational)
        for fact in self.facts:
            self.fact(fact, relational)
        if relational:
            self.relation()
        if self.fault == "contradiction":
            self.lines.append(f"INIT {self.facts[0]} & !{self.facts[0]}")
        specs = self.specs()
        return "\n".join([*self.lines, *specs]) + "\n"

    def sequencer(self, relational):
        style, count, steps = self.style, self.count, range(self.count)
        blind = self.flag or style in ("status", "in-spec", "skip")
        moves = [(self.at(i) if blind else self.fires(i), f"s{i + 1}") for i in steps]
        names, otherwise, first = [f"s{i}" for i in range(max(count, 1) + 1)], "stage", "s0"
        if style in ("error", "sink", "done"):
            otherwise = "oops" if style == "sink" else "error"
            names.append(otherwise)
            moves.append(
                (self.at(count), f"s{count}") if style != "done" else (f"{self.at(count)} & {self.goal}", "done")
            )
        if style == "done":
            names, moves = [*names, "done"], [*moves, ("stage = done", "done")]
        if style == "start":
            names, moves, first = ["begin", *names], [("stage = begin", "s0"), *moves], "begin"
        if style == "one-hot":
            for i in steps:
                self.declare(f"step{i + 1}_done", "boolean", "FALSE", f"step{i + 1}_done | ({self.fires(i)})")
        elif style in ("counter", "action"):
            name = "pc" if style == "counter" else "step"
            self.lines.append(f"DEFINE go := {' | '.join(f'({self.fires(i)})' for i in steps) or 'FALSE'};")
            self.declare(name, f"0..{count + 3}", 0, f"go & {name} < {count} ? {name} + 1 : {name}")
        else:
            self.declare("stage", f"{{{', '.join(names)}}}", first, None if relational else _case(moves, otherwise))
        if style == "action":
            order = _case([(self.fires(i), f"act{i + 1}") for i in steps], "action")
            self.declare("action", f"{{{', '.join(f'act{i}' for i in range(count + 2))}}}", "act0", order)
        broken = [f"{self.at(i)} & !({self.needs(i)})" for i in steps]
        if self.flag:
            tripped = _case([(guard, _smv(not self.healthy)) for guard in broken], self.flag)
            self.declare(self.flag, "boolean", _smv(self.healthy), tripped)
        if style == "status":
            self.declare("status", "{running, failure}", "running", _case([(g, "failure") for g in broken], "status"))

    def effects(self, fact):
        moves = enumerate(self.plan.moves)
        return [(index, _smv(fact in move.adds)) for index, move in moves if fact in move.adds + move.deletes]

    def fact(self, fact, relational):
        first, effects = _smv(fact in self.plan.initial), self.effects(fact)
        spoilt = fact == (self.plan.moves[0].needs + self.plan.goal if self.plan.moves else self.plan.goal)[0]
        if self.fault == "free-start" and spoilt:
            first = None
        if self.style == "constants" and not effects and first and self.fault != "no-frame":
            self.lines.append(f"DEFINE {fact} := {first};")
            return
        then = _case([(self.fires(index), value) for index, value in effects], fact)
        if self.fault == "no-frame" and spoilt:
            then = _case([(self.fires(index), value) for index, value in effects], "{TRUE, FALSE}")
        self.declare(fact, "boolean", first, None if relational else then)

    def relation(self):
        framed = self.facts[self.fault == "no-frame" :]
        still = _all(["next(stage) = stage", *(f"next({fact}) = {fact}" for fact in framed)])
        branches = []
        for index in range(self.count):
            after = [f"next({fact}) = {dict(self.effects(fact)).get(index, fact)}" for fact in framed]
            branches.append((self.fires(index), _all([f"next(stage) = s{index + 1}", *after])))
        if self.style == "trans":
            self.lines.append(f"TRANS {_case(branches, still)}")
        elif self.style == "implications":
            idle = _all(f"!({guard})" for guard, _ in branches)
            self.lines += [f"TRANS ({guard}) -> ({after})" for guard, after in [*branches, (idle, still)]]
        else:
            branches.append((self.at(self.count), still))
            self.lines.append("TRANS " + " | ".join(f"({guard} & {after})" for guard, after in branches))

    def specs(self):
        end, goal = self.at(self.count), self.goal
        if self.fault == "wired-variable":
            self.declare("answer", "boolean", _smv(self.plan.failure() is not None), "answer")
        faulty = {
            "wired-true": ["DEFINE plan_valid := TRUE;", "LTLSPEC F plan_valid"],
            "wired-false": ["DEFINE plan_valid := FALSE;", f"LTLSPEC F ({end} & plan_valid)"],
            "wired-variable": [f"LTLSPEC F ({end} & answer)"],
            "negated": [f"LTLSPEC !F ({end} & {self.fine} & {goal})"],
            "no-goal": [f"LTLSPEC F ({end} & {self.fine})"],
            "early-goal": [f"LTLSPEC F ({self.at(max(self.count - 1, 0))} & {self.fine} & {goal})"],
            "bare-goal": [f"LTLSPEC F ({goal})"],
            "implied-goal": [f"LTLSPEC F ({end} -> {goal})"],
        }
        if self.fault in faulty:
            return faulty[self.fault]
        if self.style == "latch":
            self.declare("goal_reached", "boolean", "FALSE", f"goal_reached | ({goal})")
        if self.style == "derived":
            self.lines += ["VAR all_there : boolean;", f"ASSIGN all_there := {goal};"]
        return {
            "bare": [f"LTLSPEC F ({goal})"],
            "done": ["LTLSPEC F stage = done"],
            "failed": ["INVARSPEC !failed", f"LTLSPEC G ({end} -> {goal})"],
            "eager": ["LTLSPEC G plan_ok & F G (" + goal + ")"],
            "in-spec": [f"LTLSPEC G ({self.at(i)} -> {self.needs(i)})" for i in range(self.count)]
            + [f"LTLSPEC F G ({goal})"],
            "latch": [f"LTLSPEC F ({end} & goal_reached)"],
            "ctl": [f"CTLSPEC AF ({end} & {goal})"],
            "derived": [f"LTLSPEC F ({end} & all_there)"],
        }.get(self.style, [f"LTLSPEC F ({end} & {self.fine} & {goal})"])
