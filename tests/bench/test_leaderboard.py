import csv
import json
import shutil

import pytest
from PIL import Image
from support import bench, worn, write_submission

from timt_bench import References, score, write_leaderboard
from timt_bench.leaderboard.boards import SUBMISSIONS
from timt_data import TimtError

HOSTILE = ["<script>alert(1)</script>", "=CMD()", r"a|b [x](y) \input{z} 5% & _$"]


@pytest.fixture(scope="module")
def site(tmp_path_factory, quick):
    root = tmp_path_factory.mktemp("site")
    wanted = quick.targets[0]
    cards = [{"parameters": 9_000_000, "track": "constrained"}, {"parameters": 12_000_000_000}, {}]
    for number, (name, share, card) in enumerate(zip(HOSTILE, (0.3, 0.2, 0.6), cards, strict=True)):
        outputs = [f"{text} <img src=x onerror=alert(2)>" for text in worn(wanted, share)]
        card |= {"system": name, "command": f"x;{name}", "training_data": name}
        write_submission(root / f"listed/{number}", quick, card, translation=outputs)
    write_submission(
        root / "mine/copycat", quick, {}, translation=wanted, transcript=worn(quick.sources, 0.1)
    )
    robustness = References.of_task("robustness-en-de")
    readings = [worn([t], n % 41 / 60, n)[0] for n, t in enumerate(robustness.sources)]
    write_submission(root / "listed/reader", robustness, {}, transcript=readings)
    write_leaderboard(root / "out", root / "mine", submissions=root / "listed")
    return root / "out"


def systems(page):
    return page.locator("#scores tbody tr:visible a").all_inner_texts()


def test_the_table_is_ranked_sorts_and_filters(site, page, quick):
    page.goto((site / "index.html").as_uri())
    assert "references are public" in page.locator(".notice").first.inner_text()
    assert "23.21" in page.locator("#reported").inner_text()
    assert "METIMT" not in page.locator("#tasks td:nth-child(3)").all_inner_texts()
    page.get_by_role("link", name="quick", exact=True).click()
    first, second, third = HOSTILE
    assert systems(page) == ["copycat", second, first, third]
    bleu = score(site.parent / "listed/1", quick).metrics["bleu"]
    row = page.locator("#scores tbody tr").nth(1)
    assert f"{bleu.score:.2f}" in row.inner_text() and f"{bleu.ci95[0]:.2f} to" in row.inner_text()
    assert row.locator(".interval span").first.bounding_box()["width"] > 2
    assert page.locator("#scores .flag").all_inner_texts() == [
        "added",
        "matches 100% of the references",
    ]

    page.get_by_role("button", name="Parameters").click()
    assert systems(page)[:2] == [first, second]
    page.get_by_role("button", name="Parameters").click()
    assert systems(page)[:2] == [second, first]
    page.get_by_role("button", name="chrF").click()
    assert systems(page) == ["copycat", second, first, third]
    page.get_by_label("Track").select_option("constrained")
    assert systems(page) == [first]
    page.get_by_label("Track").select_option("")
    page.get_by_label("Filter the systems").fill("cmd")
    assert systems(page) == [second]
    assert page.problems == []


def test_samples_show_each_output_as_text_beside_the_image(site, page, quick):
    page.goto((site / "quick.html").as_uri())
    sample = page.locator(".sample").first
    assert sample.locator("img").evaluate_all(
        "all => all.map(image => image.naturalWidth > 0)"
    ) == [True]
    assert quick.targets[0][0] in sample.locator(".output").first.inner_text()
    assert "<img src=x onerror=alert(2)>" in sample.locator(".output").nth(1).inner_text()
    assert page.locator("script").count() == 1 and page.problems == []


def test_curves_are_drawn_for_each_effect(site, page):
    page.goto((site / "robustness-en-de.html").as_uri())
    assert page.locator(".charts figure").count() == 10
    heights = (
        page.locator(".charts figure")
        .last.locator("circle")
        .evaluate_all("all => all.map(c => c.cy.baseVal.value)")
    )
    assert len(heights) == 5 and heights[0] == 150 and max(heights[1:]) < 60


