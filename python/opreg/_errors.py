"""The exceptions that statuses become."""


class Error(Exception):
    """Any failure of opreg's. The message is the registry's."""

    __module__ = "opreg"
    status: int = 12
    """The number of its opreg_status."""

    def __init_subclass__(cls) -> None:
        if cls.__module__ == __name__:
            cls.__module__ = "opreg"


class InvalidArgumentError(Error, ValueError):
    """A wrong shape or value, or a read-only output."""

    status = 1


class WrongTypeError(Error, TypeError):
    """A wrong dtype or kind of argument, or an argument that is missing or unknown."""

    status = 2


class NotFoundError(Error, ValueError, LookupError):
    """An unknown operation, device, provider, plugin or dtype."""

    status = 3


class NoKernelError(Error, TypeError, NotImplementedError):
    """The device has no kernel for this dtype and format, or none that accepts these arguments."""

    status = 4


class UnavailableError(Error, ValueError, RuntimeError):
    """A known device, operation or plugin that cannot be used, or was left out of the build."""

    status = 10


class OutOfMemoryError(Error, MemoryError):
    """The host or the device has no room."""

    status = 6


class CancelledError(Error, RuntimeError):
    """The context is cancelled."""

    status = 11


class BusyError(Error, RuntimeError):
    """Another thread is using the context or the prepared call, or writing the tensor."""

    status = 13


class DeviceLostError(Error, RuntimeError):
    """The device is gone for good."""

    status = 17


class FailedError(Error, RuntimeError):
    """Any other failure: of a kernel, a compiler, a plugin or a file."""


_CLASSES: dict[int, type[Error]] = {
    **{each.status: each for each in Error.__subclasses__()},
    5: NoKernelError,  # OPREG_DECLINED
    14: UnavailableError,  # OPREG_NOT_COMPILED
    15: NoKernelError,  # OPREG_UNSUPPORTED
    16: OutOfMemoryError,  # OPREG_OUT_OF_DEVICE_MEMORY
}


def from_status(status: int, message: str) -> Error:
    error = _CLASSES.get(status, FailedError)(message)
    error.status = status
    return error


def blame(error: BaseException, operation: str, parameter: str) -> None:
    """Says which argument failed to convert. Other code's exceptions are left as they are."""
    if isinstance(error, Error):
        error.args = (f"{operation}: {parameter}: {error}",)
