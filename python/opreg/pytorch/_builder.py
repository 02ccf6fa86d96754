"""Collects the calls that ATen operations become, and asks the registry whether each can run."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import sympy
import torch

from .. import _core
from .._errors import InvalidArgumentError, NoKernelError, NotFoundError, WrongTypeError
from .._inspect import operation
from ._constants import Recipe
from ._machine import Machine
from ._sizes import Numbers, Size, Sizes, is_formula, plain, same_sizes, sizes
from ._values import CHANNELS_LAST, Buffer, Value, broadcast, dense_strides

Input: TypeAlias = Value | Sequence[Value] | None

MOST_AXES = 16


class Unsupported(Exception):
    """Says why opreg cannot run an operation."""


class Kernel(NamedTuple):
    device: str
    provider: str
    takes_strides: bool


class Step(NamedTuple):
    op: str
    inputs: tuple[Input, ...]
    attributes: dict[str, Any]
    outputs: tuple[Value, ...]
    kernel: Kernel | None = None
    detour: str = ""
    """If it runs on the host although the graph has a device: why."""

    def reads(self) -> Iterator[Value]:
        for each in self.inputs:
            yield from [each] if isinstance(each, Value) else each or ()

    def encoded(self, numbers: Numbers, buffer_number: Callable[[Buffer], int]) -> tuple[Any, ...]:
        """As _core.Graph takes it."""

        def window(x: Value) -> tuple[Any, ...]:
            return (
                buffer_number(x.buffer),
                dtype_name(x.dtype),
                numbers.places((x.offset, *x.shape, *x.strides)),
            )

        def encode(x: Any) -> Any:
            if x is None or isinstance(x, str):
                return x
            items = x if isinstance(x, list | tuple) else [x]
            return (
                tuple(map(window, items)) if items and isinstance(items[0], Value) else numbers.places(items)
            )

        input_count, names = _parameters(self.op)
        left_out = [None] * (input_count - len(self.inputs))
        arguments = [*self.inputs, *left_out, *map(self.attributes.get, names), *self.outputs]
        return self.op, bool(self.detour), tuple(map(encode, arguments))


@functools.cache
def _parameters(op: str) -> tuple[int, list[str]]:
    declared = operation(op)
    return len(declared.inputs), [each.name for each in declared.attributes]


def dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def _literal(number: complex, dtype: Any) -> Any:
    exact = (
        torch.float64
        if isinstance(number, float)
        else torch.complex128
        if isinstance(number, complex)
        else None
    )
    return torch.tensor(number, dtype=exact, device="cpu").to(dtype)


def _packed(tensor: Any, shape: Sizes, strides: Sizes, offset: int) -> Any:
    return tensor.as_strided(shape, strides, tensor.storage_offset() + offset).contiguous()


class Builder:
    """`shape` and `dtype` are those of the first result of the operation that is being lowered."""

    def __init__(self, machine: Machine, hints: dict[Any, int]) -> None:
        self.machine = machine
        self.steps: list[Step] = []
        self._hints = {symbol: sympy.Integer(value) for symbol, value in hints.items()}
        self._hinted: dict[Any, Any] = {}
        self.results: Sequence[Any] = ()
        self.used: set[int] = set()
        self.shape: Sizes = ()
        self.dtype: Any = None

    def expect(self, results: Sequence[Any], used: set[int]) -> None:
        """Takes PyTorch's description of each result, and the numbers of those that the graph uses."""
        self.results, self.used = results, used
        self.shape, self.dtype = sizes(results[0].shape), results[0].dtype

    def hint(self, x: Any) -> Any:
        """The value that `x` has in the call which caused this compilation."""
        if is_formula(x) and x not in self._hinted:
            self._hinted[x] = plain(x.xreplace(self._hints))
        return self._hinted[x] if is_formula(x) else x

    def order_of(self, tensor: Any) -> list[int]:
        strides = [self.hint(step) for step in sizes(tensor.stride())]
        return sorted(range(len(strides)), key=lambda axis: -strides[axis])

    def new(self, shape: Sequence[Size], dtype: Any, order: Sequence[int] | None = None) -> Value:
        """Without `order`, one that has the shape of the result lies as that does in PyTorch."""
        shape = sizes(shape)
        if order is None and same_sizes(shape, self.shape):
            order = self.order_of(self.results[0])
        buffer = Buffer(is_auxiliary=True)
        buffer.whole = Value(buffer, dtype, shape, dense_strides(shape, order))
        return buffer.whole

    def new_like(self, inputs: Sequence[Value], shape: Sizes, dtype: Any) -> Value:
        """Keeps the channels last, where a convolution has put them there."""
        keeps = len(shape) == 4 and any(each.has_channels_last for each in inputs)
        return self.new(shape, dtype, CHANNELS_LAST if keeps else None)

    def kernel(self, step: Step, context: _core.Context) -> Kernel:
        if any(each.rank > MOST_AXES for each in (*step.reads(), *step.outputs)):
            raise Unsupported(f"a tensor has more than {MOST_AXES} axes")
        numbers = _Hints(self)
        try:
            graph = _core.Graph((step.encoded(numbers, lambda _: 0),), len(numbers), 1)
            return Kernel(*graph.choose(context, tuple(numbers.values)))
        except (InvalidArgumentError, NoKernelError, NotFoundError, WrongTypeError) as error:
            lines = [line.strip() for line in str(error).splitlines()]
            raise Unsupported(
                "; ".join([lines[0], *(line for line in lines[1:] if "lacks" in line)])
            ) from None

    def emit(self, op: str, *inputs: Input, out: Value | tuple[Value, ...], **attributes: Any) -> None:
        step = Step(op, inputs, attributes, out if isinstance(out, tuple) else (out,))
        is_auxiliary = all(each.buffer.is_auxiliary for each in step.reads())
        try:
            kernel = self.kernel(step, self.machine.device)
        except Unsupported as error:
            if not is_auxiliary or not self.machine.home:
                raise
            kernel, step = self.kernel(step, self.machine.host), step._replace(detour=str(error))
        if not kernel.takes_strides:
            step = step._replace(inputs=tuple(self.packed(x) if isinstance(x, Value) else x for x in inputs))
        for each in step.outputs:
            each.buffer.is_auxiliary &= is_auxiliary
            each.buffer.on_host = bool(step.detour)
        self.steps.append(step._replace(kernel=kernel))

    def call(
        self, op: str, *inputs: Input, shape: Sizes | None = None, to: Any = None, **attributes: Any
    ) -> Value:
        """The result has by default the inputs' broadcast shape, and the dtype of the first."""
        values = list(Step(op, inputs, {}, ()).reads())
        to = to or values[0].dtype
        if shape is None:
            out = self.new_like(values, broadcast(*(each.shape for each in values)), to)
        else:
            out = self.new(shape, to)
        self.emit(op, *inputs, out=out, **attributes)
        return out

    def either(self, first: Callable[[], Value], second: Callable[[], Value]) -> Value:
        """Lowers in the second way where the device cannot run the first."""
        count = len(self.steps)
        try:
            return first()
        except Unsupported as error:
            del self.steps[count:]
            try:
                return second()
            except Unsupported:
                raise error from None

    def tensor(self, x: Any, dtype: Any) -> Value:
        """A tensor, a number or a formula, as a tensor of `dtype`."""
        if isinstance(x, Value):
            return x if x.dtype == dtype else self.call("astype", x, to=dtype, dtype=dtype_name(dtype))
        if is_formula(x):
            out = self.new((), dtype)
            self.emit("full", out=out, shape=(), value=x, dtype=dtype_name(dtype))
            return out
        return Value(Buffer(Recipe(_literal, (x, dtype)), is_auxiliary=True), dtype, (), ())

    def optional(self, x: Any, dtype: Any) -> Value | None:
        return None if x is None else self.tensor(x, dtype)

    def arange(self, start: Any, stop: Any, step: Any, count: Size, dtype: Any = torch.int64) -> Value:
        numbers = {"start": plain(start), "stop": plain(stop), "step": plain(step)}
        return self.call("arange", shape=(count,), to=dtype, dtype=dtype_name(dtype), **numbers)

    def copy(self, x: Value, order: Sequence[int] | None = None) -> Value:
        out = self.new(x.shape, x.dtype, order)
        self.emit("copy", x, out=out)
        return out

    def packed(self, x: Value) -> Value:
        """A constant with contiguous elements. Anything else stays as it is."""
        if not x.buffer.recipe or not x.is_static or x.is_contiguous:
            return x
        recipe = Recipe(_packed, (x.buffer.recipe, x.shape, x.strides, x.offset))
        return Value(Buffer(recipe, x.buffer.is_auxiliary), x.dtype, x.shape, dense_strides(x.shape))

    def reshape(self, x: Value, shape: Sequence[Size]) -> Value:
        view = x.reshaped(shape) or self.packed(x).reshaped(shape)
        return view or self.copy(x, range(x.rank)).view(shape, dense_strides(sizes(shape)))


class _Hints(Numbers):
    """A table that has the values of this compilation's call."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self.values: list[Any] = []

    def __len__(self) -> int:
        return len(self.values)

    def place(self, x: Any) -> int:
        self.values.append(self._builder.hint(x))
        return len(self.values) - 1
