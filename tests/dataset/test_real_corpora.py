import gzip

import pytest
from support import column, lines

from timt_data import PageRenderer, build_dataset, read_rows
from timt_data.ocr.error_rates import legibility
from timt_data.render.renderer import as_text

NTREX = {"ar": "arb", "he": "heb", "hi": "hin", "ja": "jpn", "ko": "kor", "ru": "rus", "th": "tha"}
NTREX |= {"vi": "vie", "zh": "zho-CN"}


def multi30k(mirror, name):
    text = gzip.decompress((mirror / f"multi30k/{name}.gz").read_bytes()).decode()
    return [" ".join(line.split()) for line in text.split("\n")[:-1]]


def test_mtit_multi30k_has_every_pair_at_one_size(mirror, tmp_path):
    manifest = build_dataset("multi30k", "de-en", tmp_path, PageRenderer("mtit-multi30k"))
    assert [counts.rows for counts in manifest.counts.values()] == [29_000, 1014, 1000]
    for split, name in (("train", "train"), ("validation", "val"), ("test", "test_2016_flickr")):
        assert column(tmp_path, "source_text", split) == multi30k(mirror, f"{name}.de")
        assert column(tmp_path, "target_text", split) == multi30k(mirror, f"{name}.en")
    assert len({row["style"]["font_size"] for row in read_rows(tmp_path, None, ["style"])}) == 1


@pytest.mark.parametrize("lang", NTREX)
def test_news_in_every_script_is_kept_and_drawn(mirror, tmp_path, lang):
    path = mirror / f"ntrex/newstest2019-ref.{NTREX[lang]}.txt"
    renderer = lines()
    for line in path.read_text("utf-8").splitlines():
        renderer.check([as_text(line, lang)], ["id"])
    build_dataset(path, lang, tmp_path, limit=150)
    for row in read_rows(tmp_path):
        spelled = "".join(word["text"] for word in row["source_words"])
        assert spelled.replace("\u200b", "") == "".join(
            row["source_text"].replace("\u200b", "").split()
        )


def test_an_independent_reader_reads_default_lines(mirror, ocr):
    pictures = [lines().render(text, "en") for text in multi30k(mirror, "val.en")[:60]]
    result = legibility([p.text for p in pictures], [ocr.read_line(p.array) for p in pictures])
    assert result.unreadable <= 0.02
    assert result.cer <= 0.02
