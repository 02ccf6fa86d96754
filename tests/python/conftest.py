"""Fixtures of the Python package's tests. Here `opreg` is the package, and not the command."""

import sys
import textwrap

import pytest


@pytest.fixture(scope="session")
def opreg(package, plugin_path):
    for name in ("awkward", "kinds", "echo"):
        package.load_plugin(plugin_path(name))
    return package


@pytest.fixture(scope="session")
def ops(opreg):
    return opreg.ops


@pytest.fixture
def register(opreg):
    """As opreg.kernel, until the test ends."""
    functions = []

    def add(name, function, **options):
        functions.append(opreg.kernel(name, **options)(function))

    yield add
    for function in set(functions):
        opreg.remove_kernel(function)


@pytest.fixture
def python(package, build, program, tmp_path):
    """Runs a script in a process of its own, and gives what it printed. The test's folder is on its path."""
    run = program(sys.executable)
    run.env["PYTHONPATH"] = f"{build / 'python'}:{tmp_path}"

    def script(code, **options):
        done = run("-X", "faulthandler", "-c", textwrap.dedent(code), timeout=120, **options)
        assert done.stderr == ""
        return done.stdout.strip()

    return script
