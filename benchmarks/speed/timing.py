"""Running a command on a fixed number of cores, and taking its time and memory. Linux only."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

TIMT_RENDER = Path(sys.executable).with_name("timt-render")


class Result(NamedTuple):
    seconds: float
    peak_megabytes: float
    """Resident, in the largest of its processes."""
    output: str


@cache
def _compile() -> None:
    """As pip does for a wheel. Under PYTHONDONTWRITEBYTECODE, a checkout compiles on every run."""
    for package in ("timt_data", "timt_bench", "timt_baselines"):
        compileall.compile_dir(str(files(package)), quiet=1)


def run(command: Sequence[object], cores: int = 1) -> Result:
    _compile()
    allowed = sorted(os.sched_getaffinity(0))[-cores:]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command],
            stdout=output,
            stderr=errors,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{process.args!r} failed:\n{errors.read()}")
        return Result(seconds, usage.ru_maxrss * 1024 / 1e6, output.read())


def inside(*arguments: object) -> float:
    """Images a second of some work of `in_process`, on one core."""
    return float(run([sys.executable, "-m", "benchmarks.speed.in_process", *arguments]).output)
