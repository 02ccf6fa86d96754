"""Takes one measurement, in a process of its own, and prints it as JSON.

measure.py CASE THREADS         the nanoseconds of each side
measure.py CASE THREADS SIDE    the peak memory of that side, and the bytes of the weights
"""

import contextlib
import gc
import json
import re
import sys
import time
from pathlib import Path

import torch
from cases import CASES, Case, Run
from sides import SIDES

ROUNDS = 9
TURN_SECONDS = 0.15
PAUSE_SECONDS = 0.03
"""OpenMP's idle threads stop spinning within it."""
TOLERANCE = 1e-4
"""Of the largest result."""


def warmed(case: Case) -> list[tuple[str, Run]]:
    """Every variant of every side, once its results are found to be eager PyTorch's."""
    wanted, runs = case.in_pytorch(case.model)(), []
    for side, variants in SIDES.items():
        for run in variants(case):
            for _ in range(2):
                error = float((torch.as_tensor(run()) - wanted).abs().max() / wanted.abs().max())
                if not error <= TOLERANCE:
                    sys.exit(
                        f"bench: the results of {side} differ from eager's by {error:.2g} of the largest"
                    )
            runs.append((side, run))
    return runs


def turn(run: Run) -> float:
    """The median of the runs that fill it."""
    time.sleep(PAUSE_SECONDS)
    times: list[int] = []
    while sum(times) < TURN_SECONDS * 1e9:
        start = time.perf_counter_ns()
        run()
        times.append(time.perf_counter_ns() - start)
    return sorted(times)[(len(times) - 1) // 2]


def take_turns(runs: list[tuple[str, Run]]) -> dict[str, float]:
    """The lower quartile of each side's fastest variant."""
    gc.collect()
    rounds = [[turn(run) for _, run in runs] for _ in range(ROUNDS)]
    quartiles = [sorted(times)[ROUNDS // 4] for times in zip(*rounds, strict=True)]
    return {
        side: min(q for q, (name, _) in zip(quartiles, runs, strict=True) if name == side) for side, _ in runs
    }


def memory(case: Case, side: str) -> dict[str, float]:
    run = next(SIDES[side](case))
    for _ in range(3):
        run()
    peak = re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return {"peak": int(peak[0]) * 1024, "weights": sum(each.nbytes for each in case.model.parameters())}


def measure(name: str, threads: str, side: str | None = None) -> dict[str, float]:
    torch.set_num_threads(int(threads))
    torch.manual_seed(0)
    with torch.no_grad():
        case = CASES[name]()
        if side:
            return memory(case, side)
        return {side: ns / case.units for side, ns in take_turns(warmed(case)).items()}


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        result = measure(*sys.argv[1:])
    print(json.dumps(result))
