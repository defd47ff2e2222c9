"""The one network that every line model is a configuration of."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from timt_baselines import config as settings
from timt_baselines.networks.backbones import BACKBONES
from timt_baselines.networks.convolution import convolution
from timt_baselines.networks.rectifier import BandLocaliser, PointLocaliser, ThinPlateSpline
from timt_baselines.networks.recurrent import BiLstm, LstmDecoder
from timt_baselines.networks.sequences import Memory
from timt_baselines.networks.transformer import TransformerDecoder
from timt_baselines.networks.translator import Translator


class Seen(NamedTuple):
    frames: Tensor
    """(batch, frames, channels)"""
    fiducials: Tensor | None
    """(batch, 20, 2)"""


def _standardised(images: Tensor) -> Tensor:
    return nn.functional.layer_norm(images, images.shape[1:], eps=1e-3)


class Eye(nn.Module):
    """The rectifier and the backbone."""

    def __init__(self, image: settings.Image) -> None:
        super().__init__()
        colors = 3 if image.color else 1
        localiser = {"tps": PointLocaliser, "band": BandLocaliser}.get(image.rectifier)
        self.localiser = localiser(colors) if localiser else None
        self.spline = ThinPlateSpline(image.height, image.width) if localiser else None
        self.backbone = BACKBONES[image.backbone].build(colors, image.channels, image.height)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, pixels: Tensor) -> Seen:
        """From uint8 of (batch, height, width, colors)."""
        images, fiducials = _standardised(pixels.permute(0, 3, 1, 2).float()), None
        if self.localiser and self.spline:
            fiducials = self.localiser(images)
            taught = isinstance(self.localiser, BandLocaliser)
            images = _standardised(self.spline(images, fiducials.detach() if taught else fiducials))
        return Seen(self.backbone(images).permute(0, 2, 3, 1).mean(1), fiducials)


class Reader(nn.Module):
    """CTC logits, `slots` for each frame, so that the longest label fits."""

    def __init__(self, config: settings.Config, letters: int, slots: int) -> None:
        super().__init__()
        layers, width, channels = config.reader.layers, config.reader.width, config.image.channels
        self.context = BiLstm(channels, width, layers, 0) if layers else None
        self.letters = letters
        self.head = nn.Linear(width // 2 * 2 if layers else channels, slots * letters)

    def forward(self, frames: Tensor) -> Tensor:
        logits: Tensor = self.head(self.context(Memory(frames)).states if self.context else frames)
        return logits.reshape(len(frames), -1, self.letters)


class Merge(nn.Module):
    """From frames to the encoder's inputs. Frames that are merged also get a word's context."""

    def __init__(self, channels: int, width: int, merged: int) -> None:
        super().__init__()
        self.projection = nn.Conv2d(
            channels, width, (1, 2 * merged - 1), (1, merged), (0, merged - 1)
        )
        self.context = nn.ModuleList(
            nn.Sequential(
                convolution(width, width, (1, 3), padding=(0, 1)), nn.Conv2d(width, width, 1)
            )
            for _ in range(2 if merged > 1 else 0)
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, frames: Tensor) -> Tensor:
        inputs: Tensor = self.projection(frames[:, None].permute(0, 3, 1, 2))
        for block in self.context:
            inputs = inputs + block(inputs)
        return inputs.permute(0, 2, 3, 1)[:, 0]


class LineNetwork(Translator):
    """It has only the parts that its configuration trains. Both languages and the output share one
    table of embeddings, unless the encoder and the decoder differ in width."""

    def __init__(self, config: settings.Config, tokens: int, letters: int, slots: int) -> None:
        super().__init__()
        encoder, decoder, dropout = config.encoder, config.decoder, config.train.dropout
        if config.sees:
            self.eye = Eye(config.image)
        if config.has_reader:
            self.reader = Reader(config, letters, slots)
        if decoder.kind == "ctc":
            return
        if config.sees:
            merged = BACKBONES[config.image.backbone].merged
            self.merge = Merge(config.image.channels, encoder.width, merged)
        self.add_encoder(config, tokens, encoder.width, decoder.width)
        if decoder.kind == "lstm":
            self.decoder = LstmDecoder(decoder.width, encoder.width, dropout)
        else:
            self.decoder = TransformerDecoder(decoder, encoder.width, dropout)

    def encode_frames(self, frames: Tensor) -> Memory:
        """Equation 2."""
        memory: Memory = self.encoder(Memory(self.merge(frames)))
        return memory
