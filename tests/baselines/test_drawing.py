import json
import re
import shutil

import numpy as np
import pytest
import torch
import transformers
from baseline_support import SOURCES, TARGETS, baseline, pictures, same_weights, trained
from PIL import Image

from timt_baselines import load_model, load_system, predict, score_pages, translate_images
from timt_baselines.data.stored import Shown
from timt_baselines.drawing.generator import load_generating
from timt_baselines.drawing.pointers import shown_characters
from timt_baselines.drawing.quantiser import Quantiser
from timt_baselines.drawing.tokeniser import load_tokeniser
from timt_baselines.drawing.tokeniser_losses import PageBatch, TokeniserObjective
from timt_baselines.drawing.vqgan import VitVqgan
from timt_baselines.plots import read_curves
from timt_baselines.presets import load_config
from timt_bench import References, score
from timt_data import PageRenderer
from timt_data.errors import TimtError
from timt_data.ocr.error_rates import legibility
from timt_data.ocr.readers import rapid_reader


def error(page, wanted):
    """As a share of a blank page's."""
    return np.square(page - wanted.astype(float)).sum() / np.square(255.0 - wanted).sum()


def test_the_quantiser_picks_the_nearest_code_and_passes_gradients():
    torch.manual_seed(0)
    quantiser, vectors = Quantiser(50, 8).eval(), torch.randn(200, 8, requires_grad=True)
    found, unit = quantiser(vectors), torch.nn.functional.normalize(vectors)
    assert torch.equal(found.codes, torch.cdist(unit, quantiser.codebook).argmin(1))
    assert torch.allclose(found.vectors, quantiser.codebook[found.codes], atol=1e-6)
    slopes = torch.randn(200, 8)
    through, direct = (torch.autograd.grad(x, vectors, slopes, True)[0] for x in (found[0], unit))
    assert torch.allclose(through, direct)
    assert through.abs().min() > 0
    closer = vectors - torch.autograd.grad(found.commitment, vectors)[0]
    assert quantiser(closer).commitment < found.commitment


def test_codes_move_to_where_the_vectors_are():
    torch.manual_seed(0)
    quantiser = Quantiser(16, 8)
    centres = torch.nn.functional.normalize(torch.randn(16, 8) + 4)
    for _ in range(600):
        quantiser(centres[torch.randint(16, (32,))])
    assert len(quantiser.eval()(centres).codes.unique()) >= 14


def test_the_tokeniser_learns_both_sides_of_a_tiny_set(umtit, tiny_pages):
    tokeniser = load_tokeniser(umtit)
    pages = [*pictures(tiny_pages), *pictures(tiny_pages, side="target")]
    drawn, codes = tokeniser.reconstruct([*pages, np.full_like(pages[0], 255)])
    assert max(map(error, drawn, pages)) < 0.25
    assert (codes[-1].max(), drawn[-1].min()) == (0, 255)
    assert all(torch.equal(tokeniser.encode([p])[0], c) for p, c in zip(pages, codes, strict=False))


def test_the_generator_learns_its_codes(umtit, tiny_pages):
    tokeniser, generator = load_generating(umtit)
    assert torch.equal(
        generator.generate(TARGETS), tokeniser.encode(pictures(tiny_pages, side="target"))
    )


def test_a_cached_batch_equals_single_uncached_pages(umtit):
    generator = load_generating(umtit).generator
    texts = ["Rad", "Die Katzen kaufen heute dort rot", "Wer ist alt?"]
    alone = torch.cat([generator.generate([text], cached=False) for text in texts])
    assert torch.equal(generator.generate(texts), alone)


