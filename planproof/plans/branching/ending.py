"""Whether every run ends, asked of the liveness engines one loop at a time.

Each fair outcome doubles their work, so twenty retries are too many for one question. But a move that no fair run makes
for ever can be left out, and that may open a cycle of the graph and rule out more moves, as in the emptiness check for
Streett automata (Emerson and Lei, 1987). Whether a fair step can recur is asked on its own cycle, from any state at
all, which is a small question. Only the moves that are left then go into the question about the whole model.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from bmc.checker import Checker
from bmc.options import Options
from bmc.result import SpecResult
from kripke.deadline import check_time
from kripke.expr import FALSE, TRUE, Apply, Case, Expr, Var, all_of, any_of, case, negate, subexpressions, variable
from kripke.model import Model, Spec
from kripke.text.limits import deep_recursion
from kripke.values import BooleanDomain
from ltl.formula import Always, Atom, Eventually, Or
from translator.compile.control.branching import FlowSequencer
from translator.compile.control.ending import Ending, Promise
from translator.flow import FlowGraph

#: For one question about a cycle. Running out costs time, and never changes the verdict.
_SECONDS = 5.0
#: How many of a cycle's fair steps are tried before it is left to the whole question.
_TRIES = 3
_FEW_PROMISES = 4
#: A liveness question about a part with more moves than this is no easier than the whole one.
_SMALL_PART = 40
#: Most outcomes that end a loop do so within a few moves.
_SOON = Options("exhaustive", bound=8)
_NO_FAIR_PATH = Spec("ltl", Eventually(Atom(FALSE)), "there is no fair path")


@deep_recursion()
def every_run_ends(model: Model, sequencer: FlowSequencer, ending: Ending, options: Options) -> SpecResult:
    """`model` is free of fairness, and no run of it goes wrong. A counterexample is a fair lasso."""
    graph, fair = sequencer.graph, {promise.move for promise in ending.promises}
    pending, left, lemmas = _parts(graph, range(len(graph.moves))), list[int](), 0
    while pending:
        part = pending.pop()
        for finite, question, spec, how in _lemmas(model, sequencer, ending, part):
            check_time()
            answer = Checker(question, replace(how, timeout=_SECONDS, confirm=options.confirm)).check(spec)
            if answer.interrupted:
                return answer
            if answer.verdict == "true":
                pending += _parts(graph, [move for move in part if move not in finite])
                lemmas += 1
                break
        else:
            left += part
    of_lemmas = f"{lemmas:,} lemma{'s' * (lemmas != 1)} that a cycle is left"
    if not left:
        return SpecResult(ending.spec, "true", proof=of_lemmas if lemmas else "the limits on its loops")
    if sum(promise.move in left for promise in ending.promises) > _FEW_PROMISES:
        # Most endless runs need no fair step, and are far easier to find without any.
        answer = _ends_among(model, ending, [move for move in left if move not in fair], options)
        if answer.verdict != "true":
            return answer
    answer = _ends_among(model, ending, left, options)
    return replace(answer, proof=f"{of_lemmas}, and {answer.proof}") if lemmas and answer.proof else answer


def _lemmas(
    model: Model, sequencer: FlowSequencer, ending: Ending, part: Sequence[int]
) -> Iterator[tuple[Sequence[int], Model, Spec, Options]]:
    """Moves, and a model, spec and engine. If the spec holds, no fair run that stays in the part makes them for ever.

    The cheapest come first. Each model starts in any state, so it has the tail of every such run.
    """
    promises = [promise for promise in ending.promises if promise.move in part]
    fair = {promise.move for promise in promises}
    tried = [move for move in _nearest_the_exits(sequencer.graph, part) if move in fair][:_TRIES]
    within = partial(_within, model, sequencer, part)
    for how, move, promise in product((_SOON, Options("ic3")), tried, promises):
        if promise.move == move and not promise.is_conditional:
            yield [move], *_no_return(within, promise, sequencer), how
    if len(part) > _SMALL_PART:
        return
    for move in tried:
        own = tuple((promise.taken, promise.shown) for promise in promises if promise.move == move)
        yield [move], within((sequencer.made[move], *ending.justice), own), _NO_FAIR_PATH, Options()
    if len(fair) != 1 and len(promises) <= 2 * _FEW_PROMISES:
        every = tuple((promise.taken, promise.shown) for promise in promises)
        yield part, within(ending.justice, every), _NO_FAIR_PATH, Options()


def _no_return(within: Callable[..., Model], promise: Promise, sequencer: FlowSequencer) -> tuple[Model, Spec]:
    """That once the step has had this outcome, it is never due again. A step that recurs must have it."""
    is_due = sequencer.enabled[promise.move]
    model, begun = within(observed=(promise.shows, is_due)), variable("the outcome has been shown", BooleanDomain())
    model = replace(
        model,
        variables=(*model.variables, begun),
        init_values={**model.init_values, begun: FALSE},
        next_values={**model.next_values, begun: TRUE},
        init=(is_due,),
        trans=(*model.trans, any_of([begun, promise.shows])),
    )
    return model, Spec("invar", Atom(negate(all_of([begun, is_due]))), "the step is not due again")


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


def _ends_among(model: Model, ending: Ending, moves: Sequence[int], options: Options) -> SpecResult:
    """That no fair run makes, from some point on, only these moves."""
    among = set(moves)
    compassion = tuple((promise.taken, promise.shown) for promise in ending.promises if promise.move in among)
    formula = ending.spec.formula
    assert formula is not None
    if banned := [promise.taken for promise in ending.promises if promise.move not in among]:
        formula = Or((formula, Always(Eventually(Atom(any_of(dict.fromkeys(banned)))))))
    fair_model = replace(model, justice=ending.justice, compassion=compassion)
    return Checker(fair_model, options).check(ending.spec._replace(formula=formula))


def _within(
    model: Model,
    sequencer: FlowSequencer,
    part: Sequence[int],
    justice: tuple[Expr, ...] = (),
    compassion: tuple[tuple[Expr, Expr], ...] = (),
    observed: Sequence[Expr] = (),
) -> Model:
    """The paths, from any state, that make only the part's moves. It has just the variables that matter to them."""
    made = [sequencer.made[number] for number in part]
    never, trans = set(sequencer.made).difference(made), (any_of(made),)
    next_values: dict[Var, Expr] = {}
    used: dict[Expr, None] = {}
    roots = [*trans, *justice, *observed, *[condition for pair in compassion for condition in pair]]
    while roots:
        found = [node for node in subexpressions(roots) if node not in used]
        used |= dict.fromkeys(found)
        changing = [node for node in found if isinstance(node, Var) and node in model.next_values]
        next_values |= {var: _without(model.next_values[var], never) for var in changing}
        roots = [next_values[var] for var in changing]
    return Model(
        tuple(var for var in model.variables if var in used),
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
