"""An installed copy, moved to another folder: its command, its CMake package and its pkg-config file."""

import re
import shlex
import subprocess

import numpy as np
import pytest
import scipy.io
import scipy.sparse

FIRST_ROW = "row 0: 0.8808\n"


def output_of(*words, **options):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{done.args}\n{done.stdout}\n{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def lib(prefix):
    return next(prefix.rglob("libopreg.so")).parent


def assert_spmv_is_scipys(installed, path, folder):
    matrix = scipy.sparse.csr_array(scipy.io.mmread(path))
    x = np.random.default_rng(0).standard_normal(matrix.shape[1])
    np.save(folder / "x.npy", x)
    assert installed.json("run", "spmv", path, "x.npy", "-o", "y.npy")["provider"] == "cpu"
    y, expected = np.load(folder / "y.npy"), matrix @ x
    assert (y.shape, y.dtype) == (expected.shape, expected.dtype)
    bound = (np.diff(matrix.indptr) + 2) * np.finfo(float).eps * (abs(matrix) @ abs(x))
    assert (abs(y - expected) <= bound).all(), path


def test_the_command_loads_the_plugins_beside_it(installed, lib):
    found = {plugin["name"]: (plugin["path"], plugin["status"]) for plugin in installed.json("plugins")}
    for name in ("operations", "reference", "cpu"):
        assert found[name] == (str(lib / "opreg" / "plugins" / f"{name}.so"), "loaded")
    installed("doctor")


def test_the_command_works_through_a_link(prefix, program, tmp_path):
    (tmp_path / "link").symlink_to(prefix / "bin" / "opreg")
    assert program(tmp_path / "link")("run", "add", "[1]", "[2]").stdout == "[3.0]\n"


def test_spmv_of_a_generated_matrix(installed, tmp_path):
    matrix = scipy.sparse.random_array((300, 200), density=0.05, random_state=np.random.default_rng(1))
    scipy.io.mmwrite(tmp_path / "a.mtx", matrix)
    assert_spmv_is_scipys(installed, tmp_path / "a.mtx", tmp_path)


def test_spmv_of_every_public_matrix(installed, shared_data, tmp_path):
    paths = sorted((shared_data / "mtx" / "real").glob("*.mtx"))
    assert paths
    for path in paths:
        assert_spmv_is_scipys(installed, path, tmp_path)


def test_nothing_installed_names_the_source_or_the_build(prefix, root, sanitizers):
    if sanitizers:
        pytest.skip("a sanitizer records the paths of sources")
    for file in prefix.rglob("*"):
        assert not file.is_file() or f"{root}/".encode() not in file.read_bytes(), file


def test_the_libraries_export_the_public_api_alone(lib):
    def exports(path):
        lines = output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", path).split()
        return [name.split("@")[0] for name in lines if not name.startswith(("_", "OPREG_"))]

    assert all(name.startswith("opreg_") for name in exports(lib / "libopreg.so"))
    assert exports(lib / "libopreg_files.so") == [
        f"opreg_{kind}_{verb}" for kind in ("mtx", "npy") for verb in ("read", "write")
    ]
    for plugin in (lib / "opreg" / "plugins").glob("*.so"):
        assert exports(plugin) == ["opreg_plugin_entry"]
        assert "libopreg" not in output_of("readelf", "--dynamic", plugin)


def test_a_program_builds_with_pkg_config(lib, root, sanitizers, program, tmp_path):
    flags = program("pkg-config")("--cflags", "--libs", "opreg", env={"PKG_CONFIG_PATH": lib / "pkgconfig"})
    source = root / "examples" / "interpreter" / "interpreter.c"
    output_of("cc", *sanitizers, source, "-o", tmp_path / "a", *shlex.split(flags.stdout))
    assert program(tmp_path / "a")().stdout.startswith(FIRST_ROW)


def test_the_samples_of_the_readme_work(lib, root, sanitizers, program, installed, tmp_path):
    caller, plugin = re.findall(r"```c\n(.*?)```", (root / "README.md").read_text(), re.S)
    flags = program("pkg-config")("--cflags", "--libs", "opreg", env={"PKG_CONFIG_PATH": lib / "pkgconfig"})
    include, *libraries = shlex.split(flags.stdout)
    compile_input = ["cc", *sanitizers, include, "-x", "c", "-", "-o"]
    output_of(*compile_input, tmp_path / "main", *libraries, input=caller)
    assert program(tmp_path / "main")().stdout == "2 4\n"
    output_of(*compile_input, tmp_path / "mine.so", "-shared", "-fPIC", "-lm", input=plugin)
    installed("check", "--plugin", "mine.so")
    assert "the kernel of mine" in installed("explain", "exp", env={"OPREG_PLUGIN_PATH": "mine.so"}).stdout


@pytest.mark.parametrize("way", ["pkg-config", "cmake"])
def test_the_sample_of_the_files_library_works(way, prefix, lib, root, sanitizers, program, tmp_path):
    (source,) = re.findall(r"```c\n(.*?)```", (root / "docs" / "files.md").read_text(), re.S)
    (tmp_path / "main.c").write_text(source)
    if way == "cmake":
        (tmp_path / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.22)\nproject(sample C)\nfind_package(opreg REQUIRED)\n"
            "add_executable(main main.c)\ntarget_link_libraries(main opreg::files)\n"
        )
        program("cmake")(".", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_C_FLAGS={' '.join(sanitizers)}")
        program("cmake")("--build", ".")
    else:
        flags = program(way)("--cflags", "--libs", "opreg-files", env={"PKG_CONFIG_PATH": lib / "pkgconfig"})
        program("cc")(*sanitizers, "main.c", "-o", "main", *shlex.split(flags.stdout))
    matrix = scipy.sparse.random_array((30, 20), density=0.1, random_state=np.random.default_rng(2))
    scipy.io.mmwrite(tmp_path / "a.mtx", matrix)
    main = program(tmp_path / "main")
    main("a.mtx", "t.mtx")
    np.testing.assert_array_equal(scipy.io.mmread(tmp_path / "t.mtx").toarray(), matrix.toarray().T)
    assert main("none.mtx", "t.mtx", status=1).stderr == "none.mtx: No such file or directory\n"
