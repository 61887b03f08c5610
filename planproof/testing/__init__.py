"""Hypothesis strategies, and one call that tests an encoding against the reference semantics.

`encodings` is that call. It tries `tiny_cases`, then random `structures` and `formulas`, and cuts a failure down by
`shrinking`. `smv_modules` (with `smv_expressions`) makes whole SMV models, and `tasks` planning tasks. The generators
draw from `choices`.

Needs Hypothesis, which the `testing` extra installs.
"""

try:
    import hypothesis  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("planproof.testing needs Hypothesis: pip install hypothesis") from error

from bmc.encodings.encoding import Encoder, Encoding, Path, Witness
from bmc.encodings.linear import LinearEncoding
from bmc.encodings.textbook import TextbookEncoding
from ltl.semantics import holds_on_finite_trace, holds_on_lasso, witnessed_by_prefix
from planproof.testing.encodings import Coverage, EncodingFault, check_encoding
from planproof.testing.formulas import Lasso, formula_text, lassos, ltl_formulas
from planproof.testing.smv_modules import smv_models
from planproof.testing.structures import KripkeStructure, kripke_structures
from planproof.testing.tasks import planning_tasks

__all__ = [
    "Coverage",
    "Encoder",
    "Encoding",
    "EncodingFault",
    "KripkeStructure",
    "Lasso",
    "LinearEncoding",
    "Path",
    "TextbookEncoding",
    "Witness",
    "check_encoding",
    "formula_text",
    "holds_on_finite_trace",
    "holds_on_lasso",
    "kripke_structures",
    "lassos",
    "ltl_formulas",
    "planning_tasks",
    "smv_models",
    "witnessed_by_prefix",
]
