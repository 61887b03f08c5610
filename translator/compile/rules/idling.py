"""Whether a rule minds idle steps, as a question for the model checker.

A step is idle for a rule if the rule does not name it, and it changes none of the rule's conditions. `never p` and
`G (deploy -> F announce)` do not mind such steps. `G (deploy -> X announce)` does, and so does a deadline in steps.
"""

from __future__ import annotations

from kripke.expr import FALSE, TRUE, Expr, all_of, any_of, apply, case, negate
from kripke.model import Model, Spec
from ltl.formula import Atom
from translator.compile.draft import ModelDraft
from translator.compile.rules.monitors import Bounds, Monitor
from translator.patterns import RuleFormula
from translator.task import Condition, Did


def idling_model(formula: RuleFormula) -> Model:
    """Two monitors watch any run at all, and one sleeps through its idle steps. The spec says that they agree."""
    draft = ModelDraft()
    idles = draft.variable("idles", "this step is idle", role="input")
    idled = draft.variable("idled", "the last step was idle", initial=FALSE)
    draft.next_values[idled] = idles
    atoms: dict[Condition | Did, Expr] = {}

    def atom(value: Condition | Did) -> Bounds:
        if value not in atoms:
            is_step = isinstance(value, Did)
            atoms[value] = now = draft.variable("atom", "an atom of the rule", initial=FALSE if is_step else None)
            anything = draft.variable("anything", "its value after a step that is not idle", role="input")
            draft.next_values[now] = case([(idles, FALSE if is_step else now), (TRUE, anything)])
        return atoms[value], atoms[value]

    def standing(asleep: Expr) -> tuple[Expr, Expr]:
        """Whether the rule has been broken, and whether it fails if the run ends here."""
        broken, unfulfilled = Monitor("the rule", formula, atom, asleep, draft).status
        was_lost = draft.variable("was lost", "the rule had been broken", initial=FALSE)
        was_failing = draft.variable("was failing", "the rule was broken or open", initial=FALSE)
        lost = draft.next_values[was_lost] = any_of([was_lost, all_of([negate(asleep), broken])])
        failing = draft.next_values[was_failing] = case([(asleep, was_failing), (TRUE, any_of([lost, unfulfilled]))])
        return lost, failing

    agree = all_of([apply("<->", *pair) for pair in zip(standing(FALSE), standing(idled), strict=True)])
    return draft.model((), Spec("invar", Atom(agree), "idle steps make no difference to the rule"))
