"""The networks behind the Fréchet distances. Nothing else in the benchmark needs torch."""

import os
from collections.abc import Callable, Sequence
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import cv2
import numpy as np

from timt_bench.metrics.counted import NotMeasurableError
from timt_data.arrays import Pixels
from timt_data.errors import needs_extra
from timt_data.files import sha256_of

Network = Callable[[Sequence[Pixels]], Any]
"""From RGB images of one size to their features, (images, features)."""

_DINO = "facebook/dinov2-small"
_DINO_SIDE, _MEAN, _DEVIATION = 224, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def _require(module: str, extra: str) -> None:
    if not (find_spec(module) and find_spec("torch")):
        raise NotMeasurableError(f"it {needs_extra(extra)}")


def _on_device(model: Any, run: Callable[[Any], Any]) -> Network:
    import torch

    device = "cuda" if torch.cuda.is_available() else "cpu"
    model.eval().to(device)

    def network(images: Sequence[Pixels]) -> Any:
        with torch.inference_mode():
            batch = torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2).contiguous()
            return run(batch.to(device)).cpu().numpy()

    return network


def _inception() -> tuple[Network, str]:
    _require("torch_fidelity", "fid")
    weights = os.environ.get("TIMT_INCEPTION")
    try:
        from torch_fidelity.feature_extractor_inceptionv3 import FeatureExtractorInceptionV3

        model = FeatureExtractorInceptionV3("fid", ["2048"], feature_extractor_weights_path=weights)
    except Exception as error:  # downloading, unpickling and torchvision share no base class
        raise NotMeasurableError(
            f"Inception did not load ({str(error).splitlines()[0]}). Without the internet, set "
            "TIMT_INCEPTION to torch-fidelity's file of the inception-2015-12-05 weights"
        ) from None
    source = sha256_of(weights)[:8] if weights else "default"
    signature = f"inception-2015-12-05|weights:{source}|torch-fidelity:{version('torch-fidelity')}"
    return _on_device(model, lambda batch: model(batch)[0]), signature


def _dino() -> tuple[Network, str]:
    _require("transformers", "dino")
    from transformers import Dinov2Model
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        model = Dinov2Model.from_pretrained(_DINO, use_safetensors=True)
    except OSError as error:
        raise NotMeasurableError(f"{_DINO} did not load ({str(error).splitlines()[0]})") from None
    run = _on_device(model, lambda batch: model(pixel_values=batch).pooler_output)

    def network(images: Sequence[Pixels]) -> Any:
        # The whole page, where the model's own processor would crop its margins and first line.
        small = [cv2.resize(i, (_DINO_SIDE,) * 2, interpolation=cv2.INTER_AREA) for i in images]
        return run([((image / 255 - _MEAN) / _DEVIATION).astype(np.float32) for image in small])

    return network, f"{_DINO}|size:{_DINO_SIDE}"


NETWORKS = {"fid": _inception, "fd_dinov2": _dino}
