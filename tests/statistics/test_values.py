"""Every statistical function against the values that tools/dev/tables.py computed with mpmath."""

import numpy as np
import pytest

from support.statistics import VALUES, assert_close, read_values


@pytest.mark.parametrize("family", sorted(path.stem for path in VALUES.glob("*.tsv")))
def test_a_family_meets_its_values_to_1e_12(call, family):
    for op, attributes, inputs, outputs in read_values(family):
        got = np.atleast_2d(call(op, *inputs, **attributes))
        for ours, theirs in zip(got, outputs, strict=True):
            assert_close(ours, theirs, inputs, what=f"{op} {attributes}")
