"""The cases of ranks/, each on groups of one to four ranks."""

import re
from pathlib import Path

import pytest

SOURCES = "".join(path.read_text() for path in (Path(__file__).parent / "ranks").glob("*.c"))
CASES = {
    f"{size} {name}"
    for name, least in re.findall(r"CASE\((\w+),\s+(\d)\)", SOURCES)
    for size in range(int(least), 5)
}


@pytest.fixture
def passing(mpirun, build):
    program = build / "tests" / "mpi" / "ranks" / "ranks"
    return lambda *words, **env: set(mpirun(4, program, *words, **env).stdout.splitlines())


def test_on_the_cpu(passing):
    assert passing("cpu") == CASES


def test_with_counts_so_small_that_every_message_is_cut_up(passing):
    assert passing("cpu", OPREG_MPI_MOST_COUNT=7) == CASES


def test_on_a_device_with_handles_and_late_work(passing, plugin_path):
    """The collectives run on it. It has too few kernels for matrices, whose calls fall back to the CPU."""
    assert passing("awkward", OPREG_PLUGIN_PATH=plugin_path("awkward"), OPREG_FALLBACK=1) == CASES


def test_on_a_device_that_runs_every_kernel(passing, plugin_path):
    env = {"OPREG_PLUGIN_PATH": plugin_path("plain"), "OPREG_PLAIN_IDENTITY": "cc"}
    assert passing("plain", "float64", **env) == CASES


@pytest.mark.walks
def test_on_opencl(passing, opreg, reach):
    if reach == "sample":
        pytest.skip("each rank compiles many programs; ./dev check-devices runs it")
    if not any(
        each["name"].startswith("opencl") and each["status"] == "available" for each in opreg.json("devices")
    ):
        pytest.skip("there is no OpenCL device")
    assert passing("opencl", "float64") == CASES
