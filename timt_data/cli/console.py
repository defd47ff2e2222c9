"""Progress on standard error, and tables on standard output."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache

from timt_data.progress import Progress

_QUIET_SECONDS = 2


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; in a log file, a line for each tenth of a step."""
    if not sys.stderr.isatty():
        yield _lines()
        return
    with ExitStack() as stack:
        started = cache(lambda: stack.enter_context(_bars()))  # a quick command needs none
        yield lambda step, done, total: started()(step, done, total)


def _lines() -> Progress:
    began: dict[str, float] = {}
    tenths: dict[str, int] = {}

    def update(step: str, done: int, total: int | None) -> None:
        elapsed = time.monotonic() - began.setdefault(step, time.monotonic())
        if total and elapsed > _QUIET_SECONDS and tenths.get(step) != 10 * done // total:
            tenths[step] = 10 * done // total
            print(f"{step}: {done:,} of {total:,}", file=sys.stderr)

    return update


@contextmanager
def _bars() -> Iterator[Progress]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
    )
    shown: dict[str, bars.TaskID] = {}
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as display:

        def update(step: str, done: int, total: int | None) -> None:
            if step not in shown:
                for task in shown.values():
                    display.update(task, visible=False)
                shown[step] = display.add_task(step, total=total, completed=done)
            display.update(shown[step], completed=done, total=total, visible=True)

        yield update


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """The first row is the header. Numbers are set to the right."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = [str.rjust if isinstance(cell, int) else str.ljust for cell in rows[-1]]
    for row in cells:
        print(
            "  ".join(a(cell, w) for a, cell, w in zip(aligns, row, widths, strict=True)).rstrip()
        )
