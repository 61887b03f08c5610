"""Random task files whose plans branch, and their failures by brute force.

The brute force interprets the file's own lists and strings, so it shares neither the reader nor the control-flow graph.
"""

from kripke.digraph import strong_components

FACTS = ("a", "b", "c")
RULES = ("never a and b and c", "eventually b", "G (c -> X (a or b))")


def random_task(random):
    def literal():
        return random.choice(("", "not ")) + random.choice(FACTS)

    def condition():
        return f"{literal()} or {literal()}" if random.random() < 0.3 else literal()

    def effects():
        fact = random.choice(FACTS)
        outcomes = random.choice(([[fact], [f"not {fact}"]], [[fact], []], [[literal()], [literal()], []]))
        fork = {"one_of": outcomes, "fair": random.random() < 0.75}
        return random.choice(([fork], [fork], [{"when": literal(), "then": [fork]}], [literal()]))

    def step():
        return random.choice(list(actions))

    def items(depth, stops):
        listed = [item(depth, stops) for _ in range(random.choice((1, 1, 2)))]
        return listed + [{"stop": random.choice(stops)}] * (depth < 2 and random.random() < 0.08)

    def retry():
        name = step()
        return {"repeat": [name], "until": random.choice([f for f in FACTS if f"{f}'" in str(actions[name])])}

    def item(depth, stops):
        forms = ["step", "retry", "if", "while", "repeat", "choose", "wait", "agents", "graph"]
        weights = (
            [2, 2, 2, 1, 2, 1, 0.7, 2 if "plan" in stops else 0.3, 1] if depth else [5, 1.5, 0, 0, 0, 0, 0.5, 0, 0]
        )
        limit = {"at_most": random.randint(1, 3)} if random.random() < 0.4 else {}
        match random.choices(forms, weights)[0]:
            case "retry":
                return retry()
            case "if":
                return {"if": condition(), "then": items(depth - 1, stops), "else": items(0, stops)}
            case "while":
                return {"while": literal(), "do": items(depth - 1, (*stops, "loop")), **limit}
            case "repeat":
                return {"repeat": items(depth - 1, (*stops, "loop")), "until": condition(), **limit}
            case "choose":
                return {"choose": [items(depth - 1, stops), items(0, stops)]}
            case "wait":
                return {"wait": condition()} | random.choice(({}, {"then": step()}))
            case "agents":
                return {"agents": {name: items(depth - 1, ("branch",)) for name in ("left", "right")}}
            case "graph":
                return {"graph": {name: {"do": [step()], "next": edges()} for name in "xyz"}}
        return step()

    def edges():
        one, other = random.sample(["x", "y", "z", "end", "end"], 2)
        guarded = {"if": condition(), "to": one}
        return random.choice(
            ([one], [guarded, {"else": other}], [guarded, {"else": other}], [guarded, other], [guarded])
        )

    actions = {f"act{n}": {"requires": [condition()] * (random.random() < 0.1), "effects": effects()} for n in range(3)}
    open_fact, *given = random.sample(FACTS, 3)
    return {
        "facts": list(FACTS),
        "actions": actions,
        "initial": [fact for fact in given if random.random() < 0.4],
        "unknown": [open_fact] * (random.random() < 0.3),
        "goal": [condition()] * (random.random() < 0.2),
        "rules": [rule for rule in RULES if random.random() < 0.1],
        "plan": items(2, ("plan",)),
    }


def failure_kinds(task):
    """The ways in which runs fail. `endless` counts only if nothing else goes wrong."""
    kinds, edges = set(), {}
    rest = _frames(task["plan"], ())
    starts = [frozenset([*task["initial"], *row]) for row in ([], task["unknown"])]
    pending = [(facts, rest, "b" in facts) for facts in starts]
    never, eventually, then = (rule in task["rules"] for rule in RULES)
    for state in pending:
        if state in edges:
            continue
        facts, rest, has_been = state
        edges[state] = []
        if never and len(facts) == len(FACTS):
            kinds.add("rule")
            continue
        moves = list(_moves(task, facts, rest, ()))
        if not moves and rest:
            kinds.add("deadlock")
        if not rest and not all(_holds(goal, facts) for goal in task["goal"]):
            kinds.add("goal")
        if not rest and ((eventually and not has_been) or (then and "c" in facts)):
            kinds.add("rule")
        for thread, after, step in moves:
            action = task["actions"][_at(task, step)] if step else {"requires": [], "effects": []}
            if not all(_holds(need, facts) for need in action["requires"]):
                kinds.add("precondition")
                continue
            for changed, promise in _outcomes(action["effects"], facts):
                if step and then and "c" in facts and not changed & {"a", "b"}:
                    kinds.add("rule")
                    continue
                pending.append((changed, after, has_been or "b" in changed))
                edges[state].append((pending[-1], thread, promise and (step, *promise)))
    return {"endless"} if not kinds and _has_fair_cycle(edges, edges) else kinds