def test_the_papers_own_forms_learn_too(tiny_pages, tmp_path):
    own = {"tokeniser.trim": False, "tokeniser.neighbours": False, "tokeniser.size": 96}
    own |= {"generator.pointer": 0, "generator.units": "words", "generator.train.steps": 70}
    for stage in ("tokeniser", "generator"):
        trained(tmp_path, tiny_pages, "umtit", own, stage=stage)
    tokeniser, generator = load_generating(tmp_path)
    assert len(generator.vocabulary.encode(TARGETS[0])) == 5
    wanted = tokeniser.encode(pictures(tiny_pages, side="target"))
    assert len({tuple(page.flatten().tolist()) for page in wanted}) == 8
    assert torch.equal(generator.generate(TARGETS), wanted)


def test_the_optional_losses_each_teach_their_own_network(tmp_path):
    sizes = {"embedding_size": 8, "hidden_sizes": [8, 8], "depths": [1, 1]}
    transformers.ResNetModel(transformers.ResNetConfig(**sizes)).save_pretrained(tmp_path)
    options = {"perceptual": 0.1, "perceptual_weights": str(tmp_path), "adversarial": 0.1}
    config = load_config("umtit", "debug").tokeniser.model_copy(update=options)
    network = VitVqgan(config, (2, 3), False)
    objective = TokeniserObjective(network, config)
    batch = PageBatch(torch.randint(256, (1, 2, 32, 48, 1), dtype=torch.uint8))

    def taught(term):
        network.zero_grad()
        objective.terms(batch, False)[term].backward()
        return {name.split(".")[0] for name, w in network.named_parameters() if w.grad is not None}

    assert taught("discriminator") == {"discriminator"}
    assert taught("adversarial") == taught("perceptual") == taught("error")
    assert {"encoder", "decoder"} < taught("error")
    assert objective.terms(batch, True).keys() == {"error", "commitment", "perceptual"}


def test_a_pointer_names_the_character_under_its_patch():
    text = "mm nn oo " * 4 + "uu"
    picture = PageRenderer().changed({"extras.characters": True}).render(text, "-", "en-de").source
    shown = shown_characters(text, Shown.of_picture(picture), (64, 64), {})
    letters = [index for index, char in enumerate(text) if char != " "]
    middles = picture.character_columns.quads.reshape(-1, 4, 2).mean(1) // 8
    assert picture.words[-1].line == 1
    assert [shown[int(y), int(x)] for x, y in middles] == letters


def test_page_to_text_to_page_in_a_new_process(umtit, tiny_pages, tmp_path):
    run = shutil.copytree(umtit, tmp_path / "moved")
    Image.fromarray(pictures(tiny_pages)[3]).save(tmp_path / "page.jpg", quality=95)
    result = baseline("translate", run, tmp_path / "page.jpg", "--out", tmp_path / "out")
    assert result.stdout.splitlines() == [SOURCES[3], TARGETS[3]], result.stderr
    assert json.loads((tmp_path / "out" / "outputs.jsonl").read_bytes())["image"] == "page.png"
    reading = rapid_reader().read_page(np.asarray(Image.open(tmp_path / "out" / "page.png")))
    assert legibility([TARGETS[3]], [reading]).cer < 0.2


def test_files_of_one_name_get_a_page_each(umtit, tiny_pages, tmp_path):
    for name, page in zip(("a.png", "A.tiff"), pictures(tiny_pages), strict=False):
        Image.fromarray(page).save(tmp_path / name)
    rows = list(translate_images(load_system(umtit), tmp_path, out=tmp_path / "out"))
    assert len({(tmp_path / "out" / row["image"]).read_bytes() for row in rows}) == 2
    assert len({row["image"].lower() for row in rows}) == 2


@pytest.mark.parametrize(("suffix", "least"), [("", 0.85), ("+render", 0.9999)])
def test_predict_fills_all_three_fields(umtit, tiny_pages, tmp_path, suffix, least):
    references = References.of_dataset(tiny_pages, "validation")
    card = predict(load_system(f"{umtit}{suffix}"), references, tmp_path).card
    found = score(tmp_path, references, metrics=["bleu", "cer", "ssim"], workers=1).metrics
    assert (found["bleu"].score, found["cer"].score) == pytest.approx((100, 0))
    assert found["ssim"].score > max(least, found["ssim"].floor)
    stages = re.findall(r"--stage (\w+) --out RUN", card.command)
    assert stages == ["translator", "tokeniser", "generator"][: 1 if suffix else 3]
    assert f"predict RUN{suffix} " in card.command
    assert card.compute.count("steps") == (1 if suffix else 3)


