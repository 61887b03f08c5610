"""The offline reader of templated English. It reads every sentence with certainty, or says which one it cannot.

Start at `reader`. `text` cuts the input into sentences and parts. The rules then give a `language`: a domain, with
`phrases` for its facts and steps. It is learnt by `rules`, or taken from the `library`, whose files `domain_file`
reads. Last, `problem` reads the initial facts, the goal and the plan in that language.
"""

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
