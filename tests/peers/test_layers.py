"""matmul, linear and attention against NumPy and PyTorch."""

import numpy as np
import pytest

from support.binding import COMPLEX, FLOATING, INTEGER, Caller, context

TRIALS = 20
# As declared: of the terms' magnitude, and of the largest result.
PRODUCT_EPSILONS, ATTENTION_EPSILONS = 16, 32


@pytest.fixture(scope="module", params=["cpu", "composite"])
def layer(build, request):
    with context(build, request.param) as opened:
        yield Caller(*opened)


@pytest.mark.parametrize("dtype", INTEGER + FLOATING + COMPLEX, ids=str)
def test_matmul(call, draw, close, wide, dtype):
    for _ in range(TRIALS):
        *batch, m, k, n = draw.shape(3, 5, 200_000)
        x1 = draw.array(draw.among([(*draw.broadcasting_to(batch), m, k)] * 4 + [(k,)]), dtype)
        x2 = draw.array(draw.among([(*draw.broadcasting_to(batch), k, n)] * 4 + [(k,)]), dtype)
        scale = np.abs(wide(x1)) @ np.abs(wide(x2))
        close(call("matmul", x1, x2), wide(x1) @ wide(x2), dtype, PRODUCT_EPSILONS, scale)


def numpy_linear(x, weight, bias):
    return x @ weight.T + (0 if bias is None else bias)


def numpy_attention(query, key, value, mask, scale, causal):
    scores = query @ key.swapaxes(-1, -2) * (scale or query.shape[-1] ** -0.5)
    if mask is not None:
        scores = scores + (np.where(mask, 0, -np.inf) if mask.dtype == bool else mask)
    if causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True, initial=-1e300))
    return weights @ value / np.maximum(weights.sum(-1, keepdims=True), 1)


@pytest.fixture(params=["numpy", "torch"])
def peer(request, wide):
    """Gives the result of an operation on widened arrays."""
    if request.param == "numpy":
        functions = {"linear": numpy_linear, "attention": numpy_attention}
        return lambda op, *xs, **named: functions[op](*(x if x is None else wide(x) for x in xs), **named)
    functional, tensor = request.getfixturevalue("torch").nn.functional, request.getfixturevalue("tensor")

    def attention(query, key, value, mask, scale, causal):
        if causal and mask is not None:  # It takes only one of them.
            seen = query.new_ones(query.shape[-2], key.shape[-2]).tril().bool()
            mask, causal = mask.where(seen, -np.inf if mask.is_floating_point() else False), False
        mask = mask if mask is None else mask.expand(*query.shape[:-1], key.shape[-2])
        return functional.scaled_dot_product_attention(query, key, value, mask, is_causal=causal, scale=scale)

    functions = {"linear": functional.linear, "attention": attention}
    return lambda op, *xs, **named: functions[op](*map(tensor, xs), **named).numpy()


@pytest.mark.parametrize("dtype", FLOATING, ids=str)
def test_linear(layer, peer, draw, close, dtype):
    for _ in range(TRIALS):
        *rows, k, n = draw.shape(2, 4, 200_000)
        inputs = [draw.array(shape, dtype) for shape in [(*rows, k), (n, k), (n,)]]
        inputs[2] = draw.among([inputs[2], None])
        scale = peer("linear", *(x if x is None else np.abs(x) for x in inputs))
        close(layer("linear", *inputs), peer("linear", *inputs), dtype, PRODUCT_EPSILONS, scale)


def check_attention(layer, peer, draw, close, dtype, batch, queries, keys):
    depth, width = draw.between(1, 40), draw.between(1, 40)
    shared = draw.broadcasting_to(batch)
    mask_shape = draw.broadcasting_to((*batch, queries, keys))
    inputs = [
        draw.array((*batch, queries, depth), dtype, -1, 1),
        draw.array((*shared, keys, depth), dtype, -1, 1),
        draw.array((*shared, keys, width), dtype, 0, 4),
        draw.among([None, draw.array(mask_shape, bool), draw.array(mask_shape, dtype)]),
    ]
    attributes = {"scale": draw.among([None, None, 0.25, -0.5]), "causal": draw.among([False, True])}
    wanted = peer("attention", *inputs, **attributes)
    close(layer("attention", *inputs, **attributes), wanted, dtype, ATTENTION_EPSILONS, np.abs(wanted).max())


@pytest.mark.parametrize("dtype", FLOATING, ids=str)
def test_attention(layer, peer, draw, close, dtype):
    for _ in range(TRIALS):
        *batch, queries, keys = draw.shape(2, 4)
        check_attention(layer, peer, draw, close, dtype, batch, queries, keys)


@pytest.mark.parametrize(("batch", "queries", "keys"), [((), 1100, 1001), ((3, 7), 61, 900)])
def test_attention_with_more_scores_than_are_held_at_once(layer, peer, draw, close, batch, queries, keys):
    for _ in range(5):
        check_attention(layer, peer, draw, close, np.float32, batch, queries, keys)
