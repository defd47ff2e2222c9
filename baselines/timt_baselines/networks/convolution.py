"""The convolution that the image networks are stacked from."""

from torch import nn

Pair = int | tuple[int, int]


def convolution(
    inputs: int, outputs: int, size: Pair = 3, stride: Pair = 1, padding: Pair = 1
) -> nn.Sequential:
    """With batch norm and ReLU."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )
