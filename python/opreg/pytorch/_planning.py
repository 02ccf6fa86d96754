"""Makes a program: drops the steps that nothing needs, and lets tensors take turns in memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ._builder import Builder, Step, Unsupported
from ._constants import Recipe
from ._sizes import Bytes, Numbers, extent, product, same
from ._values import Buffer, Value, value_like

_READ_AS_THEY_WRITE = frozenset(
    [
        "add",
        "subtract",
        "multiply",
        "divide",
        "maximum",
        "minimum",
        "clip",
        "where",
        "relu",
        "gelu",
        "silu",
        "sigmoid",
        "tanh",
        "exp",
        "softmax",
        "layer_norm",
        "rms_norm",
        "batch_norm",
    ]
)


class Window(NamedTuple):
    """An input or an output. Its numbers are places in the table."""

    dtype: Any
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    bytes: int


class Program(NamedTuple):
    """Its buffers are the inputs, the outputs, the workspace and the constants, in that order."""

    steps: tuple[Any, ...]
    symbols: list[Any]
    numbers: Callable[..., tuple[Any, ...]]
    number_count: int
    used_inputs: list[int]
    inputs: list[Window]
    outputs: list[Window]
    workspace: list[int]
    """The places of their bytes."""
    constants: list[Recipe]
    weights: list[int]
    """The graph's inputs that the constants are made of."""


@dataclass(eq=False)
class _Slot:
    on_host: bool
    size: int = 0
    tenants: list[Value] = field(default_factory=list)


def _bytes(values: Sequence[Value]) -> Bytes:
    return Bytes(tuple(dict.fromkeys((each.shape, each.strides, each.dtype.itemsize) for each in values)))


def _export(builder: Builder, value: Value, tensor: Any, taken: list[Value]) -> Value:
    """The output that holds `value` as PyTorch expects it. On the CPU, steps write straight into it."""
    whole, out = value.buffer.whole, value_like(Buffer(), tensor)
    is_own = not builder.machine.home and all(each.buffer is not value.buffer for each in taken)
    if whole and is_own and value.lies_as(out.strides) and _covers(value, whole):
        return replace(out, buffer=value.buffer)
    step = Step("copy", (value,), {}, (out,))
    on_host = value.buffer.on_host
    try:
        builder.kernel(step, builder.machine.host if on_host else builder.machine.device)
    except Unsupported:
        on_host = True
    builder.steps.append(step._replace(detour="its data is there" if on_host else ""))
    return out


def _covers(value: Value, whole: Value) -> bool:
    return value.offset == 0 and 0 not in value.strides and same(product(value.shape), product(whole.shape))


def _needed(steps: list[Step], outputs: list[Value]) -> list[Step]:
    live, kept = {each.buffer for each in outputs}, []
    for step in reversed(steps):
        if any(each.buffer in live for each in step.outputs):
            live.update(each.buffer for each in step.reads())
            kept.append(step)
    return kept[::-1]


def _assign(builder: Builder, steps: list[Step], outputs: set[Buffer]) -> dict[Buffer, _Slot]:
    """A device's slots are apart from the host's, since storage moves whole."""
    ends = {
        each.buffer: number for number, step in enumerate(steps) for each in (*step.reads(), *step.outputs)
    }
    slots: dict[Buffer, _Slot] = {}
    free: list[_Slot] = []
    for number, step in enumerate(steps):
        dying = {
            each.buffer: each for each in step.reads() if ends[each.buffer] == number and each.buffer in slots
        }
        for out in step.outputs:
            whole, on_host = out.buffer.whole, out.buffer.on_host
            if whole is None or out.buffer in slots or out.buffer in outputs:
                continue
            size = extent(*(tuple(map(builder.hint, each)) for each in (whole.shape, whole.strides)))
            size *= whole.dtype.itemsize
            twins = [
                buffer
                for buffer in (dying if step.op in _READ_AS_THEY_WRITE else ())
                if buffer.on_host == on_host
                and all(
                    replace(each, buffer=out.buffer) == out for each in step.reads() if each.buffer is buffer
                )
            ]
            choices = [each for each in free if each.on_host == on_host]
            if twins:
                slot = slots[dying.pop(twins[0]).buffer]
            elif choices:
                # The least that is large enough, and then the last one used, which a cache may hold.
                slot = min(reversed(choices), key=lambda each: (each.size < size, abs(each.size - size)))
                free.remove(slot)
            else:
                slot = _Slot(on_host)
            slot.size = max(slot.size, size)
            slot.tenants.append(whole)
            slots[out.buffer] = slot
        dying.update(
            {
                each.buffer: each
                for each in step.outputs
                if ends[each.buffer] == number and each.buffer in slots
            }
        )
        free += [slots[buffer] for buffer in dying]
    return slots


def plan(builder: Builder, inputs: list[Value], exports: list[tuple[Value, Any]]) -> Program:
    """Each export is a value, and PyTorch's description of the tensor that it must become."""
    outputs: list[Value] = []
    for value, tensor in exports:
        outputs.append(_export(builder, value, tensor, outputs))
    steps = _needed(builder.steps, outputs)
    read = dict.fromkeys(each.buffer for step in steps for each in step.reads())
    used_inputs = [number for number, each in enumerate(inputs) if each.buffer in read]
    inputs = [inputs[number] for number in used_inputs]
    slots = _assign(builder, steps, {each.buffer for each in outputs})
    workspace = list(dict.fromkeys(slots.values()))
    constants = [each.recipe for each in read if each.recipe]
    holders = [
        *(each.buffer for each in inputs + outputs),
        *workspace,
        *(each for each in read if each.recipe),
    ]
    places = {holder: number for number, holder in enumerate(holders)}
    numbers = Numbers()
    encoded = tuple(step.encoded(numbers, lambda buffer: places[slots.get(buffer, buffer)]) for step in steps)
    windows = [
        Window(
            each.dtype,
            numbers.places(each.shape),
            numbers.places(each.strides),
            numbers.place(_bytes([each])),
        )
        for each in inputs + outputs
    ]
    room = [numbers.place(_bytes(slot.tenants)) for slot in workspace]
    return Program(
        encoded,
        list(numbers.symbols),
        numbers.function(),
        len(numbers),
        used_inputs,
        windows[: len(inputs)],
        windows[len(inputs) :],
        room,
        constants,
        sorted({number for recipe in constants for number in recipe.weights}),
    )
