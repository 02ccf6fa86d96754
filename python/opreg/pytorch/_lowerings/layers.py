"""Products of matrices, attention and the norms, which stay whole."""

import functools
from typing import Any

import torch

from .._builder import Builder, Step, Unsupported
from .._sizes import Size, plain, product, same, same_sizes, sizes
from .._values import Value
from .elementwise import add, apply, times
from .reduction import with_axis
from .table import lowers


@lowers("mm bmm")
def matmul(b: Builder, x: Value, y: Value) -> Value:
    return b.call("matmul", x, y, shape=b.shape)


def _linear(b: Builder, x: Value, columns: Value, bias: Value) -> Value:
    if b.machine.home:
        # Otherwise a matmul that takes no strides would get a transposed copy of the weights in each run.
        out = (b.new(b.shape, b.dtype),)
        whole = b.kernel(Step("linear", (x, columns.swap(0, 1), bias), {}, out), b.machine.device)
        if whole.provider == "composite":
            inner = b.kernel(Step("matmul", (x, columns), {}, out), b.machine.device)
            columns = columns if inner.takes_strides else b.packed(columns)
    return b.call("linear", x, columns.swap(0, 1), bias, shape=b.shape)


@lowers("addmm baddbmm")
def add_product(b: Builder, bias: Value, x: Value, y: Value, beta: Any, alpha: Any) -> Any:
    def apart() -> Any:
        scaled = times(b, matmul(b, x, y), alpha)
        return scaled if beta == 0 else add(b, scaled, bias, beta)

    if (beta, alpha) == (1, 1) and y.rank == 2 and same_sizes(bias.shape, y.shape[1:]):
        return b.either(lambda: _linear(b, x, y, bias), apart)
    return apart()


def _in_groups(b: Builder, x: Value, groups: Size) -> Value:
    """Splits the axis of the heads, so that each group of queries meets one key by broadcasting."""
    if x.rank < 3 or x.shape[-3] == 1 or same(x.shape[-3], groups):
        return x.unsqueeze(-3) if x.rank >= 2 else x
    return b.reshape(x, [*x.shape[:-3], groups, plain(x.shape[-3] // groups), *x.shape[-2:]])


@lowers("opreg::attention")
def attention(
    b: Builder, query: Value, key: Value, value: Value, mask: Value | None, causal: bool, scale: Any, *_: Any
) -> Value:
    result = b.new(b.shape, b.dtype)
    tensors = [result, query, key, value, *([mask] if mask else [])]
    if (
        min(query.rank, key.rank) > 2
        and 1 not in (query.shape[-3], key.shape[-3])
        and not same(query.shape[-3], key.shape[-3])
    ):
        if not same(key.shape[-3], value.shape[-3]):
            raise Unsupported("keys and values have different numbers of heads")
        tensors = [_in_groups(b, each, key.shape[-3]) for each in tensors]
    b.emit("attention", *tensors[1:], out=tensors[0], scale=scale, causal=causal)
    return result


@lowers("_scaled_dot_product_flash_attention_for_cpu")
def flash_attention(
    b: Builder,
    query: Value,
    key: Value,
    value: Value,
    _dropout: float,
    causal: bool,
    mask: Value | None,
    scale: Any,
) -> list[Value | None]:
    return [attention(b, query, key, value, mask, causal, scale), None]


def _softmax(op: str, b: Builder, x: Value, axis: int, *_: Any) -> Value:
    return b.reshape(b.call(op, with_axis(b.tensor(x, b.dtype)), axis=axis), b.shape)


lowers("_softmax")(functools.partial(_softmax, "softmax"))
lowers("_log_softmax")(functools.partial(_softmax, "log_softmax"))


def _alike(b: Builder, x: Value, *others: Value | None) -> list[Value | None]:
    """Weights may be float32 where x is of a half type."""
    dtype = functools.reduce(torch.promote_types, [each.dtype for each in others if each], x.dtype)
    return [b.optional(each, dtype) for each in (x, *others)]


def _normalised(b: Builder, op: str, inputs: list[Value | None], count: int, epsilon: Any) -> Value:
    x = inputs[0]
    assert x is not None
    return b.call(op, *inputs, shape=x.shape, axis=x.rank - count, epsilon=epsilon)


@lowers("native_layer_norm")
def layer_norm(
    b: Builder, x: Value, shape: list[Size], weight: Value | None, bias: Value | None, epsilon: Any
) -> list[Value | None]:
    return [_normalised(b, "layer_norm", _alike(b, x, weight, bias), len(shape), epsilon), None, None]


@lowers("rms_norm")
def rms_norm(b: Builder, x: Value, shape: list[Size], weight: Value | None, epsilon: Any) -> Value:
    return _normalised(b, "rms_norm", _alike(b, x, weight), len(shape), epsilon)


@lowers("native_group_norm")
def group_norm(
    b: Builder,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    images: Size,
    channels: Size,
    pixels: Size,
    groups: int,
    epsilon: Any,
) -> list[Value | None]:
    lines = b.reshape(x, [images, groups, product([channels // groups, pixels])])
    result = b.reshape(_normalised(b, "layer_norm", [lines], 1, epsilon), x.shape)
    for op, each in [("multiply", weight), ("add", bias)]:
        if each:
            column = b.reshape(each, sizes([channels, *[1] * (x.rank - 2)]))
            result = apply(b, op, result, column, dtype=each.dtype)
    return [result, None, None]


@lowers("_native_batch_norm_legit_no_training")
def batch_norm(
    b: Builder,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    mean: Value,
    variance: Value,
    _momentum: Any,
    epsilon: Any,
) -> list[Value | None]:
    inputs = _alike(b, x, mean, variance, weight, bias)
    out = b.new_like([x], x.shape, torch.promote_types(x.dtype, mean.dtype))
    b.emit("batch_norm", *inputs, out=out, epsilon=epsilon)
    return [out, None, None]
