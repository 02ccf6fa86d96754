"""Fixtures that run opreg check on the test plugins."""

import pytest


@pytest.fixture
def flawed(plugin_path):
    return plugin_path("flawed")


@pytest.fixture
def spread(plugin_path, opreg):
    """A plugin with kernels for every device. The machine's own devices are kept out of it."""
    opreg.env["OCL_ICD_VENDORS"] = opreg.env["VK_ICD_FILENAMES"] = str(opreg.folder)
    opreg.env["CUDA_VISIBLE_DEVICES"] = opreg.env["HIP_VISIBLE_DEVICES"] = "-1"
    return plugin_path("spread")
