"""An operator registry: call an operation by name, on any plugin's device.

>>> import opreg
>>> opreg.ops.matmul([[1.0, 2.0]], [[3.0], [4.0]]).tolist()
[[11.0]]

Importing loads no plugin. The first use of the registry does.
"""

from . import ops
from ._core import (
    Context,
    Prepared,
    Sparse,
    Tensor,
    call,
    empty,
    enable_plugin,
    infer,
    load_plugin,
    prefer,
    prepare,
)
from ._core import version as __version__
from ._errors import (
    BusyError,
    CancelledError,
    DeviceLostError,
    Error,
    FailedError,
    InvalidArgumentError,
    NoKernelError,
    NotFoundError,
    OutOfMemoryError,
    UnavailableError,
    WrongTypeError,
)
from ._tensors import asarray, constant

# These modules need typing, which takes longer to import than all the rest.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._command import prefix
    from ._defaults import Counts, counts, trim, wait
    from ._inspect import (
        Device,
        Explanation,
        Kernel,
        Operation,
        Parameter,
        Plan,
        Plugin,
        devices,
        explain,
        explain_call,
        kernels,
        operation,
        operations,
        plugins,
    )
    from ._kernels import kernel, remove_kernel
else:

    def __getattr__(name):
        if name in __all__:
            from . import _command, _defaults, _inspect, _kernels

            for module in (_inspect, _defaults, _kernels, _command):
                if hasattr(module, name):
                    return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'opreg' has no attribute {name!r}")

    def __dir__():
        return list(__all__)


__all__ = [
    "BusyError",
    "CancelledError",
    "Context",
    "Counts",
    "Device",
    "DeviceLostError",
    "Error",
    "Explanation",
    "FailedError",
    "InvalidArgumentError",
    "Kernel",
    "NoKernelError",
    "NotFoundError",
    "Operation",
    "OutOfMemoryError",
    "Parameter",
    "Plan",
    "Plugin",
    "Prepared",
    "Sparse",
    "Tensor",
    "UnavailableError",
    "WrongTypeError",
    "__version__",
    "asarray",
    "call",
    "constant",
    "counts",
    "devices",
    "empty",
    "enable_plugin",
    "explain",
    "explain_call",
    "infer",
    "kernel",
    "kernels",
    "load_plugin",
    "operation",
    "operations",
    "ops",
    "plugins",
    "prefer",
    "prefix",
    "prepare",
    "remove_kernel",
    "trim",
    "wait",
]
