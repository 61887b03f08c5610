"""The message for a syntax error: what was found, what was expected, and the mistake that most often explains it."""

from __future__ import annotations

import unicodedata
from collections.abc import Set
from itertools import takewhile

from kripke.text.diagnostics import InputError
from kripke.text.suggestions import did_you_mean, nearest
from smvparse.errors.common_mistakes import CADENCE, common_mistake
from smvparse.syntax.identifiers import RESERVED
from smvparse.syntax.tokens import SECTION_KEYWORDS, STRAY, Tokens, terminal_of

#: Spellings from other languages.
_OPERATORS = {
    "==": "=", "&&": "&", "||": "|", "<>": "!=", "/=": "!=", "~=": "!=", "=!": "!=", "=>": "->", "=<": "<=",
    "<=>": "<->", "/\\": "&", "\\/": "|", "%": "mod", "~": "!", "^": "xor", "[]": "G", "...": "..",
    "and": "&", "or": "|", "not": "!", "implies": "->", "iff": "<->", "div": "/", "xor": "xor", "mod": "mod",
    "until": "U", "¬": "!", "∧": "&", "∨": "|", "→": "->", "⇒": "->", "↔": "<->", "⇔": "<->", "≠": "!=",
    "≤": "<=", "≥": ">=", "∈": "in", "×": "*", "−": "-", "…": "..", "□": "G", "◇": "F", "◊": "F", "○": "X",
    "“": '"', "”": '"', "；": ";", "：": ":", "，": ",", "（": "(", "）": ")",
}  # fmt: skip
_COMMENT = "a comment starts with '--'"
_NO_WORD_ARRAYS = "arrays indexed by words are not supported; declare 'array 0..n of ...' and index it with [ ]"
_REMARKS = {
    "//": _COMMENT,
    "/*": "a block comment is written /-- like this --/",
    "–": f"{_COMMENT}, and a minus sign is '-'; a word processor may have changed it",
    "—": f"{_COMMENT}; a word processor may have changed it",
    "#": f"{_COMMENT}; if the file is meant for the C preprocessor, run that first",
    "'": "a symbol takes no quotes, and the next value of x is next(x)",
    "+=": "to add to a variable, write next(x) := x + 1",
    **dict.fromkeys(("READ", "WRITE", "CONSTARRAY", "typeof"), _NO_WORD_ARRAYS),
}
_KEYWORDS = {
    "LTL": "LTLSPEC", "CTL": "CTLSPEC", "INVARIANT": "INVARSPEC", "ASSERT": "INVARSPEC", "CONST": "DEFINE",
    "VARIABLES": "VAR",
}  # fmt: skip
_ENDINGS = ("end", "endmodule")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "case": "esac"}
_DECLARING = ("VAR", "IVAR", "FROZENVAR")
_ONE_FORMULA = SECTION_KEYWORDS - {*_DECLARING, "MODULE", "DEFINE", "MDEFINE", "ASSIGN", "CONSTANTS", "ISA"}
_LONGEST_SHOWN = 40
#: In tokens, before the error.
_LONGEST_CONTEXT = 60


