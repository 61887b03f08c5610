"""One small domain, as English that the offline reader understands and as STRIPS plans."""

from tests.support.llm.styles import Move, Plan, write_smv

RULES = """\
Here are the actions I can do

Edit module_a.
Compile module_a.
Test module_a.
Deploy module_a host_b.

I have the following restrictions on my actions:
To perform edit action, the following facts need to be true: source module_a
Once edit is performed the following facts will be true: tidy module_a
Once edit is performed the following facts will be false: built module_a, and tested module_a
To perform compile action, the following facts need to be true: source module_a
Once compile is performed the following facts will be true: built module_a
To perform test action, the following facts need to be true: built module_a
Once test is performed the following facts will be true: tested module_a
To perform deploy action, the following facts need to be true: built module_a, tested module_a, and idle host_b
Once deploy is performed the following facts will be true: runs host_b module_a
Once deploy is performed the following facts will be false: idle host_b
"""
_MOVES = {
    "edit": Move("edit api", ("source_api",), ("tidy_api",), ("built_api", "tested_api")),
    "compile": Move("compile api", ("source_api",), ("built_api",)),
    "test": Move("test api", ("built_api",), ("tested_api",)),
    "deploy": Move("deploy api prod", ("built_api", "tested_api", "idle_prod"), ("runs_prod_api",), ("idle_prod",)),
}


def release(steps, goal=("tested_api", "runs_prod_api")):
    return Plan(frozenset({"source_api", "idle_prod"}), tuple(_MOVES[name] for name in steps.split()), goal)


PLANS = {
    "valid": release("compile test deploy"),
    "valid-with-spare-step": release("compile test deploy compile"),
    "valid-in-one": release("compile", goal=("built_api",)),
    "untested": release("compile deploy test"),
    "fails-after-goal": release("compile test deploy deploy"),
    "goal-undone": release("compile test deploy edit"),
    "goal-missed": release("edit compile test"),
}
VALID, INVALID = PLANS["valid"], PLANS["untested"]


def english(plan):
    goal = " and ".join(fact.replace("_", " ") for fact in plan.goal)
    steps = "".join(f"{move.text}\n" for move in plan.moves)
    return (
        f"{RULES}\n[STATEMENT]\nAs initial conditions I have that, source api and idle prod.\n"
        f"My goal is to have that {goal}.\nMy plan is as follows:\n\n[PLAN]\n{steps}[PLAN END]\n"
    )


def reply(plan, style="error", fault=None):
    return f"Here is the model.\n\n```smv\n{write_smv(plan, style, fault)}```\n"
