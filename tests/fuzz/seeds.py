"""The inputs that each fuzzer starts from."""

import gzip
import io
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def declarations():
    files = [*sorted(ROOT.glob("kernels_decl/**/*.op")), ROOT / "tests/declc/every_kind.op"]
    return [each for file in files for each in file.read_bytes().split(b"\n\n")]


def npy():
    arrays = [
        np.arange(6).astype(dtype).reshape(2, 3) for dtype in ("?", "i1", ">u2", "f2", ">f8", "c8", "U2", "O")
    ]
    arrays += [np.zeros((2, 3, 2), order="F"), np.float32(1), np.zeros((0, 4)), np.zeros(2, "i4,f4")]
    seeds = []
    for number, array in enumerate(arrays):
        np.lib.format.write_array(file := io.BytesIO(), np.asarray(array), version=(1 + number % 3, 0))
        seeds.append(file.getvalue())
    return [*seeds, gzip.compress(seeds[1], mtime=0)]


def mtx():
    texts = [
        "coordinate real general\n% note\n3 4 3\n1 1 1.5\n3 4 -2e-3\n1 1 nan\n",
        "coordinate integer symmetric\r\n3 3 2\r\n2 1 7\r\n3 3 -9223372036854775808\r\n",
        "coordinate pattern general\n2 2 3\n2 2\n1 2\n2 2\n",
        "coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 0.5 1D2\n",
        "coordinate real skew-symmetric\n3000000000 3000000000 1\n2 1 0.12345678901234567890123\n",
        "array real symmetric\n2 2\n1\n2\n3\n",
        "array complex general\n2 1\n1 2\n3 4\n",
    ]
    files = [f"%%MatrixMarket matrix {text}".encode() for text in texts]
    files += [gzip.compress(files[0], mtime=0), b"%%MatrixMarket vector coordinate real general\n3 1\n2 1\n"]
    return [bytes([choice]) + file for file in files for choice in (0, 9, 18, 27, 36, 45, 6)]


def literals():
    texts = [
        "-3",
        "true",
        "1-2j",
        "[[1,2],[nan,-inf]]",
        "(1.5e3, 18446744073709551615)",
        '["a\\"", b]',
        "bf16",
        "[[]]",
    ]
    return [bytes([choice]) + text.encode() for text in texts for choice in range(0, 18, 2)]


def settings():
    page = (ROOT / "docs/settings.md").read_bytes()
    return [
        *re.findall(rb"```json\n(.*?)```", page, re.S),
        (ROOT / "tests/abi/0.1/settings.json").read_bytes(),
    ]


def manifests():
    return [
        b'{"version": 1, "name": "echo", "abi": 1, "cpu_features": ["sse2", "neon"]}',
        b'{"version":1,"name":"echo","abi":1}',
    ]


def tags():
    first = b"// @provides a b\n// @depends c, two\nint a;\n\n// @provides c\nint c;\n"
    return [b"a\0" + first, b"d\nb\0" + first + b"\0\xef\xbb\xbf/// @operation d x\r\n// @depends d\r\n"]


def elf():
    with tempfile.TemporaryDirectory() as folder:
        small = "-nostdlib -Wl,-z,noseparate-code,-z,norelro,-rpath,/a,--no-as-needed -lm"
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", "a.so", *small.split()]
        subprocess.run(command, input=b"void opreg_plugin_entry_a(void) {}", cwd=folder, check=True)
        return [(Path(folder) / "a.so").read_bytes()]


def calls():
    """Each operation by its number, with zeros for the rest and with other small bytes."""
    random = np.random.default_rng(1)
    tails = [bytes(64), *(bytes(random.integers(0, most, 64, np.uint8)) for most in (2, 3, 4, 16))]
    return [number.to_bytes(2, "big") + tail for number in range(300) for tail in tails]
