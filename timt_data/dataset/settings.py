"""The settings of a job, down to the files and libraries that decide its bytes."""

import unicodedata
from importlib.metadata import version
from pathlib import Path

import cv2

from timt_data import config
from timt_data.dataset.job import Job
from timt_data.dataset.manifest import Settings
from timt_data.errors import TimtError
from timt_data.files import sha256_of
from timt_data.version import __version__

_LIBRARIES = ("numpy", "pillow", "pyarrow", "pyicu-wheels", "simplejpeg", "uharfbuzz", "zlib-ng")


def settings_of(job: Job) -> Settings:
    renderer = job.renderer
    fonts = {face.name: sha256_of(face.path) for face in renderer.fonts.own}
    files = {p: h for family in renderer.fonts.families for p, h in family.sha256.items()}
    fonts |= {Path(path).name: _checked(path, sha256) for path, sha256 in files.items()}
    return Settings(
        pair=str(job.pair),
        recipe=renderer.recipe.model_dump(mode="json"),
        seed=renderer.seed,
        views=job.views,
        limit=job.limit,
        holdout=dict(job.holdout),
        versions=library_versions(),
        fonts=fonts,
        backgrounds={
            # A user's own were hashed as they were found.
            photo.name: _checked(photo.path, photo.sha256) if photo.credit else photo.sha256
            for photo in renderer.photos
        },
    )


def library_versions() -> dict[str, str]:
    return {
        "timt": __version__,
        "opencv": cv2.__version__,
        "unicodedata": unicodedata.unidata_version,
        **{library: version(library) for library in _LIBRARIES},
    }


def _checked(path: str, expected: str) -> str:
    actual = sha256_of(path)
    if expected and actual != expected:
        raise TimtError(f"{path} is not the file in the catalogue. Reinstall timt's dependencies.")
    return actual


def differences(old: Settings, new: Settings) -> list[str]:
    """What changed, in words."""
    changes = []
    for key in Settings.model_fields:
        before, after = getattr(old, key), getattr(new, key)
        if key in ("fonts", "backgrounds"):  # their order decides which one a sample draws
            changes += [f"other {key}"] * (list(before.items()) != list(after.items()))
        else:
            changes += config.differences(before, after, key)
    return changes
