"""The reference linear and attention, and the edge cases on which every provider agrees with it."""

from math import inf, log, nan

import numpy as np
import pytest

from support.binding import Caller, CallError, context


@pytest.fixture(scope="module", params=["reference", "cpu", "composite"])
def provider(build, request):
    with context(build, request.param) as opened:
        yield Caller(*opened)


def test_linear_is_the_nearest_number(reference, same, rounded, exact, rng, floating):
    x, weight, bias = (
        (rng.integers(-(2**20), 2**20, shape) / 2**18).astype(floating) for shape in [(2, 3, 7), (4, 7), (4,)]
    )
    product = exact(x) @ exact(weight).T
    same(reference("linear", x, weight), rounded(product, floating))
    same(reference("linear", x, weight, bias), rounded(product + exact(bias), floating))


def test_linear_rounds_only_after_adding_the_bias(provider, same, floating):
    x, weight, bias = (np.array(rows, floating) for rows in ([2048, 1], [[2, 1]], [-4096]))
    same(provider("linear", x, weight, bias), np.array([1], floating))


def test_linear_of_no_features_is_the_bias(provider, same, floating):
    x, weight, bias = np.ones((2, 0), floating), np.ones((3, 0), floating), np.array([1, 2, 3], floating)
    same(provider("linear", x, weight, bias), np.array([[1, 2, 3]] * 2, floating))
    same(provider("linear", x, weight), np.zeros((2, 3), floating))


def test_attention_weighs_values_by_the_exponentials_of_scaled_scores(reference):
    query, key = (
        np.array([[1.0, 1, 0, 0], [0, 0, 2, 0]]),
        np.array([[0, 0, log(7), 5], [log(3), log(3), 0, 5]]),
    )
    value = np.array([[8.0, 0], [0, 16]])
    # The default scale is 1/2, so the weights are 1:3 and 7:1.
    np.testing.assert_allclose(reference("attention", query, key, value), [[2, 12], [7, 2]], 1e-15)
    np.testing.assert_allclose(
        reference("attention", query, key, value, scale=-1.0), [[7.2, 1.6], [0.16, 15.68]], 1e-15
    )
    mask = np.log([[3, 1], [1, 21]])
    np.testing.assert_allclose(reference("attention", query, key, value, mask), [[4, 8], [2, 12]], 1e-15)


@pytest.fixture
def means(provider, floating):
    """Attention with equal scores, on the values 2, 6, 1 and 7."""

    def attend(queries, mask=None, **attributes):
        query, key = np.ones((queries, 3), floating), np.ones((4, 3), floating)
        value = np.array([[2], [6], [1], [7]], floating)
        return provider("attention", query, key, value, mask, **attributes).ravel().tolist()

    return attend


def test_a_causal_query_sees_the_keys_up_to_its_own_place(means):
    assert means(2, causal=True) == [2, 4]
    assert means(6, causal=True) == pytest.approx([2, 4, 3, 4, 4, 4], 1e-6)


def test_a_wholly_masked_row_gives_zeros(means, floating):
    flags = np.array([[0, 1, 0, 1], [0, 0, 0, 0], [0, 0, 1, 0]], bool)
    for mask in flags, np.where(flags, 0, -inf).astype(floating):
        assert means(3, mask) == [6.5, 0, 1]
        assert means(3, mask, causal=True) == [0, 0, 1]


def test_huge_scores_do_not_overflow(means, floating):
    assert means(2, np.array([[60000, 60000, 0, 0], [-60000] * 4], floating)) == [4, 4]
    assert means(1, scale=1e30) == means(1, scale=-1e30) == [4]


def test_a_score_of_nan_or_inf_makes_its_row_nan_alone(means, floating):
    mask = np.array([[0, nan, 0, 0], [0, 0, 0, inf], [0] * 4, [nan, -inf, -inf, -inf]], floating)
    np.testing.assert_array_equal(means(4, mask), [nan, nan, 4, nan])


def test_a_key_that_flags_or_causality_hide_may_hold_anything(provider, same, floating):
    query, key, value = (np.array(rows, floating) for rows in ([[1]], [[1], [nan], [inf]], [[3], [4], [5]]))
    same(provider("attention", query, key, value, np.array([True, False, False])), value[:1])
    same(provider("attention", query, key, value, causal=True), value[:1])


def test_no_keys_give_zeros_and_no_features_give_means(provider, same, floating):
    def ones(*shape):
        return np.ones(shape, floating)

    same(provider("attention", ones(2, 3), ones(0, 3), ones(0, 4)), np.zeros((2, 4), floating))
    same(provider("attention", ones(2, 0), ones(2, 0), np.array([[0], [2]], floating)), ones(2, 1))


@pytest.mark.parametrize(
    ("op", "shapes", "words"),
    [
        ("linear", [(2, 3), (4, 5)], ["weight", "[4, 5]", "[4, 3]"]),
        ("linear", [(2, 3), (3,)], ["weight", "[3]", "[out, in]"]),
        ("linear", [(2, 3), (4, 3), (3,)], ["bias", "[3]", "[4]"]),
        ("attention", [(3,), (4, 3), (4, 5)], ["query", "[3]"]),
        ("attention", [(2, 3), (4, 6), (4, 5)], ["query", "[2, 3]", "key", "[4, 6]"]),
        ("attention", [(2, 3), (4, 3), (7, 5)], ["value", "[7, 5]", "key", "[4, 3]"]),
        ("attention", [(2, 2, 3), (5, 4, 3), (4, 5)], ["query", "[2, 2, 3]", "key", "[5, 4, 3]"]),
        ("attention", [(2, 3), (4, 3), (4, 5), (2, 5)], ["mask", "[2, 5]", "[2, 4]"]),
    ],
)
def test_a_wrong_shape_is_named(reference, op, shapes, words):
    with pytest.raises(CallError) as raised:
        reference(op, *map(np.ones, shapes))
    assert [word for word in [op, *words] if word not in str(raised.value)] == []


@pytest.mark.parametrize(
    ("op", "shapes", "message"),
    [
        ("matmul", [(2, 1, 1), (3, 1, 1)], r"x1 has shape \[2, 1, 1\] and x2 has \[3, 1, 1\].* axis -3 "),
        (
            "vecdot",
            [(2, 4), (3, 4)],
            r"x1 has shape \[2, 4\] and x2 has \[3, 4\].* once axis -1 is taken out",
        ),
        ("attention", [(1, 1), (2, 1, 1), (3, 1, 1)], r"key has shape \[2, 1, 1\] and value has \[3, 1, 1\]"),
    ],
)
def test_batches_that_do_not_broadcast_are_named_as_given(reference, op, shapes, message):
    with pytest.raises(CallError, match=f"{op}: {message}"):
        reference(op, *map(np.ones, shapes))


def test_a_mask_of_another_dtype_is_named(reference):
    x = np.ones((2, 2))
    with pytest.raises(CallError, match=r"attention.*mask is float32, and must be bool, or float64"):
        reference("attention", x, x, x, x.astype(np.float32))
