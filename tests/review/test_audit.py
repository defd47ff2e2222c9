import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from support import FLAT_GROUND, SENTENCES, build, lines, run, sample

from timt_data import PageRenderer, TimtError, audit_dataset
from timt_data.dataset.read import sample_rows
from timt_data.review.audit import Tally
from timt_data.review.facets import grouped

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")


def test_an_effect_that_ruins_pictures_shows_in_its_group(tmp_path):
    ruinous = {"degrade.defocus_share": 0.5, "degrade.defocus": 0.5, "font.names": "Arimo"}
    build(tmp_path, sample()[:10], renderer=lines(FLAT_GROUND | ruinous))
    result = json.loads(run("audit", tmp_path, "--json").stdout)
    clear, blurred = result["by_style"]["defocus"].values()
    assert clear["unreadable"] == 0 < clear["pictures"]
    assert blurred["unreadable"] == blurred["pictures"] == len(result["unreadable"]) > 0
    assert {"font", "font_size", "contrast"} <= result["by_style"].keys()


def test_text_outside_the_alphabet_is_not_judged(tmp_path):
    build(tmp_path / "a", [(SENTENCES["en"], "x"), ("Train to Москва", "y")])
    printed = run("audit", tmp_path / "a").stdout
    assert "Not judged: 1 pictures" in printed and "0 of 1 pictures are unreadable" in printed
    build(tmp_path / "b", [(SENTENCES["ar"], "x")])
    with pytest.raises(TimtError, match="right --pair"):
        audit_dataset(tmp_path / "b", workers=1)


@needs_tesseract
@pytest.mark.parametrize("lang", ["ar", "ru", "hi"])
def test_tesseract_reads_the_other_scripts(tmp_path, lang):
    renderer = lines(FLAT_GROUND | {"font.size": 32, "warp.wave_share": 0})
    build(tmp_path, [(SENTENCES[lang], "x")], f"{lang}-en", renderer, views=6)
    result = audit_dataset(tmp_path, workers=1)
    assert next(iter(result.by_reader)).startswith("Tesseract")
    assert result.total.pictures == 6 and result.total.unreadable <= 1


@needs_tesseract
def test_each_side_of_a_page_gets_its_reader(tmp_path):
    build(tmp_path, [(SENTENCES["ru"] * 3, SENTENCES["zh"] * 3)], "ru-zh", PageRenderer())
    result = audit_dataset(tmp_path, workers=1)
    assert len(result.by_reader) == 2 and result.total.cer < 0.03


def test_a_missing_reader_is_named_with_its_package(tmp_path, monkeypatch):
    build(tmp_path, [("Привіт", "x")], "uk-en")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(TimtError, match="apt install tesseract-ocr tesseract-ocr-ukr"):
        audit_dataset(tmp_path, workers=1)


def test_a_sample_comes_from_all_shards_without_repeats(tmp_path):
    build(tmp_path, sample(), views=4)
    rows = list(sample_rows(tmp_path, 100, columns=["id", "line"]))
    assert len({row["id"] for row in rows}) == 100
    assert rows[0]["line"] < 15 and rows[-1]["line"] > 135
    assert len(list(sample_rows(tmp_path, 9999, columns=["id"]))) == 600


@pytest.mark.parametrize("unreadable", [0, 7, 200])
def test_the_interval_is_wilsons(unreadable):
    expected = binomtest(unreadable, 200).proportion_ci(method="wilson")
    assert Tally(200, unreadable, 0).interval == pytest.approx(expected, abs=1e-4)


@given(
    st.lists(st.floats(-9, 9, width=32) | st.none(), min_size=1)
    | st.lists(st.integers(0, 99), min_size=1)
    | st.lists(st.text(max_size=2), min_size=1)
)
def test_every_value_is_in_one_group(values):
    groups = grouped(values, 4)
    assert sorted(i for members in groups.values() for i in members) == list(range(len(values)))
    assert isinstance(values[0], str) or len(groups) <= 5
