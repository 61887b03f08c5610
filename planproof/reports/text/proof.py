"""The account of a proof that `explain` gives, as passages that the terminal and the page both show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from kripke.trace import Trace
from planproof.reports.text.style import counted
from planproof.results.explanation import InductionRound, Proofs, subscript

#: Of more rounds than these, the middle ones are left out.
_FIRST_ROUNDS, _LAST_ROUNDS = 3, 2
#: Characters for the clauses of one frame, and for the invariant.
_FRAME_ROOM, _INVARIANT_ROOM = 240, 1_500
_ADDED = " The names of the added variables are in square brackets."
_BAD_STATES = {
    "none": "A state is bad if it breaks the spec, and the claim is that no bad state is reachable.",
    "monitor": "The spec is about more than one state, so variables are added to the model that track it. A state is "
    "bad if they show a violation, and the claim is that no bad state is reachable." + _ADDED,
    "liveness": "Only an endless path can break this spec. So variables are added to the model that track the spec and "
    "remember where a loop starts. A state is bad if it closes a fair loop that breaks the spec, and the claim is that "
    "no bad state is reachable." + _ADDED,
}


class Passage(NamedTuple):
    text: str
    label: str = ""
    formulas: Sequence[str] = ()
    trace: Trace | None = None


def proof_sections(proofs: Proofs) -> dict[str, list[Passage]]:
    """The sections, by their titles."""
    claim = f"No bound is a proof, so the search is not enough. {_BAD_STATES[proofs.reduction]}"
    return {
        "From bounds to a proof": [Passage(claim)],
        "By k-induction": list(_induction(proofs)),
        "By IC3": list(_ic3(proofs)),
    }


def _induction(proofs: Proofs) -> Iterator[Passage]:
    cases = [
        "Base := Init(s₀) ∧ Trans(s₀, s₁) ∧ … ∧ Trans(sᵢ₋₁, sᵢ) ∧ Bad(sᵢ), for each i < k",
        "Step := ¬Bad(s₀) ∧ Trans(s₀, s₁) ∧ … ∧ ¬Bad(sₖ₋₁) ∧ Trans(sₖ₋₁, sₖ) ∧ Bad(sₖ)",
    ]
    yield Passage("Both must be unsatisfiable. The step has no Init, so it may start in any state.", formulas=cases)
    rounds = proofs.induction
    yield from _sampled([_induction_round(each, proofs.simple_paths) for each in rounds])
    if not (rounds and rounds[-1].step_holds):
        yield Passage(f"There is no proof by k-induction yet. It was stopped after {counted(len(rounds), 'round')}.")


def _induction_round(round: InductionRound, simple_paths: bool) -> Passage:
    k, good = round.k, counted(round.k, "good state")
    if round.step_holds:
        step = f"no path of {good}{', all different,' * simple_paths} goes on to a bad one"
        return Passage(f"The base holds, and so does the step: {step}. That proves the spec.", f"k = {k}")
    step = f"a path of {good}, which no run reaches, goes on to a bad one"
    return Passage(f"The base holds, but the step fails: {step}.", f"k = {k}", trace=round.counterexample)


def _ic3(proofs: Proofs) -> Iterator[Passage]:
    yield Passage(
        "Frame Fᵢ is a set of clauses that is true of every state within i steps of the start. A round adds clauses "
        "until the last frame has no bad state, opens a new frame, and moves each clause up as far as it holds."
    )
    rounds = [(), *proofs.frames]
    yield from _sampled([_ic3_round(number, *pair) for number, pair in enumerate(pairwise(rounds), 1)])
    if proofs.invariant is None:
        yield Passage(f"No two frames are equal yet. It was stopped after {counted(len(proofs.frames), 'round')}.")
    else:
        text = (
            "Two frames are equal, so no step leaves them. They hold at the start and have no bad state, which proves "
            "the spec. This is the inductive invariant, for states that keep the model's types and INVARs:"
        )
        yield Passage(text, formulas=[f"Inv := {_conjunction(proofs.invariant, _INVARIANT_ROOM) or 'TRUE'}"])


def _ic3_round(number: int, before: Sequence[Sequence[str]], frames: Sequence[Sequence[str]]) -> Passage:
    """Each frame is written as the next one and the clauses that it has besides."""
    lines = []
    for level, (frame, above) in enumerate(pairwise([*frames, ()]), 1):
        own = _conjunction([clause for clause in frame if clause not in above], _FRAME_ROOM)
        parts = [f"F{subscript(level + 1)}" * (level < len(frames)), own]
        lines.append(f"F{subscript(level)} = {' ∧ '.join(filter(None, parts)) or 'TRUE'}")
    new = len(set(frames[0]).difference(*before))
    sizes = ", ".join(f"{len(frame):,}" for frame in frames)
    return Passage(f"{counted(new, 'new clause')}. Clauses in each frame: {sizes}.", f"Round {number}", lines)


def _conjunction(clauses: Sequence[str], room: int) -> str:
    most = max(1, sum(length <= room for length in accumulate(map(len, clauses))))
    shown = [f"({clause})" if " ∨ " in clause else clause for clause in clauses[:most]]
    return " ∧ ".join(shown + [f"… {len(clauses) - most:,} more"] * (len(clauses) > most))


def _sampled(rounds: list[Passage]) -> list[Passage]:
    hidden = len(rounds) - _FIRST_ROUNDS - _LAST_ROUNDS
    if hidden < 2:
        return rounds
    return [*rounds[:_FIRST_ROUNDS], Passage(f"… {hidden} more rounds …"), *rounds[-_LAST_ROUNDS:]]
