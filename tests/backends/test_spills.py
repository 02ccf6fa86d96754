"""No tuned kernel for HIP spills registers. For CUDA, ptxas's warning of a spill fails the build."""

import re

import pytest


def test_the_code_objects_report_no_spill(build):
    image = build / "plugins" / "hip" / "tuned.hipfb"
    if not image.exists():
        pytest.skip("the hip plugin is not built")
    data = image.read_bytes()
    # Each kernel's notes are in MessagePack, where a small number is one byte, after its key.
    for key in (b"vgpr_spill_count", b"sgpr_spill_count", b"private_segment_fixed_size"):
        values = re.findall(rb"\." + key + rb"(.)", data, re.DOTALL)
        assert len(values) >= 46, key
        assert set(values) == {b"\0"}, key
