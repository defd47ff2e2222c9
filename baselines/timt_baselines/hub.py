"""Models named as `hf:OWNER/NAME[@REVISION]` or by a path."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from timt_data.errors import TimtError
from timt_data.files import StrPath

HUB = "hf:"
PRETRAINED_FILES = "*.json", "*.txt", "*.model", "*.safetensors"
"""Of a model of another library. None of them is a pickle."""


def located(name: StrPath, files: Sequence[str], wanted: str) -> Path:
    """Its folder or file on this machine. From the Hub, only `files` are fetched."""
    path = _downloaded(str(name), files) if str(name).startswith(HUB) else Path(name).expanduser()
    if not path.exists():
        raise TimtError(f"{name}: no such {wanted}, or {HUB}OWNER/NAME.")
    return path


def pretrained_folder(name: str) -> Path:
    return located(name, PRETRAINED_FILES, "model. Give a folder with pretrained weights")


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Around `transformers`, which would list each weight that we have no use for."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    level = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise TimtError(f"{name} did not load: {briefly(error)}") from None
    finally:
        logging.set_verbosity(level)


def on_hub(name: str) -> tuple[str, str | None]:
    """The repository and the revision."""
    repo, _, revision = name.removeprefix(HUB).partition("@")
    return repo, revision or None


def _downloaded(name: str, files: Sequence[str]) -> Path:
    import httpx
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class LateBar(tqdm):
        """Files that are here already get none."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"delay": 2})  # type: ignore[no-untyped-call]

    repo, revision = on_hub(name)
    try:
        return Path(
            snapshot_download(
                repo, revision=revision, allow_patterns=list(files), tqdm_class=LateBar
            )
        )
    except (OSError, ValueError, httpx.HTTPError) as error:
        raise TimtError(f"{name} cannot be fetched from the Hub: {briefly(error)}") from None


def briefly(error: Exception) -> str:
    return textwrap.shorten(str(error), 400, placeholder=" ...")
