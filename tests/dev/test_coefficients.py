"""The committed tables of the vector functions are those that their script computes."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_the_script_writes_the_committed_tables(tmp_path):
    subprocess.run([sys.executable, "-B", ROOT / "tools/dev/coefficients.py", tmp_path], check=True)
    assert texts(tmp_path) == texts(ROOT / "plugins/cpu/elementwise/tables")
