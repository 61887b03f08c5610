"""A plan's numbers and the order of its lines must agree, or nobody can say which was meant."""

from __future__ import annotations

from collections.abc import Hashable

OUT_OF_ORDER = "this number is lower than one before it; put the steps in order, or renumber them"
_FIRST = (1,)


class Numbering:
    """The numbered lists that are open, outermost first. Numbers may repeat, as in Markdown's `1. 1. 1.`, or jump."""

    def __init__(self) -> None:
        #: Each list's look, such as its indentation, and its latest number.
        self.lists: list[tuple[Hashable, tuple[int, ...]]] = []
        self.from_the_start = True

    def admits(self, number: tuple[int, ...], look: Hashable = None, after_title: bool = False) -> bool:
        looks = [known for known, _ in self.lists]
        if not looks:
            self.from_the_start = number[:1] <= _FIRST
            self.lists.append((look, number))
            return True
        if look in looks:
            del self.lists[looks.index(look) + 1 :]
        if number <= _FIRST and (after_title or look not in looks):
            # A list inside a list, or the next section's. After a list that began at 2, it is that list's lost start.
            self.lists[looks.index(look) if look in looks else len(looks) :] = [(look, number)]
            return self.from_the_start
        known, latest = self.lists[-1]
        self.lists[-1] = (known, number)
        return number >= latest
