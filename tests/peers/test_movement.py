"""copy, astype, concat, split and nonzero against NumPy."""

import numpy as np
import pytest

from support.binding import COMPLEX, DTYPES, FLOATING, INTEGER

TRIALS = 20
REAL = [np.dtype(bool), *INTEGER, *FLOATING]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_copy_into_any_layout(call, draw, close, dtype):
    for _ in range(TRIALS):
        x = draw.array(draw.shape(), dtype)
        close(call.into(draw.array(x.shape, dtype), "copy", x), x, dtype)


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_astype_of_values_that_fit(call, draw, close, wide, dtype):
    for target in REAL + COMPLEX:
        x = draw.array(draw.shape(), dtype, 0, 100)
        close(call("astype", x, dtype=target), wide(x).astype(target), target)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_split_and_concat(call, draw, close, dtype):
    for _ in range(TRIALS):
        x = draw.array(draw.shape(1), dtype)
        axis = draw.axis(x.ndim)
        cuts = sorted(draw.between(0, x.shape[axis]) for _ in range(draw.between(0, 3)))
        wanted = np.split(x, cuts, axis)
        pieces = call("split", x, sizes=tuple(piece.shape[axis] for piece in wanted), axis=axis)
        for piece, theirs in zip(pieces, wanted, strict=True):
            close(piece, theirs, dtype)
        close(call("concat", [draw.laid_out(piece) for piece in wanted], axis=axis), x, dtype)


@pytest.mark.parametrize("dtype", REAL + COMPLEX, ids=str)
def test_nonzero(call, draw, close, dtype):
    for _ in range(TRIALS):
        x = draw.array(draw.shape(1), dtype)
        x[draw.array(x.shape, bool)] = 0
        close(call("nonzero", x), np.argwhere(x != 0), np.int64)
