"""The offline reader of templated English. It reads every sentence with certainty, or says which one it cannot."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from kripke.text.source import Source
    from translator.task import Task


def read_task(source: Source, library: Sequence[Path] = ()) -> Task:
    """Raises `Untranslatable`. `library` holds domain files, or folders of them, to try before the bundled ones."""
    from translator.english.reader import read_english

    return read_english(source, library)
