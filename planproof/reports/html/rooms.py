"""A figure is laid out for three widths, and the style sheet shows the one that fits. So no script is needed."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

#: Pixels. The container queries of style.css choose among these classes.
_ROOMS = {"wide": 1040, "medium": 700, "narrow": 340}
#: The width of a character of the figures' fixed-width type.
CHARACTER = 7.4


def fitted(lay_out: Callable[[int], T]) -> list[tuple[str, T]]:
    """Each different layout, with the classes of the rooms that it serves."""
    layouts: list[tuple[str, T]] = []
    for name, room in _ROOMS.items():
        layout = lay_out(room)
        if layouts and layouts[-1][1] == layout:
            name = f"{layouts.pop()[0]} {name}"
        layouts.append((name, layout))
    return layouts
