"""Habits from other languages that end in a syntax error, each with the way that SMV says it."""

from __future__ import annotations

import re
from collections.abc import Sequence

_TYPES = "VAR|IVAR|FROZENVAR"
_VALUES = "ASSIGN|DEFINE|INIT|INVAR|TRANS|.*SPEC"
_SPECS = ".*SPEC|"
_ANY = ".*"
_BRANCH = "each branch of a case is 'condition : value;', and the default is 'TRUE : value;'"
CADENCE = "this looks like Cadence SMV, which is another language than NuSMV's"
_SET = "a set of values is written {1, 2}, and a range 0..3"

#: The sections where a mistake occurs, its pattern, and the message. A pattern is searched for in the tokens around
#: the error, with a space between them and `@` in front of the one that does not fit. The first match is taken.
_MISTAKES = (
    (_ANY, r"^@ :(?! =)", "a keyword takes no ':'"),
    (_ANY, r"[!<>] @ =|@ ! =|- @ >|< @ - >", "an operator has no space inside: write != <= >= -> or <->"),
    (_ANY, r"@ ! in ", "SMV has no '!in'; write !(x in {1, 2})"),
    (_ANY, r"\w- > @", "'-' can be part of a name, so put a space before '->'"),
    (_ANY, r", @ [})]", "a list does not end in ','"),
    (_ANY, r"\{ @ \}", "a set or an enumeration needs at least one value"),
    (_ANY, r"\[ \w+ @ , \w+ \]", "each index has brackets of its own, as in grid[0][1]"),
    ("MODULE", r"^\w+ \(.*\) @ \{ (?!VAR)\w", f"a module has no braces; {CADENCE}"),
    ("MODULE", r"^\w+( \(.*\))? @ [{:]", "a module has no braces or ':'; it runs on to the next MODULE"),
    ("MODULE", r"\(.* \w+ @ [:;]", "parameters have no types, and ',' goes between them: MODULE cell(left, right)"),
    (_TYPES, r": @ \[", "a range type takes no brackets: write 0..3"),
    (_TYPES, r"array [^;]*@ ,", "arrays nest, as in 'array 0..1 of array 0..2 of boolean'"),
    (_TYPES, r"(boolean|\}) @ \[|array [^;]*@ (of|boolean)", "an array type is written 'array 0..3 of boolean'"),
    (_TYPES, r"\{[^}]* @ (;(?= \w+ [;}])|\w+ [,}])", "put ',' between the values; a name has no spaces"),
    (_TYPES, r": (\( )?\w+ @ ,", "an enumeration goes in braces, as in {on, off}"),
    (_TYPES, r": [^;]* @ =", "a declaration takes no value; write 'ASSIGN init(x) := value;'"),
    (_TYPES, r"(^|; )(@ boolean|\w+ @ (=|boolean|\{|\d))", "a declaration is 'name : type;'"),
    ("DEFINE", r"(^|; )\w+ @ \(", "a define takes no parameters; a MODULE does"),
    ("CONSTANTS", r"@ :?=", "CONSTANTS only lists symbols; name a value with 'DEFINE n := 3;'"),
    ("INIT", r"^\( [^()]* \) @ :=", "an assignment is written init(x) := ..., in lower case"),
    ("ASSIGN", r"(^|; )@ case", "the case goes on the right, as in 'next(x) := case c : 1; TRUE : x; esac;'"),
    ("ASSIGN", r"(^|; )(init|next) @ \w", "write the variable in parentheses, as in next(x)"),
    ("ASSIGN", r"(^|; )(init|next) \( \w+ @ ,", "each variable needs an assignment of its own"),
    ("ASSIGN", r"(^|; )(init|next) \( (@ (!|next)|\w+ @ [-+*=&|])", "only a variable stands on the left of ':='"),
    ("ASSIGN", r"(^|; )(init|next) \( [^();]* \) @ : (?!=)", "write ':=' here, not ':'"),
    ("COMPASSION", r"^@", "write both conditions in parentheses: COMPASSION (p, q)"),
    ("FAIRNESS|JUSTICE", r"^[^({]* @ ,", "each condition needs a FAIRNESS of its own"),
    ("ASSIGN", r":= (@ \[|(\( )?\w+ @ ,)", f"{_SET}; an array is assigned one element at a time"),
    ("ASSIGN", r":= (?!case )[^;?]* @ :", "'condition : value;' stands only between 'case' and 'esac'"),
    (_VALUES, r"in (@ \[|\( \w+ @ ,)", _SET),
    (_VALUES, r"\} @ ([-+*/]|mod) |[-+*/!] @ \{", "a set is no operand; apply the operator to each member"),
    (_VALUES, r"\+ \+ @ ;", "SMV has no '++'; write x + 1"),
    (_VALUES, r"\* @ \*", "SMV has no powers; write x * x"),
    (_VALUES, r"@ mod \(", "'mod' stands between its operands, as in x mod 2"),
    (_VALUES, r"\? [^:;]* @ [;)]", "'c ? a : b' needs both values"),
    (_VALUES, r"; end\w* @ ;", "a case ends in 'esac'"),
    (_VALUES, r"case \w+ @ (of|\w+ :)", "a case names no subject; write whole conditions, as in 'state = idle : ...;'"),
    (_VALUES, r"case (?![^@]*esac)(.* : )?[^;]* @ (:=|,)(?<!\) @ :=)", _BRANCH),
    (_VALUES, r"case (?![^@]*esac)(.* ; )?([^:;]* @ ;|else @)", _BRANCH),
    (_SPECS, r"^(\w+ @ :=?|NAME (\w+ )?@)", "a named spec is written 'LTLSPEC NAME safe := formula'"),
    (_SPECS, r"\b(always|globally) @", "SMV writes 'always' as G, or AG in CTL"),
    (_SPECS, r"\b(eventually|finally) @", "SMV writes 'eventually' as F, or AF in CTL"),
    (_SPECS, r"\b(forall|exists) @", "SMV has no quantifiers; join the cases with '&' or '|'"),
    (_SPECS, r"\b[FGOH] (@ <|\[ \d+ @)", "bounds are written F[0,3] p"),
    (_SPECS, r"\b[FGOH] \[ @ [^-\d]", "brackets hold only bounds, as in F[0,3] p; put a formula in parentheses"),
    (_SPECS, r"\b[AE] \[ [XFG] [^\[]*@ \]", "only until takes brackets; write AX p, AF p or AG p"),
    (_SPECS, r"@ U \(|@ \[ .*U|\b[AE]U @ \(", "until is written (p U q) in LTL, and A [ p U q ] in CTL"),
)


def common_mistake(section: str, before: Sequence[str], rest: Sequence[str]) -> str | None:
    """`before` leads up to the token that does not fit, from its section's keyword at most; `rest` starts with it."""
    context = " ".join([*before, "@", *rest])
    for sections, pattern, message in _MISTAKES:
        if re.fullmatch(sections, section) and re.search(pattern, context):
            return message
    return None
