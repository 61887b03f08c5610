"""Verify plans and check SMV models.

>>> import planproof
>>> planproof.check(text="MODULE main VAR on : boolean; LTLSPEC G on").verdict
'false'

The names in `__all__` are public and stable. Each is imported when it is first used.

`checking`, `plans`, `explanation` and `evaluation` each do one job: read `checking` first. They make the plain data of
`results`, which `reports` turns into text, JSON and HTML. `stepping` walks through a model, `llm` verifies through an
LLM, `agents` guards and serves running agents, `cli` is the command, and `nusmv` stands in for NuSMV's. `notebook` and
`jupyter` show things in notebooks, and `testing` holds generators for users' own tests. They share `inputs`, `files`,
`parallel` and `version`.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bmc.result import BoundStats as BoundStats
    from bmc.result import Notice as Notice
    from bmc.result import StateLabels as StateLabels
    from bmc.result import StateSpace as StateSpace
    from kripke.build.builder import ModelBuilder as ModelBuilder
    from kripke.build.builder import explicit_model as explicit_model
    from kripke.build.term import Term as Term
    from kripke.model import Model as Model
    from kripke.text.diagnostics import Diagnostic as Diagnostic
    from kripke.text.diagnostics import InputError as InputError
    from kripke.text.diagnostics import InternalError as InternalError
    from kripke.text.diagnostics import PlanproofError as PlanproofError
    from kripke.trace import Trace as Trace
    from kripke.values import Word as Word
    from planproof.agents.guard import Decision as Decision
    from planproof.agents.guard import Guard as Guard
    from planproof.checking.result import CheckedSpec as CheckedSpec
    from planproof.checking.result import CheckResult as CheckResult
    from planproof.checking.run import check as check
    from planproof.checking.run import state_space as state_space
    from planproof.evaluation.batch import evaluate as evaluate
    from planproof.evaluation.metrics import Evaluation as Evaluation
    from planproof.evaluation.planbench import read_planbench as read_planbench
    from planproof.explanation.result import Explanation as Explanation
    from planproof.explanation.run import explain as explain
    from planproof.notebook import view as view
    from planproof.plans.batch import verify_many as verify_many
    from planproof.plans.result import Cause as Cause
    from planproof.plans.result import Failure as Failure
    from planproof.plans.result import Outcome as Outcome
    from planproof.plans.result import Scenario as Scenario
    from planproof.plans.result import VerifyResult as VerifyResult
    from planproof.plans.verification import LoadedDomain as LoadedDomain
    from planproof.plans.verification import load_domain as load_domain
    from planproof.plans.verification import verify as verify
    from planproof.stepping.model import LoadedModel as LoadedModel
    from planproof.stepping.model import load_model as load_model
    from planproof.stepping.parts import Step as Step
    from planproof.version import __version__ as __version__
    from translator.failure import Event as Event
    from translator.llm.faults import ServiceRefused as ServiceRefused
    from translator.llm.options import LlmOptions as LlmOptions

_HOMES = {
    "bmc.result": ("BoundStats", "Notice", "StateLabels", "StateSpace"),
    "kripke.build.builder": ("ModelBuilder", "explicit_model"),
    "kripke.text.diagnostics": ("Diagnostic", "InputError", "InternalError", "PlanproofError"),
    "kripke.model": ("Model",),
    "kripke.build.term": ("Term",),
    "kripke.trace": ("Trace",),
    "kripke.values": ("Word",),
    "planproof.agents.guard": ("Decision", "Guard"),
    "planproof.checking.result": ("CheckedSpec", "CheckResult"),
    "planproof.checking.run": ("check", "state_space"),
    "planproof.evaluation.batch": ("evaluate",),
    "planproof.evaluation.metrics": ("Evaluation",),
    "planproof.evaluation.planbench": ("read_planbench",),
    "planproof.explanation.run": ("explain",),
    "planproof.explanation.result": ("Explanation",),
    "planproof.plans.batch": ("verify_many",),
    "planproof.plans.result": ("Cause", "Failure", "Outcome", "Scenario", "VerifyResult"),
    "planproof.notebook": ("view",),
    "planproof.plans.verification": ("LoadedDomain", "load_domain", "verify"),
    "planproof.stepping.model": ("LoadedModel", "load_model"),
    "planproof.stepping.parts": ("Step",),
    "planproof.version": ("__version__",),
    "translator.failure": ("Event",),
    "translator.llm.faults": ("ServiceRefused",),
    "translator.llm.options": ("LlmOptions",),
}

# Hidden from type checkers, so that they still report a misspelt name.
if not TYPE_CHECKING:
    __all__ = sorted(name for names in _HOMES.values() for name in names if name != "__version__")

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(module), name)
                return globals()[name]
        raise AttributeError(f"module 'planproof' has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]


def load_ipython_extension(shell: object) -> None:
    """IPython calls this for `%load_ext planproof`. Importing planproof there does as much."""
    import_module("planproof.jupyter").install(shell)


if _shell := getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)():
    load_ipython_extension(_shell)
