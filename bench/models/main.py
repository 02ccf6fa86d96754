"""The suite `models`: pretrained models on opreg, beside eager PyTorch, Inductor and ONNX Runtime.

docs/pytorch.md has the method.
"""

import argparse
import json
import os
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple, TextIO

HERE = Path(__file__).resolve().parent
CASES = ("gpt2/read/128", "gpt2/token", "minilm/8x128", "resnet18/1")
PEERS = ("eager", "inductor", "onnxruntime")
CLEARED = ("OMP_", "GOMP_", "KMP_", "MKL_", "DNNL_", "ONEDNN_", "OPENBLAS_", "ATEN_", "THP_MEM_", "OPREG_")
AIM, MEAN_GOAL, LEAST_GOAL, MEMORY_GOAL = 1.3, 1.0, 0.8, 1.2

# MKL keeps most of its vector code for Intel's processors. This has it choose by their features alone.
ANY_VENDOR = """
int mkl_serv_intel_cpu_true(void) { return 1; }
int (*mkl_serv_get_cpu_true(void))(void) { return mkl_serv_intel_cpu_true; }
"""


class Result(NamedTuple):
    case: str
    threads: int
    ns: dict[str, float]

    @property
    def fastest(self) -> str:
        return min(PEERS, key=self.ns.__getitem__)

    def ratio(self, peer: str) -> float:
        return self.ns[peer] / self.ns["opreg"]


def environment(build: Path) -> dict[str, str]:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "opreg", "models")
    cache.mkdir(parents=True, exist_ok=True)
    vendor = cache / "any_vendor.so"
    if not vendor.exists():
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-xc", "-", "-o", vendor], input=ANY_VENDOR, text=True, check=True
        )
    return {name: value for name, value in os.environ.items() if not name.startswith(CLEARED)} | {
        "BENCH_CACHE": str(cache),
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
        "KMP_BLOCKTIME": "20",
        "LD_PRELOAD": str(vendor),
        "PYTHONPATH": str(build.resolve() / "python"),
        "TORCHINDUCTOR_CACHE_DIR": str(cache / "inductor"),
        "XDG_CONFIG_HOME": "/nonexistent",
        "XDG_DATA_HOME": "/nonexistent",
    }


def measure(env: dict[str, str], *words: object) -> dict[str, float]:
    done = subprocess.run(
        [sys.executable, HERE / "measure.py", *map(str, words)], env=env, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{done.stderr}bench: {words[0]} failed")
    return dict(json.loads(done.stdout))


def verdict(is_met: bool) -> str:
    return "met" if is_met else "missed"


def time_cases(env: dict[str, str], cases: list[str], threads: int, out: TextIO) -> list[Result]:
    sides, results = ("opreg", *PEERS), []
    print(
        f"\n{f'ms, threads: {threads}':18}",
        *(f"{each:>11}" for each in (*sides, "over eager", "fastest")),
        file=out,
    )
    for case in cases:
        result = Result(case, threads, measure(env, case, threads))
        numbers = [
            *(result.ns[side] / 1e6 for side in sides),
            result.ratio("eager"),
            result.ratio(result.fastest),
        ]
        print(f"{case:18}", *(f"{each:11.2f}" for each in numbers), file=out, flush=True)
        results.append(result)
    ratios = [each.ratio(each.fastest) for each in results]
    for name, ratio, goal in [
        ("geometric mean over eager", geometric_mean(each.ratio("eager") for each in results), AIM),
        ("geometric mean over the fastest peer", geometric_mean(ratios), MEAN_GOAL),
        ("least over the fastest peer", min(ratios), LEAST_GOAL),
    ]:
        print(f"{name}: {ratio:.2f}; {goal}: {verdict(ratio >= goal)}", file=out)
    return results


def weigh_cases(env: dict[str, str], cases: list[str], threads: int, out: TextIO) -> None:
    print(f"\n{'peak MiB':18}", *(f"{each:>11}" for each in ("opreg", "eager", "weights", "limit")), file=out)
    for case in cases:
        ours, eager = (measure(env, case, threads, side) for side in ("opreg", "eager"))
        numbers = [
            ours["peak"],
            eager["peak"],
            ours["weights"],
            MEMORY_GOAL * eager["peak"] + ours["weights"],
        ]
        cells = (f"{each / 2**20:11.0f}" for each in numbers)
        print(f"{case:18}", *cells, "", verdict(numbers[0] <= numbers[-1]), file=out, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder that has the package")
    parser.add_argument("--json", action="store_true", help="print JSON, and the table on stderr")
    parser.add_argument("--case", default="*", metavar="GLOB", help="only the cases that match")
    parser.add_argument("--threads", type=int, help="the default is once one, and once all")
    options = parser.parse_args()
    cases = [each for each in CASES if fnmatchcase(each, options.case)]
    if not cases:
        parser.error(f"no case matches; there are {', '.join(CASES)}")
    if options.threads is not None and options.threads < 1:
        parser.error("--threads must be at least 1")
    counts = [options.threads] if options.threads else sorted({1, len(os.sched_getaffinity(0))})
    env, out = environment(options.build), sys.stderr if options.json else sys.stdout

    print("bench: the first run downloads the models, and exports and compiles them", file=sys.stderr)
    results = [each for threads in counts for each in time_cases(env, cases, threads, out)]
    weigh_cases(env, cases, counts[-1], out)
    if options.json:
        rows = [
            {"suite": "models", "case": each.case, "threads": each.threads, "peer": each.fastest}
            | {"ours_ns": each.ns["opreg"], "peer_ns": each.ns[each.fastest]}
            for each in results
        ]
        print("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]")


if __name__ == "__main__":
    main()
