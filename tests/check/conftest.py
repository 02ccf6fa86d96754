"""Fixtures that run opreg check on the test plugins."""

import pytest


@pytest.fixture
def flawed(plugin_path):
    return plugin_path("flawed")


@pytest.fixture
def flawed_kernels(opreg, flawed):
    """The device's own, and those that other plugins have for every device."""
    return opreg.json("list", "--device", "flawed", env={"OPREG_PLUGIN_PATH": flawed})


@pytest.fixture
def cpu_kernels(opreg):
    """Those that one process can run."""
    kernels = opreg.json("list", "--device", "cpu")
    return [k for k in kernels if k["format"] != "partitioned" and k["op"] != "mpi.partition_rows"]


@pytest.fixture
def spread(plugin_path, opreg):
    """A plugin with kernels for every device. The machine's own devices are kept out of it."""
    opreg.env["OCL_ICD_VENDORS"] = opreg.env["VK_ICD_FILENAMES"] = str(opreg.folder)
    opreg.env["CUDA_VISIBLE_DEVICES"] = opreg.env["HIP_VISIBLE_DEVICES"] = "-1"
    return plugin_path("spread")
