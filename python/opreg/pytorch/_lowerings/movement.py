"""Operations that make, join, choose or overwrite elements."""

import functools
from collections.abc import Sequence
from typing import Any

import torch

from .._builder import Builder, Unsupported
from .._sizes import Size, plain, product, same, sizes
from .._values import Value, broadcast
from .elementwise import compare, where
from .reduction import with_axis
from .table import lowers
from .views import diagonal_of, from_start, sliced

MOST_PAIRS = 1 << 24
"""index_put compares each place with each index."""


@lowers("scalar_tensor")
def filled(b: Builder, value: Any, *_: Any) -> Value:
    return b.tensor(value, b.dtype).expand(b.shape)


@lowers("full full_like copy")
def filled_like(b: Builder, _model: Any, value: Any, *_: Any) -> Value:
    return filled(b, value)


@lowers("empty.memory_format empty_strided empty_permuted")
def empty(b: Builder, *_: Any) -> Value:
    return filled(b, 0)


@lowers("arange.start_step")
def arange(b: Builder, start: Any, stop: Any, step: Any, *_: Any) -> Value:
    return b.arange(start, stop, step, b.shape[0], b.dtype)


@lowers("cat")
def concat(b: Builder, pieces: list[Value], axis: int) -> Value:
    pieces = [b.tensor(each, b.dtype) for each in pieces if 0 not in each.shape]
    if len(pieces) <= 1:
        return pieces[0] if pieces else filled(b, 0)
    out = b.new_like(pieces, b.shape, b.dtype)
    b.emit("concat", pieces, out=out, axis=axis)
    return out


@lowers("repeat")
def repeat(b: Builder, x: Value, counts: list[Size]) -> Value:
    x = x.expand((1,) * (len(counts) - x.rank) + x.shape)
    shape = [size for pair in zip(counts, x.shape, strict=True) for size in pair]
    return b.reshape(x.view(shape, [step for each in x.strides for step in (0, each)]), b.shape)


@lowers("flip")
def flip(b: Builder, x: Value, axes: Sequence[int]) -> Value:
    for axis in axes if x.rank else ():
        size = x.shape[axis]
        x = b.call("take", x, b.arange(size - 1, -1, -1, size), shape=x.shape, axis=axis)
    return x


def _triangle(op: str, b: Builder, x: Value, diagonal: Size) -> Value:
    return b.call(op, x, k=diagonal)


lowers("tril")(functools.partial(_triangle, "tril"))
lowers("triu")(functools.partial(_triangle, "triu"))


def padded(
    b: Builder, x: Value, margins: Sequence[tuple[Size, Size]], value: Any, steps: Sequence[int] = ()
) -> Value:
    """Adds or cuts margins, a pair for each axis, around elements that `steps` spread apart."""
    spread = [(size - 1) * step + 1 for size, step in zip(x.shape, steps, strict=True)] if steps else x.shape
    added = [[each if b.hint(each) > 0 else 0 for each in pair] for pair in margins]
    out = inner = b.new_like(
        [x], sizes(size + sum(pair) for size, pair in zip(spread, added, strict=True)), x.dtype
    )
    b.emit("copy", b.tensor(value, x.dtype).expand(out.shape), out=out)
    for axis, (pair, kept) in enumerate(zip(margins, added, strict=True)):
        inner = inner.narrow(axis, kept[0], x.shape[axis], steps[axis] if steps else 1)
        out = out.narrow(axis, kept[0] - pair[0], spread[axis] + sum(pair))
    b.emit("copy", x, out=inner)
    return out


@lowers("constant_pad_nd")
def pad(b: Builder, x: Value, amounts: list[Size], value: Any) -> Value:
    pairs = list(zip(amounts[::2], amounts[1::2], strict=True))
    if any(not isinstance(each, int) and not each.is_nonnegative and b.hint(each) <= 0 for each in amounts):
        raise Unsupported("a margin may be of either sign")
    return (
        padded(b, x, [(0, 0)] * (x.rank - len(pairs)) + pairs[::-1], value)
        if any(a != 0 for a in amounts)
        else x
    )


@lowers("slice_scatter")
def slice_scatter(
    b: Builder, x: Value, part: Value, axis: int, start: Size, _stop: Size, step: Size
) -> Value:
    if same(part.shape[axis], x.shape[axis]):
        return part
    out = b.copy(x)
    b.emit("copy", b.tensor(part, x.dtype), out=sliced(b, out, axis, start, part.shape[axis], step))
    return out


@lowers("select_scatter")
def select_scatter(b: Builder, x: Value, part: Value, axis: int, index: Size) -> Value:
    out = b.copy(x)
    b.emit("copy", b.tensor(part, x.dtype), out=out.select(axis, from_start(b, x, axis, index)))
    return out


@lowers("diagonal_scatter")
def diagonal_scatter(b: Builder, x: Value, part: Value, offset: int, first: int, second: int) -> Value:
    out = b.copy(x)
    b.emit("copy", b.tensor(part, x.dtype), out=diagonal_of(out, part.shape, offset, first, second))
    return out


@lowers("as_strided_scatter")
def as_strided_scatter(
    b: Builder, x: Value, part: Value, shape: list[Size], strides: list[Size], offset: Size
) -> Value:
    out, wanted = b.copy(x), b.results[0]
    if plain(wanted.storage_offset()) != 0 or not out.lies_as(sizes(wanted.stride())):
        raise Unsupported("its tensor is only part of its storage")
    b.emit("copy", b.tensor(part, x.dtype), out=out.view(shape, strides, offset or 0))
    return out


