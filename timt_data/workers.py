"""Running a function over many items, in this process or on all cores."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from typing import Any, Generic, Self, TypeVar

from timt_data.errors import TimtError
from timt_data.process import KEPT_FOR_PICTURES, tune_memory

Context = TypeVar("Context", covariant=True)
Item = TypeVar("Item")
Result = TypeVar("Result")

START_SECONDS = 0.5
"""About what it takes to start a worker; less work than this is done without one."""

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
"""loky takes a worker's growing caches, or its OCR models, for a leak."""
_context: Any = None


class Workers(Generic[Context]):
    """Processes that each hold a copy of `context`. They start when there is work enough.

    `kept` is how many freed bytes stay with each.
    """

    def __init__(
        self,
        context: Context,
        count: int | None = None,
        most: int = 1 << 16,
        kept: int = KEPT_FOR_PICTURES,
    ) -> None:
        if count is not None and count < 1:
            raise TimtError("--workers must be at least 1.")
        self.context = context
        self._count, self._most, self._kept = count, most, kept
        self._executor: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)

    @property
    def count(self) -> int:
        """By default, the cores that this process may use, up to `most`."""
        if self._count is None:
            from loky import cpu_count

            self._count = min(int(cpu_count()), self._most)
        return self._count

    def start(self) -> None:
        """Let the processes get ready while this one does something else."""
        if self.count > 1:
            self._started().submit(int)

    def map(
        self,
        function: Callable[[Context, Item], Result],
        items: Iterable[Item],
        patience: float = START_SECONDS,
    ) -> Iterator[Result]:
        """Results in the order of `items`, which are read only a little ahead.

        Items are done in this process until they have taken `patience` seconds.
        """
        deadline = time.monotonic() + patience
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                if time.monotonic() < deadline or self.count == 1:
                    yield function(self.context, item)
                    continue
                pending.append(self._started().submit(_call, function, item))
                while pending and (len(pending) > 4 * self.count or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor:
            raise TimtError(
                "A worker process died, perhaps for lack of memory. Run the same command again, "
                "with fewer --workers if need be."
            ) from None

    def _started(self) -> Any:
        if not self._executor:
            # loky neither forks a threaded process nor imports the caller's script again.
            from loky import ProcessPoolExecutor

            self._executor = ProcessPoolExecutor(
                self.count,
                initializer=_start,
                initargs=(self.context, os.getpid(), self._kept),
                env=_ONE_THREAD | _NO_RESTARTS,
            )
        return self._executor


def _start(context: object, parent: int, kept: int) -> None:
    global _context
    _context = context
    tune_memory(kept)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C for all
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()


def _leave_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers, so they watch for that."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _call(function: Callable[[Any, Item], Result], item: Item) -> Result:
    return function(_context, item)
