"""Every public header compiles alone, and twice over, as strict C11 and as C++17."""

import platform
import shutil
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "include"
# The files of kit/vector/ are parts of kit/vector.h, which picks among them.
HEADERS = sorted(
    str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.h") if path.parent.name != "vector"
)
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-fsyntax-only"]


@pytest.fixture(params=[("cc", "c11", "user.c"), ("c++", "c++17", "user.cpp")], ids=["c", "c++"])
def complaints(request, build, program, tmp_path):
    """Gives what the compiler says of a file that includes only one header."""
    compiler, standard, source = request.param
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")

    def run(header, *flags):
        (tmp_path / source).write_text(f"#include <{header}>\n#include <{header}>\n")
        return program(compiler)(
            f"-std={standard}", *STRICT, *flags, "-I", INCLUDE, "-I", build / "include", source
        ).stderr

    return run


@pytest.mark.parametrize("header", [*HEADERS, "opreg/ops.h"])
def test_a_header_compiles_alone(complaints, header):
    assert complaints(header) == ""


@pytest.mark.parametrize("flag", ["-DOPREG_VECTOR_PLAIN", "-march=haswell", "-march=skylake-avx512"])
def test_the_vector_layer_compiles_for_each_instruction_set(complaints, flag):
    if flag.startswith("-march") and platform.machine() != "x86_64":
        pytest.skip("the compiler is not for x86-64")
    assert complaints("opreg/kit/vector.h", flag) == ""
