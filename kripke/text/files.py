"""The one way that a file is replaced."""

from __future__ import annotations

import os
import stat
from contextlib import suppress


def replace_file(path: str | os.PathLike[str], data: bytes, new_mode: int = 0o666) -> None:
    """In one step, so that neither a failure nor a second run leaves half of it. An old file keeps its mode."""
    draft = os.path.join(os.path.dirname(path), f".planproof-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, new_mode)) as file:
            with suppress(OSError):
                os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise
