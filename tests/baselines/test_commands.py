import json
import shlex
import subprocess
import sys
import tomllib

import numpy as np
import pytest
from baseline_support import SOURCES, TARGETS, baseline, pictures, same_weights
from PIL import Image
from support import bench, build, showing_modules

from timt_baselines import load_model, load_system, plot_runs, predict, translate_images
from timt_baselines.line_finder import cut_lines
from timt_baselines.plots import pooled_features
from timt_bench import References
from timt_data import PageRenderer
from timt_data.errors import TimtError
from timt_data.ocr.readers import rapid_reader


def test_help_loads_no_heavy_library():
    script = showing_modules("timt_baselines")
    result = subprocess.run([sys.executable, "-c", script, "train", "--help"], capture_output=True)
    modules = set(result.stdout.decode().split())
    assert "--preset" in modules
    assert not modules & {"torch", "numpy", "cv2"}


def test_a_missing_extra_is_named(tmp_path):
    script = "import sys; sys.modules['torch'] = None\n" + showing_modules("timt_baselines")
    words = ["train", "metimt", "--preset", "debug", "--task", "quick", "--out", tmp_path]
    result = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert (
        result.stderr
        == "Error: This needs timt's `baselines` extra: pip install 'timt[baselines]'\n"
    )


def test_a_cards_command_makes_the_same_submission_of_a_task(mirror, tmp_path):
    task = "lines-multi30k-en-de"
    words = ["--preset", "debug", "--task", task, "--seed", 3, "--set", "train.steps=4"]
    words += ["--set", "search.beam=1", "--set", "data.images=fresh"]
    result = baseline("train", "metimt", *words, "--out", tmp_path / "run")
    assert "4 steps" in result.stdout, result.stderr
    references = References.of_task(task)
    card = predict(load_system(tmp_path / "run"), references, tmp_path / "first").card
    assert (card.track, card.task, card.task_version) == ("constrained", task, 1)
    assert "4 steps" in card.compute
    for command in card.command.split(" && "):
        assert baseline(*shlex.split(command)[1:], cwd=tmp_path).returncode == 0
    assert same_weights(*(tmp_path / run / "model.safetensors" for run in ("run", "RUN")))
    first, again = ((tmp_path / name / "outputs.jsonl").read_bytes() for name in ("first", "DIR"))
    assert first == again


def test_predict_writes_what_score_reads(learnt, tiny, tmp_path):
    against = ["--dataset", tiny, "--split", "train"]
    system = f"{learnt('ocr-ctc')}+{learnt('text')}"
    assert baseline("predict", system, *against, "--out", tmp_path).returncode == 0
    metrics = json.loads(bench("score", tmp_path, *against, "--json").stdout)["metrics"]
    assert (metrics["bleu"]["score"], metrics["cer"]["score"]) == pytest.approx((100, 0))
    card = tomllib.loads((tmp_path / "card.toml").read_text("utf-8"))
    assert card["parameters"] == sum(load_model(learnt(m)).parameters for m in ("ocr-ctc", "text"))
    assert card["track"] == "open"


def test_predict_refuses_another_direction(learnt, tmp_path):
    build(tmp_path / "d", list(zip(TARGETS, SOURCES, strict=True)), "de-en")
    with pytest.raises(TimtError, match=r"is for en-de, and .* is de-en"):
        predict(
            load_system(learnt("metimt")), References.of_dataset(tmp_path / "d"), tmp_path / "s"
        )
    assert not (tmp_path / "s").exists()


def test_translate_reads_images_as_users_save_them(learnt, tiny, tmp_path):
    images, folder = list(map(Image.fromarray, pictures(tiny))), tmp_path / "photos"
    folder.mkdir()
    turned = Image.Exif()
    turned[0x0112] = 6
    images[0].rotate(90, expand=True).save(folder / "a turned.jpg", exif=turned, quality=95)
    images[1].convert("RGBA").save(folder / "b.png")
    images[2].convert("L").save(folder / "c.tiff")
    images[3].resize((images[3].width * 5, images[3].height * 5)).save(
        folder / "ü.webp", quality=95
    )
    (folder / "notes.txt").write_text("no image")
    result = baseline("translate", learnt("metimt"), folder, "--out", tmp_path / "out", "--whole")
    assert [line.split("\t")[1] for line in result.stdout.splitlines()] == TARGETS[:4]
    assert "passed over 1" in result.stderr
    rows = map(json.loads, (tmp_path / "out" / "outputs.jsonl").read_text("utf-8").splitlines())
    assert [row["translation"] for row in rows] == TARGETS[:4]
    refused = baseline("translate", learnt("metimt"), folder / "notes.txt")
    assert refused.stderr == f"Error: {folder / 'notes.txt'} is no image that timt reads.\n"


def test_a_photo_is_read_line_by_line_and_a_blank_one_gives_nothing(tiny, tmp_path):
    class Reading:
        """In place of a trained system: it is the cutting into lines that is tested."""

        fields, reader, reads_pages = ("transcript", "translation"), None, False

        def read(self, lines):
            texts = [
                rapid_reader().read_line(np.pad(each, 20, "edge")[..., 20:23]) for each in lines
            ]
            return [{"transcript": text, "translation": f"({text})"} for text in texts]

    page = (
        PageRenderer().changed({"font.size": 40}).render(" ".join(SOURCES[:3]), "-", "en-de").source
    )
    page.image.rotate(8, Image.BICUBIC, expand=True, fillcolor=255).save(tmp_path / "a.png")
    Image.new("RGB", (300, 200), "tan").save(tmp_path / "b.png")
    photo, blank = translate_images(Reading(), tmp_path)
    lines = photo["transcript"].split("\n")
    assert len(lines) == page.words[-1].line + 1 > 1
    assert "".join(photo["transcript"].split()) == "".join(page.text.split())
    assert photo["translation"].split("\n") == [f"({line})" for line in lines]
    assert (blank["transcript"], blank["translation"]) == ("", "")
    line = pictures(tiny)[0]
    Image.fromarray(line).save(tmp_path / "line.png")
    (lines,) = cut_lines([tmp_path / "line.png"])
    assert [each.shape for each in lines] == [line.shape]


def test_plots_show_pictures_beside_their_text(learnt, tiny, tmp_path):
    samples = References.of_dataset(tiny, "train")
    names = plot_runs([learnt("metimt"), learnt("text")], tmp_path, samples)
    assert names == ["curves.png", "features.png"]
    assert all(np.asarray(Image.open(tmp_path / name)).std() > 5 for name in names)
    images, texts = pooled_features(load_model(learnt("metimt")), samples)
    assert (images @ texts.T).argmax(1).tolist() == list(range(8))
