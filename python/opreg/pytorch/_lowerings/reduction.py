"""Reductions, running sums and sorting."""

import functools
from typing import Any

import torch

from .._builder import Builder
from .._sizes import Size, product, sizes
from .._values import Value
from .table import Lowering, lowers


def with_axis(x: Value) -> Value:
    """PyTorch lets a tensor without axes be reduced along axis 0."""
    return x if x.rank else x.unsqueeze(0)


def reduce(op: str, b: Builder, x: Value, axes: Any = None, *, to: Any = None, **attributes: Any) -> Value:
    """No axes stand for all. The result has the shape that `b` expects."""
    x = with_axis(x)
    chosen = sorted(axis % x.rank for axis in ([axes] if isinstance(axes, int) else axes or range(x.rank)))
    shape = tuple(1 if axis in chosen else size for axis, size in enumerate(x.shape))
    along = chosen[0] if op.startswith("arg") else chosen
    return b.reshape(b.call(op, x, shape=shape, to=to, axis=along, keepdims=True, **attributes), b.shape)


def _widened(dtype: Any) -> Any:
    """What opreg gives a sum in."""
    if dtype.is_floating_point or dtype.is_complex:
        return dtype
    return torch.int64 if dtype.is_signed or dtype == torch.bool else torch.uint64


def _total(op: str, b: Builder, x: Value, axes: Any = None, *_: Any) -> Value:
    return reduce(op, b, b.tensor(x, b.dtype), axes, to=_widened(b.dtype))


def _total_of_all(op: str, b: Builder, x: Value, _dtype: Any) -> Value:
    return _total(op, b, x)


def _extreme(op: str, b: Builder, x: Value, axes: Any = None, *_: Any) -> Value:
    return reduce(op, b, x, axes)


def _place(op: str, b: Builder, x: Value, axis: int | None, *_: Any) -> Value:
    return reduce(op, b, b.reshape(x, [product(x.shape)]) if axis is None else x, axis, to=torch.int64)


def _extreme_and_place(op: str, b: Builder, x: Value, axis: int, _keep: bool) -> list[Value | None]:
    return [
        reduce(op, b, x, axis) if 0 in b.used else None,
        _place(f"arg{op}", b, x, axis) if 1 in b.used else None,
    ]


def _truth(op: str, b: Builder, x: Value, axes: Any = None, *_: Any) -> Value:
    return b.tensor(x, torch.bool) if axes == [] else reduce(op, b, x, axes, to=torch.bool)


def _spread(op: str, b: Builder, x: Value, axes: Any, correction: Any, *_: Any) -> Value:
    return reduce(op, b, x, axes, to=b.dtype, correction=1 if correction is None else correction)


_FAMILIES: list[tuple[Lowering, dict[str, str]]] = [
    (
        _total,
        {"sum": "sum.dim_IntList", "prod": "prod.dim_int", "mean": "mean.dim", "logsumexp": "logsumexp"},
    ),
    (_total_of_all, {op: op for op in ("sum", "prod", "mean")}),
    (_extreme, {"max": "amax max", "min": "amin min"}),
    (_place, {"argmax": "argmax", "argmin": "argmin"}),
    (_extreme_and_place, {"max": "max.dim", "min": "min.dim"}),
    (_truth, {op: f"{op} {op}.dim {op}.dims" for op in ("all", "any")}),
    (_spread, {"var": "var.correction", "std": "std.correction"}),
]
for _lowering, _ops in _FAMILIES:
    for _op, _names in _ops.items():
        lowers(_names)(functools.partial(_lowering, _op))


@lowers("var_mean.correction")
def var_mean(b: Builder, x: Value, axes: Any, correction: Any, _keep: bool) -> list[Value]:
    return [_spread("var", b, x, axes, correction), reduce("mean", b, x, axes)]


@lowers("linalg_vector_norm")
def vector_norm(b: Builder, x: Value, order: Any, axes: Any, _keep: bool, dtype: Any) -> Value:
    return reduce("vector_norm", b, b.tensor(x, dtype or x.dtype), axes, to=b.dtype, ord=order)


@lowers("cumsum")
def cumulative_sum(b: Builder, x: Value, axis: int, _dtype: Any) -> Value:
    sums = b.call("cumulative_sum", with_axis(b.tensor(x, b.dtype)), to=_widened(b.dtype), axis=axis)
    return b.reshape(sums, b.shape)


@lowers("sort")
def sort(b: Builder, x: Value, axis: int, descending: bool) -> list[Value | None]:
    return [
        b.reshape(b.call(op, with_axis(x), to=dtype, axis=axis, descending=descending), b.shape)
        if i in b.used
        else None
        for i, (op, dtype) in enumerate([("sort", x.dtype), ("argsort", torch.int64)])
    ]


@lowers("sort.stable")
def stable_sort(b: Builder, x: Value, _stable: bool, axis: int, descending: bool) -> list[Value | None]:
    return sort(b, x, axis, descending)


@lowers("topk")
def top_k(b: Builder, x: Value, count: Size, axis: int, largest: bool, _sorted: bool) -> list[Value]:
    results = tuple(b.new(sizes(each.shape) or (1,), each.dtype) for each in b.results)
    b.emit("top_k", with_axis(x), out=results, k=count, axis=axis, largest=largest)
    return [b.reshape(each, b.shape) for each in results]
