"""Fixtures that run the declaration compiler, and a C or C++ compiler on what it writes."""

import pytest


@pytest.fixture
def declc(build, program):
    return program(build / "bin" / "opreg-declc")


@pytest.fixture
def declare(declc, tmp_path):
    """Compiles text or bytes as acme.op, into acme.h, acme_rules.h and acme.c."""

    def run(source, *options, status=0):
        (tmp_path / "acme.op").write_bytes(source.encode() if isinstance(source, str) else source)
        return declc("--name", "acme", *options, "acme.op", status=status)

    return run


@pytest.fixture
def generated(tmp_path):
    """Gives the bytes of every file in the test's folder but the declarations, by name."""
    return lambda: {p.name: p.read_bytes() for p in tmp_path.iterdir() if p.is_file() and p.suffix != ".op"}


@pytest.fixture
def cc(root, program):
    """Runs the compiler of a language, "c" or "c++", with every warning an error."""
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-I", root / "include", "-I."]
    compilers = {"c": ("cc", "-std=c11"), "c++": ("c++", "-std=c++17")}

    def run(*arguments, language="c", status=0):
        name, standard = compilers[language]
        return program(name)(standard, *strict, "-x", language, *arguments, status=status)

    return run
