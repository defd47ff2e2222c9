"""Finding, hashing and safely writing files."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from timt_data.errors import TimtError

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]


_UNFINISHED = ".timt-unfinished-"


def is_png(data: bytes) -> bool:
    return data.startswith(b"\x89PNG")


def as_strings(paths: Paths) -> list[str]:
    """One path or several, as a list."""
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [os.fspath(path) for path in several]


def find_files(paths: Paths) -> Iterator[tuple[Path, str]]:
    """Each file at or under `paths`, in a stable order, with its name relative to that path.

    Hidden files and folders inside a folder are passed over.
    """
    for root in (Path(path).expanduser() for path in as_strings(paths)):
        if root.is_file():
            yield root.absolute(), root.name
        elif root.is_dir():
            yield from _walk(root.absolute(), "", frozenset())
        else:
            raise TimtError(f"{root}: no such file or folder.")


def _walk(folder: Path, prefix: str, above: frozenset[Path]) -> Iterator[tuple[Path, str]]:
    real = folder.resolve()
    if real in above:  # a link back up the tree
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        name = prefix + os.fsencode(entry.name).decode(errors="replace")
        if entry.is_dir():
            yield from _walk(folder / entry.name, f"{name}/", above | {real})
        elif entry.is_file():
            yield folder / entry.name, name


def sha256_of(path: StrPath) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block ends well."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(text.encode())


@contextmanager
def new_folder(out: StrPath) -> Iterator[Path]:
    """Yield a hidden folder whose content moves into `out` only if the block ends well."""
    root = Path(out).expanduser()
    if root.exists() and (not root.is_dir() or any(root.glob("[!.]*"))):
        raise TimtError(f"{root} is not empty. Give --out a new or empty folder.")
    created = not root.exists()
    for killed in root.glob(f"{_UNFINISHED}*"):
        shutil.rmtree(killed)
    stage = root.absolute() / f"{_UNFINISHED}{uuid.uuid4().hex}"
    stage.mkdir(parents=True)
    try:
        yield stage
        for path in list(stage.iterdir()):
            path.rename(root / path.name)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        if created and not any(root.iterdir()):
            root.rmdir()


def cache_folder() -> Path:
    """`TIMT_CACHE`, or else `timt` in the user's cache folder."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("TIMT_CACHE") or home / "timt").expanduser()
