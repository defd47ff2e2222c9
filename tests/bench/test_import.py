import io
import json

import datasets
import numpy as np
import pytest
from PIL import Image
from support import (
    bench,
    build,
    column,
    lines,
    rejected,
    sample,
    write_lines,
    write_records,
    write_subtitles,
    write_video,
)

from timt_bench import References, import_lmdb, import_table, import_video, score
from timt_data import TimtError, export_datasets, preview_dataset, read_rows, verify_dataset

PAIRS = sample()[:4]


def images_of(folder):
    return [Image.open(io.BytesIO(image["bytes"])) for image in column(folder, "source_image")]


@pytest.fixture
def photos(tmp_path):
    for number, (text, _) in enumerate(PAIRS):
        (tmp_path / f"{number}.jpg").write_bytes(lines().render(text).encoded)
    return tmp_path


def test_a_table_becomes_a_dataset_that_loads_verifies_and_scores(photos):
    rows = [f"{n}.jpg\t{de}\t{en}\tnote" for n, (en, de) in enumerate(PAIRS)]
    table = write_lines(
        photos / "labels.tsv", ["Image\tGerman\tEN\tRemark", *rows, "0.jpg\t\tNo translation\t"]
    )
    result = bench("import", "table", table, "--pair", "en-de", "--out", photos / "set")
    assert result.stdout.splitlines()[1].split() == ["test", "5", "4", "1", "0", "4"], result.stderr
    assert rejected(photos / "set")[0]["reason"] == "empty: the target"
    assert verify_dataset(photos / "set") == []
    assert column(photos / "set", "source_image")[2]["bytes"] == (photos / "2.jpg").read_bytes()
    row = datasets.load_dataset(str(photos / "set"))["test"][1]
    assert (row["source_text"], row["target_text"], row["style"], row["source_words"]) == (
        *PAIRS[1],
        None,
        None,
    )
    outputs = write_lines(photos / "outputs.txt", [de for _, de in PAIRS])
    scored = json.loads(bench("score", outputs, "--dataset", photos / "set", "--json").stdout)
    assert scored["metrics"]["chrf"]["score"] == 100
    assert PAIRS[1][1] in preview_dataset(photos / "set", photos / "p.html").page.read_text("utf-8")
    assert export_datasets(photos / "set", "webdataset", photos / "tar") == {"test": 4}


def test_other_tables_give_the_same_rows(photos):
    rows = [(f"{n}.jpg", en, de) for n, (en, de) in enumerate(PAIRS)]
    write_records(
        photos / "a.jsonl", [dict(zip(("file_name", "en", "de"), r, strict=True)) for r in rows]
    )
    write_lines(photos / "b.csv", ["My set;;", "file;transcript;translation", *map(";".join, rows)])
    write_lines(photos / "elsewhere/c.tsv", map("\t".join, rows))
    import_table(photos / "a.jsonl", "en-de", photos / "a")
    import_table(photos / "b.csv", "en-de", photos / "b")
    with pytest.raises(TimtError, match="--columns IMAGE,SOURCE,TARGET"):
        import_table(photos / "elsewhere/c.tsv", "en-de", photos / "c")
    import_table(photos / "elsewhere/c.tsv", "en-de", photos / "c", images=photos, columns="123")
    assert (
        list(read_rows(photos / "a"))
        == list(read_rows(photos / "b"))
        == list(read_rows(photos / "c"))
    )


def test_a_set_without_transcripts_scores_translations_alone(photos):
    import_table(
        write_lines(photos / "a.csv", ["image,de", "0.jpg,Ein Zug"]), "en-de", photos / "set"
    )
    report = score(
        {"translation": ["Ein Zug"], "transcript": ["A train"]},
        References.of_dataset(photos / "set"),
    )
    assert list(report.metrics) == ["bleu", "chrf"] and "cer" in report.skipped


def test_every_unreadable_image_is_named_and_nothing_is_written(photos):
    (photos / "1.jpg").write_bytes((photos / "1.jpg").read_bytes()[:900])
    table = write_lines(photos / "a.csv", ["image,en,de", "0.jpg,a,b", "1.jpg,a,b", "9.jpg,a,b"])
    with pytest.raises(TimtError, match=r"(?s)Row 2: .*1\.jpg cannot be read.*Row 3: .*9\.jpg"):
        import_table(table, "en-de", photos / "set")
    assert not (photos / "set").exists()


def test_a_turned_photograph_is_stored_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (20, 60)).save(tmp_path / "a.jpg", exif=exif)
    import_table(
        write_lines(tmp_path / "a.csv", ["image,en,de", "a.jpg,a,b"]), "en-de", tmp_path / "set"
    )
    assert images_of(tmp_path / "set")[0].size == (60, 20)


