"""Makes the functions of opreg.ops as they are first asked for."""

from __future__ import annotations

from . import _core
from ._errors import NotFoundError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _names(prefix: str) -> list[str]:
    """The operations and the vendors that follow a prefix."""
    rests = (row[0].removeprefix(prefix) for row in _core.list_operations() if row[0].startswith(prefix))
    return sorted({rest.partition(".")[0] for rest in rests})


def _function(name: str) -> Any:
    from ._inspect import operation
    from ._signatures import docstring

    return _core.make_function(name, docstring(operation(name)))


def _find(prefix: str, name: str) -> Any:
    if name.startswith("_"):  # Tools probe for such names, which must not start the registry.
        raise AttributeError(name)
    if "." in name:
        vendor, _, rest = name.partition(".")
        return getattr(Vendor(f"{prefix}{vendor}."), rest)
    try:
        return _function(prefix + name)
    except NotFoundError as error:
        names = _names(prefix)
        if name in names:
            return Vendor(f"{prefix}{name}.")
        if name.endswith("_") and name[:-1] in names:
            return _find(prefix, name[:-1])
        raise AttributeError(str(error)) from None


class Vendor:
    """The operations whose names begin with one vendor's."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return vars(self).setdefault(name, _find(self._prefix, name))

    def __dir__(self) -> list[str]:
        return _names(self._prefix)

    def __repr__(self) -> str:
        return f"<opreg.ops.{self._prefix}*>"


def fill(module: dict[str, Any]) -> None:
    module["__getattr__"] = lambda name: module.setdefault(name, _find("", name))
    module["__dir__"] = lambda: _names("")
