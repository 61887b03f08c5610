"""Verify plans and check SMV models.

>>> import planproof
>>> planproof.check(text="MODULE main VAR on : boolean; LTLSPEC G on").verdict
'false'

The names in `__all__` are public and stable. Each is imported when it is first used.

`checking`, `plans`, `explanation` and `evaluation` each do one job: read `checking` first. They make the plain data of
`results`, which `reports` turns into text, JSON and HTML. `llm` verifies through an LLM, `cli` is the command, and
`testing` holds generators for users' own tests.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bmc.result import BoundStats, Notice
    from kripke.build.builder import ModelBuilder, explicit_model
    from kripke.build.term import Term
    from kripke.model import Model
    from kripke.text.diagnostics import Diagnostic, InputError, InternalError, PlanproofError
    from kripke.trace import Trace
    from kripke.values import Word
    from planproof.checking.result import CheckedSpec, CheckResult
    from planproof.checking.run import check
    from planproof.evaluation.batch import evaluate
    from planproof.evaluation.metrics import Evaluation
    from planproof.evaluation.planbench import read_planbench
    from planproof.explanation.result import Explanation
    from planproof.explanation.run import explain
    from planproof.notebook import view
    from planproof.plans.result import Cause, Failure, Outcome, Scenario, VerifyResult
    from planproof.plans.verification import LoadedDomain, load_domain, verify
    from planproof.version import __version__ as __version__
    from translator.llm.faults import ServiceRefused
    from translator.llm.options import LlmOptions

__all__ = [
    "BoundStats",
    "Cause",
    "CheckResult",
    "CheckedSpec",
    "Diagnostic",
    "Evaluation",
    "Explanation",
    "Failure",
    "InputError",
    "InternalError",
    "LlmOptions",
    "LoadedDomain",
    "Model",
    "ModelBuilder",
    "Notice",
    "Outcome",
    "PlanproofError",
    "Scenario",
    "ServiceRefused",
    "Term",
    "Trace",
    "VerifyResult",
    "Word",
    "check",
    "evaluate",
    "explain",
    "explicit_model",
    "load_domain",
    "read_planbench",
    "verify",
    "view",
]

_HOMES = {
    "bmc.result": ("BoundStats", "Notice"),
    "kripke.build.builder": ("ModelBuilder", "explicit_model"),
    "kripke.text.diagnostics": ("Diagnostic", "InputError", "InternalError", "PlanproofError"),
    "kripke.model": ("Model",),
    "kripke.build.term": ("Term",),
    "kripke.trace": ("Trace",),
    "kripke.values": ("Word",),
    "planproof.checking.result": ("CheckedSpec", "CheckResult"),
    "planproof.checking.run": ("check",),
    "planproof.evaluation.batch": ("evaluate",),
    "planproof.evaluation.metrics": ("Evaluation",),
    "planproof.evaluation.planbench": ("read_planbench",),
    "planproof.explanation.run": ("explain",),
    "planproof.explanation.result": ("Explanation",),
    "planproof.plans.result": ("Cause", "Failure", "Outcome", "Scenario", "VerifyResult"),
    "planproof.notebook": ("view",),
    "planproof.plans.verification": ("LoadedDomain", "load_domain", "verify"),
    "planproof.version": ("__version__",),
    "translator.llm.faults": ("ServiceRefused",),
    "translator.llm.options": ("LlmOptions",),
}

# Hidden from type checkers, so that they still report a misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(module), name)
                return globals()[name]
        raise AttributeError(f"module 'planproof' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
