"""Convolutional networks that turn (batch, channels, height, width) into a row of frames."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor, nn

from timt_baselines.networks.convolution import convolution


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.body = nn.Sequential(convolution(inputs, outputs), convolution(outputs, outputs)[:2])
        same = inputs == outputs
        self.shortcut = nn.Identity() if same else convolution(inputs, outputs, 1, padding=0)[:2]

    def forward(self, features: Tensor) -> Tensor:
        total: Tensor = self.body(features) + self.shortcut(features)
        return total.relu_()


def resnet(colors: int, channels: int, height: int) -> nn.Sequential:
    """The 29 layers of Cheng et al. (2017). A width of 320 gives 81 frames."""
    narrow: tuple[tuple[int, int], tuple[int, int]] = (2, 1), (0, 1)

    def blocks(inputs: int, outputs: int, count: int) -> list[Residual]:
        return [Residual(outputs if index else inputs, outputs) for index in range(count)]

    a, b, c, d, e = (channels // part for part in (16, 8, 4, 2, 1))
    return nn.Sequential(
        *(convolution(colors, a), convolution(a, b)),
        *(nn.MaxPool2d(2), *blocks(b, c, 1), convolution(c, c)),
        *(nn.MaxPool2d(2), *blocks(c, d, 2), convolution(d, d)),
        *(nn.MaxPool2d(2, *narrow), *blocks(d, e, 5), convolution(e, e)),
        *(*blocks(e, e, 3), convolution(e, e, 2, *narrow), convolution(e, e, 2, padding=0)),
    )


def vgg(colors: int, channels: int, height: int) -> nn.Sequential:
    """That of CRNN (Shi et al., 2017). A width of 320 gives 79 frames."""

    def plain(inputs: int, outputs: int, size: int = 3, padding: int = 1) -> nn.Sequential:
        return nn.Sequential(nn.Conv2d(inputs, outputs, size, padding=padding), nn.ReLU(True))

    a, b, c, d = (channels // part for part in (8, 4, 2, 1))
    return nn.Sequential(
        *(plain(colors, a), nn.MaxPool2d(2), plain(a, b), nn.MaxPool2d(2)),
        *(plain(b, c), plain(c, c), nn.MaxPool2d((2, 1))),
        *(convolution(c, d), convolution(d, d), nn.MaxPool2d((2, 1))),
        plain(d, d, 2, padding=0),
    )


def small(colors: int, channels: int, height: int) -> nn.Sequential:
    """Five layers for a line that is already straight. A frame is 4 pixels wide."""
    a, b = channels // 4, channels // 2
    return nn.Sequential(
        convolution(colors, a // 2, 4, 2),
        convolution(a // 2, a, 3, (2, 1)),
        convolution(a, b, 3, 2),
        convolution(b, channels, (height // 8, 3), padding=(0, 1)),
        convolution(channels, channels, (1, 5), padding=(0, 2)),
    )


class Backbone(NamedTuple):
    build: Callable[[int, int, int], nn.Sequential]
    merged: int
    """How many of its frames make one position of the encoder."""


BACKBONES = {"resnet": Backbone(resnet, 1), "vgg": Backbone(vgg, 1), "small": Backbone(small, 3)}


def fewest_frames(width: int) -> int:
    """That any backbone gives."""
    return width // 4 - 1
