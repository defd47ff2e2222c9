"""Models named as `hf:OWNER/NAME[@REVISION]` or by a path."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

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

    repo, revision = on_hub(name)
    try:
        return Path(snapshot_download(repo, revision=revision, allow_patterns=list(files)))
    except (OSError, ValueError, httpx.HTTPError) as error:
        raise TimtError(f"{name} cannot be fetched from the Hub: {briefly(error)}") from None


def briefly(error: Exception) -> str:
    return re.sub(r"\s+", " ", str(error))[:200]
