import numpy as np

from timt_data import PageRenderer


def test_texts_far_apart_at_one_height_are_separate_lines(ocr):
    renderer = PageRenderer().changed({"page.width": 320, "page.height": 128})
    signs = renderer.render("Way out", "No entry here", "en-de")
    picture = np.hstack([signs.source.array, signs.target.array])
    assert ocr.lines(picture) == ["Way out", "No entry here"]
    assert ocr.read_page(picture) == ocr.read_line(picture) == "Way out No entry here"
