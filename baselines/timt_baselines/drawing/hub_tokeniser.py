"""A pretrained VQGAN of the `diffusers` library, to score beside our own tokeniser."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from timt_baselines.data.pictures import stretched
from timt_baselines.devices import best_device
from timt_baselines.hub import loading, located
from timt_data.arrays import Pixels
from timt_data.errors import TimtError, needs_extra

_FOLDERS = "vqvae", "movq", "."
"""Where a repository keeps it."""
_FILES = [
    str(Path(folder, name))
    for folder in _FOLDERS
    for name in ("config.json", "diffusion_pytorch_model.safetensors")
]


class HubTokeniser:
    def __init__(self, name: str) -> None:
        try:
            from diffusers import VQModel
        except ImportError:
            raise TimtError(f"{name} {needs_extra('vqgan')}") from None
        root = located(name, _FILES, "tokeniser. Give a run or a folder")
        folder = next((root / each for each in _FOLDERS if (root / each).is_dir()), root)
        with loading(name):
            if (kind := VQModel.load_config(folder).get("_class_name")) != "VQModel":
                raise TimtError(f"{name} is no run and no VQModel ({kind or 'it has no class'}).")
            self._model = VQModel.from_pretrained(folder, use_safetensors=True)
        self._model.to(best_device()).eval()
        self._patch = 2 ** (len(self._model.config.block_out_channels) - 1)

    @property
    def codebook(self) -> Tensor:
        weight: Tensor = self._model.quantize.embedding.weight
        return weight.detach()

    @torch.no_grad()
    def reconstruct(self, pages: Sequence[Pixels]) -> tuple[list[Pixels], Tensor]:
        """One at a time, since its convolutions keep the pixels' full size."""
        drawn, codes = zip(*map(self._page, pages), strict=True)
        return list(drawn), torch.stack(codes)

    def _page(self, page: Pixels) -> tuple[Pixels, Tensor]:
        height, width = (-(-side // self._patch) * self._patch for side in page.shape[:2])
        pixels = torch.from_numpy(stretched(page, height, width, True)).to(self._model.device)
        # Some expect pixels from -1 to 1; aMUSEd's, which looks its codes up, from 0 to 1.
        low = 0 if self._model.config.lookup_from_codebook else -1
        latents = self._model.encode(low + pixels.permute(2, 0, 1)[None] / 255 * (1 - low)).latents
        image = (self._model.decode(latents).sample[0] - low) / (1 - low) * 255
        drawn = np.ascontiguousarray(image.round().clamp(0, 255).byte().permute(1, 2, 0).cpu())
        _, _, (*_, codes) = self._model.quantize(latents)
        return stretched(drawn, page.shape[0], page.shape[1], True), codes
