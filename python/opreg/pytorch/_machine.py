"""The backend's options, and the contexts that one compiled graph runs on."""

import threading
from collections.abc import Mapping
from typing import Any

from .._core import Context
from .._errors import InvalidArgumentError, WrongTypeError


class Machine:
    def __init__(self, options: Mapping[str, Any]) -> None:
        unknown = sorted(set(options) - {"device", "strict"})
        if unknown:
            raise InvalidArgumentError(
                f"the backend opreg has the options device and strict, but no {unknown[0]}"
            )
        name, self.strict = options.get("device", "cpu"), options.get("strict", False)
        if not isinstance(name, str):
            raise WrongTypeError(f"the option device must be a str, such as 'opencl:0', and not {name!r}")
        if not isinstance(self.strict, bool):
            raise WrongTypeError(f"the option strict must be True or False, and not {self.strict!r}")
        self.device = Context(name)
        self.home = None if self.device.device == "cpu" else self.device.device
        """The device's name, unless that is the CPU."""
        self.host = Context() if self.home else self.device
        self.contexts = [self.device, self.host] if self.home else [self.host]
        self.lock = threading.Lock()
        self.preparations = 0