@pytest.mark.parametrize("name", ["index", "quick", "robustness-en-de"])
def test_no_page_is_wider_than_a_phone(site, page, name):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((site / f"{name}.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_names_stay_text_in_markdown_latex_and_csv(site):
    from markdown_it import MarkdownIt

    tokens = (
        MarkdownIt("commonmark").enable("table").parse((site / "leaderboard.md").read_text("utf-8"))
    )
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert set(HOSTILE) <= {child.content for child in inline}
    latex = (site / "leaderboard.tex").read_text("utf-8")
    assert r"\textless{}script\textgreater{}" in latex
    assert r"a\textbar{}b {[}x{]}(y) \textbackslash{}input\{z\} 5\% \& \_\$" in latex
    with (site / "leaderboard.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["system"] for row in rows} == {
        HOSTILE[0],
        "'=CMD()",
        HOSTILE[2],
        "copycat",
        "reader",
    }
    assert not any(
        part.startswith("=") for row in rows for cell in row.values() for part in cell.split(";")
    )


def test_a_bound_is_listed_but_neither_ranks_nor_leads(tmp_path, quick):
    for name, share, card in (("gold", 0.1, {"bound": True}), ("a", 0.3, {}), ("b", 0.6, {})):
        outputs = worn(quick.targets[0], share)
        write_submission(tmp_path / "s" / name, quick, card, translation=outputs)
    (board,) = write_leaderboard(tmp_path / "out", submissions=tmp_path / "s")
    assert [entry.ranks.get("bleu") for entry in board.entries] == [None, (1, 1), (2, 2)]
    assert (board.entries[0].flags[0], board.leader.card.system) == ("upper bound", "a")


def test_the_committed_submissions_are_rescored(mirror, tmp_path):
    result = bench("leaderboard", "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    with (tmp_path / "leaderboard.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (
        len({(row["task"], row["system"]) for row in rows})
        == len(list(SUBMISSIONS.rglob("card.toml")))
        > 0
    )
    assert not any("matches" in row["notes"] for row in rows)


def test_every_bad_submission_is_named_and_only_our_files_are_replaced(tmp_path, quick):
    write_submission(tmp_path / "s/no-card", quick, translation=quick.targets[0])
    write_submission(
        tmp_path / "s/unknown", quick, {"task": "nothing"}, translation=quick.targets[0]
    )
    own = write_submission(tmp_path / "s/own-data", quick, translation=quick.targets[0])
    (own / "card.toml").write_text('system = "Mine"')
    named = r"(?s)no-card: it needs a card.*own-data: .* names no task.*unknown: There is no task"
    with pytest.raises(TimtError, match=named):
        write_leaderboard(tmp_path / "out", submissions=tmp_path / "s")
    shutil.rmtree(tmp_path / "s")
    write_submission(tmp_path / "s/a", quick, {}, translation=quick.targets[0])
    write_leaderboard(tmp_path / "out", submissions=tmp_path / "s")
    shutil.rmtree(tmp_path / "s/a")
    (tmp_path / "out/mine.html").write_text("mine")
    write_leaderboard(tmp_path / "out", submissions=tmp_path / "s")
    assert sorted(path.name for path in (tmp_path / "out").glob("*.html")) == [
        "index.html",
        "mine.html",
    ]
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(TimtError, match="did not write it"):
        write_leaderboard(tmp_path, submissions=tmp_path / "s")


def test_image_scores_outlive_their_images_but_not_a_change_of_outputs(mirror, tmp_path, page):
    references = References.of_task("mtit-wmt-de-en")
    outputs = {"translation": worn(references.targets[0], 0.3), "image": ["page.png"] * 1313}
    folder = write_submission(tmp_path / "s/painter", references, {}, **outputs)
    Image.new("L", (32, 32), 250).save(folder / "page.png")
    result = bench(
        "score", folder, "--task", references.name, "--metrics", "ssim", "--store", "--json"
    )
    (folder / "page.png").unlink()
    ((_, _, metrics, (entry,)),) = write_leaderboard(tmp_path / "out", submissions=tmp_path / "s")
    assert metrics == ["bleu", "chrf", "ssim"]
    assert (
        entry.report.metrics["ssim"].score == json.loads(result.stdout)["metrics"]["ssim"]["score"]
    )
    page.goto((tmp_path / "out/mtit-wmt-de-en.html").as_uri())
    assert page.locator(".flag").all_inner_texts() == ["stored image scores"]
    assert page.get_by_alt_text("The generated image").count() == 6
    assert "Floor: a blank page" in page.locator("tfoot").inner_text()
    write_submission(folder, references, {}, **outputs | {"translation": references.targets[0]})
    with pytest.raises(TimtError, match="is of other outputs"):
        write_leaderboard(tmp_path / "out", submissions=tmp_path / "s")
