"""Fixtures that tune the plugin `tunable`, whose exp is slow, wrong or fast as its parameter `mode` says."""

import json

import pytest


@pytest.fixture
def settings(opreg, tmp_path):
    """The settings file, which does not exist yet."""
    opreg.env["OPREG_CONFIG"] = str(tmp_path / "settings.json")
    return tmp_path / "settings.json"


@pytest.fixture
def tunable(opreg, plugin_path):
    """The command, with the plugin installed."""
    opreg.env.update(
        OPREG_PLUGIN_PATH=str(plugin_path("tunable")), OPREG_DISABLE="opencl,cuda,cublas,hip,sycl,webgpu"
    )
    opreg.env.update(OPREG_THREADS="1")
    return opreg


@pytest.fixture
def quick():
    """The words that tune exp on its smallest call."""
    return ("tune", "exp", "--size", "small", "--time", 1)


@pytest.fixture
def keep_provider(settings):
    """Writes the user's rule that prefers the plugin, so that only its parameters are searched."""

    def write(**more):
        settings.write_text(
            json.dumps({"version": 1, "kernels": [{"op": "exp", "prefer": "tunable", **more}]})
        )

    return write


@pytest.fixture
def explain(tunable):
    return lambda dtype="f32", **options: tunable.json("explain", "exp", "--dtype", dtype, **options)[0]
