"""What a failing step, or the goal, lacks, in the model's own names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from kripke.evaluation.evaluator import Evaluator
from kripke.expr import Define, Expr, Var, all_of, any_of, negate, next_value, variables_in
from kripke.trace import Valuation
from kripke.values import BOOLEAN, Value
from ltl.formula import Always, And, Atom, Eventually, Formula, atoms, subformulas
from planproof.llm.audit.questions.folding import factors
from planproof.llm.audit.questions.probe import agree
from planproof.llm.audit.read_back import needs
from planproof.llm.audit.review import Review
from planproof.reports.text.trace import value_text
from smvparse.write.notation import Notation

conjunct = Notation({}).conjunct


def unmet_by_step(found: Review, run: Sequence[Valuation], number: int) -> tuple[str, ...]:
    layout = found.layout
    move, state = layout.steps[number - 1], run[layout.lead + number - 1]
    ready = agree([*layout.sequencer.variables, *layout.flags], state)
    succeeds = next_value(all_of([layout.sequencer.at(move.target), negate(layout.failed)]))

    def example(condition: Expr) -> Valuation | None:
        step = found.steps.reach(ready, succeeds, condition)
        return None if step is None else step.states[-2]

    return _worded(_must_change(layout.facts, state, example), needs(found, move), state)


def unmet_by_goal(found: Review, run: Sequence[Valuation]) -> tuple[str, ...]:
    havoc, layout = found.havoc, found.layout
    so_far, state = havoc.facts_as_in(run[: layout.end]), run[layout.end]
    wrong = _must_change(layout.facts, state, lambda kept: havoc.ending(found.claims, so_far, havoc.at_end(kept)))
    # Where one of several conditions may be denied, only the search above says which way each must go.
    goals = atoms(found.claims) if _only_asks(found.claims) else ()
    parts = layout.sequencer.slices.at(layout.last_stage).parts
    return _worded(wrong, [part for goal in goals for part in factors(parts.get(goal, goal))], state)


def values_in(state: Valuation, conditions: Iterable[Expr]) -> str:
    """Of the names that the conditions are written with: a DEFINE has its own value, not its parts'."""
    evaluator, waiting, seen = Evaluator(state), list(conditions)[::-1], dict[Expr, None]()
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen[node] = None
            if not isinstance(node, Define) or node.sort == BOOLEAN:
                waiting += node.operands[::-1]
    named = [node for node in seen if isinstance(node, Var) or (isinstance(node, Define) and node.sort != BOOLEAN)]
    values = {node.name: evaluator.value(node) for node in named}
    return ", ".join(f"{name} is {value_text(each)}" for name, each in values.items() if isinstance(each, Value))


def _only_asks(formula: Formula[Expr]) -> bool:
    return all(isinstance(part, And | Eventually | Always | Atom) for part in subformulas(formula))


def _must_change(facts: Sequence[Var], state: Valuation, example: Callable[[Expr], Valuation | None]) -> list[Var]:
    """The facts that no success leaves as in `state`. `example` finds a success that meets a condition."""
    wrong = list(facts)
    while wrong and (other := example(any_of(agree([fact], state) for fact in wrong))):
        wrong = [fact for fact in wrong if other[fact.name] != state[fact.name]]
    return [] if len(wrong) == len(facts) and example(all_of([])) is None else wrong


def _worded(wrong: Sequence[Var], conditions: Iterable[Expr], state: Valuation) -> tuple[str, ...]:
    """A boolean can only be the other value. For any other fact, the model's own condition says what would do."""
    evaluator, words, told = Evaluator(state), list[str](), set[Var]()
    for condition in conditions:
        read = variables_in([condition])
        is_literal = len(read) == 1 and read[0].sort == BOOLEAN
        if read and not (is_literal or condition.reads or evaluator.value(condition)):
            words.append(f"{conjunct(condition)} ({values_in(state, [condition])})")
            told.update(read)
    for fact in wrong:
        if fact.sort != BOOLEAN and fact not in told:
            words.append(f"another value of {fact.name} than {value_text(state[fact.name])}")
    literals = ["!" * (state[fact.name] is True) + fact.name for fact in wrong if fact.sort == BOOLEAN]
    return (*literals, *words)
