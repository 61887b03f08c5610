"""The names of a finished model, as a scope to read further specs in."""

from __future__ import annotations

import re

from kripke.build.ownership import DeclaredNames
from kripke.expr import const
from kripke.model import Model
from smvparse.elaborate.arrays import Array, Item
from smvparse.elaborate.hierarchy import Declaration, Hierarchy
from smvparse.syntax.tokens import Tokens
from smvparse.syntax.tree import Node


def hierarchy_of(model: Model) -> Hierarchy:
    """One module that declares the model's flat names, and the arrays that they add up to.

    Any name may also be written in double quotes. A variable or define hides a symbol of its name, but for that form.
    """
    hierarchy = Hierarchy(Tokens())
    items: dict[str, Item] = {var.name: var for var in model.variables}
    items.update({define.name: define for define in model.defines})
    for name, item in _with_arrays(items).items():
        declaration = hierarchy.declarations[name] = Declaration("VAR", name, 0, Node("", 0, []), hierarchy.main)
        declaration.item = hierarchy.main.known[f'"{name}"'] = item
    own_names = {name.rpartition(".")[2] for name in hierarchy.declarations}
    for symbol in DeclaredNames.of(model).symbols:
        hierarchy.main.known[f'"{symbol}"'] = const(symbol)
        if symbol not in own_names:
            hierarchy.symbols[symbol] = 0
        elif symbol not in hierarchy.declarations:
            hierarchy.main.known[symbol] = const(symbol)
    return hierarchy


def _with_arrays(scalars: dict[str, Item]) -> dict[str, Item]:
    items, latest = dict(scalars), scalars
    while latest:
        rows: dict[str, dict[int, Item]] = {}
        for name, item in latest.items():
            if element := re.fullmatch(r"(.+)\[(-?[0-9]{1,10})\]", name):
                rows.setdefault(element[1], {})[int(element[2])] = item
        latest = {
            name: Array(name, range(min(row), max(row) + 1), row.__getitem__)
            for name, row in rows.items()
            if name not in items and max(row) - min(row) + 1 == len(row)
        }
        items.update(latest)
    return items
