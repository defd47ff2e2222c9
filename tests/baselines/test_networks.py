import numpy as np
import pytest
import torch
from baseline_support import untrained
from scipy.interpolate import RBFInterpolator

from timt_baselines import load_config
from timt_baselines.data.pictures import fiducials
from timt_baselines.data.stored import Shown
from timt_baselines.networks.backbones import BACKBONES, fewest_frames
from timt_baselines.networks.dropout import Dropout
from timt_baselines.networks.network import LineNetwork
from timt_baselines.networks.rectifier import (
    BandLocaliser,
    PointLocaliser,
    ThinPlateSpline,
    edge_fiducials,
)
from timt_baselines.presets import model_titles
from timt_baselines.vocabulary import PAD


def millions(module):
    return sum(each.numel() for each in module.parameters()) / 1e6


def test_metimt_has_the_papers_size():
    network = LineNetwork(load_config("metimt", "paper", {"image.width": 320}), 32_000, 100, 1)
    layers = [m for m in network.eye.backbone.modules() if isinstance(m, torch.nn.Conv2d)]
    assert sum(layer.kernel_size != (1, 1) for layer in layers) == 29
    assert millions(network.eye.backbone) == pytest.approx(44.26, abs=0.01)
    assert millions(network) - millions(network.embedding) == pytest.approx(90, abs=0.5)


@pytest.mark.parametrize(("name", "frames"), [("resnet", 81), ("vgg", 79), ("small", 80)])
def test_backbones_give_one_row_of_frames(name, frames):
    features = BACKBONES[name].build(3, 32, 32)(torch.rand(2, 3, 32, 320))
    assert features.shape == (2, 32, 1, frames)
    assert frames >= fewest_frames(320)


@pytest.mark.parametrize("preset", ["paper", "fast", "cpu", "debug"])
def test_every_model_has_every_preset(preset):
    configs = {name: load_config(name, preset) for name in model_titles()}
    helps = {(c.image, c.loss.reading, c.loss.fiducials) for c in configs.values() if c.sees_lines}
    assert (len(helps) == 1) == (preset != "paper")


@pytest.mark.parametrize("localiser", [PointLocaliser, BandLocaliser])
@pytest.mark.parametrize("half", [False, True])
def test_the_rectifier_starts_as_the_identity(localiser, half):
    images = torch.rand(2, 3, 32, 320)
    with torch.autocast("cpu", torch.bfloat16, enabled=half):
        straightened = ThinPlateSpline(32, 320)(images, localiser(3)(images))
    assert torch.allclose(straightened, images, atol=1e-3)


def test_the_spline_is_scipys():
    torch.manual_seed(0)
    moved = 0.8 * edge_fiducials() + 0.03 * torch.randn(20, 2)
    y, x = np.meshgrid(*((2 * np.arange(n) + 1) / n - 1 for n in (16, 64)), indexing="ij")
    ramps = torch.tensor(np.stack([x, y])[None], dtype=torch.float32)
    sampled = ThinPlateSpline(16, 64)(ramps, moved[None])[0].flatten(1).T
    spline = RBFInterpolator(edge_fiducials(), moved, kernel="thin_plate_spline")
    assert np.allclose(sampled, spline(np.stack([x, y], axis=2).reshape(-1, 2)), atol=1e-4)


def test_true_fiducials_straighten_a_skewed_line():
    from support import FLAT_GROUND, UNDEGRADED, lines

    tilted = {"warp.skew": 5, "warp.wave_share": 0, "extras.masks": True}
    drawn = lines(FLAT_GROUND | UNDEGRADED | tilted).render("HALF THE MEN LEFT THE HALL", "en")
    line = Shown.of_picture(drawn)._replace(pixels=drawn.mask.array)
    mask = torch.tensor(line.pixels, dtype=torch.float32)[None, None]
    ink = ThinPlateSpline(24, 256)(mask, torch.tensor(fiducials(line))[None])[0, 0]
    left, right = ((part.sum(1) @ torch.arange(24.0)) / part.sum() for part in ink.chunk(2, 1))
    assert abs(left - right) < 1
    assert ink[[0, -1]].max() == 0
    assert (ink.amax(1) > 100).sum() >= 10


@pytest.mark.parametrize("kind", ["transformer", "bilstm"])
def test_padding_changes_no_feature(tiny, kind):
    model, batches = untrained(tiny, overrides={"encoder.kind": kind})
    tokens = batches.batch(0).sources
    padded = torch.nn.functional.pad(tokens, (0, 7), value=PAD)
    short, long = (model.network.encode_text(each).pooled() for each in (tokens, padded))
    assert torch.allclose(short, long, atol=1e-5)


def test_bfloat16_attention_keeps_both_masks(tiny):
    model, batches = untrained(tiny, "text")
    network, batch = model.network, batches.batch(0)
    sources = torch.nn.functional.pad(batch.sources, (0, 20), value=PAD)

    def states(half):
        with torch.autocast("cpu", torch.bfloat16, enabled=half):
            return network.decoder(network.embedding(batch.targets), network.encode_text(sources))

    assert 0 < (states(True) - states(False)).abs().max() < 0.05


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout, ones = Dropout(0.3), torch.ones(301, 333)
    assert (dropout(ones) == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropout(ones).mean() == pytest.approx(1, abs=0.01)
    assert torch.equal(dropout.eval()(ones), ones)
