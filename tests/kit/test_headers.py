"""Every public header compiles alone, and twice over, as strict C11 and as C++17."""

import shutil
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "include"
HEADERS = [*sorted(str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.h")), "opreg/ops.h"]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-fsyntax-only"]


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize(
    ("compiler", "standard", "source"),
    [("cc", "c11", "user.c"), ("c++", "c++17", "user.cpp")],
    ids=["c", "c++"],
)
def test_a_header_compiles_alone(build, program, tmp_path, compiler, standard, source, header):
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    (tmp_path / source).write_text(f"#include <{header}>\n#include <{header}>\n")
    done = program(compiler)(f"-std={standard}", *STRICT, "-I", INCLUDE, "-I", build / "include", source)
    assert done.stderr == ""
