"""The reference softmax."""

from decimal import Decimal, localcontext
from math import inf, nan

import numpy as np
import pytest


@pytest.fixture
def assert_softmax(rounded):
    """Asserts that `got` is the nearest number to the softmax of `x`, worked out to 50 digits."""

    def check(got, x, axis):
        with localcontext() as context:
            context.prec = 50
            terms = np.array([Decimal(value).exp() for value in x.astype(float).flat]).reshape(x.shape)
            true = terms / terms.sum(axis, keepdims=True)
            # Long double leaves a result this near to a tie free to go either way.
            low, high = (rounded(true * (1 + sign * Decimal(2) ** -59), x.dtype) for sign in (-1, 1))
        assert (got.dtype, got.shape) == (x.dtype, x.shape)
        assert np.all((got == low) | (got == high))

    return check


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_softmax_is_the_nearest_number_along_any_axis(reference, assert_softmax, rng, floating, axis):
    x = rng.uniform(-8, 8, (3, 4, 5)).astype(floating)
    assert_softmax(reference("softmax", x, axis=axis), x, axis)


def test_softmax_converts_to_dtype_first(reference, assert_softmax, rng, floating):
    x = rng.uniform(-8, 8, (2, 20)).astype(np.float32)
    assert_softmax(reference("softmax", x, dtype=floating), x.astype(floating), -1)


def test_huge_inputs_and_masks_give_exact_shares(reference, same, floating):
    x = np.array([[60000] * 4, [-60000] * 4, [3, -inf, 3, -inf], [-60000, 60000, 0, 1]], floating)
    same(
        reference("softmax", x), np.array([[0.25] * 4, [0.25] * 4, [0.5, 0, 0.5, 0], [0, 1, 0, 0]], floating)
    )


def test_a_row_that_is_all_masked_or_holds_inf_or_nan_is_nan_alone(reference, same, floating):
    x = np.array([[-inf, -inf], [1, inf], [nan, 1], [1, nan], [2, 2]], floating)
    same(reference("softmax", x), np.array([[nan, nan]] * 4 + [[0.5, 0.5]], floating))


def test_an_input_that_overflows_in_dtype_counts_as_inf(reference, same):
    same(reference("softmax", np.array([1e6, 0]), dtype=np.dtype(np.float16)), np.float16([nan, nan]))


def test_a_number_without_axes_gives_1(reference, same):
    same(reference("softmax", np.array(-7.0)), 1.0)


def test_the_output_may_be_the_input(reference, same):
    x = np.array([[1, -inf], [1, 5]])
    same(reference.into(x, "softmax", x, axis=0), [[0.5, 0], [0.5, 1]])