def test_the_renderer_leaves_a_page_blank_for_what_it_cannot_draw(umtit):
    pages = load_system(f"{umtit}+render").draw(["", "🙂", "Rad " * 30])
    assert [page.min() for page in pages] == [255, 255, 0]


def test_stages_resume_and_belong_together(umtit, tiny_pages, tmp_path):
    settings = {f"{stage}.train.steps": 6 for stage in ("tokeniser", "generator")}
    settings |= {"train.steps": 2, "data.images": "fresh", "data.validation": 1}

    def cut(name, done, total):
        if name.startswith("Training") and done == 5:
            raise KeyboardInterrupt

    with pytest.raises(TimtError, match="First run --stage tokeniser"):
        trained(tmp_path / "cut", tiny_pages, "umtit", settings, stage="generator")
    for stage in ("tokeniser", "generator"):
        with pytest.raises(KeyboardInterrupt):
            trained(tmp_path / "cut", tiny_pages, "umtit", settings, stage=stage, progress=cut)
        trained(tmp_path / "cut", tiny_pages, "umtit", settings, stage=stage)
    for name in ("cut", "whole"):
        trained(tmp_path / name, tiny_pages, "umtit", settings)
    for stage in ("", "tokeniser", "generator"):
        assert same_weights(*(tmp_path / r / stage / "model.safetensors" for r in ("cut", "whole")))
    assert load_model(tmp_path / "cut").description.origin.command.endswith("--stage translator")
    assert {"loss/image", "loss/error (tokeniser)"} < read_curves(tmp_path / "cut").keys()
    shutil.copytree(umtit / "tokeniser", tmp_path / "cut" / "tokeniser", dirs_exist_ok=True)
    with pytest.raises(TimtError, match="codes of another tokeniser"):
        load_system(tmp_path / "cut")
    with pytest.raises(TimtError, match="metimt has no stage 'generator'"):
        trained(tmp_path / "other", tiny_pages, stage="generator")


def test_scoring_pages_ranks_ours_above_an_untrained_vqgan(umtit, tiny_pages, tmp_path):
    from diffusers import VQModel

    blocks = {"block_out_channels": (8,) * 4, "norm_num_groups": 4, "num_vq_embeddings": 16}
    blocks |= {"down_block_types": ("DownEncoderBlock2D",) * 4}
    blocks |= {"up_block_types": ("UpDecoderBlock2D",) * 4}
    VQModel(**blocks).save_pretrained(tmp_path / "hub" / "vqvae")
    references = References.of_dataset(tiny_pages, "validation")
    ours, theirs = (
        score_pages(run, references, tmp_path / name, limit=2, workers=1)
        for name, run in (("a", umtit), ("b", tmp_path / "hub"))
    )
    reference, reconstructed, generated, translated, rendered = ours.rows
    assert (reference.cer, reference.ssim, rendered.ssim) == (0, 1, 1)
    assert generated[1:] == translated[1:] == pytest.approx(reconstructed[1:], abs=1e-3)
    _, noise = theirs.rows
    assert noise.cer > 0.9 > 0.3 > generated.cer
    assert noise.distance > generated.distance > reference.distance
    assert (ours.codes, theirs.codes) == (256, 16)
    assert 20 < ours.used < 256
    assert json.loads((tmp_path / "a" / "scores.json").read_bytes())["used"] == ours.used
    for name in ("codebook.png", "pages.png"):
        assert np.asarray(Image.open(tmp_path / "a" / name)).std() > 5
