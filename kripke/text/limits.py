"""Limits on the size of an input. Each can be raised with an environment variable, PLANPROOF_MAX_<NAME>."""

from __future__ import annotations

import gc
import os
import re
import sys
from _thread import allocate_lock
from collections.abc import Iterator
from contextlib import contextmanager

from kripke.text.diagnostics import InputError, Location

#: Name: (default, what it counts).
LIMITS = {
    "input_bytes": (64_000_000, "bytes in one input"),
    "nesting": (100_000, "levels of nesting"),
    "instances": (100_000, "module instances"),
    "array_length": (100_000, "elements in one array"),
    "variables": (1_000_000, "variables"),
    "word_width": (4_096, "bits in one word"),
    "temporal_bound": (10_000, "steps in a bounded temporal operator"),
    "expansion": (5_000_000, "terms made by expanding quantifiers, rules, modules and arrays"),
    "yaml_nodes": (2_000_000, "values in one YAML or JSON document, aliases expanded"),
    "gates": (10_000_000, "gates in a model's circuit"),
    "bdd_nodes": (20_000_000, "nodes in a model's BDDs"),
    "clauses": (10_000_000, "clauses in a formula that explain builds"),
    "memory_mb": (0, "megabytes of memory"),  # 0 leaves it to `kripke.memory`
}


def limit(name: str) -> int:
    """The limit in force."""
    setting = os.environ.get(_variable(name))
    if not setting:
        return LIMITS[name][0]
    digits = setting.strip().replace(",", "").replace("_", "")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 100):
        raise InputError.at(None, f"{_variable(name)} must be a whole number, not {setting!r}")
    return int(digits)


def over_limit(name: str, where: Location | None = None) -> InputError:
    """The error to raise once a limit is passed."""
    message = f"more than {limit(name):,} {LIMITS[name][1]}; set {_variable(name)} to raise the limit"
    return InputError.at(where, message, "limit")


def too_deep_at(text: str, tokens: re.Pattern[str]) -> int | None:
    """The offset of the first parenthesis past the limit on nesting, found before any memory is spent on parsing."""
    most, depth = limit("nesting"), 0
    if text.count("(") > most:
        for match in tokens.finditer(text):
            depth += (match[0] == "(") - (match[0] == ")")
            if depth > most:
                return match.start()
    return None


def _variable(name: str) -> str:
    return f"PLANPROOF_MAX_{name.upper()}"


_FRAMES_PER_LEVEL = 12
_recursion_lock = allocate_lock()
_saved_recursion_limits: list[int] = []


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Let a pass recurse as deeply as inputs may nest. Works as a decorator too.

    Calls from Python to Python use no C stack, so this is safe as long as the recursion never passes
    through C. Recurse with plain calls, loops and list comprehensions; never through a generator
    expression, `map`, a constructor, a property or `functools.cache`.
    """
    wanted = min(_FRAMES_PER_LEVEL * limit("nesting") + 1_000, 2**31 - 1)
    with _recursion_lock:
        _saved_recursion_limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(wanted, sys.getrecursionlimit()))
    try:
        yield
    except RecursionError:
        raise over_limit("nesting") from None
    finally:
        with _recursion_lock:
            sys.setrecursionlimit(_saved_recursion_limits.pop())


@contextmanager
def resting_collector() -> Iterator[None]:
    """For a pass that makes many objects and no garbage, where searching for cycles would take half the time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
