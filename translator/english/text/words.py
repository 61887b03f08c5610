"""The few English words that the reader knows. Every other word is a name, learnt from the text."""

from __future__ import annotations

import re
import unicodedata

from translator.reading.wrapping import word_set

#: They negate, weaken, count or point elsewhere. Taking one for a name would lose its meaning.
LOGICAL = word_set("""
    and or nor not no never cannot neither either but except unless if iff whether when whenever otherwise else
    without only also both all any every each some none nothing nobody nowhere anything anybody anyone anywhere
    everything everybody everyone everywhere something somebody someone somewhere whatever whichever wherever
    my your his our ours yours hers theirs whom whoever such
    it its itself they them their this that these those which who whose another
    must should shall might could would maybe perhaps possibly probably optionally ideally preferably presumably
    usually sometimes always rarely almost hardly barely supposedly allegedly eventually previously formerly
    because although though however instead whereas etc again twice please
""")
#: Each may name a fact ("task_a before task_b") or an object, but is more often part of a clause.
VAGUE = word_set("""
    before after until till while once since provided providing assuming given then than later earlier so
    may can will was were least most more less other same first second third fourth fifth last true false
    now here there me us we you he she him her others many several few optional tbd todo already still yet too
    soon just very well away back elsewhere mine
""")
PREPOSITIONS = word_set("from to into onto on in at with of by for over under off out up down via through inside")
#: Prepositions that also make good names, as in "near room_a room_b". They are known only in a list of actions.
LINKS = word_set("""
    about above across against along among around atop behind below beneath beside between beyond near outside past
    toward towards underneath upon using within
""")
#: Between two objects, they state a rule or an identity.
RELATING = word_set("equals means implies requires needs aka alias")
#: They may compare or relate two objects, which no list of facts does for them.
COMPARING = RELATING | word_set("same equal identical different differs distinct unequal unlike isnt neq eq exists")
#: Alone in a list, each may say that there is no fact, point to other facts, or comment on them.
ASIDES = word_set("""
    na nil null void empty blank zero nought zilch nada noop no-op unchanged whatsoever anytime
    unknown unspecified undefined unclear unconfirmed unsure tba tbc fixme omitted
    ditto idem likewise above below rest opposite reverse previous following
    preconditions precondition prerequisites conditions requirements effects facts
    together alike beforehand afterwards afterward meanwhile forever today tomorrow yesterday
""")
#: In the place of an object, each stands for several, or for one that it does not name.
UNNAMED = word_set("others many several few most rest anyplace everyplace someplace likewise too latter former ones")
#: Each may take in objects that have names of their own. Nothing in the shape of such a word shows that.
COLLECTIVES = word_set("""
    cluster fleet pool farm rack group team crew staff family pair set batch lot bunch collection herd flock
    stock inventory cargo equipment network system infrastructure site region zone building destination target
""")
QUANTIFIERS = word_set("all any both each every no some other")
COPULAS = word_set("is are")
ARTICLES = word_set("a an")
#: They join the words that carry a fact's meaning.
FUNCTION = PREPOSITIONS | COPULAS | ARTICLES | word_set("the has have been top next")
#: They tell apart parameters that share a noun.
QUALIFIERS = word_set("another other first second third fourth fifth")

_PLAIN_WORD = re.compile(r"\w+(?:[-.'@+]\w+)*\+*")
_DIGITS = re.compile(r"\d+")
_SEPARATOR = re.compile(r" ?[,;] ?(?:and )?| and ")


def split_words(text: str) -> list[str]:
    """The words of a fact or a step, without single quotes around them."""
    if "'" not in text:
        return text.split()
    return [word[1:-1] if len(word) > 2 and word[0] == word[-1] == "'" else word for word in text.split()]


def split_list(text: str) -> list[str]:
    """The items of `a, b and c`. A separator with nothing beside it gives an empty item."""
    text = _from_first_item(text)
    return [] if text in ("", "none", "nothing") else _SEPARATOR.split(text)


def separators(text: str) -> list[str]:
    """What stands between the items that `split_list` gives."""
    return _SEPARATOR.findall(_from_first_item(text))


def _from_first_item(text: str) -> str:
    return text.lstrip(", ").removeprefix("and ")


def is_aside(word: str) -> bool:
    """Whether the word, as a whole item of a list, may well be no fact."""
    return word in ASIDES or word.isdigit()


def is_name(word: str) -> bool:
    """Whether the word can stand for an object, a fact or an action and mean nothing more."""
    if word in LOGICAL or word.endswith("n't"):
        return False
    if not word.isascii():
        word = "".join(letter for letter in word if not unicodedata.category(letter).startswith("M"))
    return _PLAIN_WORD.fullmatch(word) is not None


def is_plain_name(word: str) -> bool:
    """Whether the word is a name even where nothing else in the text shows that it is one."""
    return is_name(word) and word not in VAGUE and word not in FUNCTION and not word.endswith("ly")


def is_code(word: str) -> bool:
    """Whether the word is a label such as p3 or x9k2, which can be no English word for something else."""
    return any(map(str.isdigit, word)) and not word.isdigit()


def family(name: str) -> str:
    """What names that differ only in a number or a last single letter share: truck_1 and truck_2, host a and host b."""
    if len(name) > 2 and name[-2] in "_ " and name[-1].isalpha():
        name = name[:-1] + "0"
    return _DIGITS.sub("0", name)
