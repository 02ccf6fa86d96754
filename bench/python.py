"""The suite `python`: what a call and the import cost, beside NumPy's. docs/python.md has the method."""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

CALLS_PER_TURN = 5000
CALL_ROUNDS, IMPORT_ROUNDS = 101, 9
IMPORT_GOAL_NS = 20e6


class Result(NamedTuple):
    case: str
    peer: str
    ours_ns: float
    peer_ns: float
    limit_ns: float | None
    """What the goal has ours stay under."""


def take_turns(ours: Callable[[], float], peer: Callable[[], float], rounds: int) -> tuple[float, float]:
    """The lower quartile of each side's times, after a round that warms both."""
    times = [(ours(), peer()) for _ in range(rounds + 1)][1:]
    first, second = (sorted(side)[rounds // 4] for side in zip(*times, strict=True))
    return first, second


def call_time(statement: str, names: dict[str, object]) -> float:
    return timeit.timeit(statement, globals=names, number=CALLS_PER_TURN) / CALLS_PER_TURN * 1e9


def time_calls() -> list[Result]:
    opreg, numpy = importlib.import_module("opreg"), importlib.import_module("numpy")
    a, b = numpy.array([1.5], "float32"), numpy.array([2.25], "float32")
    names = {"opreg": opreg, "numpy": numpy, "a": a, "b": b, "c": numpy.zeros_like(a)}
    names |= {"x": opreg.asarray(a), "y": opreg.asarray(b), "z": opreg.asarray(numpy.zeros_like(a))}
    results = []
    for case, ours, peer, has_goal in (
        ("add/tensors", "opreg.ops.add(x, y)", "numpy.add(a, b)", True),
        ("add/tensors/out", "opreg.ops.add(x, y, out=z)", "numpy.add(a, b, out=c)", False),
        ("add/arrays", "opreg.ops.add(a, b)", "numpy.add(a, b)", False),
    ):
        if not eval(ours, names).tolist() == eval(peer, names).tolist() == [3.75]:
            sys.exit(f"bench: {ours} and {peer} do not both give 3.75")
        times = take_turns(partial(call_time, ours, names), partial(call_time, peer, names), CALL_ROUNDS)
        results.append(Result(case, "numpy", *times, times[1] if has_goal else None))
    return results


def import_time(module: str, environment: dict[str, str]) -> float:
    code = f"from time import perf_counter_ns as now; t = now(); import {module}; print(now() - t)"
    return float(
        subprocess.run(
            [sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, check=True
        ).stdout
    )


def time_import(folder: Path) -> Result:
    """In fresh processes, and with bytecode, as after pip's install."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONPATH": str(folder), "PYTHONPYCACHEPREFIX": cache}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        ours, peer = (partial(import_time, module, environment) for module in ("opreg", "numpy"))
        return Result("import", "numpy", *take_turns(ours, peer, IMPORT_ROUNDS), IMPORT_GOAL_NS)


def duration(ns: float) -> str:
    return f"{ns:.0f} ns" if ns < 1e5 else f"{ns / 1e6:.1f} ms"


def line(result: Result) -> str:
    text = f"{result.case:18}{duration(result.ours_ns):>10}{duration(result.peer_ns):>10}"
    text += f"{result.peer_ns / result.ours_ns:8.2f}"
    if result.limit_ns is None:
        return text
    verdict = "met" if result.ours_ns < result.limit_ns else "missed"
    return f"{text}  under {duration(result.limit_ns)}: {verdict}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder that has the package")
    parser.add_argument("--json", action="store_true", help="print JSON, and the table on stderr")
    options = parser.parse_args()
    folder = options.build.resolve() / "python"
    for name in [name for name in os.environ if name.startswith("OPREG_")]:
        del os.environ[name]
    os.environ.update(XDG_CONFIG_HOME="/nonexistent", XDG_DATA_HOME="/nonexistent")
    sys.path.insert(0, str(folder))

    results = [*time_calls(), time_import(folder)]
    heading = f"{'python':18}{'opreg':>10}{'numpy':>10}{'ratio':>8}  goal"
    print(heading, *map(line, results), sep="\n", file=sys.stderr if options.json else sys.stdout)
    if options.json:
        rows = [
            {
                "suite": "python",
                "case": r.case,
                "threads": 1,
                "peer": r.peer,
                "ours_ns": r.ours_ns,
                "peer_ns": r.peer_ns,
            }
            for r in results
        ]
        print("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]")


if __name__ == "__main__":
    main()
