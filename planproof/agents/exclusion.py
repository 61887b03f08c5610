"""A lock that threads and async tasks share. `threading`'s blocks an event loop, and `asyncio`'s serves only one."""

from __future__ import annotations

from concurrent.futures import Future
from threading import Lock


class Queue:
    """Each who joins waits for the one before."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._last: Future[None] = Future()
        self._last.set_result(None)

    def join(self) -> tuple[Future[None], Future[None]]:
        """What to wait for, and what to complete on leaving."""
        own: Future[None] = Future()
        # One that is running cannot be cancelled, as a cancelled task would do to what it awaits.
        own.set_running_or_notify_cancel()
        with self._lock:
            before, self._last = self._last, own
        return before, own


class Exclusive:
    """One place in a queue, for `with` or `async with`."""

    def __init__(self, queue: Queue) -> None:
        self._queue = queue

    def __enter__(self) -> None:
        self._before, self._own = self._queue.join()
        try:
            self._before.result()
        except BaseException:
            self.__exit__()
            raise

    async def __aenter__(self) -> None:
        from asyncio import wrap_future

        self._before, self._own = self._queue.join()
        try:
            await wrap_future(self._before)
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *error: object) -> None:
        """Who gives up waiting still holds back the next, until the one before has left."""
        own = self._own
        self._before.add_done_callback(lambda _: own.set_result(None))

    async def __aexit__(self, *error: object) -> None:
        self.__exit__()
