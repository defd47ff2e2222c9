"""Reading users' image and video files, and converting their pixels."""

import io
import math
import os
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from timt_data.arrays import Pixels, Points
from timt_data.errors import TimtError
from timt_data.files import StrPath

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 100_000_000
# Named formats only: Pillow hands some others, such as PostScript, to an interpreter, and FFmpeg
# follows playlists.
_IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF")
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".flv", ".wmv")
_CONTAINERS = re.compile(
    rb"....(ftyp|moov|mdat|wide|free)|\x1a\x45\xdf\xa3|RIFF|\0\0\x01[\xb3\xba]|FLV|\x30\x26\xb2\x75",
    re.DOTALL,
)
"""How those files start."""


def as_grey(image: Pixels) -> Pixels:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def as_rgb(image: Pixels) -> Pixels:
    return cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image


def as_png(rgb: Pixels) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes()


def size_of(quad: Points) -> tuple[int, int]:
    """The width and the height of a quad (4, 2) that runs clockwise from its top left."""
    top, right, bottom, left = np.linalg.norm(np.roll(quad, -1, 0) - quad, axis=1)
    return round(float(max(top, bottom))), round(float(max(left, right)))


def upright(image: Pixels, quad: Points) -> Pixels:
    """What lies in a float32 quad, as a rectangle."""
    width, height = size_of(quad)
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    matrix = cv2.getPerspectiveTransform(quad - 0.5, corners - 0.5)
    return cv2.warpPerspective(image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


def is_image(path: StrPath) -> bool:
    """By its header. One that is too large is refused."""
    if image := _open(path):
        image.close()
    return image is not None


def is_plain_jpeg(name: str, data: bytes) -> bool:
    """By its header: in colour or grey, and with no EXIF data that could turn it."""
    image = _open(name, data)
    return bool(
        image
        and image.format == "JPEG"
        and image.mode in ("RGB", "L")
        and not image.info.keys() & {"exif", "xmp"}
    )


def read_image(path: StrPath, enough: float = math.inf, data: bytes | None = None) -> Pixels:
    """8-bit RGB, upright, and over white where it is transparent.

    A JPEG may come back smaller, but with `enough` pixels. Given `data`, `path` is only a name.
    """
    from PIL import Image, ImageOps

    image = _open(path, data)
    if image is None:
        raise _damaged(path, "it is no image")
    try:
        with image:
            shrink = min(1.0, math.sqrt(enough / (image.width * image.height)))
            image.draft(None, (math.ceil(image.width * shrink), math.ceil(image.height * shrink)))
            ImageOps.exif_transpose(image, in_place=True)
    except (OSError, SyntaxError, ValueError) as error:
        raise _damaged(path, error) from error
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16 bits to white
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _open(path: StrPath, data: bytes | None = None) -> "Image | None":
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path if data is None else io.BytesIO(data), formats=_IMAGE_FORMATS)
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise _too_large(path) from None
    except OSError as error:
        raise _damaged(path, error) from error
    if image.width * image.height > MAX_PIXELS:
        image.close()
        raise _too_large(path)
    return image


def is_video(path: StrPath) -> bool:
    return os.fspath(path).lower().endswith(VIDEO_SUFFIXES)


def video_frames(path: StrPath) -> Iterator[tuple[float, Callable[[], Pixels]]]:
    """Each frame's time in seconds, and a function that gives its RGB until the next is taken."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # silent: we name the file ourselves
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    with Path(path).open("rb") as stream:
        if not _CONTAINERS.match(stream.peek(8)):
            raise _damaged(path, "it is no video")
        capture: cv2.VideoCapture = cv2.VideoCapture(stream, cv2.CAP_FFMPEG, [])  # type: ignore[call-overload]

        def pixels() -> Pixels:
            return cv2.cvtColor(capture.retrieve()[1], cv2.COLOR_BGR2RGB)

        try:
            sides = map(capture.get, (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
            if math.prod(sides) > MAX_PIXELS:
                raise _too_large(path)
            if not capture.grab():
                raise _damaged(path, "it holds no video that FFmpeg decodes")
            while True:
                yield capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, pixels
                if not capture.grab():
                    break
        finally:
            capture.release()


def _too_large(path: StrPath) -> TimtError:
    return TimtError(f"{path} is over {MAX_PIXELS // 10**6} megapixels. Scale it down.")


def _damaged(path: StrPath, cause: object) -> TimtError:
    return TimtError(f"{path} cannot be read ({cause}). Remove or replace it.")