@lowers("embedding")
def embedding(b: Builder, table: Value, ids: Value, *_: Any) -> Value:
    return b.call("embedding" if table.dtype.is_floating_point else "take", table, ids, shape=b.shape)


def _take(b: Builder, x: Value, indices: Value, axis: int) -> Value:
    return b.call("take", x, indices, shape=x.shape[:axis] + indices.shape + x.shape[axis + 1 :], axis=axis)


@lowers("index_select")
def index_select(b: Builder, x: Value, axis: int, indices: Value) -> Value:
    x = with_axis(x)
    return b.reshape(_take(b, x, with_axis(indices), axis % x.rank), b.shape)


@lowers("gather")
def gather(b: Builder, x: Value, axis: int, indices: Value, _sparse: bool) -> Value:
    x, indices = with_axis(x), with_axis(indices)
    x = x.view(
        [x.shape[i] if i == axis % x.rank else size for i, size in enumerate(indices.shape)], x.strides
    )
    return b.reshape(b.call("take_along_axis", x, indices, shape=indices.shape, axis=axis), b.shape)


@lowers("scatter_add")
def scatter_add(b: Builder, x: Value, axis: int, indices: Value, updates: Value) -> Value:
    return b.call("scatter_add", x, indices, updates, shape=x.shape, axis=axis)


def _places(b: Builder, x: Value, indices: list[Value | None]) -> Value:
    """Counts through the indexed axes as one. `take` checks each index, and wraps a negative one."""
    total, step = None, 1
    for axis, each in reversed(list(enumerate(indices))):
        if each:
            end = product([step, x.shape[axis]])
            part = _take(b, b.arange(0, end, step, x.shape[axis]), each, 0)
            total, step = b.call("add", total, part) if total else part, end
    assert total is not None
    return total


def _indexed(x: Value, indices: list[Value | None]) -> tuple[list[int], list[int], int]:
    """The axes that are indexed, the others, and where those of the indices go among the others."""
    if any(each and each.dtype in (torch.bool, torch.uint8) for each in indices):
        raise Unsupported("it is indexed by a mask")
    axes = [axis for axis, each in enumerate(indices) if each]
    rest = [axis for axis in range(x.rank) if axis not in axes]
    return axes, rest, axes[0] if axes[-1] - axes[0] == len(axes) - 1 else 0


def _merged(b: Builder, x: Value, first: int, count: int) -> Value:
    return b.reshape(
        x, [*x.shape[:first], product(x.shape[first : first + count]), *x.shape[first + count :]]
    )


@lowers("index.Tensor _unsafe_index.Tensor")
def index(b: Builder, x: Value, indices: list[Value | None]) -> Value:
    axes, rest, place = _indexed(x, indices)
    places = (len(axes) == 1 and indices[axes[0]]) or _places(b, x, indices)
    return _take(
        b, _merged(b, x.permute(rest[:place] + axes + rest[place:]), place, len(axes)), places, place
    )


@lowers("index_put")
def index_put(b: Builder, x: Value, indices: list[Value | None], values: Value, accumulate: bool) -> Value:
    mask = indices[0]
    if len(indices) == 1 and mask and mask.dtype == torch.bool and values.rank == 0 and not accumulate:
        return where(b, b.reshape(mask, mask.shape + (1,) * (x.rank - mask.rank)), values, x)
    axes, rest, place = _indexed(x, indices)
    order = rest[:place] + axes + rest[place:]
    target = _merged(b, x.permute(order), place, len(axes))
    shape = broadcast(*(each.shape for each in indices if each))
    before, after = target.shape[:place], target.shape[place + 1 :]
    values = b.reshape(values, values.shape[max(values.rank - len(before + shape + after), 0) :])
    values = _merged(b, b.tensor(values, x.dtype).expand(before + shape + after), place, len(shape))
    size, count, trailing = target.shape[place], product(shape), (1,) * len(after)
    if count == 0:
        return x
    places = b.reshape(_places(b, x, indices), [count])
    if accumulate:
        result = scatter_add(
            b, target, place, b.reshape(places, (count, *trailing)).expand(values.shape), values
        )
    elif b.hint(plain(size * count)) > MOST_PAIRS:
        raise Unsupported("it has too many indices")
    else:
        hits = compare("equal", b, b.arange(0, size, 1, size).unsqueeze(1), places)
        numbers = b.call(
            "where", hits, b.arange(0, count, 1, count), b.tensor(-1, torch.int64), to=torch.int64
        )
        last = b.call("max", numbers, shape=(size,), axis=[1])
        is_hit = b.reshape(compare("greater_equal", b, last, 0), (size, *trailing))
        result = where(b, is_hit, _take(b, values, last, place), target)
    return b.reshape(result, x.permute(order).shape).permute([order.index(axis) for axis in range(x.rank)])


@lowers("scatter.src scatter.value")
def scatter(b: Builder, x: Value, axis: int, indices: Value, values: Any) -> Value:
    x, indices = with_axis(x), with_axis(indices)
    values = b.tensor(values, x.dtype)
    values = values.view(indices.shape, values.strides) if values.rank else values
    places: list[Value | None] = [
        b.reshape(b.arange(0, size, 1, size), (size, *[1] * (x.rank - 1 - i)))
        for i, size in enumerate(indices.shape)
    ]
    places[axis] = indices
    return b.reshape(index_put(b, x, places, values, False), b.shape)
