"""Work spread over processes of our own, or over a caller's executor.

The standard pools give up every task when one worker dies, and cannot stop a busy worker. Here a death costs one
item, and Ctrl-C ends the workers promptly and keeps what they had finished.
"""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")

#: How a worker is told to wind up. Windows has no such signal, and there the items under way are given up.
_WIND_UP = getattr(signal, "SIGUSR1", None)
_SECONDS_TO_WIND_UP = 2.0


def in_order(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int,
    lost: Callable[[Item, str], Result],
    is_cut_short: Callable[[Result], bool] | None = None,
) -> Iterator[Result]:
    """`work(item)` for each item, on up to `jobs` processes; 0 means one for each core.

    `work`, the items and the results must pickle, and `work` is sent once to each process. What it raises is raised
    here in its turn. `lost(item, why)` stands in for the result of a process that died.

    `is_cut_short` is for `work` that answers Ctrl-C with a partial result. The items under way get to give theirs.
    """
    jobs = min(jobs or _cores(), len(items))
    if jobs <= 1:
        for item in items:
            yield (result := work(item))
            if is_cut_short is not None and is_cut_short(result):
                return
        return
    pool = _Pool(work, items, jobs, lost)
    try:
        for index in range(len(items)):
            yield pool.result(index)
    except KeyboardInterrupt:
        if is_cut_short is not None:
            pool.wind_up()
        yield from pool.finished_results()
        raise
    finally:
        pool.close()


def race(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int,
    lost: Callable[[Item, str], Result],
    wins: Callable[[Result], bool],
) -> Result:
    """The first result that `wins`, or else that of the first item. Items beyond `jobs` are left out."""
    items = items[: jobs or _cores()]
    if len(items) == 1:
        return work(items[0])
    pool = _Pool(work, items, len(items), lost)
    try:
        while True:
            result = pool.result(index := pool.next_finished())
            if index == 0 or wins(result):
                return result
    finally:
        pool.close()


def as_finished(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    executor: Executor | None,
    jobs: int,
    lost: Callable[[Item, str], Result],
) -> Generator[Result, None, None]:
    """The results as `executor` finishes them, or with none, as `in_order` gives them. Closing cancels the rest."""
    if executor is None:
        yield from in_order(work, items, jobs, lost)
        return
    from concurrent.futures import as_completed

    waiting = dict.fromkeys(executor.submit(work, item) for item in items)
    try:
        for future in as_completed(list(waiting)):
            del waiting[future]
            yield future.result()
    except Exception:
        # Those already under way are paid for, so they are kept.
        for future in [future for future in waiting if not future.cancel()]:
            if future.exception() is None:
                yield future.result()
        raise
    finally:
        for future in waiting:
            future.cancel()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Pool(Generic[Item, Result]):
    def __init__(
        self, work: Callable[[Item], Result], items: Sequence[Item], jobs: int, lost: Callable[[Item, str], Result]
    ) -> None:
        self._work, self._items, self._lost = work, items, lost
        # Windows waits on at most 63 handles.
        self._jobs = min(jobs, 60) if os.name == "nt" else jobs
        self._unsent = list(reversed(range(len(items))))
        #: Both by the connection to the worker, whose class depends on the platform.
        self._processes: dict[Any, Any] = {}
        self._busy: dict[Any, int] = {}
        self._finished: dict[int, tuple[Result, BaseException | None]] = {}

    def result(self, index: int) -> Result:
        while index not in self._finished:
            self._advance()
        result, error = self._finished.pop(index)
        if error is not None:
            raise error
        return result

    def next_finished(self) -> int:
        while not self._finished:
            self._advance()
        return min(self._finished)

    def _advance(self) -> None:
        from multiprocessing.connection import wait

        while self._unsent and len(self._processes) < self._jobs:
            self._send_next(self._start())
        # With no timeout, Windows would not deliver Ctrl-C.
        for connection in wait(list(self._busy), timeout=0.2):
            self._receive(connection)

    def wind_up(self) -> None:
        """Interrupts the work under way, and takes the results that come in time."""
        if _WIND_UP is None:
            return
        for connection in self._busy:
            if self._processes[connection].is_alive():
                os.kill(self._processes[connection].pid, _WIND_UP)
        until = monotonic() + _SECONDS_TO_WIND_UP
        for connection, index in self._busy.items():
            with suppress(EOFError, OSError):
                if connection.poll(max(0, until - monotonic())):
                    self._finished[index] = connection.recv()

    def finished_results(self) -> list[Result]:
        return [self._finished[index][0] for index in sorted(self._finished) if self._finished[index][1] is None]

    def close(self) -> None:
        for connection in list(self._processes):
            self._stop(connection)

    def _start(self) -> Any:
        import multiprocessing

        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.Process(target=_serve, args=(self._work, theirs, self._jobs), daemon=True)
        process.start()
        theirs.close()
        self._processes[ours] = process
        return ours

    def _send_next(self, connection: Any) -> None:
        index = self._busy[connection] = self._unsent.pop()
        # A worker that has died is noticed when its answer is due.
        with suppress(OSError):
            connection.send(self._items[index])

    def _receive(self, connection: Any) -> None:
        index = self._busy.pop(connection)
        try:
            self._finished[index] = connection.recv()
        except (EOFError, OSError):
            why = f"a worker process died (exit status {self._stop(connection)}), perhaps for lack of memory"
            self._finished[index] = self._lost(self._items[index], why), None
        else:
            if self._unsent:
                self._send_next(connection)

    def _stop(self, connection: Any) -> int:
        process = self._processes.pop(connection)
        process.kill()
        process.join()
        connection.close()
        return int(process.exitcode)


def _serve(work: Callable[[Item], Result], connection: Any, jobs: int) -> None:
    from threading import Thread

    from kripke.memory import prepare_for_threads, share_among

    share_among(jobs)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if _WIND_UP is not None:
        signal.signal(_WIND_UP, signal.default_int_handler)
    prepare_for_threads()
    Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            item = connection.recv()
            answer: tuple[Result | None, BaseException | None]
            try:
                answer = work(item), None
            except (Exception, KeyboardInterrupt) as error:
                answer = None, error
            connection.send(answer)


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers, and their work may have no time limit."""
    from multiprocessing import parent_process

    parent = parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
