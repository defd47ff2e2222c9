"""The stored form of a picture. A JPEG's loss is itself the compression effect."""

import base64
import struct

import cv2
import numpy as np
import simplejpeg
from zlib_ng import zlib_ng

from timt_data.arrays import Pixels
from timt_data.effects.planes import Planes, to_rgb
from timt_data.files import is_png
from timt_data.media import as_png


def encode(planes: Planes, jpeg_quality: int | None) -> bytes:
    """A JPEG of that quality, or a PNG if it is None. One plane makes a grey PNG."""
    if jpeg_quality is not None:
        return bytes(simplejpeg.encode_jpeg_yuv_planes(*planes, jpeg_quality))
    if len(planes) == 1:
        return _grey_png(planes[0])
    return as_png(to_rgb(planes))


def _grey_png(plane: Pixels) -> bytes:
    """Pages are mostly runs of white, which need no row filter and no search for matches.

    zlib-ng packs runs in under half the time of the zlib inside OpenCV, alike on every processor.
    """
    packer = zlib_ng.compressobj(strategy=zlib_ng.Z_RLE)
    rows = cv2.copyMakeBorder(plane, 0, 0, 1, 0, cv2.BORDER_CONSTANT)  # each starts with filter 0
    chunks = (
        b"IHDR" + struct.pack(">IIB4x", *plane.shape[::-1], 8),
        b"IDAT" + packer.compress(rows.data) + packer.flush(),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib_ng.crc32(chunk).to_bytes(4) for chunk in chunks
    )


def data_url(data: bytes) -> str:
    return (
        f"data:image/{'png' if is_png(data) else 'jpeg'};base64,{base64.b64encode(data).decode()}"
    )


def decode(data: bytes) -> Pixels:
    """RGB or grey pixels of what `encode` made, or a ValueError."""
    if not is_png(data):
        return np.asarray(simplejpeg.decode_jpeg(data))
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYCOLOR)
    if image is None:
        raise ValueError("a broken PNG")
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
