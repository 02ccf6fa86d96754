"""Starts programs on ranks of this machine, which talk through shared memory."""

import shutil

import pytest

SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",  # Containers may forbid it.
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "HWLOC_COMPONENTS": "-opencl,-gl",
}


@pytest.fixture
def mpirun(build, program, sanitizers):
    """Gives a function that runs a program on so many ranks, and fails if they hang."""
    if not (build / "lib" / "opreg" / "opreg-mpi.so").exists():
        pytest.skip("opreg was built without MPI")
    if not shutil.which("mpirun"):
        pytest.skip("mpirun is not installed")
    settings = dict(SETTINGS)
    if sanitizers:
        # Open MPI leaks from modules that it unloads before the end, which no suppression can name.
        settings["LSAN_OPTIONS"] = "detect_leaks=0"

    def run(count, path, *arguments, status=0, **env):
        launcher = ("mpirun", "-np", count, "--timeout", 240)
        return program(path)(*arguments, before=launcher, env=settings | env, status=status, timeout=300)

    return run
