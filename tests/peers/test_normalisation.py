"""softmax, log_softmax, layer_norm, rms_norm and batch_norm against PyTorch and NumPy."""

import numpy as np
import pytest

from support.binding import FLOATING

TRIALS = 25
pytestmark = pytest.mark.parametrize("dtype", FLOATING, ids=str)


def optional(draw, shape, dtype):
    return draw.array(shape, dtype) if draw.among([True, True, False]) else None


def test_softmax_and_its_logarithm(call, draw, close, tensor, dtype):
    for _ in range(TRIALS):
        x = draw.array(draw.shape(1), dtype, -8, 8)
        axis = draw.axis(x.ndim)
        close(call("softmax", x, axis=axis), tensor(x).softmax(axis), dtype, 16)
        out = call.into(draw.array(x.shape, dtype), "log_softmax", x, axis=axis)
        close(out, tensor(x).log_softmax(axis), dtype, 4, 16)


def test_log_softmax_converts_to_dtype_first(call, draw, close, wide, dtype):
    for target in FLOATING:
        x = draw.array(draw.shape(1), dtype, -8, 8)
        given, axis = wide(wide(x).astype(target)), draw.axis(x.ndim)
        wanted = given - np.logaddexp.reduce(given.astype(np.longdouble), axis, keepdims=True)
        close(call("log_softmax", x, axis=axis, dtype=target), wanted, target, 4, 16)


def test_layer_norm_and_rms_norm(call, draw, close, torch, tensor, dtype):
    for _ in range(TRIALS):
        x = draw.array(draw.shape(1), dtype, draw.among([-4, 0]), 4)
        axis, epsilon = draw.axis(x.ndim), draw.among([1e-3, 0.5])
        line = x.shape[axis:]
        weight, bias = optional(draw, line, dtype), optional(draw, line, dtype)
        out = call.into(draw.array(x.shape, dtype), "layer_norm", x, weight, bias, axis=axis, epsilon=epsilon)
        # PyTorch's own error grows with the mean, so it gets the lines less their first elements.
        first = tensor(x)[(..., *[slice(1)] * len(line))]
        close(
            out, torch.layer_norm(tensor(x) - first, line, tensor(weight), tensor(bias), epsilon), dtype, 8, 8
        )
        wanted = torch.rms_norm(tensor(x), line, tensor(weight), epsilon)
        close(call("rms_norm", x, weight, axis=axis, epsilon=epsilon), wanted, dtype, 8)


def test_batch_norm(call, draw, close, torch, tensor, dtype):
    for _ in range(TRIALS):
        x = draw.array(draw.shape(2), dtype)
        channels = x.shape[1:2]
        given = [draw.array(channels, dtype), draw.array(channels, dtype, 0.5, 4)]
        given += [optional(draw, channels, dtype), optional(draw, channels, dtype)]
        wanted = torch.nn.functional.batch_norm(*map(tensor, (x, *given))).numpy()
        close(call("batch_norm", x, *given), wanted, dtype, 8, 16)
        last = np.moveaxis(x, 1, -1).copy()
        close(
            call.into(last, "batch_norm", last, *given, layout="NHWC"),
            np.moveaxis(wanted, 1, -1),
            dtype,
            8,
            16,
        )
