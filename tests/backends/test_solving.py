"""opreg run cg: on the public matrices, and what it shows meanwhile."""

import os
import pty
import signal
import subprocess

import numpy as np
import pytest
from scipy import io, sparse


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_the_positive_definite_matrices_are_solved(opreg, on, shared_data, tmp_path, device):
    if device != "cpu":
        on(device)
    for name in ("LFAT5", "1138_bus", "bcsstk13"):
        path = shared_data / "mtx" / "real" / f"{name}.mtx"
        a = sparse.csr_array(io.mmread(path, spmatrix=False))
        b = a @ np.ones(a.shape[0])
        np.save(tmp_path / "b.npy", b)
        said = opreg.json("run", "cg", path, "b.npy", "--device", device, "-o", "x.npy")
        residual = np.linalg.norm(b - a @ np.load(tmp_path / "x.npy")) / np.linalg.norm(b)
        assert residual <= 1e-8
        assert said["outputs"][2]["data"] == pytest.approx(residual, rel=1e-3)


def test_a_terminal_shows_progress_and_ctrl_c_writes_nothing(opreg, tmp_path):
    # This takes as many iterations as it has rows.
    n = 100_000
    io.mmwrite(tmp_path / "a.mtx", sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(n, n)))
    np.save(tmp_path / "b.npy", np.eye(1, n)[0])
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [opreg.path, "run", "cg", "a.mtx", "b.npy", "-o", "x.npy"],
        cwd=tmp_path,
        env=opreg.env | {"TERM": "xterm", "NO_COLOR": "1"},
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    shown = b""
    while b"cg: iteration 1, residual 5.0e-01, goal 1e-08" not in shown:
        shown += os.read(screen, 4096)
    process.send_signal(signal.SIGINT)
    while b"nothing was written" not in shown:
        shown += os.read(screen, 4096)
    os.close(screen)
    assert process.wait() == -signal.SIGINT
    assert b"\r\x1b[Kopreg: cg was interrupted in iteration " in shown
    assert not (tmp_path / "x.npy").exists()
