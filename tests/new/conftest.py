"""Fixtures that start projects with an installed opreg."""

import pytest


@pytest.fixture
def started(installed, tmp_path):
    """Runs `opreg new`, and gives the project's folder."""

    def run(*words, folder="my project"):
        installed("new", *words, "--dir", folder)
        return tmp_path / folder

    return run


@pytest.fixture
def loaded(installed, cmake_build):
    """Builds a project, without optimising since that is quicker, and gives the command with its plugin."""

    def run(project):
        folder = cmake_build(project, "-DCMAKE_BUILD_TYPE=Debug")
        installed.env["OPREG_PLUGIN_PATH"] = f"{folder}:{installed.env.get('OPREG_PLUGIN_PATH', '')}"
        return installed

    return run


@pytest.fixture
def edit():
    def run(path, old, new):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    return run
