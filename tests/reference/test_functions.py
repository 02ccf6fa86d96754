"""The reference's mathematical functions: their values, branch cuts and special values."""

import cmath
import math
from decimal import Decimal, localcontext
from math import inf, nan, pi

import ml_dtypes
import numpy as np
import pytest

# Python has complex functions of its own. Its real ones are libm's for double, and not for long double.
RANGES = {
    **dict.fromkeys(["sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "asinh"], (-8, 8)),
    **dict.fromkeys(["expm1", "erf", "erfc"], (-3, 3)),
    **dict.fromkeys(["asin", "acos", "atanh", "log1p"], (-0.99, 0.99)),
    **dict.fromkeys(["sqrt", "log", "log2", "log10", "acosh"], (1, 100)),
}
OF_COMPLEX = {
    **{op: getattr(cmath, op) for op in RANGES if hasattr(cmath, op)},
    "expm1": lambda z: 2 * cmath.exp(z / 2) * cmath.sinh(z / 2),
    "log1p": lambda z: cmath.log(1 + z),
    "log2": lambda z: cmath.log(z) / math.log(2),
    "rsqrt": lambda z: 1 / cmath.sqrt(z),
    "reciprocal": lambda z: 1 / z,
    "square": lambda z: z * z,
    "sign": lambda z: z / abs(z),
}


def assert_near(got, wanted, dtype):
    """Within one rounding to the dtype, and the few that Python makes in double."""
    assert got.dtype == dtype
    info = ml_dtypes.finfo(dtype)
    share = float(info.eps) / 2 + 4 * 2.0**-52
    np.testing.assert_allclose(got.astype(complex), wanted, rtol=share, atol=float(info.smallest_subnormal))


@pytest.mark.parametrize("op", RANGES)
def test_real_functions_agree_with_python(reference, rng, op, floating):
    x = rng.uniform(*RANGES[op], 100).astype(floating)
    assert_near(reference(op, x), [getattr(math, op)(float(value)) for value in x], floating)


@pytest.mark.parametrize("op", OF_COMPLEX)
def test_complex_functions_agree_with_python_on_both_sides_of_each_cut(reference, op, complex_dtype):
    parts = [sign * size for size in (0.0, 0.375, 1.5, 7.25) for sign in (1, -1)]
    x = [complex(a, b) for a in parts for b in parts if a or b]
    if op == "log1p":  # 1 + z would lose the sign of a zero in some versions of Python.
        wanted = [cmath.log(complex(1 + z.real, z.imag)) for z in x]
    else:
        wanted = [OF_COMPLEX[op](z) for z in x]
    assert_near(reference(op, np.array(x, complex_dtype)), wanted, complex_dtype)


@pytest.mark.parametrize(
    ("op", "function"),
    [("sqrt", Decimal.sqrt), ("log", Decimal.ln), ("log10", Decimal.log10), ("reciprocal", lambda x: 1 / x)],
)
def test_results_are_the_nearest_numbers(reference, same, rounded, rng, op, function, floating):
    x = rng.uniform(0.01, 100, 50).astype(floating)
    with localcontext() as context:
        context.prec = 50
        same(reference(op, x), rounded([function(Decimal(float(value))) for value in x], floating))


def test_exact_cases_by_hand(reference, same, floating):
    def check(op, *rows):
        *inputs, wanted = (np.array(row, floating) for row in rows)
        same(reference(op, *inputs), wanted)

    check("rsqrt", [4, 0.0625, 0.0, -0.0, inf, -1], [0.5, 4, inf, -inf, 0, nan])
    check("reciprocal", [4, -0.0, -inf], [0.25, -inf, -0.0])
    check("square", [-3, -0.0, -inf], [9, 0, inf])
    check("log2", [8, 0.25], [3, -2])
    check("hypot", [3, -5, nan, nan, -0.0], [4, 12, -inf, 1, -0.0], [5, 13, inf, nan, 0])
    check(
        "atan2",
        [0.0, -0.0, -0.0, 1, inf, -1],
        [0.0, -0.0, 1, 0, -inf, inf],
        [0, -pi, -0.0, pi / 2, 3 * pi / 4, -0.0],
    )
    check("pow", [2, -2, 9, -8, nan, 1, -1], [-3, 3, 0.5, 0.5, 0, nan, inf], [0.125, -8, 3, nan, 1, 1, 1])
    check(
        "pow", [-0.0, -0.0, -0.0, -inf, 0.5, -2], [-3, -2, 3, -3, -inf, -inf], [-inf, inf, -0.0, -0.0, inf, 0]
    )


def test_hypot_and_abs_overflow_only_where_the_result_does(reference, same, complex_dtype):
    info = np.finfo(complex_dtype)
    unit = np.array([2.0 ** (info.maxexp - 3), info.smallest_subnormal], info.dtype)
    same(reference("hypot", 3 * unit, 4 * unit), 5 * unit)
    same(reference("abs", (3 + 4j) * unit), 5 * unit)


def test_log1p_and_expm1_keep_the_digits_of_a_small_complex_number(reference, same, complex_dtype):
    x = np.array((3 - 5j) * 2.0**-80, complex_dtype)
    same(reference("log1p", x), x)
    same(reference("expm1", x), x)


def test_complex_powers(reference, same, complex_dtype):
    x1 = np.array([1j, 1 + 1j, 1 + 1j, 0, complex(nan, nan), 0], complex_dtype)
    x2 = np.array([2, 3, -3, 0, 0, 2 + 1j], complex_dtype)
    same(reference("pow", x1, x2), np.array([-1, -2 + 2j, -0.25 - 0.25j, 1, 1, 0], complex_dtype))
    x1, x2 = np.array([1j, -4, 2 - 1j], complex_dtype), np.array([1j, 0.5, 0.5 + 0.25j], complex_dtype)
    assert_near(reference("pow", x1, x2), [math.exp(-pi / 2), 2j, (2 - 1j) ** (0.5 + 0.25j)], complex_dtype)


# At +0, -0, +inf, -inf, 1 and -1, where None is not special.
REAL_SPECIALS = {
    "sqrt": (0, -0.0, inf, nan, 1, nan),
    "expm1": (0, -0.0, inf, -1, None, None),
    **dict.fromkeys(["log", "log2", "log10"], (-inf, -inf, inf, nan, 0, nan)),
    "log1p": (0, -0.0, inf, nan, None, -inf),
    **dict.fromkeys(["sin", "tan", "asin"], (0, -0.0, nan, nan, None, None)),
    "cos": (1, 1, nan, nan, None, None),
    "acos": (pi / 2, pi / 2, nan, nan, 0, pi),
    "atan": (0, -0.0, pi / 2, -pi / 2, pi / 4, -pi / 4),
    **dict.fromkeys(["sinh", "asinh"], (0, -0.0, inf, -inf, None, None)),
    "cosh": (1, 1, inf, inf, None, None),
    **dict.fromkeys(["tanh", "erf"], (0, -0.0, 1, -1, None, None)),
    "acosh": (nan, nan, inf, nan, 0, nan),
    "atanh": (0, -0.0, nan, nan, inf, -inf),
    "erfc": (1, 1, 0, 2, None, None),
}


@pytest.mark.parametrize("op", REAL_SPECIALS)
def test_real_special_values(reference, same, op, floating):
    pairs = zip((0.0, -0.0, inf, -inf, 1, -1, nan), (*REAL_SPECIALS[op], nan), strict=True)
    x, wanted = np.array([pair for pair in pairs if pair[1] is not None], floating).T
    same(reference(op, x), wanted)


# The parts of an argument and of its result. A part that starts with ± may have either sign.
COMPLEX_SPECIALS = {
    "sqrt": "-0 0 0 0, nan inf inf inf, 1 nan nan nan, -inf 1 0 inf, inf 1 inf 0,"
    "-inf nan nan ±inf, inf nan inf nan",
    "expm1": "0 0 0 0, 1 inf nan nan, inf 0 inf 0, -inf 2 -1 0, inf 2 -inf inf, -inf inf -1 ±0,"
    "-inf nan -1 ±0, inf inf ±inf nan, inf nan ±inf nan, nan 0 nan 0, nan 1 nan nan",
    "log": "-0 0 -inf pi, 0 0 -inf 0, 1 inf inf pi/2, 1 nan nan nan, -inf 1 inf pi, inf 1 inf 0,"
    "-inf inf inf 3pi/4, inf inf inf pi/4, -inf nan inf nan, nan inf inf nan",
    "log1p": "-1 0 -inf 0, 1 inf inf pi/2, 1 nan nan nan, -inf 1 inf pi, inf 1 inf 0, -inf inf inf 3pi/4,"
    "inf inf inf pi/4, -inf nan inf nan, nan inf inf nan",
    "acos": "-0 0 pi/2 -0, 0 nan pi/2 nan, 1 inf pi/2 -inf, 1 nan nan nan, -inf 1 pi -inf, inf 1 0 -inf,"
    "-inf inf 3pi/4 -inf, inf inf pi/4 -inf, inf nan nan ±inf, nan 1 nan nan, nan inf nan -inf",
    "acosh": "-0 0 0 pi/2, 1 inf inf pi/2, 1 nan nan nan, 0 nan nan ±pi/2, -inf 1 inf pi, inf 1 inf 0,"
    "-inf inf inf 3pi/4, inf inf inf pi/4, -inf nan inf nan, nan 1 nan nan, nan inf inf nan",
    "asinh": "0 0 0 0, 1 inf inf pi/2, 1 nan nan nan, inf 1 inf 0, inf inf inf pi/4, inf nan inf nan,"
    "nan 0 nan 0, nan 1 nan nan, nan inf ±inf nan",
    "atanh": "0 0 0 0, 0 nan 0 nan, 1 0 inf 0, 2 inf 0 pi/2, 2 nan nan nan, inf 1 0 pi/2, inf inf 0 pi/2,"
    "inf nan 0 nan, nan 1 nan nan, nan inf ±0 pi/2",
    "cosh": "0 0 1 0, 0 inf nan ±0, 0 nan nan ±0, 1 inf nan nan, inf 0 inf 0, inf 2 -inf inf,"
    "inf inf ±inf nan, inf nan inf nan, nan 0 nan ±0, nan 1 nan nan",
    "sinh": "0 0 0 0, 0 inf ±0 nan, 0 nan ±0 nan, 1 inf nan nan, inf 0 inf 0, inf 2 -inf inf,"
    "inf inf ±inf nan, inf nan ±inf nan, nan 0 nan 0, nan 1 nan nan",
    "tanh": "0 0 0 0, 1 inf nan nan, 0 inf 0 nan, 0 nan 0 nan, inf 2 1 0, inf inf 1 ±0, inf nan 1 ±0,"
    "nan 0 nan 0, nan 1 nan nan",
}
ANGLES = {"pi": pi, "pi/2": pi / 2, "pi/4": pi / 4, "3pi/4": 3 * pi / 4}


@pytest.mark.parametrize("op", COMPLEX_SPECIALS)
def test_complex_special_values_and_those_of_their_conjugates(reference, same, op, complex_dtype):
    words = np.array([row.split() for row in COMPLEX_SPECIALS[op].split(",")])
    either = np.char.startswith(words[:, 2:], "±")
    table = np.vectorize(lambda word: float(ANGLES.get(word, word)))(np.char.lstrip(words, "±"))
    for sign in (1, -1):
        rows = (table * [1, sign, 1, sign]).astype(np.finfo(complex_dtype).dtype)
        got = reference(op, rows[:, :2].copy().view(complex_dtype)).view(rows.dtype)
        same(np.where(either, abs(got), got), np.where(either, abs(rows[:, 2:]), rows[:, 2:]))
