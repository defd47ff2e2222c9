"""The examples and links of the README and the manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from baseline_support import trained
from endpoint_stand_in import StandIn, completion
from hub_stand_in import Hub
from support import (
    build,
    lines,
    sample,
    worn,
    write_lines,
    write_sides,
    write_submission,
    write_subtitles,
    write_video,
)

from timt_bench import References
from timt_data import PageRenderer, export_datasets

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]

# Each command runs as it is printed, but on little data, briefly, and against stand-ins.
SMALLER = {
    "=500": "=10",
    "--samples 500": "--samples 4",
    r"(pages|prepare) (multi30k|wmt18)": r"\1 sample",
    "--preset cpu": "--preset debug --minutes 0.01",
    r"paraphrase (--task \S+)$": r"paraphrase \1 --preset debug --minutes 0.01",
    "--task lines-multi30k-en-de": "--dataset my-lines",
    "--task mtit-multi30k-de-en": "--dataset my-pages",
    "metimt-en-de(?! --out full)": "quick",
    r"predict (rapidocr\S+) --task quick": r"predict \1 --dataset my-lines",
    r"\+mt (\S+) --pair de-en": r"+hf:google-t5/t5-small \1 --pair en-de",
    r"--endpoint \S+": "--endpoint $ENDPOINT",
    "timt-render publish": "on_the_stand_in timt-render publish",
    "timt-bench leaderboard --out site$": "",
}
# These need a cluster, a large download or hours. `--help` has their options checked instead.
NOT_RUN = "wmt18|--train|--through|--preset paper|experiment|bench publish|--store| RUN "


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    script = re.sub(r"\\\n| +# .*", " ", "".join(blocks(page, "sh")))
    return [line.strip() for line in script.splitlines() if line.startswith("timt-")]


def made_small(command):
    for old, new in SMALLER.items():
        command = re.sub(old, new, command)
    return f"{command} --help" if re.search(NOT_RUN, command) else command


@pytest.fixture(scope="module")
def own_files(mirror, tmp_path_factory):
    """What the examples suppose that the reader has."""
    root, pairs, quick = tmp_path_factory.mktemp("own"), sample(), References.of_task("quick")
    write_sides(root, pairs, ("train.en", "train.de"))
    write_lines(root / "train.hi", ["रेलगाड़ी सात बजे चलती है।"] * len(pairs))
    write_lines(root / "words.txt", ["exit", "platform"])
    write_lines(root / "output.bpe", ["火@@ 车 出发"])
    build(root / "my-lines", pairs[:40], holdout={"validation": 4, "test": 4})
    build(root / "more-lines")
    german = [pair[::-1] for pair in pairs[:60]]
    build(root / "my-pages", german, "de-en", PageRenderer(), holdout={"validation": 2, "test": 2})
    trained(root / "run", root / "my-lines", overrides={"train.steps": 2})
    (root / "photos").mkdir()
    for name in ("photo.jpg", "photos/a.jpg"):
        lines().render(pairs[0][0], "en").image.save(root / name)
    PageRenderer().render(*german[0], "de-en").source.image.save(root / "page.png")
    for name, share in (("mine", 0.1), ("theirs", 0.3), ("my-model", 0.2)):
        write_submission(root / name, quick, {}, translation=worn(quick.targets[0], share))
    shutil.copy(root / "mine/outputs.jsonl", root)
    write_lines(root / "baseline.txt", worn(quick.targets[0], 0.4))

    write_lines(root / "labels.csv", ["image,zh,en", "photo.jpg,出口,Exit"])
    write_lines(root / "outputs.txt", ["Way out"])
    export_datasets([root / "more-lines"], "lmdb", root / "exported")
    (root / "exported/train").rename(root / "subtitle_test")
    frame = PageRenderer().render("Mind the gap", "-", "en-de").source.image.convert("RGB")
    write_video(root / "talk.mp4", [np.asarray(frame)] * 10)
    write_subtitles(root / "talk.en.srt", [(0, 1, "Mind the gap")])
    write_subtitles(root / "talk.zh.srt", [(0, 1, "小心空隙")])
    return root


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands_run(page, own_files, tmp_path):
    folder, script = tmp_path / "work", "\n".join(map(made_small, commands(page)))
    made = re.findall(r"--out (\S+)", script)
    shutil.copytree(own_files, folder, ignore=shutil.ignore_patterns(*made))
    with StandIn(lambda *_: completion("Ein Hund.")) as model, Hub("OWNER/NAME", tmp_path) as hub:
        changed = " ".join(f"{k}={v}" for k, v in hub.environment.items() - os.environ.items())
        script = f'on_the_stand_in() {{ env {changed} "$@"; }}\n{script}'
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"PATH": path, "ENDPOINT": model.url}
        result = subprocess.run(
            ["bash", "-exc", script], cwd=folder, env=environment, capture_output=True, timeout=300
        )
    assert result.returncode == 0, result.stderr.decode()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    result = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()


def test_links_lead_to_a_file_and_its_heading():
    def leads_somewhere(page, path, anchor):
        target = page.parent / path if path else page
        if not (anchor and target.exists()):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
        return anchor in (re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings)

    links = [
        (page, *link)
        for page in PAGES
        for link in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    assert [link for link in links if not leads_somewhere(*link)] == []