@pytest.mark.parametrize(
    ("header", "box", "turns"),
    [
        ("left,top,right,bottom", "10,20,50,35", 0),
        ("X,Y,Width,Height", "10,20,40.0,15", 0),
        ("x1,y1,x2,y2,x3,y3,x4,y4", "50,20,50,35,10,35,10,20", 1),
    ],
)
def test_boxes_are_cropped_from_their_pages(tmp_path, header, box, turns):
    page = np.random.default_rng(0).integers(0, 255, (80, 100, 3), np.uint8)
    Image.fromarray(page).save(tmp_path / "page.png")
    table = write_lines(
        tmp_path / "a.csv", [f"page,{header},en,de", f"page.png,{box},Exit,Ausgang"]
    )
    import_table(table, "en-de", tmp_path / "set")
    assert np.array_equal(images_of(tmp_path / "set")[0], np.rot90(page[20:35, 10:50], turns))


@pytest.mark.parametrize(
    ("header", "box", "message"),
    [
        ("bbox", "1 2 3 4", "a box takes the columns"),
        ("x1,y1,x2,y2", "1,2,30,40", "a box takes the columns"),
        ("x,y,w,h", "0.1,0.1,0.5,0.2", "in pixels"),
        ("x,y,w,h", "90,10,50,20", "outside the image"),
        ("x,y,w,h", "nan,10,50,20", "outside the image"),
        ("left,top,right,bottom", "50,10,20,30", "clockwise"),
    ],
)
def test_an_unclear_box_is_refused(tmp_path, header, box, message):
    Image.new("RGB", (100, 80)).save(tmp_path / "page.png")
    table = write_lines(
        tmp_path / "a.csv", [f"page,{header},en,de", f"page.png,{box},Exit,Ausgang"]
    )
    with pytest.raises(TimtError, match=message):
        import_table(table, "en-de", tmp_path / "set")


def test_an_exported_lmdb_comes_back_the_same(tmp_path):
    build(tmp_path / "a", [*PAIRS, PAIRS[0]])
    export_datasets(tmp_path / "a", "lmdb", tmp_path / "db")
    with pytest.raises(TimtError, match=r"Did you mean .*db/train"):
        import_lmdb(tmp_path / "db", "en-de", tmp_path / "b")
    import_lmdb(tmp_path / "db/train", "en-de", tmp_path / "b")
    for name in ("id", "source_image", "source_text", "target_text"):
        assert column(tmp_path / "b", name) == column(tmp_path / "a", name)
    data = tmp_path / "db/train/data.mdb"
    data.write_bytes(data.read_bytes()[:20_000])
    assert (
        "cut short"
        in bench("import", "lmdb", data, "--pair", "en-de", "--out", tmp_path / "c").stderr
    )


@pytest.fixture
def film(tmp_path):
    """Each second has another subtitle, with its translation burnt in above it."""
    shown = [
        ("Mind the gap", "Vorsicht, Lücke"),
        ("Doors are closing", "Türen schließen"),
        ("Next stop", "Nächster Halt"),
        ("Harbour Street", "Hafenstraße"),
    ]
    style = {
        "font.size": 24,
        "font.names": "Arimo Bold",
        "warp.min_height": 0,
        "extras.masks": True,
    }
    frames = np.full((4, 240, 320, 3), 70, np.uint8)
    for frame, texts in zip(frames, shown, strict=True):
        for text, top in zip(texts, (190, 130), strict=True):
            mask = lines(style, "subtitle").render(text, id="x").mask.array
            frame[top : top + len(mask), 30 : 30 + mask.shape[1]][mask > 100] = 255
    source = [(n, n + 1, f"<i>{en}</i>") for n, (en, _) in enumerate(shown)] + [(9, 10, "The end")]
    target = [
        (0.1, 1.1, "Vorsicht,\nLücke"),
        (1.1, 1.5, "Türen"),
        (1.5, 2, "schließen"),
        (2, 4, "Nächster Halt Hafenstraße"),
        (9, 10, "Ende"),
    ]
    video = write_video(tmp_path / "film.mp4", frames.repeat(10, 0))
    return (
        video,
        write_subtitles(tmp_path / "en.srt", source),
        write_subtitles(tmp_path / "de.srt", target),
    )


def test_a_video_gives_each_subtitles_band_without_its_translation(tmp_path, film, ocr):
    manifest = import_video(*film, "en-de", tmp_path / "set")
    assert column(tmp_path / "set", "target_text") == ["Vorsicht, Lücke", "Türen schließen"]
    assert manifest.rejections == {"unpaired": 2, "no frame": 1}
    read = [ocr.read_page(np.asarray(image)) for image in images_of(tmp_path / "set")]
    assert read == column(tmp_path / "set", "source_text") == ["Mind the gap", "Doors are closing"]


def test_subtitles_of_another_video_are_refused_unless_the_band_is_given(tmp_path, film):
    video, source, target = film
    write_subtitles(source, [(0, 1, "Something quite different"), (1, 2, "Entirely unlike it")])
    with pytest.raises(TimtError, match="on 0 of 2 frames"):
        import_video(*film, "en-de", tmp_path / "set")
    bench(
        "import",
        "video",
        video,
        source,
        target,
        "--pair",
        "en-de",
        "--band",
        "0.75,1",
        "--out",
        tmp_path / "set",
    )
    assert images_of(tmp_path / "set")[0].size == (320, 60)
