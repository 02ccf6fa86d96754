"""The reference full and arange."""

from math import inf, nan

import numpy as np
import pytest

from support.binding import CallError

F32, F64, I8, I64, U64 = map(np.dtype, ("float32", "float64", "int8", "int64", "uint64"))


def test_full_repeats_its_value_in_any_shape(reference, same, dtype):
    for shape in [(), (0, 2), (2, 1, 3)]:
        same(reference("full", shape=shape, value=3, dtype=dtype), np.full(shape, 3).astype(dtype))


@pytest.mark.parametrize(
    ("value", "dtype", "wanted"),
    [
        (2**64 - 1, U64, 2**64 - 1),
        (-2.9, I8, -2),
        (1e9, I8, 127),
        (nan, I8, 0),
        (-0.0, F32, -0.0),
        (1e300, F32, inf),
    ],
)
def test_full_converts_as_astype_does(reference, same, value, dtype, wanted):
    same(reference("full", shape=(2,), value=value, dtype=dtype), np.array([wanted] * 2, dtype))


@pytest.mark.parametrize(
    ("start", "stop", "step", "dtype", "wanted"),
    [
        (2, 11, 3, I64, [2, 5, 8]),
        (3, -3, -2, I8, [3, 1, -1]),
        (2.0, 6.5, 2.0, I64, [2, 4, 6]),
        (5, 5, 1, F32, []),
        (5, 0, 1, I64, []),
        (1, 2, 0.25, F32, [1, 1.25, 1.5, 1.75]),
        (126, 130, 1, I8, [126, 127, -128, -127]),
        (2**53 + 1, 2**53 + 4, 1, I64, [2**53 + 1, 2**53 + 2, 2**53 + 3]),
        (2**64 - 3, 2**64 - 1, 1, U64, [2**64 - 3, 2**64 - 2]),
    ],
)
def test_arange_stops_before_its_end(reference, same, start, stop, step, dtype, wanted):
    same(reference("arange", start=start, stop=stop, step=step, dtype=dtype), np.array(wanted, dtype))


@pytest.mark.parametrize(
    ("op", "attributes", "words"),
    [
        ("full", {"shape": (2, -1), "value": 0, "dtype": F32}, "shape.*-1"),
        ("full", {"shape": (1,) * 17, "value": 0, "dtype": F32}, "shape has 17 sizes"),
        ("full", {"shape": (1,), "value": 2j, "dtype": F32}, "value has the imaginary part 2"),
        ("arange", {"start": 0, "stop": 3, "step": 0, "dtype": F32}, "step is 0"),
        ("arange", {"start": 0, "stop": inf, "step": 1, "dtype": F32}, "stop is inf"),
        ("arange", {"start": 0, "stop": 3, "step": 0.5, "dtype": I64}, "step is 0.5; for int64"),
        ("arange", {"start": 0, "stop": 1e300, "step": 1, "dtype": F64}, "1e\\+300"),
    ],
)
def test_bad_attributes_are_named(reference, op, attributes, words):
    with pytest.raises(CallError, match=f"(?s){op}.*{words}"):
        reference(op, **attributes)
