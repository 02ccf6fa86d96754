"""The suite `scale`: how time and memory grow with the job. docs/limits.md has the method."""

import argparse
import importlib
import json
import math
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

FACTOR, TURNS = 10, 3
HUGE = 2**31 + 77
HUGE_BYTES = 5 * HUGE

Job = Callable[[], object]
np: Any = importlib.import_module("numpy")


def package() -> Any:
    return importlib.import_module("opreg")


def numbers(*shape: int, dtype: str = "float32") -> Any:
    return np.random.default_rng(0).random(shape, dtype)


def checked(job: Job, is_right: Callable[[Any], object]) -> Job:
    if not is_right(job()):
        sys.exit("bench: a result is wrong")
    return job


def add(times: int) -> Job:
    x, out = numbers(16_000_000 * times), numbers(16_000_000 * times)
    return checked(lambda: package().ops.add(x, x, out=out), lambda got: (got[::999] == 2 * x[::999]).all())


def total(times: int) -> Job:
    x = numbers(16_000_000 * times)
    return checked(
        lambda: package().ops.sum(x),
        lambda got: math.isclose(got.item(), x.sum(dtype="float64"), rel_tol=1e-6),
    )


def softmax(times: int) -> Job:
    x, out = numbers(4096 * times, 1024), numbers(4096 * times, 1024)
    return checked(
        lambda: package().ops.softmax(x, out=out),
        lambda got: np.allclose(got[-1], np.exp(x[-1]) / np.exp(x[-1]).sum()),
    )


def sort(times: int) -> Job:
    x = numbers(1_000_000 * times)
    return checked(
        lambda: package().ops.sort(x),
        lambda got: (np.asarray(got[0] if isinstance(got, tuple) else got) == np.sort(x)).all(),
    )


def matmul(times: int) -> Job:
    x, y, out = numbers(2048 * times, 2048), numbers(2048, 2048), numbers(2048 * times, 2048)
    return checked(
        lambda: package().ops.matmul(x, y, out=out), lambda got: np.allclose(got[-1], x[-1] @ y, rtol=1e-4)
    )


def pgamma(times: int) -> Job:
    x = 20 * numbers(200_000 * times, dtype="float64")
    return checked(
        lambda: package().ops.pgamma(x, 2.0),
        lambda got: np.allclose(np.asarray(got)[-99:], 1 - (1 + x[-99:]) * np.exp(-x[-99:])),
    )


def bands(times: int) -> tuple[Any, Any]:
    """Nine in a row, as in the stencil of the suite `sparse`. Each row's sum is 1, away from the edges."""
    rows, offsets = 1_000_000 * times, [-1001, -1000, -999, -1, 0, 1, 999, 1000, 1001]
    columns = (np.arange(rows, dtype="int32")[:, None] + np.array(offsets, "int32")) % np.int32(rows)
    columns.sort()
    values = np.where(columns == np.arange(rows)[:, None], 9.0, -1.0)
    starts = np.arange(0, 9 * rows + 1, 9, dtype="int32")
    matrix = importlib.import_module("scipy.sparse").csr_array((values.ravel(), columns.ravel(), starts))
    return package().asarray(matrix), numbers(rows, dtype="float64")


def spmv(times: int) -> Job:
    a, x = bands(times)
    return checked(lambda: package().ops.spmv(a, x), lambda got: math.isclose(np.asarray(got).sum(), x.sum()))


def cg(times: int) -> Job:
    a, b = bands(times)
    return checked(
        lambda: package().ops.cg(a, b),
        lambda got: math.isclose(np.asarray(got[0]).sum(), b.sum(), rel_tol=1e-6),
    )


def command(name: str, *words: str) -> Callable[[], bytes]:
    """By way of GNU time, since a child of this process would start from this one's peak."""
    line = ["time", "--format=%M", "--output=peak", name, *words]
    return lambda: subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout


def read_mtx(times: int) -> Job:
    rows, entries = 1_000_000 * times, 3_000_000
    places = np.random.default_rng(0).integers(1, rows, (entries, 2)).tolist()
    lines = "".join(f"{row} {column} 0.12345678901234567\n" for row, column in places)
    with open("a.mtx", "w") as file:
        file.write(f"%%MatrixMarket matrix coordinate real general\n{rows} {rows} {entries * times}\n")
        file.writelines([lines] * times)
    np.save("x.npy", np.ones(rows))
    job = command("opreg", "run", "spmv", "a.mtx", "x.npy", "-o", "y.npy")
    return checked(job, lambda _: math.isclose(np.load("y.npy").sum(), 0.12345678901234567 * entries * times))


