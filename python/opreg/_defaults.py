"""The default contexts, which serve the calls that are given no Context."""

import contextlib
from typing import NamedTuple

from . import _core
from ._errors import BusyError


class Counts(NamedTuple):
    """What has been moved and allocated so far."""

    uploads: int
    uploaded_bytes: int
    downloads: int
    downloaded_bytes: int
    allocations: int
    """Of device memory, that the cache could not serve."""
    evictions: int
    fallbacks: int
    peer_copies: int


def counts() -> Counts:
    """The sums over all default contexts."""
    each = [context.counts for context in _core.default_contexts()]
    return Counts(*(sum(row[field] for row in each) for field in range(len(Counts._fields))))


def wait() -> None:
    """Waits for the work that calls have queued, and raises if any failed. It skips contexts in use."""
    for context in _core.default_contexts():
        with contextlib.suppress(BusyError):
            context.wait()


def trim() -> None:
    """Frees the scratch memory of the default contexts, and their devices' caches."""
    for context in _core.default_contexts():
        with contextlib.suppress(BusyError):
            context.trim()
