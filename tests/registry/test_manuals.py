"""The samples of docs/plugins.md and docs/settings.md work as they stand."""

import json
import os
import re

import pytest


@pytest.fixture
def sample(root):
    """Gives the one block of a language in a manual, or the one at `index`."""

    def find(manual, language, index=None):
        blocks = re.findall(r"^```(\w*)\n(.*?)^```$", (root / "docs" / manual).read_text(), re.M | re.S)
        texts = [text for tag, text in blocks if tag == language]
        assert index is not None or len(texts) == 1
        return texts[index or 0]

    return find


@pytest.fixture
def shell(build, program, tmp_path):
    """Runs a script with opreg installed in $PREFIX, and on the path."""
    prefix = tmp_path / "prefix"
    program("cmake")("--install", build, "--prefix", prefix)
    env = {"PREFIX": prefix, "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    return lambda script: program("sh")("-ec", script, env=env).stdout


def test_the_sample_plugin_is_built_by_one_command_chosen_and_passes_the_check(sample, shell, tmp_path):
    (tmp_path / "mine.c").write_text(sample("../README.md", "c", -1))
    assert "runs the kernel of mine" in shell(sample("plugins.md", "sh"))


def test_the_cmake_sample_builds_the_plugin_and_the_sample_manifest(sample, shell, opreg, tmp_path):
    (tmp_path / "mine.c").write_text(sample("../README.md", "c", -1))
    (tmp_path / "CMakeLists.txt").write_text(sample("plugins.md", "cmake"))
    shell('cmake -G Ninja -B p -DCMAKE_PREFIX_PATH="$PREFIX" && cmake --build p')
    assert (tmp_path / "p" / "mine.json").read_text() == sample("plugins.md", "json")
    assert opreg.json("run", "exp", "0", "--dtype", "f32")["provider"] == "mine"


def test_the_sample_settings_do_what_they_say(sample, opreg, plugin, found, tmp_path):
    plugin("plugins/acme.so")
    opreg.env["OPREG_CONFIG"] = "settings.json"
    (tmp_path / "settings.json").write_text(sample("settings.md", "json"))
    assert found()["plugins/acme.so"]["status"] == "disabled"
    assert opreg.json("run", "exp", "0")["provider"] == "reference"
    (tmp_path / "settings.json").write_text('{\n"version": 1,\n"thread": 4\n}')
    assert opreg("plugins", status=1).stderr == sample("settings.md", "")


def test_the_sample_trace_has_its_call(sample, shell, tmp_path):
    shell(sample("settings.md", "sh"))
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"][-1]["name"] == "add"
