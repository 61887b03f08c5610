"""Exact, immutable values, and the pure functions on them. They are all that the simulator and the compiler share.

Read `kinds` (what a value is), then `functions` (the table). `conversion` makes values from text and from Python data,
`literals` reads them as people write them, `display` writes them, `text_search` matches patterns in linear time, and
`index` keeps many of them in order.
"""

from translator.values.conversion import from_json, number, to_value
from translator.values.display import show
from translator.values.functions import FUNCTIONS, SPECIAL, Function, call
from translator.values.kinds import KINDS, Answer, Record, Undefined, Unknown, Value, identity, kind_of, place
from translator.values.text_search import pattern_fault

__all__ = [
    "FUNCTIONS",
    "KINDS",
    "SPECIAL",
    "Answer",
    "Function",
    "Record",
    "Undefined",
    "Unknown",
    "Value",
    "call",
    "from_json",
    "identity",
    "kind_of",
    "number",
    "pattern_fault",
    "place",
    "show",
    "to_value",
]
