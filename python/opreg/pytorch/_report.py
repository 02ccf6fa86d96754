"""Which operations of a compiled graph run where, and why any do not run in opreg."""

import itertools
import warnings
import weakref
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .._defaults import Counts
from .._errors import Error
from ._machine import Machine

PYTORCH = "pytorch"


class FallbackError(Error, RuntimeError):
    """PyTorch would have to run an operation, and the option `strict` forbids that."""


class FallbackWarning(UserWarning):
    """PyTorch runs some operations of a graph."""


class Placement(NamedTuple):
    """Operations of one name that are run in one way."""

    op: str
    """ATen's name."""
    where: str
    """A device; "pytorch"; "folded", if done once for each set of weights; or "free", as a view is."""
    kernels: tuple[str, ...] = ()
    """The operations of opreg that it became, each as "operation (provider)"."""
    reason: str = ""
    """Why it does not run on the device that was asked for."""
    times: int = 1


class Report:
    """Describes one compiled graph. It prints as a table."""

    def __init__(self, machine: Machine, placements: Iterable[Placement]) -> None:
        self._machine = machine
        self.device = machine.device.device
        self.placements = tuple(each._replace(times=times) for each, times in Counter(placements).items())
        _reports[next(_numbers)] = self

    @property
    def fallbacks(self) -> tuple[Placement, ...]:
        """What PyTorch runs."""
        return tuple(each for each in self.placements if each.where == PYTORCH)

    @property
    def counts(self) -> Counts:
        """The transfers and allocations of all its runs so far."""
        return Counts(*map(sum, zip(*(each.counts for each in self._machine.contexts), strict=True)))

    @property
    def preparations(self) -> int:
        """How many calls it has prepared. One is prepared again when its shapes or weights change."""
        return self._machine.preparations

    def __repr__(self) -> str:
        rows = sorted(self.placements, key=lambda each: (each.where != self.device, each.where, each.op))
        where, op = (max((len(getattr(each, name)) for each in rows), default=0) for name in ("where", "op"))
        lines = [
            f"{each.times:5}  {each.op:{op}}  {each.where:{where}}  "
            + "; ".join(filter(None, [", ".join(each.kernels), each.reason]))
            for each in rows
        ]
        return "\n".join([f"A graph for {self.device}", *map(str.rstrip, lines)])


_numbers = itertools.count()
_reports: "weakref.WeakValueDictionary[int, Report]" = weakref.WeakValueDictionary()


def reports() -> list[Report]:
    """One for each compiled graph that is alive, the oldest first."""
    return list(_reports.values())


def announce(machine: Machine, placements: Iterable[Placement]) -> None:
    """Warns of what PyTorch runs, or under `strict` raises."""
    found = dict.fromkeys(f"\n  {each.op}: {each.reason}" for each in placements if each.where == PYTORCH)
    if found and machine.strict:
        raise FallbackError(
            f"opreg cannot run this on {machine.device.device}, and strict is set:{''.join(found)}"
        )
    if found:
        message = f"opreg cannot run this on {machine.device.device}, so PyTorch does:{''.join(found)}"
        warnings.warn(FallbackWarning(message), stacklevel=1)
