"""Fixtures that call the statistical functions on doubles, and R's maths library as a peer."""

import ctypes as ct
import ctypes.util

import numpy as np
import pytest

from support.binding import context
from support.statistics import Functions


@pytest.fixture(scope="session")
def call(build):
    """The CPU's kernels. Inputs are anything that NumPy makes an array of doubles from."""
    with context(build) as opened:
        yield Functions(*opened)


@pytest.fixture(scope="session")
def rmath():
    """Calls a function of R's with broadcasting. A bool is passed as an int."""
    path = ctypes.util.find_library("Rmath")
    if not path:
        pytest.skip("R's maths library, r-mathlib, is not installed")
    library = ct.CDLL(path)

    def evaluate(name, *arguments):
        function = getattr(library, name)
        function.restype = ct.c_double
        function.argtypes = [ct.c_int if isinstance(each, bool) else ct.c_double for each in arguments]
        with np.errstate(all="ignore"):
            return np.vectorize(function, otypes=[float])(*arguments)

    return evaluate
