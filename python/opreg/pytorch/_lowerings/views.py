"""Operations that only describe memory anew."""

from typing import Any

import sympy
from torch.utils._sympy.functions import Max

from .._builder import Builder
from .._sizes import Size, Sizes, plain, sizes
from .._values import Value
from .table import lowers


def from_start(b: Builder, x: Value, axis: int, index: Size) -> Size:
    """PyTorch has fixed the sign of an index that is a formula."""
    return index if b.hint(index) >= 0 else plain(index + x.shape[axis])


def sliced(b: Builder, x: Value, axis: int, start: Size, count: Size, step: Size) -> Value:
    if start is not None and b.hint(start) < 0:
        start = plain(Max(sympy.Integer(0), sympy.sympify(start + x.shape[axis])))
    return x.narrow(axis, 0 if start is None else start, count, step)


@lowers("alias detach lift_fresh", is_view=True)
@lowers("clone lift_fresh_copy _to_copy prims::convert_element_type")
def identity(b: Builder, x: Value, *_: Any) -> Value:
    """A copy is made only when a view or an output needs one."""
    return x


@lowers("view _unsafe_view squeeze squeeze.dim squeeze.dims unsqueeze", is_view=True)
def reshape(b: Builder, x: Value, *_: Any) -> Value:
    return b.reshape(x, b.shape)


@lowers("permute", is_view=True)
def permute(b: Builder, x: Value, axes: list[int]) -> Value:
    return x.permute(axes)


@lowers("t transpose.int", is_view=True)
def transpose(b: Builder, x: Value, first: int = 0, second: int = -1) -> Value:
    return x.swap(first, second)


@lowers("expand", is_view=True)
def expand(b: Builder, x: Value, *_: Any) -> Value:
    return x.expand(b.shape)


@lowers("slice.Tensor", is_view=True)
def slice_(b: Builder, x: Value, axis: int, start: Size, _stop: Size, step: Size) -> Value:
    return sliced(b, x, axis, start, b.shape[axis], step)


@lowers("select.int", is_view=True)
def select(b: Builder, x: Value, axis: int, index: Size) -> Value:
    return x.select(axis, from_start(b, x, axis, index))


@lowers("split.Tensor split_with_sizes", is_view=True)
def split(b: Builder, x: Value, _sizes: Any, axis: int) -> list[Value]:
    counts = [plain(piece.shape[axis]) for piece in b.results]
    return [x.narrow(axis, sum(counts[:i]), count) for i, count in enumerate(counts)]


def diagonal_of(x: Value, shape: Sizes, offset: int, first: int, second: int) -> Value:
    rest = [step for axis, step in enumerate(x.strides) if axis not in (first % x.rank, second % x.rank)]
    skipped = offset * x.strides[second] if offset >= 0 else -offset * x.strides[first]
    return x.view(shape, [*rest, x.strides[first] + x.strides[second]], skipped)


@lowers("diagonal", is_view=True)
def diagonal(b: Builder, x: Value, offset: int, first: int, second: int) -> Value:
    return diagonal_of(x, b.shape, offset, first, second)


@lowers("unfold", is_view=True)
def unfold(b: Builder, x: Value, axis: int, _size: int, step: int) -> Value:
    if x.rank == 0:
        return x.expand(b.shape)
    return x.view(b.shape, [*x.narrow(axis, 0, 1, step).strides, x.strides[axis]])


@lowers("as_strided", is_view=True)
def as_strided(b: Builder, x: Value, shape: list[Size], strides: list[Size], offset: Size) -> Value:
    """x is all of its storage, and lies as it does in PyTorch."""
    return x.view(sizes(shape), strides, offset or 0)
