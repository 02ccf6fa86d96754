"""Fixtures that pass files through the opreg command."""

import re

import numpy as np
import pytest


@pytest.fixture
def read(opreg, tmp_path):
    """Gives the array that opreg makes of a file, or of text or bytes."""

    def read(content, *flags, name="in"):
        if isinstance(content, str | bytes):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
            content = name
        opreg("run", "copy", content, "-o", "out.npy", *flags)
        return np.load(tmp_path / "out.npy")

    return read


@pytest.fixture
def refusal(opreg, tmp_path):
    """Gives the message with which opreg refuses text or bytes."""

    def refusal(content, name):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        done = opreg("run", "copy", name, status=1, timeout=60)
        assert done.stdout == ""
        return done.stderr

    return refusal


@pytest.fixture
def has_zlib(build):
    return not re.search(r"^OPREG_ZLIB:\w+=(OFF|FALSE)$", (build / "CMakeCache.txt").read_text(), re.M)


@pytest.fixture
def with_zlib(has_zlib):
    if not has_zlib:
        pytest.skip("this build has no zlib")
