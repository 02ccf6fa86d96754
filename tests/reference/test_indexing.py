"""The reference take, take_along_axis, scatter_add, tril and triu."""

import numpy as np
import pytest

from support.binding import CallError

X = np.array([[1, 2, 3], [4, 5, 6]])


def test_take_puts_the_axes_of_its_indices_in_the_place_of_one(reference, same):
    same(reference("take", X, np.array([1, -2, 1])), [[4, 5, 6], [1, 2, 3], [4, 5, 6]])
    same(reference("take", X, np.array([[2], [0]], np.int32), axis=-1), [[[3], [1]], [[6], [4]]])
    same(reference("take", X, np.array(-1), axis=1), [3, 6])


def test_take_along_axis_broadcasts_either_input(reference, same):
    same(reference("take_along_axis", X, np.array([[2, 0], [-2, 1]])), [[3, 1], [5, 5]])
    same(reference("take_along_axis", X, np.array([[1]]), axis=0), [[4, 5, 6]])
    same(reference("take_along_axis", X[:1], np.array([[0], [2]])), [[1], [3]])


def test_what_is_chosen_keeps_every_bit(reference, random_bits, dtype):
    x = random_bits(dtype, 40, 40)
    assert reference("take", x, np.arange(40)).tobytes() == x.tobytes()
    assert reference("tril", x, k=39).tobytes() == x.tobytes()


def test_scatter_add_adds_repeats_and_leaves_spare_updates(reference, same, numeric):
    x, updates = X.astype(numeric), np.array([[10, 20, 99], [30, 40, 99], [99, 99, 99]]).astype(numeric)
    got = reference("scatter_add", x, np.array([[1, 0], [1, 1]]), updates)
    same(got, np.array([[1, 22, 3], [44, 45, 6]]).astype(numeric))
    got = reference("scatter_add", x, np.array([[2, 2]]), updates, axis=1)
    same(got, np.array([[1, 2, 33], [4, 5, 6]]).astype(numeric))


def test_scatter_add_rounds_once_and_wraps(reference, same):
    same(
        reference("scatter_add", np.float16([2048]), np.zeros(4, int), np.ones(4, np.float16)),
        np.float16([2052]),
    )
    same(reference("scatter_add", np.int8([127]), np.zeros(2, int), np.int8([1, 1])), np.int8([-127]))


@pytest.mark.parametrize(
    ("k", "lower", "upper"),
    [
        (0, [[1, 0, 0], [4, 5, 0]], [[1, 2, 3], [0, 5, 6]]),
        (1, [[1, 2, 0], [4, 5, 6]], [[0, 2, 3], [0, 0, 6]]),
        (-1, [[0, 0, 0], [4, 0, 0]], X),
        (2**63 - 1, X, 0 * X),
        (-(2**63), 0 * X, X),
    ],
)
def test_triangles(reference, same, k, lower, upper):
    same(reference("tril", np.stack([X, X]), k=k), [lower, lower])
    same(reference("triu", X, k=k), upper)


@pytest.mark.parametrize(
    ("op", "inputs", "words"),
    [
        ("take", (X, [0, 2]), "indices has the index 2, and takes only -2 to 1"),
        ("take", (X, [-3]), "indices has the index -3, and takes only -2 to 1"),
        ("take", (X[:0], [0]), r"indices has shape \[1\], and no index is in range"),
        ("take", (5, [0]), r"x has shape \[\], and must be at least a vector"),
        ("take_along_axis", (X, [[3]]), "indices has the index 3, and takes only -3 to 2"),
        ("take_along_axis", (X, [0]), r"indices has shape \[1\] and x has \[2, 3\]; their ranks"),
        ("take_along_axis", (X, [[0]] * 3), r"indices has shape \[3, 1\].*do not broadcast along axis 0"),
        ("scatter_add", (X, [[-1]], X), "indices has the index -1, and takes only 0 to 1"),
        ("scatter_add", (X[:0], [[0]], X), r"indices has shape \[1, 1\], and no index is in range"),
        ("scatter_add", (X, [[0]] * 3, X), r"indices has shape \[3, 1\].*the \[2, 3\] of updates"),
        ("tril", (X[0],), r"x has shape \[3\]"),
    ],
)
def test_bad_inputs_are_named(reference, op, inputs, words):
    with pytest.raises(CallError, match=f"(?s){op}.*{words}"):
        reference(op, *map(np.array, inputs))
