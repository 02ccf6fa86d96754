"""The elementwise operations against NumPy, and the activations and erf against PyTorch."""

import numpy as np
import pytest

from support.binding import COMPLEX, DTYPES, FLOATING, INTEGER

TRIALS = 3
BOOL = [np.dtype(bool)]
REAL, INEXACT, NUMERIC = INTEGER + FLOATING, FLOATING + COMPLEX, INTEGER + FLOATING + COMPLEX


def each(ops, *row):
    return dict.fromkeys(ops.split(), row)


# The dtypes, and the epsilons of a real and of a complex result: the declaration's, and 1 for the peer's own.
UNARY = {
    **each("negative round real imag conj", NUMERIC, 0, 0),
    **each("isnan isinf isfinite", BOOL + NUMERIC, 0, 0),
    **each("floor ceil trunc", REAL, 0, 0),
    **each("logical_not", BOOL, 0, 0),
    **each("bitwise_invert", BOOL + INTEGER, 0, 0),
    **each("abs", NUMERIC, 0, 5),
    **each("sign", NUMERIC, 0, 8),
    **each("square", NUMERIC, 1, 3),
    **each("reciprocal", INEXACT, 4, 5),
    **each("sqrt exp", INEXACT, 4, 9),
    **each("rsqrt", INEXACT, 7, 13),
    **each("expm1 log log1p log2 log10", INEXACT, 4, 17),
    **each("sin cos sinh cosh", INEXACT, 5, 10),
    **each("tan tanh", INEXACT, 6, 21),
    **each("asin acos asinh acosh", INEXACT, 5, 25),
    **each("atan atanh", INEXACT, 6, 9),
}
BINARY = {
    **each("add subtract", NUMERIC, 1, 1),
    **each("multiply", NUMERIC, 1, 3),
    **each("divide", INEXACT, 4, 4),
    **each("floor_divide", REAL, 5, None),
    **each("remainder", REAL, 1, None),
    **each("pow", NUMERIC, 17, 97),
    **each("atan2", FLOATING, 7, None),
    **each("hypot", FLOATING, 5, None),
    **each("equal not_equal", BOOL + NUMERIC, 0, 0),
    **each("maximum minimum less less_equal greater greater_equal", BOOL + REAL, 0, None),
    **each("logical_and logical_or logical_xor", BOOL, 0, None),
    **each("bitwise_and bitwise_or bitwise_xor", BOOL + INTEGER, 0, None),
    **each("bitwise_left_shift bitwise_right_shift", INTEGER, 0, None),
}


def complex_log1p(z):
    """NumPy's own takes the logarithm of |1 + z|, which loses digits near 0."""
    return np.log(1 + z.astype(np.clongdouble)).astype(complex)


def numpy_function(op, dtype):
    if op == "log1p" and dtype.kind == "c":
        return complex_log1p
    return (lambda x: 1 / np.sqrt(x)) if op == "rsqrt" else getattr(np, op)


def output_dtype(wanted, dtype):
    if wanted.dtype.kind == "b":
        return wanted.dtype
    return np.finfo(dtype).dtype if dtype.kind == "c" and wanted.dtype.kind == "f" else dtype


def broadcasting(draw, *dtypes):
    shape = draw.shape(most=2000)
    return [draw.array(draw.broadcasting_to(shape), dtype) for dtype in dtypes]


@pytest.mark.parametrize("op", UNARY | BINARY)
def test_against_numpy_in_any_layout(call, draw, close, wide, op):
    dtypes, *epsilons = (UNARY | BINARY)[op]
    for dtype in dtypes * TRIALS:
        inputs = broadcasting(draw, *[dtype] * (1 if op in UNARY else 2))
        if op == "pow" and dtype.kind == "i":  # NumPy refuses negative powers.
            np.abs(inputs[1], out=inputs[1])
        wanted = np.asarray(numpy_function(op, dtype)(*map(wide, inputs)))
        out = draw.array(wanted.shape, output_dtype(wanted, dtype))
        close(call.into(out, op, *inputs), wanted, out.dtype, epsilons[dtype.kind == "c"])


@pytest.mark.parametrize("op", [op for op, row in (UNARY | BINARY).items() if np.dtype(float) in row[0]])
def test_a_signalling_nan_gives_what_a_quiet_one_does(call, wide, op):
    def result(dtype, is_signalling):
        real = np.finfo(dtype).dtype if dtype.kind == "c" else dtype
        x = np.array([0, 1, -2, np.inf, -np.inf, np.nan], real)
        if is_signalling:
            bits = x.view(f"u{real.itemsize}")
            bits[-1] = bits[3] + 1
        if dtype.kind == "c":
            x = np.stack(np.meshgrid(x, x), -1).view(dtype).ravel()
        got = wide(call(op, x) if op in UNARY else call(op, x[:, None], x))
        return got.view(float) if got.dtype.kind == "c" else got

    for dtype in (dtype for dtype in (UNARY | BINARY)[op][0] if dtype in INEXACT):
        np.testing.assert_array_equal(result(dtype, True), result(dtype, False), str(dtype))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_where(call, draw, close, wide, dtype):
    for _ in range(TRIALS):
        inputs = broadcasting(draw, bool, dtype, dtype)
        close(call("where", *inputs), np.where(*map(wide, inputs)), dtype)


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_clip(call, draw, close, wide, dtype):
    for _ in range(TRIALS):
        x, low, high = broadcasting(draw, dtype, dtype, dtype)
        for bounds in ((low, high), (low, None), (None, high)):
            wanted = np.clip(wide(x), *(None if bound is None else wide(bound) for bound in bounds))
            close(call("clip", x, *bounds), wanted, dtype)


@pytest.mark.parametrize("dtype", NUMERIC, ids=str)
def test_scale(call, draw, close, wide, dtype):
    alpha = 101 if dtype.kind in "iu" else 0.3 - 2j if dtype.kind == "c" else -0.3
    for _ in range(TRIALS):
        x = draw.array(draw.shape(), dtype)
        close(call("scale", x, alpha=alpha), wide(x) * alpha, dtype, 3)


@pytest.mark.parametrize("dtype", FLOATING, ids=str)
@pytest.mark.parametrize(
    ("op", "reach", "epsilons"),
    [
        ("relu", 4, 0),
        ("sigmoid", 30, 7),
        ("silu", 30, 12),
        ("softplus", 30, 7),
        ("erf", 4, 17),
        ("erfc", 8, 17),
    ],
)
def test_against_pytorch(call, draw, close, torch, tensor, op, reach, epsilons, dtype):
    function = getattr(torch if op.startswith("erf") else torch.nn.functional, op)
    for _ in range(TRIALS):
        x = draw.array(draw.shape(), dtype, -reach, reach)
        close(call(op, x), function(tensor(x)), dtype, epsilons)


@pytest.mark.parametrize("dtype", FLOATING, ids=str)
@pytest.mark.parametrize("approximate", ["none", "tanh"])
def test_gelu(call, draw, close, wide, torch, tensor, approximate, dtype):
    for _ in range(TRIALS):
        x = draw.array(draw.shape(), dtype, -6, 6)
        wanted = torch.nn.functional.gelu(tensor(x), approximate=approximate)
        # PyTorch adds 1 to a number near -1, so its error is relative to x.
        close(call("gelu", x, approximate=approximate), wanted, dtype, 19, np.abs(wide(x)))
