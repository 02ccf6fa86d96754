"""The reference conv2d and pooling, and the errors of their shape rules."""

from math import inf, nan

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from support.binding import CallError

POOLS = ["max_pool2d", "avg_pool2d"]


def windows(x, size, stride, padding, dilation=(1, 1)):
    """[batch, channels, rows, columns, window's rows, window's columns], with zeros for padding."""
    padded = np.pad(x, [(0, 0), (0, 0), *((side, side) for side in padding)])
    reach = [(taps - 1) * gap + 1 for taps, gap in zip(size, dilation, strict=True)]
    every = sliding_window_view(padded, reach, (2, 3))
    return every[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]


def last(images):
    return np.moveaxis(images, -3, -1)


def test_conv2d_does_not_flip_its_filter(reference, same):
    x, weight = np.arange(1.0, 10).reshape(1, 3, 3), np.array([[[[1.0, 10], [100, 1000]]]])
    same(reference("conv2d", x, weight, np.array([0.5])), [[[5421.5, 6532.5], [8754.5, 9865.5]]])


@pytest.mark.parametrize(
    ("stride", "padding", "dilation", "groups"),
    [((1, 1), (0, 0), (1, 1), 1), ((2, 1), (1, 3), (1, 2), 2), ((1, 3), (2, 0), (3, 1), 4)],
)
def test_conv2d_is_the_exact_sum_rounded_once_in_both_layouts(
    reference, same, rounded, exact, rng, floating, stride, padding, dilation, groups
):
    shapes = (2, 4, 5, 6), (8, 4 // groups, 2, 3), (8,)
    x, weight, bias = ((rng.integers(-2000, 2000, shape) / 512).astype(floating) for shape in shapes)
    met = np.split(windows(exact(x), (2, 3), stride, padding, dilation), groups, 1)
    sums = [
        np.tensordot(part, filters, ([1, 4, 5], [1, 2, 3]))
        for part, filters in zip(met, np.split(exact(weight), groups), strict=True)
    ]
    wanted = rounded(np.concatenate(sums, -1) + exact(bias), floating)
    how = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    same(reference("conv2d", last(x), weight, bias, layout="NHWC", **how), wanted)
    same(last(reference("conv2d", x, weight, bias, **how)), wanted)


def test_conv2d_of_no_channels_or_of_padding_alone_is_the_bias(reference, same):
    bias, wanted = np.array([3.0]), np.full((1, 2, 2), 3.0)
    same(reference("conv2d", np.ones((0, 2, 2)), np.ones((1, 0, 1, 1)), bias), wanted)
    same(reference("conv2d", np.ones((1, 0, 0)), np.ones((1, 1, 1, 1)), bias, padding=(1,)), wanted)


def test_an_infinite_weight_on_the_padding_gives_nan(reference, same):
    weight = np.array([[[[inf, 1, 1]]]])
    same(reference("conv2d", np.ones((1, 1, 2)), weight, padding=(0, 1)), [[[nan, inf]]])


def test_max_pool2d_never_chooses_the_padding(reference, same, floating):
    x = -np.arange(1, 10).reshape(1, 3, 3).astype(floating)
    wanted = np.array([[[-1, -2], [-4, -5]]], floating)
    same(reference("max_pool2d", x, kernel=(3,), stride=(2,), padding=(1,)), wanted)


def test_max_pool2d_orders_the_extremes_of_integers(reference, same, integer):
    low, high = np.iinfo(integer).min, np.iinfo(integer).max
    x = np.array([[[low, low, high - 1, high, high, 1]]], integer)
    same(reference("max_pool2d", x, kernel=(1, 2)), np.array([[[low, high, high]]], integer))


def test_nan_is_the_largest_of_its_window(reference, same, floating):
    x = np.array([[[nan, inf, 1, nan, -inf, -inf, 0, -0.0]]], floating)
    same(reference("max_pool2d", x, kernel=(1, 2)), np.array([[[nan, nan, -inf, 0]]], floating))


def test_avg_pool2d_is_the_exact_mean_rounded_once_in_both_layouts(
    reference, same, rounded, exact, rng, floating
):
    x = rng.integers(-200, 200, (2, 3, 6, 5)).astype(floating)
    how = {"stride": (2, 1), "padding": (1, 2)}
    wanted = rounded(windows(exact(x), (3, 4), **how).sum((4, 5)) / 12, floating)
    same(reference("avg_pool2d", x, kernel=(3, 4), **how), wanted)
    same(reference("avg_pool2d", last(x), kernel=(3, 4), layout="NHWC", **how), last(wanted))


@pytest.mark.parametrize(
    ("width", "taps", "stride", "padding", "wanted"),
    [
        (5, 2, 2, 0, [1.5, 3.5, 5]),  # The last window counts one tap.
        (4, 3, 2, 1, [1, 3, 2]),  # It counts the padding, but not what lies past it.
        (3, 2, 2, 1, [0.5, 2.5]),  # A third would start in the padding.
        (2, 3, 2, 0, [1.5]),  # The first one may reach past the end too.
    ],
)
def test_ceil_mode_adds_a_window_that_starts_inside(reference, same, width, taps, stride, padding, wanted):
    x = np.arange(1.0, width + 1).reshape(1, 1, -1)
    how = {"kernel": (1, taps), "stride": (stride,), "padding": (0, padding)}
    same(reference("avg_pool2d", x, ceil_mode=True, **how), np.array([[wanted]], float))


@pytest.mark.parametrize("op", POOLS)
def test_pooling_no_images_gives_none(reference, same, op):
    same(reference(op, np.ones((0, 3, 4, 4)), kernel=(2,)), np.ones((0, 3, 2, 2)))


@pytest.mark.parametrize(
    ("shapes", "attributes", "message"),
    [
        ([(1, 4, 4), (1, 1, 5, 3)], {}, "window of weight has a height of 5, .* than the 4 of x"),
        ([(1, 4, 4), (1, 1, 1, 3)], {"dilation": (3,), "padding": (1,)}, "width of 7, .* 4 .* padding of 1"),
        ([(1, 4, 4), (1, 1, 0, 3)], {}, r"weight has shape \[1, 1, 0, 3\], whose window is empty"),
        ([(4, 4), (1, 1, 3, 3)], {}, r"x has shape \[4, 4\], and must be \[batch, channels"),
        ([(1, 4, 4), (1, 3, 3)], {}, r"weight has shape \[1, 3, 3\]"),
        ([(2, 4, 4), (1, 3, 3, 3)], {}, r"weight has shape \[1, 3, 3, 3\], and must have \[1, 2, 3, 3\]"),
        ([(1, 4, 4), (2, 1, 3, 3), (3,)], {}, r"bias has shape \[3\], and must have \[2\]"),
        ([(4, 4, 4), (3, 2, 3, 3)], {"groups": 2}, "groups is 2, .* 4 channels of x and the 3 filters"),
        ([(1, 4, 4), (1, 1, 3, 3)], {"groups": 0}, "groups.* 0"),
        ([(1, 4, 4), (1, 1, 3, 3)], {"stride": (1, 0)}, "stride.* 0"),
        ([(1, 4, 4), (1, 1, 3, 3)], {"padding": (-1,)}, "padding.* -1"),
        ([(1, 4, 4), (1, 1, 3, 3)], {"stride": (1, 1, 1)}, "stride has 3 numbers"),
        ([(1, 4, 4), (1, 1, 3, 3)], {"dilation": ()}, "dilation has 0 numbers"),
        ([(1, 4, 4), (1, 1, 3, 3)], {"padding": (2**62,)}, f"padding of {2**62}.* too large"),
        ([(1, 4, 4), (1, 1, 3, 3)], {"dilation": (2**62,)}, f"dilation of {2**62}.* too large"),
    ],
)
def test_conv2d_names_what_is_wrong(reference, shapes, attributes, message):
    with pytest.raises(CallError, match=f"(?s)conv2d.*{message}"):
        reference("conv2d", *map(np.ones, shapes), **attributes)


@pytest.mark.parametrize("op", POOLS)
@pytest.mark.parametrize(
    ("shape", "attributes", "message"),
    [
        ((1, 4, 4), {"kernel": (2, 5)}, "window of kernel has a width of 5, .* than the 4 of x"),
        ((2, 9, 9), {"kernel": (3,), "layout": "NHWC"}, "window of kernel has a height of 3, .* the 2 of x"),
        ((1, 4, 4), {"kernel": (6,), "stride": (2,), "ceil_mode": True}, "height of 6, .* the 4 of x"),
        ((1, 4, 4), {"kernel": (3,), "padding": (1, 2)}, "padding is 2 for the width, .* kernel's 3"),
        ((1, 0, 4), {"kernel": (2,), "padding": (1,)}, r"x has shape \[1, 0, 4\]"),
        ((1, 4, 4), {"kernel": (0,)}, "kernel.* 0"),
        ((1, 1, 1, 4, 4), {"kernel": (2,)}, r"x has shape \[1, 1, 1, 4, 4\]"),
    ],
)
def test_pooling_names_what_is_wrong(reference, op, shape, attributes, message):
    with pytest.raises(CallError, match=f"(?s){op}.*{message}"):
        reference(op, np.ones(shape), **attributes)
