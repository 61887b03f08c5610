"""What names suggest. They only tell the model's bookkeeping from the task's facts; the checker does the rest."""

from __future__ import annotations

import re

_FAILURE = re.compile(
    r"fail\w*|err(or)?s?|invalid|illegal|violat\w+|stuck|abort\w*|halt\w*|bad|dead|blocked|broken|unmet"
)
_HEALTH = re.compile(r"ok(ay)?|valid|legal|alive|feasible|executable|applicable|good|correct|sound|success\w*")
_ENDING = re.compile(r"goals?|done|end(ed)?|final|finish\w*|complete\w*|reached|achieved|accept\w*|success\w*")
_MET = re.compile(r"met|satisfied|holds?")
_TEST = re.compile(r"pre(cond\w*)?|can|guard|enabled|possible|allowed|permitted")
_OTHER_STATUS = re.compile(r"status|verdict|result|outcome|executed|applied|met|satisfied|holds|flag")
_FILLER = re.compile(r"plan|steps?|stage|actions?|exec(ution)?|run|do|is|was|has|all|any|ever|no|not|so|far|the|[as]")
_ABOUT_A_STEP = re.compile(r"(?:step|stage|action)_?\d|^can_", re.IGNORECASE)
#: Any task may use these of the plan itself.
_ALWAYS_STATUS = {"goal", "valid", "ok"}
#: A text with one of these may have a rule that holds throughout.
_RULE_WORDS = {"never", "always", "times", "ever", "throughout", "must"}
_ACTIONS = ("action", "act", "op", "operation", "command", "cmd")
#: Likely names of the variable that sequences the steps, likeliest first.
_SEQUENCERS = ("stage", "step", "pc", "phase", "index", "idx", "time", "t", "tick", "clock", "counter", "action")


def words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def means_failure(name: object) -> bool:
    return _has(_FAILURE, name)


def means_health(name: object) -> bool:
    if means_failure(name):
        return bool({"no", "not"}.intersection(words(str(name))))
    return _has(_HEALTH, name) or (_has(_MET, name) and not means_ending(name))


def means_ending(name: object) -> bool:
    return _has(_ENDING, name)


def means_action(name: str) -> bool:
    return _plain_word(name) in _ACTIONS


def sequencer_rank(name: str) -> int | None:
    """0 for the likeliest name of a sequencer; None for an unlikely one."""
    word = _plain_word(name)
    return _SEQUENCERS.index(word) if word in _SEQUENCERS else None


class TaskWords:
    """The words of the task, against which names are read."""

    def __init__(self, text: str) -> None:
        self._words = set(words(text)) - _ALWAYS_STATUS
        self._stems = {word[:4] for word in self._words}
        self.has_rules = not self._words.isdisjoint(_RULE_WORDS)

    def is_status(self, name: str) -> bool:
        """Whether the name is about the plan's progress, like `plan_ok`, in words that the task has no use for."""
        telling = _telling(_own_words(name))
        if not telling or not all(map(_is_status_word, telling)):
            return False
        return "plan" in words(name) or not self._words.issuperset(telling)

    def is_foreign(self, name: str) -> bool:
        """Whether the name is whole words, none of which the task uses."""
        unused = [len(word) > 2 and word[:4] not in self._stems for word in _telling(words(name))]
        return all(unused) and not re.search(r"\d", name)

    def is_fact(self, name: str) -> bool:
        """Whether a constant of this name stands for a fact, and not for a conclusion that the LLM drew."""
        judges = any(_is_status_word(word) and word not in self._words for word in words(name))
        return not (judges or self.is_status(name) or self.is_foreign(name) or _ABOUT_A_STEP.search(name))


def _plain_word(name: str) -> str:
    """The name's last word, unless those before it qualify it."""
    *before, last = _own_words(name) or [""]
    plain = all(word in ("current", "cur", "curr", "next") or _FILLER.fullmatch(word) for word in before)
    return last if plain else ""


def _own_words(name: str) -> list[str]:
    """Without those of the module instance."""
    return words(name.rpartition(".")[2])


def _telling(parts: list[str]) -> list[str]:
    return [word for word in parts if not _FILLER.fullmatch(word)]


def _is_status_word(word: str) -> bool:
    return any(kind.fullmatch(word) for kind in (_FAILURE, _HEALTH, _ENDING, _TEST, _OTHER_STATUS))


def _has(kind: re.Pattern[str], name: object) -> bool:
    return any(map(kind.fullmatch, words(str(name))))
