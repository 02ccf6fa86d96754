"""Convolutions and pooling, in one and two dimensions."""

from collections.abc import Sequence
from typing import Any

from .._builder import Builder, Unsupported
from .._sizes import Size, Sizes, is_formula, plain
from .._values import CHANNELS_LAST, Value
from .elementwise import times
from .movement import flip, padded
from .table import lowers


def _pair(items: Sequence[Size]) -> list[Size]:
    return list(items) * (2 // len(items))


def _transposed_weight(b: Builder, weight: Value, groups: int) -> Value:
    channels, members, *taps = weight.shape
    in_groups = b.reshape(flip(b, weight, [2, 3]), [groups, channels // groups, members, *taps])
    return b.reshape(in_groups.swap(1, 2), [groups * members, channels // groups, *taps])


@lowers("convolution")
def convolution(
    b: Builder,
    x: Value,
    weight: Value,
    bias: Value | None,
    stride: list[Size],
    padding: list[Size],
    dilation: list[Size],
    transposed: bool,
    added: list[Size],
    groups: int,
) -> Value:
    shape: Sizes = b.shape
    if x.rank > 4:
        raise Unsupported("opreg has no convolution in three dimensions")
    if x.rank == 3:
        x, weight, shape = x.unsqueeze(2), weight.unsqueeze(2), (*shape[:2], 1, shape[2])
        stride, padding, dilation, added = [1, *stride], [0, *padding], [1, *dilation], [0, *added]
    if transposed:
        axes = zip(weight.shape[2:], _pair(dilation), _pair(padding), _pair(added), strict=True)
        margins = [(gap * (taps - 1) - cut, gap * (taps - 1) - cut + more) for taps, gap, cut, more in axes]
        x = padded(b, x, [(0, 0), (0, 0), *margins], 0, [1, 1, *_pair(stride)])
        weight, stride, padding = _transposed_weight(b, weight, groups), [1], [0]
    # The CPU's vectors hold many filters at one pixel. The composites and devices' kernels prefer planes.
    out = b.new(shape, b.dtype, None if b.machine.home else CHANNELS_LAST)
    b.emit(
        "conv2d", x, weight, bias, out=out, stride=stride, padding=padding, dilation=dilation, groups=groups
    )
    return b.reshape(out, b.shape)


def _pool(
    b: Builder, op: str, x: Value, kernel: list[int], stride: list[int], padding: list[int], ceil: bool
) -> Value:
    out = b.new_like([x], x.shape[:-2] + b.shape[-2:], x.dtype)
    b.emit(op, x, out=out, kernel=kernel, stride=stride or None, padding=padding or None, ceil_mode=ceil)
    return out


@lowers("max_pool2d_with_indices")
def max_pool(
    b: Builder,
    x: Value,
    kernel: list[int],
    stride: list[int],
    padding: list[int],
    dilation: list[int],
    ceil: bool,
) -> list[Value | None]:
    if any(gap != 1 for gap in dilation):
        raise Unsupported("opreg's max_pool2d has no dilation")
    return [_pool(b, "max_pool2d", x, kernel, stride, padding, ceil), None]


@lowers("avg_pool2d")
def average_pool(
    b: Builder,
    x: Value,
    kernel: list[int],
    stride: list[int],
    padding: list[int],
    ceil: bool,
    counts_padding: bool,
    divisor: int | None,
) -> Any:
    means = _pool(b, "avg_pool2d", x, kernel, stride, padding, ceil)
    if divisor is not None:
        if ceil or any(map(is_formula, kernel)):
            raise Unsupported("it has a divisor, and windows of several sizes")
        height, width = _pair(kernel)
        return times(b, means, plain(height * width / divisor))
    if counts_padding or not any(padding):
        return means
    ones = b.tensor(1, x.dtype).expand((1, *x.shape[-2:]))
    return b.call("divide", means, _pool(b, "avg_pool2d", ones, kernel, stride, padding, ceil))
