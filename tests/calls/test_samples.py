"""The programs in the manuals build, run, and print what their comments say."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"
SAMPLES = {
    f"{page}-{number}": source
    for page in ("calling", "tensors", "sparse")
    for number, source in enumerate(re.findall(r"```c\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.S), 1)
}


def test_every_page_has_programs():
    assert {"calling-1", "tensors-1", "sparse-1"} <= SAMPLES.keys()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_program_prints_what_its_comments_say(name, root, build, program, tmp_path):
    (tmp_path / "sample.c").write_text(SAMPLES[name])
    sanitizers = re.findall(r"^OPREG_SANITIZE:STRING=(.+)$", (build / "CMakeCache.txt").read_text(), re.M)
    program("cc")(
        *("-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "sample.c", "-o", "sample"),
        *(f"-fsanitize={value}" for value in sanitizers),
        *(f"-I{root}/include", f"-I{build}/include", f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lopreg"),
    )
    wanted = re.findall(r"\bprintf\(.*; +// (.*)", SAMPLES[name])
    assert wanted
    assert program(tmp_path / "sample")().stdout.splitlines() == wanted
