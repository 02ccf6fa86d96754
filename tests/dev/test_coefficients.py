"""The committed tables of the vector and the statistical functions are those that their scripts compute."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_the_script_writes_the_committed_tables(tmp_path):
    subprocess.run([sys.executable, "-B", ROOT / "tools/dev/coefficients.py", tmp_path], check=True)
    assert texts(tmp_path) == texts(ROOT / "plugins/cpu/elementwise/tables")


@pytest.mark.parametrize(
    ("kind", "families"),
    [("coefficients", ["elementary", "hypergeometric", "student", "support"]), ("values", ["exponential"])],
)
def test_quick_statistical_families_are_as_committed(tmp_path, kind, families):
    script = ROOT / "tools/dev/tables.py"
    subprocess.run([sys.executable, "-B", script, kind, *families, "--root", tmp_path], check=True)
    written = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.*")]
    assert sorted(path.stem for path in written) == families
    for path in written:
        assert (tmp_path / path).read_text() == (ROOT / path).read_text(), path
