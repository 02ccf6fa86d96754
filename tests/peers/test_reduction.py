"""The reductions, argmax, argmin and cumulative_sum against NumPy and PyTorch."""

import math
from math import inf

import numpy as np
import pytest

from support.binding import COMPLEX, FLOATING, INTEGER

TRIALS = 12
REAL = [np.dtype(bool), *INTEGER, *FLOATING]


def calls(draw, dtype, low=-4, high=4):
    """Inputs, each with axes and keepdims."""
    for _ in range(TRIALS):
        x = draw.array(draw.shape(1), dtype, low, high)
        yield x, {"axis": draw.axes(x.ndim), "keepdims": draw.among([False, True])}


def summed(dtype):
    return np.dtype({"b": np.int64, "i": np.int64, "u": np.uint64}.get(dtype.kind, dtype))


def real(dtype):
    return np.empty(0, dtype).real.dtype


def precise(x):
    """NumPy adds in sequence along most axes, which even in double precision is too coarse for a judge."""
    return x if x.dtype.kind in "biu" else x.astype(np.clongdouble if x.dtype.kind == "c" else np.longdouble)


@pytest.mark.parametrize("dtype", REAL + COMPLEX, ids=str)
def test_sum_and_mean(call, draw, close, wide, dtype):
    for x, over in calls(draw, dtype):
        terms = precise(wide(x))
        close(call("sum", x, **over), terms.sum(**over), summed(dtype), 8, abs(terms).sum(**over))
        if dtype in FLOATING + COMPLEX:
            close(call("mean", x, **over), terms.mean(**over), dtype, 8, abs(terms).mean(**over))


@pytest.mark.parametrize("dtype", REAL + COMPLEX, ids=str)
def test_prod(call, draw, close, wide, dtype):
    for x, over in calls(draw, dtype, -1, 1):
        if dtype.kind in "iu":
            x |= 1  # Odd factors never wrap to 0.
            x *= 3
        elif dtype.kind != "b":
            x[...] = np.exp(wide(x) / 16)
        close(call("prod", x, **over), precise(wide(x)).prod(**over), summed(dtype), 4)


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_extremes_and_their_indices(call, draw, close, wide, dtype):
    for x, over in calls(draw, dtype, -100, 100):
        if dtype in FLOATING and draw.among([False, True]):
            x[draw.array(x.shape, int, 0, 40) == 0] = np.nan
        along = over | {"axis": over["axis"][0]}
        for op in ("max", "min"):
            close(call(op, x, **over), getattr(np, op)(wide(x), **over), dtype)
            close(call("arg" + op, x, **along), getattr(np, "arg" + op)(wide(x), **along), np.int64)


@pytest.mark.parametrize("dtype", REAL + COMPLEX, ids=str)
def test_all_and_any(call, draw, close, dtype):
    for x, over in calls(draw, dtype, 1, 4):
        rare = draw.array(x.shape, int, 0, x.size // np.any(x, **over).size) == 0
        x[...] = ~rare
        close(call("all", x, **over), np.all(~rare, **over), bool)
        x[...] = rare
        close(call("any", x, **over), np.any(rare, **over), bool)


@pytest.mark.parametrize("dtype", FLOATING + COMPLEX, ids=str)
def test_var_and_std(call, draw, close, wide, dtype):
    for x, over in calls(draw, dtype, 100, 108):
        correction = draw.among([0, 0.5, 1]) if x.size > np.any(x, **over).size else 0
        for op in ("var", "std"):
            wanted = getattr(np, op)(precise(wide(x)), ddof=correction, **over)
            close(call(op, x, correction=correction, **over), wanted, real(dtype), 16)


@pytest.mark.parametrize("dtype", FLOATING + COMPLEX, ids=str)
@pytest.mark.parametrize("order", [2, 1, 0, inf, -inf, 3.3, -1, 0.3])
def test_vector_norm(call, draw, close, wide, dtype, order):
    for x, over in calls(draw, dtype):
        wanted = np.linalg.vector_norm(precise(wide(x)), ord=np.longdouble(order), **over)
        root = 0 if order in (0, 1, 2) else (2 + math.log(x.size / wanted.size)) / abs(order)
        close(call("vector_norm", x, ord=order, **over), wanted, real(dtype), 4 + root)


@pytest.mark.parametrize("dtype", REAL + COMPLEX, ids=str)
def test_cumulative_sum(call, draw, close, wide, dtype):
    for x, over in calls(draw, dtype):
        axis, terms = over["axis"][0], precise(wide(x))
        wanted, scale = terms.cumsum(axis), abs(terms).cumsum(axis)
        close(call("cumulative_sum", x, axis=axis), wanted, summed(dtype), 8, scale)


@pytest.mark.parametrize("dtype", FLOATING, ids=str)
def test_statistics_are_those_of_pytorch(call, draw, close, torch, tensor, dtype):
    for x, over in calls(draw, dtype, -200, 200):
        theirs = {"dim": over["axis"], "keepdim": over["keepdims"]}
        scale = tensor(x).abs().logsumexp(**theirs)
        close(call("logsumexp", x, **over), tensor(x).logsumexp(**theirs), dtype, 16, scale)
        # In float64 the allowance is mostly for PyTorch's own error.
        close(call("std", x, **over), tensor(x).std(correction=0, **theirs), dtype, 64, 200)
        close(call("vector_norm", x, **over), torch.linalg.vector_norm(tensor(x), **theirs), dtype, 64)
