"""What timt's commands share: `--version`, and how messages and errors reach the user."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

from timt_data.errors import TimtError
from timt_data.process import KEPT_FOR_PICTURES, tune_memory
from timt_data.version import __version__


def new_app(purpose: str) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help=purpose)(_root)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"timt {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


class _StandardError(logging.Handler):
    """Looks the stream up for each message, since the progress bar swaps it while it runs."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


def run_app(app: typer.Typer, kept_memory: int = KEPT_FOR_PICTURES) -> None:
    # Nothing here multiplies large matrices, and starting a thread for each core takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # pydantic would read the metadata of every installed package, in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    tune_memory(kept_memory)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    for log in map(logging.getLogger, ("timt_data", "timt_bench", "timt_baselines")):
        log.addHandler(_StandardError())
        log.setLevel(logging.INFO)
    try:
        app()
    except (TimtError, OSError) as error:
        sys.exit(f"Error: {error}")
