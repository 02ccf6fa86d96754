"""Every statistical function against the values that tools/dev/tables.py computed with mpmath.

With -s, each family prints its errors.
"""

import numpy as np
import pytest

from support.statistics import FAMILIES, assert_close, read_values, relative_errors


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_meets_its_values_to_1e_12(call, family):
    errors = []
    for op, attributes, inputs, outputs in read_values(family):
        got = np.atleast_2d(call(op, *inputs, **attributes))
        for ours, theirs in zip(got, outputs, strict=True):
            assert_close(ours, theirs, inputs, what=f"{op} {attributes}")
            errors.extend(relative_errors(ours, theirs))
    print(f"\n{family}: {len(errors)} values; median {np.median(errors):.1e}, worst {max(errors):.1e}")
