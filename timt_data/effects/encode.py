"""The stored form of a picture. A JPEG's loss is itself the compression effect."""

import base64

import cv2
import numpy as np
import simplejpeg

from timt_data.arrays import Pixels
from timt_data.effects.planes import Planes, to_rgb
from timt_data.files import is_png
from timt_data.media import as_png

# Pages are mostly runs of white, which need no row filter and no search for matches.
_GREY_PNG = (
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_RLE),
)


def encode(planes: Planes, jpeg_quality: int | None) -> bytes:
    """A JPEG of that quality, or a PNG if it is None. One plane makes a grey PNG."""
    if jpeg_quality is not None:
        return bytes(simplejpeg.encode_jpeg_yuv_planes(*planes, jpeg_quality))
    if len(planes) == 1:
        return cv2.imencode(".png", planes[0], _GREY_PNG)[1].tobytes()
    return as_png(to_rgb(planes))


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
