"""Whether every run ends, asked of the liveness engines one loop at a time.

Each fair outcome doubles their work, so twenty retries are too many for one question. But a move that no fair run makes
for ever can be left out, and that may open a cycle of the graph and rule out more moves, as in the emptiness check for
Streett automata (Emerson and Lei, 1987). Whether a fair step can recur is asked on its own cycle, from any state at
all, which is a small question. Only the moves that are left then go into the question about the whole model.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bmc.checker import Checker
from bmc.options import Options
from bmc.result import SpecResult
from kripke.deadline import check_time
from kripke.expr import FALSE, Apply, Case, Expr, Var, any_of, case, subexpressions
from kripke.model import Model, Spec
from kripke.text.limits import deep_recursion
from ltl.formula import Always, Atom, Eventually, Or
from translator.compile.control.branching import FlowSequencer
from translator.compile.control.ending import Ending
from translator.flow import FlowGraph

#: For one question about a cycle. Running out costs time, and never changes the verdict.
_SECONDS = 3.0
#: How many of a cycle's fair steps are tried before it is left to the whole question.
_TRIES = 3
_FEW_PROMISES = 4
_NO_FAIR_PATH = Spec("ltl", Eventually(Atom(FALSE)), "there is no fair path")


@deep_recursion()
def every_run_ends(model: Model, sequencer: FlowSequencer, ending: Ending, options: Options) -> SpecResult:
    """`model` is free of fairness, and no run of it goes wrong. A counterexample is a fair lasso."""
    graph, fair = sequencer.graph, {promise.move for promise in ending.promises}
    on_a_cycle = replace(options, timeout=_SECONDS, progress=None)
    pending, left, lemmas = _parts(graph, range(len(graph.moves))), list[int](), 0
    while pending:
        part = pending.pop()
        for move in [move for move in _nearest_the_exits(graph, part) if move in fair][:_TRIES]:
            check_time()
            answer = Checker(_recurring(model, sequencer, ending, part, move), on_a_cycle).check(_NO_FAIR_PATH)
            if answer.interrupted:
                return answer
            if answer.verdict == "true":
                pending += _parts(graph, [other for other in part if other != move])
                lemmas += 1
                break
        else:
            left += part
    of_lemmas = (
        f"a proof for each of {lemmas} fair steps that it is taken finitely often"
        if lemmas > 1
        else ("a proof that the fair step is taken finitely often")
    )
    if not left:
        return SpecResult(ending.spec, "true", proof=of_lemmas)
    if sum(promise.move in left for promise in ending.promises) > _FEW_PROMISES:
        # Most endless runs need no fair step, and are far easier to find without any.
        answer = _ends_among(model, sequencer, ending, [move for move in left if move not in fair], options)
        if answer.verdict != "true":
            return answer
    answer = _ends_among(model, sequencer, ending, left, options)
    return replace(answer, proof=f"{of_lemmas}, and {answer.proof}") if lemmas and answer.proof else answer


def _parts(graph: FlowGraph, moves: Sequence[int]) -> list[list[int]]:
    """A run that in the end makes only these moves makes, in the end, only those of one part."""
    while True:
        cycles = list(graph.cycles(moves))
        kept = []
        for cycle in cycles:
            restarted = {loop for move in cycle for loop in graph.moves[move].leaves}
            for number in cycle:
                move = graph.moves[number]
                if not (move.kind == "round" and graph.is_counted(move)) or move.loop in restarted:
                    kept.append(number)
        if len(kept) == sum(map(len, cycles)):
            # Threads go round their own cycles side by side.
            return [sorted(kept)] if kept and len(graph.threads) > 1 else cycles
        moves = kept


def _nearest_the_exits(graph: FlowGraph, part: Sequence[int]) -> list[int]:
    """The part's moves, those first after which it can soonest be left."""
    inside, arriving = set(part), dict[int, list[int]]()
    for move in part:
        for target in graph.moves[move].targets:
            arriving.setdefault(target, []).append(move)
    queue = [location for location in arriving if not inside.issuperset(graph.leaving[location])]
    ranked = []
    for location in queue:
        for move in arriving.pop(location, ()):
            ranked.append(move)
            queue += graph.moves[move].sources
    return ranked


def _ends_among(
    model: Model, sequencer: FlowSequencer, ending: Ending, moves: Sequence[int], options: Options
) -> SpecResult:
    """That no fair run makes, from some point on, only these moves."""
    among = set(moves)
    compassion = tuple((promise.taken, promise.shown) for promise in ending.promises if promise.move in among)
    formula = ending.spec.formula
    assert formula is not None
    if banned := [promise.taken for promise in ending.promises if promise.move not in among]:
        formula = Or((formula, Always(Eventually(Atom(any_of(dict.fromkeys(banned)))))))
    fair_model = replace(model, justice=ending.justice, compassion=compassion)
    return Checker(fair_model, options).check(ending.spec._replace(formula=formula))


def _recurring(model: Model, sequencer: FlowSequencer, ending: Ending, part: Sequence[int], move: int) -> Model:
    """Its fair paths include the tail of every fair run that stays in the part and makes the move for ever."""
    made = [sequencer.made[number] for number in part]
    never = set(sequencer.made).difference(made)
    compassion = tuple((promise.taken, promise.shown) for promise in ending.promises if promise.move == move)
    trans, justice = (any_of(made),), (sequencer.made[move], *ending.justice)
    next_values: dict[Var, Expr] = {}
    used: dict[Expr, None] = {}
    roots = [*trans, *justice, *[condition for pair in compassion for condition in pair]]
    while roots:
        found = [node for node in subexpressions(roots) if node not in used]
        used |= dict.fromkeys(found)
        changing = [node for node in found if isinstance(node, Var) and node in model.next_values]
        next_values |= {variable: _without(model.next_values[variable], never) for variable in changing}
        roots = [next_values[variable] for variable in changing]
    return Model(
        tuple(variable for variable in model.variables if variable in used),
        tuple(define for define in model.defines if define in used),
        {var: value for var, value in model.init_values.items() if var in used and var.role == "frozen"},
        next_values,
        trans=trans,
        justice=justice,
        compassion=compassion,
    )


def _without(value: Expr, never: set[Expr]) -> Expr:
    """A next value, less the branches of moves that are not made."""
    if not isinstance(value, Case):
        return value

    def is_dead(condition: Expr) -> bool:
        is_conjunction = isinstance(condition, Apply) and condition.operator == "&"
        return condition in never or (is_conjunction and not never.isdisjoint(condition.operands))

    return case([branch for branch in value.branches if not is_dead(branch[0])])