class ErrorContext:
    """`first` is the text's first token; `expected` holds the symbols that could have stood at token `at`."""

    def __init__(self, tokens: Tokens, first: int, at: int, expected: Set[str]) -> None:
        self._tokens, self._first, self._at, self._expected = tokens, first, at, expected
        if at > first and "module" in expected:
            # On a token that fits nowhere, the parser has closed the module before it gives up.
            self._expected = {"section"}
        self._found, self._before, self._after = self._text(at), self._text(at - 1), self._text(at + 1)

    def error(self) -> InputError:
        for diagnose in (
            self._no_module,
            self._foreign_spelling,
            self._misshapen_type,
            self._misplaced_operator,
            self._reserved_word,
            self._misspelt_keyword,
            self._common_mistake,
            self._misused_name,
            self._misplaced_statement,
            self._stray_character,
            self._missing_semicolon,
            self._unclosed_bracket,
        ):
            if error := diagnose():
                return error
        return self._say(self._at, f"expected {self._wanted()}, but found {_shown(self._found)}")

    def _no_module(self) -> InputError | None:
        if self._at != self._first or "module" not in self._expected:
            return None
        if not self._found:
            return self._say(self._at, "there is no model here; one starts with 'MODULE main'")
        if self._found == "@" and self._after == "TIME_DOMAIN":
            return self._say(self._at, "timed models are nuXmv's, not NuSMV's; count time in a variable such as 0..60")
        if self._found.isidentifier() or self._found == "(":
            is_cadence = self._found == "typedef" or (self._found == "module" and "{" in self._first_heading())
            dialect = f"; {CADENCE}" if is_cadence else ""
            return self._say(self._at, f"a model starts with 'MODULE main', not with {_shown(self._found)}{dialect}")
        return None

    def _first_heading(self) -> list[str]:
        """The tokens before the first declaration's colon."""
        return list(takewhile(":".__ne__, self._tokens.texts[self._first : self._first + _LONGEST_CONTEXT]))

    def _foreign_spelling(self) -> InputError | None:
        if self._found.startswith("/--"):
            return self._say(self._at, "this comment is never closed; end it with '--/'")
        for start, length in ((-1, 2), (0, 2), (0, 1)):
            at = self._at + start
            if at < self._first or (length == 2 and not self._tokens.touches_next(at)):
                continue
            text = "".join(self._text(at + offset) for offset in range(length))
            if text in _REMARKS:
                return self._say(at, f"unexpected {_shown(text)}; {_REMARKS[text]}")
            if text == "<>" and start == 0:
                return self._say(at, "SMV has no '<>'; write 'F'")
            if text.lower() in _OPERATORS and text not in RESERVED:
                return self._say(at, f"SMV has no {_shown(text)}; write '{_OPERATORS[text.lower()]}'")
        if self._before.lower() == "not":
            return self._say(self._at - 1, f"SMV has no '{self._before}'; write '!'")
        return None

    def _misshapen_type(self) -> InputError | None:
        found, before = self._found, self._before
        if self._section() not in _DECLARING:
            return None
        if found in ("TRUE", "FALSE") and "member" in self._expected:
            return self._say(self._at, f"{found} cannot be in an enumeration; use the type 'boolean'")
        if before == "bool" and found == ";":
            return self._say(self._at - 1, "the type is called 'boolean'")
        if before == "word" and found == ";":
            return self._say(self._at, "a word needs a width, as in word[8]")
        if before == "array" and found != ":":
            fix = _NO_WORD_ARRAYS if found == "word" else "an array type is written 'array 0..3 of boolean'"
            return self._say(self._at, fix)
        if found == ".." and "'}'" in self._expected:
            return self._say(self._at, "a range type takes no braces: write 0..3, or list each value")
        for at in (self._at, self._at - 1):
            if self._text(at).isdigit() and self._text(at + 1).isidentifier() and self._tokens.touches_next(at):
                return self._say(at, "a name cannot start with a digit")
        return None

    def _misplaced_operator(self) -> InputError | None:
        found, wants_operand = self._found, "primary" in self._expected
        if found == "init" and self._after == "(" and wants_operand:
            return self._say(self._at, "init() stands only on the left of ':='; in INIT, write the variable alone")
        if self._before in ("A", "E") and found in ("(", "G", "F", "X"):
            forms = ", ".join(f"{self._before}{operator} p" for operator in "XFG")
            return self._say(self._at - 1, f"in CTL, write {forms} or {self._before} [ p U q ]")
        starts_operand = self._after == "(" or terminal_of(self._after) == "IDENTIFIER"
        if found in ("X", "F", "G") and self._before in ("=", "!=") and starts_operand:
            return self._say(self._at, f"a temporal formula cannot follow '{self._before}'; use '<->', or next()")
        return None

    def _common_mistake(self) -> InputError | None:
        start = max(self._section_start() + 1, self._at - _LONGEST_CONTEXT)
        before, rest = range(start, self._at), range(self._at, self._at + 4)
        texts = [[self._text(at)[:_LONGEST_SHOWN] for at in part] for part in (before, rest)]
        message = common_mistake(self._section(), *texts)
        return None if message is None else self._say(self._at, message)

    def _reserved_word(self) -> InputError | None:
        after_a_name = (":", ":=", ",", "}", ")", ";", "=", "!=", ".", "&", "|")
        if self._found in RESERVED and self._found != "esac":
            opens_statement = self._before in (";", "VAR", "IVAR", "FROZENVAR", "DEFINE", "ASSIGN")
            names_a_module = self._before == "MODULE" and self._found not in SECTION_KEYWORDS
            if (opens_statement and self._after in (":", ":=")) or (
                "IDENTIFIER" in self._expected and (self._after in after_a_name or names_a_module)
            ):
                return self._reserved(self._at)
        takes_an_operand = self._before in RESERVED and self._before not in ("esac", "TRUE", "FALSE", "self", "boolean")
        if takes_an_operand and self._found in after_a_name and self._before not in SECTION_KEYWORDS:
            return self._reserved(self._at - 1)
        return None

    def _reserved(self, at: int) -> InputError:
        word = self._text(at)
        return self._say(at, f"'{word}' is a reserved word and cannot be a name; rename it, say to '{word}_'")

    def _misspelt_keyword(self) -> InputError | None:
        for at in (self._at - 1, self._at):
            word = self._text(at)
            if terminal_of(word) != "IDENTIFIER":
                continue
            if word.lower() in _ENDINGS and self._text(at + 1) in ("", "MODULE"):
                return self._say(at, f"drop {_shown(word)}; a module runs on to the next MODULE")
            if word.lower() in RESERVED and at < self._at:
                return self._say(at, f"keywords are case-sensitive; write '{word.lower()}'")
            opens_line = at == self._first or self._line(at - 1) < self._line(at) or self._section() == "MODULE"
            keyword = _KEYWORDS.get(word.upper()) or nearest(word, SECTION_KEYWORDS, cutoff=0.8)
            if keyword and opens_line and self._text(at + 1) not in (":", ":=", "=", ";"):
                return self._say(at, f"{_shown(word)} is not a keyword; did you mean '{keyword}'?")
        return None

    def _misused_name(self) -> InputError | None:
        name, at = self._before, self._at - 1
        if self._found in ("W", "R") and self._after not in (":", ":="):
            fix = "(p U q) | G p" if self._found == "W" else "p V q"
            return self._say(self._at, f"SMV has no operator '{self._found}'; for p {self._found} q write {fix}")
        if terminal_of(name) != "IDENTIFIER":
            return None
        if set(name) <= set("GFX") or (len(name) % 2 == 0 and set(name[::2]) <= set("AE") and name.isupper()):
            step = 1 if set(name) <= set("GFX") else 2
            spaced = " ".join(name[index : index + step] for index in range(0, len(name), step))
            if RESERVED.issuperset(spaced.split()):
                return self._say(at, f"{_shown(name)} is read as one name; write {_shown(spaced)}")
        if name == "if":
            return self._say(at, "SMV has no 'if'; write 'c ? a : b' or 'case c : a; TRUE : b; esac'")
        if self._found == "(" and self._tokens.touches_next(at):
            functions = ("next", "init", "abs", "min", "max", "count", "toint", "bool", "extend", "resize")
            return self._say(at, f"there is no function {_shown(name)}{did_you_mean(name, functions)}")
        return None

    def _misplaced_statement(self) -> InputError | None:
        section = self._section()
        if self._found in ("init", "next") and section != "ASSIGN" and "section" in self._expected:
            return self._say(self._at, f"{self._found}(...) := belongs in an ASSIGN section; write 'ASSIGN' before it")
        if self._found == "=" and "':='" in self._expected:
            return self._say(self._at, f"write ':=' here, not '='; {section} gives a value with ':='")
        if self._found == ":" and "':='" in self._expected and self._after == "=":
            return self._say(self._at, "write ':=' with no space inside")
        if self._found == ":" and "':='" in self._expected:
            return self._say(self._at, "expected ':='; to declare a variable, write 'VAR' before it")
        if self._found == ":=" and section in _DECLARING:
            return self._say(self._at, f"{section} only declares, as 'name : type;'; give values in ASSIGN or DEFINE")
        if self._found == ":=" and section not in ("ASSIGN", "DEFINE") and "NAME" not in self._statement():
            return self._say(self._at, f"{section or 'a spec'} takes a condition; write '=', or move this to ASSIGN")
        if self._found == "," and section in _DECLARING and "':'" in self._expected:
            return self._say(self._at, "each variable needs a declaration of its own, as 'name : type;'")
        if self._found == ";" and (self._before == ";" or section == "MODULE"):
            return self._say(self._at, "one ';' too many")
        if "section" in self._expected and section == "MODULE" and self._after == ":":
            return self._say(self._at, "declarations belong in a VAR section; write 'VAR' before this")
        starts_anew = self._before == ";" or self._line(self._at - 1) < self._line(self._at)
        if "section" in self._expected and starts_anew and section in _ONE_FORMULA and self._starts_a_formula():
            return self._say(self._at, f"{section} takes one formula; write '{section}' again before the next one")
        return None

    def _starts_a_formula(self) -> bool:
        return self._found in ("(", "!") or (self._found.isidentifier() and self._found != "esac")

    def _stray_character(self) -> InputError | None:
        if terminal_of(self._found) != STRAY or len(self._found) > 1:
            return None
        name = "" if self._found.isascii() else unicodedata.name(self._found, "").lower()
        return self._say(self._at, f"unexpected character {_shown(self._found)}{f' ({name})' if name else ''}")

    def _missing_semicolon(self) -> InputError | None:
        if "';'" not in self._expected:
            return None
        if self._found == "esac":
            message = "missing ';': every branch of a case ends in one, the last too"
        elif not self._found or self._found in SECTION_KEYWORDS or self._line(self._at - 1) < self._line(self._at):
            message = f"missing ';' after {_shown(self._before)}"
        else:
            return None
        return InputError.at(self._tokens.location(self._at - 1, side=1), message, "syntax")

    def _unclosed_bracket(self) -> InputError | None:
        opened: list[int] = []
        for at in range(self._first, self._at):
            if self._text(at) in _CLOSERS:
                opened.append(at)
            elif opened and self._text(at) == _CLOSERS[self._text(opened[-1])]:
                opened.pop()
        if not opened:
            stray = self._found in _CLOSERS.values() and "primary" not in self._expected
            return self._say(self._at, f"this '{self._found}' closes nothing") if stray else None
        opener = self._text(opened[-1])
        closer = _CLOSERS[opener]
        if f"'{closer}'" not in self._expected and not (opener == "case" and self._found == ":="):
            return None
        if closer != "esac" and "','" in self._expected and self._starts_a_formula() and self._after in (",", closer):
            return self._say(self._at, f"missing ',' before {_shown(self._found)}")
        place = f"the '{opener}' on line {self._line(opened[-1])}"
        return self._say(self._at, f"expected '{closer}' to close {place}, but found {_shown(self._found)}")

    def _wanted(self) -> str:
        for symbol, words in (
            ("module", "'MODULE main'"),
            ("'..'", "a range, such as 0..7"),
            ("section", "an operator, or a keyword such as VAR, ASSIGN or LTLSPEC"),
            ("type", "a type, such as boolean, 0..7 or {on, off}"),
            ("member", "a symbol or an integer"),
            ("primary", "an expression"),
            ("IDENTIFIER", "a name"),
            ("number", "a number"),
        ):
            if symbol in self._expected:
                return words
        marks = sorted(symbol for symbol in self._expected if symbol.startswith("'"))
        return " or ".join([mark for mark in marks if mark not in ("'.'", "'['")] or marks) or "the end"

    def _section_start(self) -> int:
        earlier = range(self._at - 1, self._first - 1, -1)
        return next((at for at in earlier if self._text(at) in SECTION_KEYWORDS), self._first - 1)

    def _section(self) -> str:
        return self._text(self._section_start())

    def _statement(self) -> list[str]:
        return self._tokens.texts[self._section_start() + 1 : self._at]

    def _text(self, at: int) -> str:
        return self._tokens.texts[at] if self._first <= at < len(self._tokens.texts) else ""

    def _line(self, at: int) -> int:
        return self._tokens.location(max(at, self._first)).line

    def _say(self, at: int, message: str) -> InputError:
        if not self._text(at) and at > self._first:
            return InputError.at(self._tokens.location(at - 1, side=1), message, "syntax")
        return self._tokens.error(at, message, "syntax")


def _shown(text: str) -> str:
    if not text:
        return "the end of the text"
    return repr(text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}...")
