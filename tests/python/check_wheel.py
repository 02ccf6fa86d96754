"""./dev check-packages: packs the build by pyproject.toml, installs it, and uses it as a vendor does."""

import os
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest

PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")
PACK = ("wheel", "--no-build-isolation", "--no-index")


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return tmp_path_factory.mktemp("wheel")


@pytest.fixture
def pip(program):
    return lambda *words, **options: program(sys.executable)(*PIP, *words, **options)


@pytest.fixture
def wheel(package, pip, root, build, kept):
    if not list(kept.glob("*.whl")):
        settings = ("cmake.source-dir=tests/python/repack", f"cmake.define.OPREG_BUILD={build}")
        pip(*PACK, "-w", kept, *(f"--config-settings={each}" for each in settings), root)
    return next(kept.glob("*.whl"))


@pytest.fixture
def environment(wheel, pip, kept):
    """It has opreg, and nothing else."""
    folder = kept / "an environment"
    if not folder.exists():
        venv.create(folder, symlinks=True)
        pip("--python", folder / "bin" / "python", "install", "--no-index", wheel)
    return folder


def test_the_wheel_has_an_installed_copy_and_the_types(wheel, package):
    assert wheel.name.startswith(f"opreg-{package.__version__}-cp3")
    names = set(zipfile.ZipFile(wheel).namelist())
    wanted = "bin/opreg include/opreg/ops.h lib/opreg/plugins/cpu.so lib/cmake/opreg/opregConfig.cmake"
    wanted += " py.typed ops.pyi"
    assert {f"opreg/{name}" for name in wanted.split()} <= names


def test_the_sdist_has_the_sources_and_no_build(program, root, tmp_path):
    code = (
        f"import os, scikit_build_core.build as b; os.chdir({str(root)!r}); b.build_sdist({str(tmp_path)!r})"
    )
    program(sys.executable)("-c", code)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    sources = [path for kind in ("c", "h", "op", "cmake", "in") for path in root.glob(f"[!b.]*/**/*.{kind}")]
    assert {"CMakeLists.txt", "base/arena.c", *(str(path.relative_to(root)) for path in sources)} <= names
    assert not any(name.startswith("build/") for name in names)


def test_the_package_and_the_command_run_on_their_own_libraries(environment, program, build):
    code = "import opreg; print(opreg.ops.add([1], 2).tolist()); print(open('/proc/self/maps').read())"
    printed = program(environment / "bin" / "python")("-c", code).stdout
    assert printed.startswith("[3]\n")
    assert "site-packages/opreg/lib/opreg/plugins/cpu.so" in printed
    assert str(build) not in printed
    command = program(environment / "bin" / "opreg")
    assert command("run", "add", "1", "2").stdout == "3.0\n"
    assert (Path(command("--prefix").stdout.strip()) / "include" / "opreg" / "opreg.h").is_file()
    command("frobnicate", status=2)


def test_mypy_checks_a_users_calls(environment, program, tmp_path):
    lines = [
        "import opreg",
        "y: opreg.Tensor = opreg.ops.softmax([1.0], axis=0)",
        "values, indices = opreg.ops.top_k(y, 1)",
        "print(opreg.ops.concat(y, values).shape, opreg.devices()[0].name, opreg.ops.acme.mine(y))",
        "opreg.ops.softmax(y, axis='last')",
        "opreg.ops.gelu(y, approximate='fast')",
        "opreg.ops.to_csr(y).ndim",
    ]
    (tmp_path / "user.py").write_text("\n".join(lines))
    options = ("--strict", "--python-executable", environment / "bin" / "python")
    report = program(sys.executable)("-m", "mypy", *options, "user.py", status=1).stdout
    assert {line.split(":")[1] for line in report.splitlines() if ": error:" in line} == {"5", "6", "7"}, (
        report
    )


def test_a_new_project_packs_as_a_wheel_that_the_package_finds(environment, program, pip, tmp_path):
    command, python = (program(environment / "bin" / name) for name in ("opreg", "python"))
    command("new", "op", "acme.square", "--dir", "project")
    # As with the environment activated: CMake is told nothing else of where opreg is.
    path = os.pathsep.join([str(environment / "bin"), sysconfig.get_path("scripts"), os.environ["PATH"]])
    pip(*PACK, "--config-settings=cmake.build-type=Debug", tmp_path / "project", env={"PATH": path})
    (made,) = tmp_path.glob("opreg_acme_square-0.1.0-py3-none-linux_*.whl")
    pip("--python", python.path, "install", "--no-index", made)
    assert (
        python("-c", "import opreg; print(opreg.ops.acme.square([3], alpha=2).tolist())").stdout == "[18.0]\n"
    )
    assert {"name": "acme_square", "status": "loaded"}.items() <= command.json("plugins")[0].items()
