"""examples/mpi solves the public positive definite matrices on four ranks."""

import re

import numpy as np
import pytest
import scipy.io
import scipy.sparse


@pytest.fixture
def solve(mpirun, build):
    return lambda *words, **options: mpirun(4, build / "examples/projects/mpi/mpi_solve", *words, **options)


def test_the_public_matrices(solve, shared_data, tmp_path):
    paths = [shared_data / "mtx" / "real" / f"{name}.mtx" for name in ("LFAT5", "1138_bus", "bcsstk13")]
    printed = solve("-o", "x.npy", *paths).stdout
    residuals = [
        float(each) for each in re.findall(r"on 4 ranks of cpu, \d+ iterations, residual (\S+)", printed)
    ]
    assert len(residuals) == 3
    assert max(residuals) <= 1e-8
    a, x = scipy.io.mmread(paths[-1]), np.load(tmp_path / "x.npy")
    assert np.linalg.norm(1 - a @ x) / np.sqrt(len(x)) <= 1.1e-8


def test_its_counts_are_those_of_the_matrix_and_a_bad_file_stops_no_other(solve, tmp_path):
    side = 12
    line = scipy.sparse.diags([1.0, 1.0, 1.0], [-1, 0, 1], shape=(side, side))
    stencil = 9 * scipy.sparse.identity(side * side) - scipy.sparse.kron(line, line)
    scipy.io.mmwrite(tmp_path / "stencil.mtx", stencil)
    scipy.io.mmwrite(tmp_path / "negative.mtx", -stencil)
    scipy.io.mmwrite(tmp_path / "small.mtx", scipy.sparse.diags([1.0, 2.0, 4.0]))  # Rank 0 has no row of it.
    done = solve("-o", "x.npy", "absent.mtx", "negative.mtx", "stencil.mtx", "small.mtx", status=1)
    assert done.stderr.count("absent.mtx") == 1
    assert done.stderr.count("cg: rank 0: a is not positive definite") == 1
    # Three cuts, each crossed by a line of the grid in both directions.
    assert f"to neighbours: 6 messages and {6 * side * 8} bytes; at most 2 and {2 * side * 8} " in done.stdout
    assert "for sums: 16 messages and 320 bytes; at most 4 and 80 " in done.stdout
    assert np.allclose(np.load(tmp_path / "x.npy"), [1, 0.5, 0.25])
