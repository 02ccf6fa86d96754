"""The reference copy, astype, concat, split and nonzero."""

from fractions import Fraction
from math import inf, nan

import ml_dtypes
import numpy as np
import pytest


def bits(x):
    return x.dtype, x.shape, x.tobytes()


def test_copies_keep_every_bit_even_of_nans(reference, random_bits, dtype):
    x = random_bits(dtype, 10, 20, 30)
    assert bits(reference("copy", x)) == bits(x)
    assert bits(reference("astype", x, dtype=dtype)) == bits(x)


def test_a_copy_of_a_broadcast_view_repeats_it(reference, same):
    same(reference("copy", np.broadcast_to(np.array([[1], [2]]), (2, 3))), [[1, 1, 1], [2, 2, 2]])


def test_small_whole_numbers_survive_every_conversion(reference, same, dtype, dtypes):
    numbers = np.array([[0, 1], [3, 96]]).astype(dtype)
    for target in dtypes:
        if dtype.kind != "c" or target.kind in "bc":
            same(reference("astype", numbers, dtype=target), numbers.astype(complex).real.astype(target))


def test_every_narrow_float_converts_as_in_ml_dtypes(reference, same, random_bits, narrow, dtypes):
    every = np.arange(2**16, dtype=np.uint16)
    x = (
        random_bits(narrow, 2**16)
        if narrow.itemsize > 2
        else np.unique(every.astype(f"u{narrow.itemsize}")).view(narrow)
    )
    for target in (t for t in dtypes if "float" in t.name):
        same(reference("astype", x, dtype=target), x.astype(np.float32).astype(target))


def test_a_float64_beside_a_tie_is_rounded_once(reference, same, narrow):
    step = float(ml_dtypes.finfo(narrow).eps)
    x = np.array([1 + step / 2 + 2.0**-52, 1 + step / 2, 1 + 1.5 * step - 2.0**-52, 1 + 1.5 * step])
    same(reference("astype", x, dtype=narrow), np.array([1 + step, 1, 1 + step, 1 + 2 * step]).astype(narrow))


def test_integers_become_the_nearest_float(reference, same, rounded, random_bits, integer, floating):
    x = random_bits(integer, 100)
    same(reference("astype", x, dtype=floating), rounded([Fraction(v) for v in x.tolist()], floating))


def test_floats_become_integers_towards_zero_saturating_and_nan_0(reference, same, floating, integer):
    low, high = np.iinfo(integer).min, np.iinfo(integer).max
    x = np.array([2.75, -2.75, -0.5, nan, inf, -inf, 1e30, -1e30]).astype(floating)
    same(
        reference("astype", x, dtype=integer),
        np.array([2, max(-2, low), 0, 0, high, low, high, low], integer),
    )


def test_integers_wrap(reference, same, random_bits, integer, dtypes):
    x = random_bits(integer, 100)
    for target in (t for t in dtypes if t.kind in "biu"):
        same(reference("astype", x, dtype=target), x.astype(target))


def test_complex_numbers_convert_by_parts(reference, same):
    x = np.array([0.1 - 1e300j, complex(nan, -0.0), 1e-300j, 0])
    same(reference("astype", x, dtype=np.dtype(np.complex64)), np.complex64([complex(0.1, -inf), x[1], 0, 0]))
    same(reference("astype", x, dtype=np.dtype(bool)), [True, True, True, False])


def test_concat_and_split_by_hand(reference, same):
    left, right, whole = np.array([[1], [4]]), np.array([[2, 3], [5, 6]]), np.array([[1, 2, 3], [4, 5, 6]])
    same(reference("concat", [left, right], axis=1), whole)
    pieces = reference("split", whole, sizes=(1, 2), axis=1)
    assert list(map(bits, pieces)) == [bits(left), bits(right)]


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_concat_and_split_agree_with_numpy_even_on_empty_pieces(reference, random_bits, dtype, axis):
    whole = random_bits(dtype, 6, 6, 6)
    pieces = np.split(whole, [1, 1, 4, 6], axis)
    assert bits(reference("concat", pieces, axis=axis)) == bits(whole)
    assert list(map(bits, reference("split", whole, sizes=(1, 0, 3, 2, 0), axis=axis))) == list(
        map(bits, pieces)
    )


def test_nonzero_by_hand(reference, same, numeric):
    same(reference("nonzero", np.array([[0, 5, 0], [7, 0, 1]], numeric)), [[0, 1], [1, 0], [1, 2]])


@pytest.mark.parametrize("shape", [(9,), (3, 4, 5), (2, 0, 3)], ids=str)
def test_nonzero_agrees_with_numpy(reference, same, rng, shape):
    x = rng.random(shape) < 0.4
    same(reference("nonzero", x), np.argwhere(x))


def test_nonzero_of_zeros_has_no_rows(reference, same):
    same(reference("nonzero", np.zeros((2, 3))), np.empty((0, 2), np.int64))


def test_nan_and_subnormals_are_not_zero_and_negative_zero_is(reference, same, floating):
    x = np.array([-0.0, nan, ml_dtypes.finfo(floating).smallest_subnormal, 0, -inf], floating)
    same(reference("nonzero", x), [[1], [2], [4]])


def test_either_part_makes_a_complex_number_nonzero(reference, same, complex_dtype):
    same(reference("nonzero", np.array([1j, 0, 1, complex(0, nan)], complex_dtype)), [[0], [2], [3]])
