"""The tokeniser's losses: squared error and commitment, and the two that are options."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from timt_baselines.config import Tokeniser
from timt_baselines.drawing.vqgan import VitVqgan
from timt_baselines.hub import loading, pretrained_folder
from timt_baselines.losses import weighted
from timt_data.errors import TimtError

_MEAN, _DEVIATION = 0.45, 0.225
"""Of ImageNet's pixels."""


class PageBatch(NamedTuple):
    pairs: Tensor
    """(batch, 2, height, width, colors)"""


class _Perceptual(nn.Module):
    """The distance of unit-length features at each stage of a ResNet: LPIPS, but unweighted."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModel

        super().__init__()
        with loading(name):
            self.resnet = AutoModel.from_pretrained(
                pretrained_folder(name), use_safetensors=True, trust_remote_code=False
            )
        if self.resnet.config.model_type != "resnet":
            raise TimtError(f"tokeniser.perceptual_weights takes a ResNet, which {name} is not.")
        self.resnet.eval().requires_grad_(False)

    def forward(self, drawn: Tensor, true: Tensor) -> Tensor:
        pairs = zip(self._features(drawn), self._features(true), strict=True)
        return torch.stack([(a - b).square().sum(1).mean() for a, b in pairs]).mean()

    def _features(self, ink: Tensor) -> list[Tensor]:
        pixels = ((1 - ink - _MEAN) / _DEVIATION).expand(-1, 3, -1, -1)
        stages = self.resnet(pixels, output_hidden_states=True).hidden_states
        return [functional.normalize(each.float()) for each in stages]


class TokeniserObjective(nn.Module):
    """The discriminator learns in the same step. Both adversarial terms wait for `train.apart`."""

    def __init__(self, network: VitVqgan, config: Tokeniser) -> None:
        super().__init__()
        self.network, self.config = network, config
        self.perceptual = _Perceptual(config.perceptual_weights) if config.perceptual else None

    def forward(self, batch: PageBatch, apart: bool = False) -> tuple[Tensor, dict[str, Tensor]]:
        weights = self.config.model_dump(include={"commitment", "perceptual", "adversarial"})
        weights |= {"error": 1, "discriminator": self.config.adversarial}
        return weighted(self.terms(batch, apart), weights)

    def terms(self, batch: PageBatch, apart: bool) -> dict[str, Tensor]:
        network, config = self.network, self.config
        patches, packing, quantised = network.encode(batch.pairs.flatten(0, 1))
        decoded = network.decode(quantised.vectors, packing)
        errors = (decoded - patches).square().mean(2) * packing.real
        terms = {
            "error": errors.sum() / packing.real.sum().clamp(min=1),
            "commitment": quantised.commitment,
        }
        contested = config.adversarial and not apart
        if self.perceptual or contested:
            drawn, true = (network.image(each, packing) for each in (decoded, patches))
        if self.perceptual:
            terms["perceptual"] = self.perceptual(drawn, true)
        if contested:
            terms |= self._contest(drawn, true)
        return terms

    def _contest(self, drawn: Tensor, true: Tensor) -> dict[str, Tensor]:
        judge = self.network.discriminator
        fixed = {name: weight.detach() for name, weight in judge.named_parameters()}
        fooled = torch.func.functional_call(judge, fixed, drawn)
        mistakes = functional.softplus(judge(drawn.detach())) + functional.softplus(-judge(true))
        return {
            "adversarial": functional.softplus(-fooled).float().mean(),
            "discriminator": mistakes.float().mean(),
        }
