"""The tensors of a program that is being built: windows on buffers. A view costs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ._constants import Recipe
from ._sizes import Size, Sizes, is_formula, plain, product, same, same_sizes, sizes


@dataclass(eq=False)
class Buffer:
    """An input, a constant, or memory that steps write."""

    recipe: Recipe | None = None
    """Of a constant."""
    is_auxiliary: bool = False
    """It owes nothing to parameters or to floating-point inputs, as masks and positions do not."""
    on_host: bool = True
    """Where it is first written."""
    whole: "Value | None" = None
    """For one that steps write: the tensor that it was made for."""


@dataclass(frozen=True)
class Value:
    buffer: Buffer
    dtype: Any
    shape: Sizes
    strides: Sizes
    offset: Size = 0
    """In elements, as the strides are."""

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def is_static(self) -> bool:
        return not any(map(is_formula, (*self.shape, *self.strides, self.offset)))

    @property
    def is_contiguous(self) -> bool:
        return self.lies_as(dense_strides(self.shape))

    @property
    def has_channels_last(self) -> bool:
        return self.rank == 4 and self.shape[1] != 1 and self.strides[1] == 1 and self.shape[2:] != (1, 1)

    def lies_as(self, strides: Sizes) -> bool:
        return all(
            size == 1 or same(a, b) for size, a, b in zip(self.shape, self.strides, strides, strict=True)
        )

    def view(self, shape: Sequence[Size], strides: Sequence[Size], skipped: Size = 0) -> "Value":
        return replace(self, shape=sizes(shape), strides=sizes(strides), offset=plain(self.offset + skipped))

    def permute(self, axes: Sequence[int]) -> "Value":
        return self.view([self.shape[axis] for axis in axes], [self.strides[axis] for axis in axes])

    def swap(self, first: int, second: int) -> "Value":
        axes = list(range(self.rank))
        if axes:
            axes[first], axes[second] = axes[second], axes[first]
        return self.permute(axes)

    def unsqueeze(self, axis: int) -> "Value":
        axis %= self.rank + 1
        return self.view(
            (*self.shape[:axis], 1, *self.shape[axis:]), (*self.strides[:axis], 1, *self.strides[axis:])
        )

    def narrow(self, axis: int, start: Size, count: Size, step: Size = 1) -> "Value":
        shape, strides = list(self.shape), list(self.strides)
        shape[axis] = count
        strides[axis] *= step
        return self.view(shape, strides, start * self.strides[axis])

    def select(self, axis: int, index: Size) -> "Value":
        return self.narrow(axis, index, 1).permute([i for i in range(self.rank) if i != axis % self.rank])

    def expand(self, shape: Sizes) -> "Value":
        added = len(shape) - self.rank
        axes = zip(self.shape, self.strides, shape[added:], strict=True)
        return self.view(shape, [0] * added + [0 if old == 1 != new else step for old, step, new in axes])

    def reshaped(self, shape: Sequence[Size]) -> "Value | None":
        """None where that takes a copy."""
        shape = sizes(shape)
        if same_sizes(shape, self.shape):
            return self
        runs: list[list[Size]] = []  # Of axes that walk as one: a size and a stride, the fastest first.
        for size, step in zip(reversed(self.shape), reversed(self.strides), strict=True):
            if runs and size != 1 and same(step, product(runs[-1])):
                runs[-1][0] = product([runs[-1][0], size])
            elif size != 1:
                runs.append([size, step])
        if len(runs) <= 1 or 0 in shape:
            return self.view(shape, [step * (runs[0][1] if runs else 1) for step in dense_strides(shape)])
        strides, covered = [], 1
        for size in reversed(shape):
            strides.append(runs[0][1] * covered if runs else 1)
            covered = product([covered, size])
            if runs and same(covered, runs[0][0]):
                del runs[0]
                covered = 1
        return None if runs else self.view(shape, strides[::-1])


CHANNELS_LAST = (0, 2, 3, 1)


def dense_strides(shape: Sizes, order: Sequence[int] | None = None) -> Sizes:
    """`order` lists the axes from the slowest to the fastest."""
    strides: list[Size] = [1] * len(shape)
    step: Size = 1
    for axis in reversed(order or range(len(shape))):
        strides[axis] = step
        step = step if shape[axis] == 0 else step * shape[axis]
    return sizes(strides)


def broadcast(*shapes: Sizes) -> Sizes:
    """For shapes that PyTorch has found to agree."""
    rank = max(map(len, shapes))
    padded = [(1,) * (rank - len(shape)) + shape for shape in shapes]
    return tuple(next((size for size in axis if size != 1), 1) for axis in zip(*padded, strict=True))


def value_like(buffer: Buffer, tensor: Any) -> Value:
    """The window that a tensor of PyTorch's has on a buffer which starts at its first element."""
    return Value(buffer, tensor.dtype, sizes(tensor.shape), sizes(tensor.stride()))
