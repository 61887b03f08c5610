"""Which names SMV allows, and how to make one out of any words."""

from __future__ import annotations

import re
import unicodedata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kripke.model import SpecKind

#: Words that NuSMV 2.7.0 refuses as names.
RESERVED = frozenset(
    """
    MODULE VAR IVAR FROZENVAR DEFINE MDEFINE CONSTANTS ASSIGN INIT INVAR TRANS ISA FAIRNESS JUSTICE COMPASSION
    SPEC CTLSPEC LTLSPEC PSLSPEC INVARSPEC COMPUTE NAME IN MIN MAX TRUE FALSE
    A E F G H O S T U V X Y Z AX AF AG EX EF EG BU ABF ABG EBF EBG
    FUN ITYPE CONSTRAINT SIMPWFF NEXTWFF CTLWFF LTLWFF COMPWFF COMPID READ WRITE CONSTARRAY typeof
    boolean word Word array of process self case esac init next in union mod xor xnor
    abs min max count toint bool word1 signed unsigned extend resize sizeof swconst uwconst
    """.split()  # noqa: SIM905
)
#: NuSMV 2.5.4 reserves these too.
RESERVED_ONCE = frozenset({"integer", "Integer", "real", "Real", "PRED", "PREDICATES", "MIRROR"})
#: The keyword of each kind of spec.
SPEC_KEYWORDS: dict[SpecKind, str] = {
    "ltl": "LTLSPEC",
    "invar": "INVARSPEC",
    "ctl": "CTLSPEC",
    "psl": "PSLSPEC",
    "compute": "COMPUTE",
}
#: The input that says which process runs.
PROCESS_SELECTOR = "_process_selector_"

_MISLEADING = frozenset({"main", "running", "true", "false", PROCESS_SELECTOR})
_PLAIN_WORD = re.compile("[A-Za-z0-9_]+")
_LONGEST = 200
_PART = r'(?:[A-Za-z_][A-Za-z0-9_$#-]*|"[^"\n]+")'
_PATH = rf"{_PART}(?:\.{_PART}|\.[0-9]+|\[-?[0-9]+\])*"


def is_writable(name: str) -> bool:
    """Whether both NuSMV versions can declare this name, which may be a path such as `cell[2].busy`."""
    if name.isascii() and name.isidentifier():
        return name not in RESERVED and name not in RESERVED_ONCE
    if not re.fullmatch(_PATH, name):
        return False
    parts = re.findall(_PART, name)
    return RESERVED.isdisjoint(parts) and RESERVED_ONCE.isdisjoint(parts)


class NameTable:
    """Hands out SMV names, never the same one twice.

    >>> names = NameTable()
    >>> names.claim("café is open"), names.claim("cafe is open!"), names.claim("next")
    ('cafe_is_open', 'cafe_is_open_2', 'next_')
    """

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._copies: dict[str, int] = {}

    def reserve(self, name: str) -> None:
        """Keep a name that is in use elsewhere from being handed out."""
        self._taken.add(name)

    def claim(self, words: str) -> str:
        """A fresh name that reads like `words`."""
        name = stem = _stem(words)
        while name in self._taken:
            self._copies[stem] = copy = self._copies.get(stem, 1) + 1
            name = f"{stem.removesuffix('_')}_{copy}"
        self._taken.add(name)
        return name


def _stem(words: str) -> str:
    if not words.isascii():
        words = "".join(map(_ascii, unicodedata.normalize("NFKD", words.replace("ß", "ss"))))
    stem = "_".join(_PLAIN_WORD.findall(words))[:_LONGEST] or "unnamed"
    if stem[0].isdigit():
        return f"_{stem}"
    return f"{stem}_" if stem in RESERVED or stem in RESERVED_ONCE or stem in _MISLEADING else stem


def _ascii(character: str) -> str:
    """Accents are dropped, and a letter with no ASCII form is spelt by its code point."""
    if character.isascii():
        return character
    if unicodedata.combining(character):
        return ""
    return f"u{ord(character):04x}" if character.isalnum() else " "
