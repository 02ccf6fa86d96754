"""What is registered, and why a kernel is chosen."""

from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from . import _core
from ._types import DType

# By opreg_kind.
_KINDS = (
    *("tensor", "sparse", "tensor[]", "sparse[]", "bool", "int32", "int64", "float16", "float32", "float64"),
    *("scalar", "dtype", "layout", "place", "string", "intarray"),
    *("bool[]", "int32[]", "int64[]", "float32[]", "float64[]", "string[]"),
)


class Parameter(NamedTuple):
    """An input, an attribute or an output."""

    name: str
    type: str
    """As declared, such as "csr|coo<T, I>?"."""
    kind: str
    """Such as "tensor", "sparse[]" or "int32"."""
    required: bool
    default: Any
    """None too where it is computed."""
    choices: tuple[str, ...]
    """A sparse tensor's formats, or the valid texts."""
    dtypes: tuple[str, ...]


class Operation(NamedTuple):
    """A declaration."""

    name: str
    doc: str
    declaration: str
    family: str
    inputs: tuple[Parameter, ...]
    attributes: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    dtypes: tuple[str, ...]
    """Those that kernels are chosen by."""
    formats: tuple[str, ...]


class Kernel(NamedTuple):
    """A kernel, for one dtype."""

    op: str
    device: str
    dtype: str
    format: str
    provider: str
    priority: int
    available: bool
    file: str | None
    line: int
    chosen: bool
    """In an explanation: whether it is the one that runs."""
    reason: str | None
    """In an explanation: why it runs, or why not."""


class Plugin(NamedTuple):
    """A plugin that was found, or a provider of Python kernels."""

    name: str
    path: str | None
    status: str
    """One of "loaded", "failed" and "disabled"."""
    reason: str | None
    operation_count: int
    kernel_count: int


class Device(NamedTuple):
    """A device, or a type of device that has none."""

    name: str
    status: str
    """One of "available", "unavailable" and "not compiled"."""
    reason: str | None
    description: str | None
    dtypes: tuple[str, ...]
    memory_bytes: int | None


class Plan(NamedTuple):
    """An output that is not computed. A size that depends on the data is -1."""

    dtype: str
    shape: tuple[int, ...]
    format: str


class Explanation(tuple[Kernel, ...]):
    """The kernels that hold a key, in the order that a call tries them. It prints as a table."""

    @property
    def chosen(self) -> Kernel | None:
        return next((kernel for kernel in self if kernel.chosen), None)

    def __repr__(self) -> str:
        width = max((len(kernel.provider) for kernel in self), default=0)
        heads = [f"{first.op} on {first.device} with {first.dtype}, {first.format}" for first in self[:1]]
        lines = [f"{'*' if k.chosen else ' '} {k.provider:{width}} {k.priority:5}  {k.reason}" for k in self]
        return "\n".join(heads + lines)


def operation_from_row(row: tuple[Any, ...]) -> Operation:
    name, doc, declaration, family, rows, input_count, attribute_count, dtype_index, format_index = row
    parameters = tuple(Parameter(each[0], each[1], _KINDS[each[2]], *each[3:]) for each in rows)
    first_output = input_count + attribute_count
    return Operation(
        name,
        doc,
        declaration,
        family,
        inputs=parameters[:input_count],
        attributes=parameters[input_count:first_output],
        outputs=parameters[first_output:],
        dtypes=parameters[dtype_index].dtypes,
        formats=parameters[format_index].choices if format_index >= 0 else ("dense",),
    )


def operation(name: str) -> Operation:
    """The declaration of an operation."""
    return operation_from_row(_core.find_operation(name))


def operations(pattern: str = "*") -> list[Operation]:
    """The operations whose names match a glob."""
    return [operation_from_row(row) for row in _core.list_operations() if fnmatchcase(row[0], pattern)]


def kernels(
    pattern: str = "*", *, device: str | None = None, dtype: DType = None, provider: str | None = None
) -> list[Kernel]:
    """The kernels of the operations that match a glob, best first within each key."""
    device_type = device and device.partition(":")[0].lower()
    name = None if dtype is None else _core.dtype_name(dtype)
    return [
        kernel
        for kernel in map(Kernel._make, _core.list_kernels())
        if device_type in (None, kernel.device.lower())
        and name in (None, kernel.dtype)
        and provider in (None, kernel.provider)
        and fnmatchcase(kernel.op, pattern)
    ]


def plugins() -> list[Plugin]:
    """Every plugin in the order found, with the reason of each that failed."""
    return list(map(Plugin._make, _core.list_plugins()))


def devices() -> list[Device]:
    """Every device, the CPU first. This opens the backends' drivers."""
    return list(map(Device._make, _core.list_devices()))


def explain(
    name: str,
    dtype: DType = None,
    *,
    device: str | _core.Context | None = None,
    format: str | None = None,
    provider: str | None = None,
) -> Explanation:
    """Which kernel serves a key, and why. `dtype` is by default float32, else the first declared."""
    if dtype is None:
        declared = operation(name).dtypes
        dtype = "float32" if "float32" in declared else declared[0]
    return Explanation(map(Kernel._make, _core.explain(name, dtype, format, device, provider)))


def explain_call(name: str, /, *inputs: Any, **keywords: Any) -> Explanation:
    """Which kernel opreg.call would run for these arguments, and why."""
    return Explanation(map(Kernel._make, _core.explain_call(name, *inputs, **keywords)))
