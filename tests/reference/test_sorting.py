"""The reference sort, argsort and top_k."""

from math import inf, nan

import numpy as np
import pytest

from support.binding import CallError


def test_equal_elements_keep_their_order_in_both_directions(reference, same, integer):
    x = np.array([3, 1, 3, 0, 1], integer)
    same(reference("sort", x), np.array([0, 1, 1, 3, 3], integer))
    same(reference("argsort", x), [3, 1, 4, 0, 2])
    same(reference("argsort", x, descending=True), [0, 2, 1, 4, 3])


def test_nan_is_the_largest_and_zeros_are_equal(reference, same, floating):
    x = np.array([0.0, -nan, inf, -0.0, nan, -inf], floating)
    same(reference("sort", x), np.array([-inf, 0.0, -0.0, inf, nan, nan], floating))
    same(reference("argsort", x), [5, 0, 3, 2, 1, 4])
    same(reference("argsort", x, descending=True), [1, 4, 2, 0, 3, 5])


def test_integers_that_a_double_cannot_tell_apart(reference, same):
    same(reference("argsort", np.array([2**63 + 1, 2**63, 1], np.uint64)), [2, 1, 0])


def test_ties_in_top_k_go_to_the_lower_index(reference, same):
    x = np.array([[2.0, 7], [5, 7], [2, nan], [5, 1]])
    values, indices = reference("top_k", x, k=3, axis=0)
    same(values, [[5, nan], [5, 7], [2, 7]])
    same(indices, [[1, 2], [3, 0], [0, 1]])
    same(reference("top_k", x, k=2, axis=0, largest=False)[1], [[0, 3], [2, 0]])


def test_nothing_to_order(reference):
    assert reference("sort", np.empty((2, 0))).shape == (2, 0)
    assert [out.shape for out in reference("top_k", np.ones((2, 3)), k=0)] == [(2, 0), (2, 0)]


@pytest.mark.parametrize(
    ("op", "shape", "attributes", "message"),
    [
        ("top_k", (2, 3), {"k": 4}, "k is 4, but axis 1 of x has size 3"),
        ("top_k", (2, 3), {"k": -1}, "k.*-1"),
        ("top_k", (), {"k": 1}, "x has no axis"),
        ("sort", (2, 3), {"axis": 2}, "axis.*2"),
        ("argsort", (2, 3), {"axis": -3}, "axis.*-3"),
    ],
)
def test_bad_input_is_named(reference, op, shape, attributes, message):
    with pytest.raises(CallError, match=f"{op}.*{message}"):
        reference(op, np.ones(shape), **attributes)
