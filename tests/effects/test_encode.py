import io

import numpy as np
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from timt_data.effects.encode import decode, encode


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=300)))
def test_a_grey_png_gives_other_readers_its_pixels(plane):
    for view in (plane, plane.T, plane[::2, ::-1]):
        data = encode([view], None)
        Image.open(io.BytesIO(data)).verify()
        image = Image.open(io.BytesIO(data))
        assert image.mode == "L"
        assert np.array_equal(image, view)
        assert np.array_equal(decode(data), view)
