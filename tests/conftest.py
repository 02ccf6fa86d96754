"""Fixtures of the tests that drive the built programs."""

import importlib
import json
import os
import re
import subprocess
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def pytest_addoption(parser):
    parser.addoption("--build", default=ROOT / "build" / "dev", help="the build folder to test")
    parser.addoption("--record", action="store_true", help="add to the lists of what is released: ./dev abi")
    parser.addoption(
        "--reach",
        choices=["sample", "operations", "kernels"],
        default="sample",
        help="what checks on devices and processors take: a sample, every other operation, or every kernel",
    )


class Program:
    """Runs a program in a test's own folder, away from the user's settings and plugins."""

    def __init__(self, path, folder):
        self.path = path
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("OPREG_")}
        self.env.update(XDG_CONFIG_HOME=str(folder / "config"), XDG_DATA_HOME=str(folder / "data"))
        self.env.update(XDG_CACHE_HOME=str(folder / "cache"))

    def __call__(self, *arguments, status=0, env=None, before=(), **options):
        """Asserts the exit status, unless it is None. `before` is a launcher, such as qemu."""
        done = subprocess.run(
            [str(word) for word in (*before, self.path, *arguments)],
            cwd=self.folder,
            env=self.env | {name: str(value) for name, value in (env or {}).items()},
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
            **options,
        )
        assert status is None or done.returncode == status, f"{done.args}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build(request):
    return Path(request.config.getoption("--build")).resolve()


@pytest.fixture
def program(tmp_path):
    """Makes a Program from a path."""
    return lambda path: Program(path, tmp_path)


@pytest.fixture
def opreg(build, program):
    return program(build / "bin" / "opreg")


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    """An installed copy, which was then moved."""
    folder = tmp_path_factory.mktemp("install")
    Program("cmake", folder)("--install", build, "--prefix", "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def installed(prefix, program):
    return program(prefix / "bin" / "opreg")


@pytest.fixture(scope="session")
def sanitizers(build):
    """The flags that a program needs to link this build."""
    value = re.search(r"^OPREG_SANITIZE:STRING=(.*)$", (build / "CMakeCache.txt").read_text(), re.M)[1]
    return [f"-fsanitize={value}"] if value else []


@pytest.fixture(scope="session")
def package(build, sanitizers, tmp_path_factory):
    """The Python package of the build, in this process, away from the user's settings and plugins."""
    if sanitizers:
        pytest.skip("Python cannot load a library that needs a sanitizer's runtime")
    folder = build / "python"
    if not any((folder / "opreg" / f"_core{suffix}").exists() for suffix in EXTENSION_SUFFIXES):
        pytest.skip("the package was not built for this Python; it needs Python's headers")
    with pytest.MonkeyPatch.context() as patch:
        own = Program(None, tmp_path_factory.mktemp("home")).env
        for name in os.environ.keys() | own.keys():
            patch.setenv(name, own[name]) if name in own else patch.delenv(name)
        patch.syspath_prepend(folder)
        module = importlib.import_module("opreg")
        module.plugins()  # The registry reads the environment as it starts.
    return module


@pytest.fixture(scope="session")
def reach(request):
    return request.config.getoption("--reach")


@pytest.fixture(scope="session")
def sample(reach, sanitizers):
    """Gives the flags of opreg check for one kernel of every `stride`th operation, or for what --reach asks.

    Sanitizers do not see into a device's kernels, and so get fewer.
    """

    def flags(stride=1):
        usual = f"1/{stride * (4 if sanitizers else 1)}"
        return {"sample": ("--sample", usual), "operations": ("--sample", "1/2"), "kernels": ()}[reach]

    return flags


@pytest.fixture(scope="session")
def cmake_build(prefix, sanitizers, tmp_path_factory):
    """Builds a project against the installed copy, with warnings as errors, and gives the build folder."""

    def run(source, *options):
        cmake = Program("cmake", tmp_path_factory.mktemp("build"))
        flags = " ".join(["-Wall", "-Wextra", "-Werror", *sanitizers])
        settings = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_C_FLAGS={flags}", f"-DCMAKE_CXX_FLAGS={flags}"]
        cmake("-G", "Ninja", "-S", source, "-B", ".", *settings, *options)
        cmake("--build", ".")
        return cmake.folder

    return run


@pytest.fixture(scope="session")
def plugin_path(build):
    """Gives the path of a plugin of tests/plugins from its name."""
    return lambda name: build / "tests" / "plugins" / f"{name}.so"


@pytest.fixture(scope="session")
def shared_data():
    data = ROOT.parent / "shared" / "data"
    if not data.is_dir():
        pytest.skip("the public test files are not in ../shared/data")
    return data