def _holds(condition, facts):
    return any((word[-1] in facts) != word.startswith("not") for word in condition.split(" or "))


def _outcomes(effects, facts):
    """Each set of facts that may follow. A fair outcome comes with its number, and how many there are."""
    (effect,) = effects or [{"one_of": [[]], "fair": False}]
    if isinstance(effect, str):
        yield facts - {effect[-1]} if effect.startswith("not") else facts | {effect}, None
    elif "when" in effect:
        yield from _outcomes(effect["then"] if _holds(effect["when"], facts) else [], facts)
    else:
        for number, outcome in enumerate(effect["one_of"]):
            changed = next(_outcomes(outcome, facts))[0] if outcome else facts
            yield changed, (number, len(effect["one_of"])) if effect["fair"] else None


def _at(task, path):
    item = task["plan"]
    for key in path:
        item = item[key]
    return item


def _frames(items, path):
    return tuple(("item", (*path, number), None) for number in range(len(items)))


def _moves(task, facts, frames, thread):
    """What is left to do is a stack of frames. A move is a thread, the frames after it, and perhaps a step's path."""
    if not frames:
        return
    (kind, path, more), rest = frames[0], frames[1:]
    item = _at(task, path)

    def into(*keys):
        return _frames(_at(task, (*path, *keys)), (*path, *keys))

    def node(name):
        return rest if name == "end" else (*into("graph", name, "do"), ("edges", path, name), *rest)

    def loop(body, rounds):
        return (*into(body), ("loop", path, rounds + ("at_most" in item)), *rest)

    ways = []
    if isinstance(item, str):
        yield thread, rest, path
    elif "wait" in item:
        yield from [(thread, rest, (*path, "then") if "then" in item else None)] * _holds(item["wait"], facts)
    elif kind == "agents" and any(more):
        for number, own in enumerate(more):
            for mover, after, step in _moves(task, facts, own, (path, number)):
                yield mover, ((kind, path, (*more[:number], after, *more[number + 1 :])), *rest), step
    elif "agents" in item:
        ways = [rest if more else (("agents", path, tuple(into("agents", name) for name in item["agents"])), *rest)]
    elif "if" in item:
        ways = [into("then" if _holds(item["if"], facts) else "else") + rest]
    elif "choose" in item:
        ways = [into("choose", number) + rest for number in range(len(item["choose"]))]
    elif "stop" in item:
        ways = [rest[[frame[0] for frame in rest].index("loop") + 1 :] if item["stop"] == "loop" else ()]
    elif "graph" in item:
        ways = [node(name) for name in (_open(item["graph"][more]["next"], facts) if more else ["x"])]
    elif "repeat" in item and kind == "item":
        ways = [loop("repeat", 0)]
    else:
        again = _holds(item["while"], facts) if "while" in item else not _holds(item["until"], facts)
        is_spent = (more or 0) >= item.get("at_most", 1)
        ways = [loop("do" if "while" in item else "repeat", more or 0) if again and not is_spent else rest]
    yield from ((thread, way, None) for way in ways)


def _open(edges, facts):
    plain = [edge if isinstance(edge, dict) else {"to": edge} for edge in edges]
    targets = [edge["to"] for edge in plain if "to" in edge and ("if" not in edge or _holds(edge["if"], facts))]
    return targets or [edge["else"] for edge in plain if "else" in edge]


def _has_fair_cycle(edges, every):
    """`edges` are those of `every` that are still allowed."""
    for component in map(set, strong_components(edges, lambda state: [edge[0] for edge in edges[state]])):
        inside = {state: [edge for edge in edges[state] if edge[0] in component] for state in component}
        used = [edge for own in inside.values() for edge in own]
        shown = {promise for _, _, promise in used if promise}
        unfair = {step for step, _, count in shown for n in range(count) if (step, n, count) not in shown}
        if unfair:
            kept = {state: [e for e in own if not (e[2] and e[2][0] in unfair)] for state, own in inside.items()}
            if _has_fair_cycle(kept, every):
                return True
        elif used:
            always_able = set.intersection(*[{thread for _, thread, _ in every[state]} for state in component])
            if always_able <= {thread for _, thread, _ in used}:
                return True
    return False
