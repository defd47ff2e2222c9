import os
import shutil

import numpy as np
import pytest
from support import SENTENCES, sample

from timt_data import PageRenderer
from timt_data.ocr.readers import tesseract_reader

pytestmark = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")
TEXTS = [text for text, _ in sample()[:2]]


def page_of(text, lang="en"):
    return PageRenderer().render(text, "-", f"{lang}-de").source.array


def test_a_batch_is_read_as_each_picture_is():
    pages = [page_of(TEXTS[0]), np.full((40, 90), 255, np.uint8), page_of(TEXTS[1])[:300]]
    reader = tesseract_reader("en")
    assert reader.read_many(pages, pages=True) == [TEXTS[0], "", TEXTS[1]]
    assert list(map(reader.read_page, pages)) == [TEXTS[0], "", TEXTS[1]]


def test_korean_keeps_its_own_spaces():
    reader, page = tesseract_reader("ko"), page_of(SENTENCES["ko"], "ko")
    assert reader.read_many([page], pages=True) == reader.lines(page) == [SENTENCES["ko"]]


def test_a_number_within_arabic_is_read_without_direction_marks():
    text = "وصل القطار رقم ١١ إلى المحطة"
    reader, page = tesseract_reader("ar"), page_of(text, "ar")
    assert reader.read_many([page], pages=True) == reader.lines(page) == [text]


def test_a_crash_costs_only_its_own_picture(tmp_path, monkeypatch, caplog):
    reader, noise = tesseract_reader("en"), np.random.default_rng(0).bytes(1 << 20)
    (tmp_path / "tesseract").write_text(
        f"""#!/bin/sh
        cat > {tmp_path}/given
        [ $(wc -c < {tmp_path}/given) -gt {len(noise) // 2} ] && kill -FPE $$
        exec {shutil.which("tesseract")} "$@" < {tmp_path}/given"""
    )
    (tmp_path / "tesseract").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    fatal = np.frombuffer(noise, np.uint8).reshape(1024, 1024)
    pages = [page_of(TEXTS[0]), fatal, page_of(TEXTS[1])]
    assert reader.read_many(pages, pages=True) == [TEXTS[0], "", TEXTS[1]]
    assert caplog.text.count("crashed") == 1
