"""Registers Python functions as kernels."""

import inspect
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from . import _core
from ._errors import InvalidArgumentError, NotFoundError, WrongTypeError
from ._inspect import Operation, devices, operation, plugins
from ._signatures import python_name
from ._types import DType

Function = TypeVar("Function", bound=Callable[..., Any])

# For each provider, by operation, device, dtype and format: the function, and its row for the extension.
_Table = dict[tuple[str, str, str, str], tuple[Callable[..., Any], tuple[Any, ...]]]
_tables: dict[str, _Table] = {}
_lock = threading.RLock()


def _publish(provider: str, table: _Table) -> None:
    _core.override(provider, tuple(row for _, row in table.values()))
    _tables[provider] = table


def _place_name(number: int | None) -> str | None:
    names = (device.name for device in devices() if device.status == "available")
    return next((name for name in names if _core.device_id(name) == number), None)


def _caller(declared: Operation, function: Callable[..., Any]) -> Callable[..., Any]:
    """The extension passes everything by position."""
    count = len(declared.inputs)
    names = [python_name(attribute.name) for attribute in declared.attributes]
    places = [name for name, each in zip(names, declared.attributes, strict=True) if each.kind == "place"]

    def call(*arguments: Any) -> Any:
        attributes = dict(zip(names, arguments[count:], strict=True))
        attributes.update({name: _place_name(attributes[name]) for name in places})
        return function(*arguments[:count], **attributes)

    return call


def _each(given: Any, default: tuple[str, ...]) -> list[Any]:
    return list(default if given is None else given if isinstance(given, list | tuple | set) else [given])


def kernel(
    name: str,
    *,
    device: str = "cpu",
    dtype: DType = None,
    format: str | list[str] | tuple[str, ...] | None = None,
    provider: str = "python",
) -> Callable[[Function], Function]:
    """A decorator that makes a function the kernel of an operation, above every plugin's.

    The function gets the inputs by position, as read-only host tensors, and the attributes by name. It
    returns the output, or a tuple of several. `dtype` and `format` are one or a list; by default, all that
    are declared. A later function for the same key and provider takes the place of this one.
    """
    declared = operation(name)
    dtypes = [_core.dtype_name(each) for each in _each(dtype, declared.dtypes)]
    formats = _each(format, declared.formats)
    device_type = device.partition(":")[0].lower()
    _core.device_id(device)
    if provider not in _tables and any(plugin.name == provider and plugin.path for plugin in plugins()):
        raise InvalidArgumentError(f"{provider} is a plugin; give the Python kernels another provider's name")

    def register(function: Function) -> Function:
        if not callable(function):
            raise WrongTypeError(f"a kernel must be callable, and {function!r} is not")
        code = getattr(inspect.unwrap(function), "__code__", None)
        place = (code.co_filename, code.co_firstlineno) if code else ("<Python>", 0)
        user = (name, _caller(declared, function))
        keys = [(name, device_type, each, form) for each in dtypes for form in formats]
        added: _Table = {key: (function, (user, *key[1:], *place)) for key in keys}
        with _lock:
            _publish(provider, _tables.get(provider, {}) | added)
        return function

    return register


def remove_kernel(function: Callable[..., Any]) -> None:
    """Withdraws every kernel that a function was registered as. Prepared calls keep it."""
    with _lock:
        holders = [
            name for name, table in _tables.items() if any(held == function for held, _ in table.values())
        ]
        if not holders:
            raise NotFoundError(f"{function!r} is not registered as a kernel")
        for name in holders:
            _publish(name, {key: entry for key, entry in _tables[name].items() if entry[0] != function})
