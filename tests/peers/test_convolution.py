"""conv2d and pooling against PyTorch: the CPU's kernels, and the composites."""

import numpy as np
import pytest

from support.binding import FLOATING, INTEGER, Caller, context

TRIALS = 25
LAYOUTS = ["NCHW", "NHWC"]


@pytest.fixture(scope="module", params=["cpu", "composite"])
def pinned(request, build):
    with context(build, request.param) as opened:
        yield Caller(*opened)


def pair(draw, low, high):
    return draw.between(low, high), draw.between(low, high)


def images(draw, channels, reach, padding, dtype):
    """With their channels first, and at least one window."""
    least = [max(size - 2 * edge, 1) for size, edge in zip(reach, padding, strict=True)]
    sides = [size + draw.among([0, 1, 2, 5, 8, 17, 33]) for size in least]
    return draw.array((*draw.among([(), (1,), (3,)]), channels, *sides), dtype, -100, 100)


def in_layout(draw, call, layout, op, x, *inputs, **attributes):
    """Takes and gives images with their channels first."""
    if layout == "NCHW":
        return call(op, x, *inputs, **attributes)
    x = draw.laid_out(np.ascontiguousarray(np.moveaxis(x, -3, -1)))
    return np.moveaxis(call(op, x, *inputs, layout=layout, **attributes), -1, -3)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", FLOATING, ids=str)
def test_conv2d(pinned, draw, close, torch, tensor, dtype, layout):
    for _ in range(TRIALS):
        groups, most = draw.among([(1, 35), (1, 35), (3, 9), (draw.between(2, 35), 1)])
        channels, members = pair(draw, 1, most)
        taps = draw.among([(1, 1), (3, 3), pair(draw, 1, 5)])
        how = {
            "stride": draw.among([(1, 1), pair(draw, 1, 3)]),
            "padding": draw.among([(0, 0), pair(draw, 0, 3)]),
            "dilation": draw.among([(1, 1), pair(draw, 1, 3)]),
            "groups": groups,
        }
        reach = [(size - 1) * gap + 1 for size, gap in zip(taps, how["dilation"], strict=True)]
        x = images(draw, groups * channels, reach, how["padding"], dtype)
        weight = draw.array((groups * members, channels, *taps), dtype, -1, 1)
        bias = draw.among([None, draw.array((groups * members,), dtype)])
        theirs = [tensor(array) for array in (x, weight, bias) if array is not None]
        wanted = torch.nn.functional.conv2d(*theirs, **how)
        scale = torch.nn.functional.conv2d(*map(abs, theirs), **how)
        got = in_layout(draw, pinned, layout, "conv2d", x, weight, bias, **how)
        close(got, wanted, dtype, 16, scale)


def pooling(draw, dtype):
    kernel = draw.among([(2, 2), (3, 3), pair(draw, 1, 5), pair(draw, 1, 20)])
    how = {
        "stride": draw.among([None, (2, 2), pair(draw, 1, 4)]),
        "padding": tuple(draw.between(0, size // 2) for size in kernel),
        "ceil_mode": draw.among([False, True]),
    }
    return images(draw, draw.among([1, 3, 8, 37]), kernel, how["padding"], dtype), kernel, how


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", FLOATING + INTEGER[::3], ids=str)
def test_max_pool2d(pinned, draw, close, torch, tensor, dtype, layout):
    for _ in range(TRIALS):
        x, kernel, how = pooling(draw, dtype)
        if dtype in FLOATING:
            x[draw.rng.random(x.shape) < 0.01] = draw.among([np.nan, np.inf, -np.inf])
        wanted = torch.nn.functional.max_pool2d(tensor(x.astype(float)), kernel, **how)
        close(in_layout(draw, pinned, layout, "max_pool2d", x, kernel=kernel, **how), wanted, dtype)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", FLOATING, ids=str)
def test_avg_pool2d(pinned, draw, close, torch, tensor, dtype, layout):
    for _ in range(TRIALS):
        x, kernel, how = pooling(draw, dtype)
        wanted, scale = (torch.nn.functional.avg_pool2d(tensor(v), kernel, **how) for v in (x, abs(x)))
        got = in_layout(draw, pinned, layout, "avg_pool2d", x, kernel=kernel, **how)
        close(got, wanted, dtype, 16, scale)