def declarations(times: int) -> Job:
    text = "/// A.\nv.a{}(x: tensor<T>) -> (out: tensor<T>)\n T: float32\n shape: like(x)\n\n"
    Path("a.op").write_text("".join(map(text.format, range(1000 * times))))
    return checked(
        command("opreg-declc", "--name", "a", "a.op"),
        lambda _: f"v.a{1000 * times - 1}" in Path("a.h").read_text(),
    )


def settings(times: int) -> Job:
    rules = [{"op": "add", "dtype": "int8", "parameters": {f"p{i}": i}} for i in range(1000 * times)]
    Path("s.json").write_text(json.dumps({"version": 1, "tuned": rules}))
    os.environ["OPREG_CONFIG"] = "s.json"
    return checked(command("opreg", "run", "add", "1", "2"), lambda got: got == b"3.0\n")


CASES = {
    "add, 1.6e7 elements": add,
    "sum, 1.6e7 elements": total,
    "softmax, 4096 rows": softmax,
    "sort, 1e6 elements": sort,
    "matmul, 2048 rows": matmul,
    "pgamma, 2e5 elements": pgamma,
    "spmv, 1e6 rows": spmv,
    "cg, 1e6 rows": cg,
    "opreg run spmv, 100 MB": read_mtx,
    "opreg-declc, 1000 operations": declarations,
    "start-up, 1000 rules": settings,
}


def measure(case: Callable[[int], Job], times: int) -> tuple[float, float]:
    """The least seconds of some turns, and the peak in MiB: the command's, where the case runs one."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        job, spans = case(times), []
        for _ in range(TURNS):
            start = time.perf_counter()
            job()
            spans.append(time.perf_counter() - start)
        peak = Path("peak")
        kib = int(peak.read_text()) if peak.exists() else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return min(spans), kib / 1024


def try_huge() -> list[str]:
    """Gives the operations that are wrong on a vector whose last element is beyond a 32-bit index."""
    ops, last = package().ops, HUGE - 1
    x = np.ones(HUGE, "int8")
    x[last] = 5

    def ends(got: Any) -> list[int]:
        return list(np.asarray(got)[[0, 2**31, -1]])

    trials: dict[str, Callable[[], bool]] = {
        "add": lambda: ends(ops.add(x, x)) == [2, 2, 10],
        "copy of a reversed view": lambda: ends(ops.copy(x[::-1])) == [5, 1, 1],
        "astype": lambda: ends(ops.astype(x, "int16")) == [1, 1, 5],
        "concat": lambda: ends(ops.concat([x[:9], x])) == [1, 1, 5],
        "sum": lambda: ops.sum(x).item() == HUGE + 4,
        "sum of columns": lambda: ops.sum(x[1:].reshape(-1, 2), axis=0).tolist()
        == [last // 2, last // 2 + 4],
        "max": lambda: ops.max(x).item() == 5,
        "argmax": lambda: ops.argmax(x).item() == last,
        "nonzero": lambda: ops.nonzero(ops.greater(x, 1)).tolist() == [[last]],
        "take": lambda: ops.take(x, [last, 0]).tolist() == [5, 1],
    }
    wrong = [name for name, is_right in trials.items() if not is_right()]
    print(f"On {HUGE} elements, {len(trials) - len(wrong)} of these are right: {', '.join(trials)}.")
    return wrong


def in_child(work: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder that has the package")
    build = parser.parse_args().build.resolve()
    for name in [name for name in os.environ if name.startswith("OPREG_")]:
        del os.environ[name]
    os.environ.update(XDG_CONFIG_HOME="/nonexistent", XDG_DATA_HOME="/nonexistent")
    os.environ["PATH"] = f"{build / 'bin'}:{os.environ['PATH']}"
    sys.path.insert(0, str(build / "python"))

    print(f"| Job | Time | Multiple at {FACTOR} times the size | Peak memory | Multiple |")
    print("|---|--:|--:|--:|--:|")
    for name, case in CASES.items():
        (seconds, mib), (more_seconds, more_mib) = (in_child(measure, case, times) for times in (1, FACTOR))
        print(
            f"| {name} | {seconds * 1e3:.1f} ms | {more_seconds / seconds:.1f} | {mib:.0f} MiB |",
            f"{more_mib / mib:.1f} |",
            flush=True,
        )
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < HUGE_BYTES:
        print(f"SKIPPED {HUGE} elements: that needs {HUGE_BYTES >> 30} GiB")
    elif wrong := in_child(try_huge):
        sys.exit(f"bench: these are wrong: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
