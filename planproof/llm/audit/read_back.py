"""A model read back step by step, for the check of meaning. It says what the model does, and ignores its comments."""

from __future__ import annotations

from collections.abc import Iterator

from kripke.expr import (
    FALSE,
    TRUE,
    Apply,
    Const,
    Define,
    Expr,
    NextValue,
    Var,
    all_of,
    const,
    negate,
    subexpressions,
    variables_in,
)
from kripke.values import BOOLEAN
from ltl.formula import atoms
from planproof.llm.audit.anatomy.stages import Move
from planproof.llm.audit.questions.folding import assuming, factors, has_value
from planproof.llm.audit.review import Review
from planproof.reports.text.trace import value_text
from smvparse.write.notation import Notation

_text = Notation({}).text


def read_back(found: Review) -> str:
    layout, start = found.layout, found.start
    shown: list[Expr] = [*atoms(found.spec), *found.model.invar]
    lines = ["At the start:", *(f"  - {fact.name} is {value_text(start[fact.name])}" for fact in layout.facts)]
    lines += [f"  - {flag.name}, which is bookkeeping, is {value_text(start[flag.name])}" for flag in layout.flags]
    for number, move in enumerate(layout.steps, 1):
        conditions = needs(found, move)
        changes = list(_changes(found, move, conditions))
        shown += [*conditions, *(value for _, value in changes)]
        lines += [f"Step {number}, which leads to {layout.sequencer.label(move.target)}:"]
        lines += [f"  - needs: {_text(each)}" for each in conditions] or ["  - needs: nothing"]
        lines += [f"  - afterwards: {_effect(*each)}" for each in changes] or ["  - afterwards: nothing changes"]
    lines += ["The run must satisfy, in LTL:", *(f"  - {_text(part)}" for part in found.spec.operands)]
    if found.model.invar:
        lines += ["No state exists but where:", *(f"  - {_text(each)}" for each in found.model.invar)]
    if defines := [node for node in subexpressions(shown) if isinstance(node, Define)]:
        meanings = dict.fromkeys(f"  - {each.name} means {_text(each.body)}" for each in defines)
        lines += ["Definitions:", *meanings]
    return "\n".join(lines)


def needs(found: Review, move: Move) -> list[Expr]:
    """The conjuncts of the condition under which the move is made and no flag is tripped. TRANS is among them."""
    layout = found.layout
    here, alarms = layout.sequencer.slices.at(move.source), set(variables_in([layout.failed]))
    updates = [
        (here.next_value(var), value) for var, value in zip(layout.sequencer.variables, move.target, strict=True)
    ]
    tripped = assuming(layout.failed, lambda node: here.next_value(node) if node in alarms else None)
    whole = all_of([*(has_value(update, value) for update, value in updates if update), negate(tripped), here.trans()])
    conditions = factors(assuming(whole, lambda node: _on_success(found, move, node)))
    return list({_text(each): each for each in conditions if not _is_frame(each)}.values())


def _changes(found: Review, move: Move, conditions: list[Expr]) -> Iterator[tuple[Var, Expr]]:
    """The next values, given that the needs are met. What a TRANS changes is said by the needs."""
    known: dict[str, Expr] = {_text(each): TRUE for each in conditions}
    known |= {_text(each.operands[0]): FALSE for each in conditions if isinstance(each, Apply) and each.operator == "!"}

    def given(node: Expr) -> Expr | None:
        return _on_success(found, move, node) or (known.get(_text(node)) if node.sort == BOOLEAN else None)

    here = found.layout.sequencer.slices.at(move.source)
    for var in move.changes:
        if (update := here.next_value(var)) and var not in variables_in([found.layout.failed]):
            yield var, assuming(update, given)


def _on_success(found: Review, move: Move, node: Expr) -> Expr | None:
    """What a node comes to if no flag has been tripped and the move is made."""
    layout = found.layout
    if isinstance(node, Var) and node in layout.flags and node in variables_in([layout.failed]):
        return const(found.start[node.name]) if node.sort == BOOLEAN else None
    if isinstance(node, NextValue):
        target: dict[Expr, Expr] = dict(zip(layout.sequencer.variables, map(const, move.target), strict=True))
        return value if isinstance(value := assuming(node.operand, target.get), Const) else None
    return None


def _is_frame(condition: Expr) -> bool:
    match condition:
        case Apply("=" | "<->", (NextValue(operand), other)):
            return operand is other
    return False


def _effect(var: Var, value: Expr) -> str:
    match value:
        case Apply("|", (condition, old)) | Apply("|", (old, condition)) if old is var:
            return f"{var.name} becomes TRUE if {_text(condition)}, and else stays as it is"
    return f"{var.name} stays as it is" if value is var else f"{var.name} becomes {_text(value)}"
