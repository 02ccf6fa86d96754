"""./dev fuzz: run.py BUILD [SECONDS [NAME...]].

Without SECONDS, each fuzzer makes a fixed number of runs from its seeds, with a fixed seed. With them, it
runs for so much of a processor's time, and keeps its corpus in BUILD/corpus. Findings go to BUILD/findings.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import seeds

NAMES = sorted(file.stem for file in Path(__file__).parent.glob("*.c"))
SHORT_RUNS = 20000
# An allocation above the cap fails, as it would on a small machine, and that must be handled.
SANITIZERS = {
    "ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=32:quarantine_size_mb=32",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}
FLAGS = ["-timeout=20", "-max_len=4096", "-malloc_limit_mb=1000000000", "-print_final_stats=1"]


def fuzz_once(build, name, corpus, flags):
    """Gives whether it passed, its log, and the processor's seconds."""
    command = [build / "tests/fuzz" / f"fuzz_{name}", corpus, *FLAGS, *flags]
    command.append(f"-artifact_prefix={build}/findings/{name}-")
    with tempfile.TemporaryDirectory() as folder, open(Path(folder) / "log", "w+", errors="replace") as log:
        child = subprocess.Popen(command, cwd=folder, env=os.environ | SANITIZERS, stderr=log)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        log.seek(0)
        return child.returncode == 0, log.read(), usage.ru_utime + usage.ru_stime


def fuzz(build, name, seconds):
    with tempfile.TemporaryDirectory() as fresh:
        corpus = build / "corpus" / name if seconds else Path(fresh)
        corpus.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(getattr(seeds, name)()):
            (corpus / f"seed-{number}").write_bytes(seed)
        spent = runs = 0
        while not runs or spent < seconds:
            flags = (
                [f"-max_total_time={int(seconds - spent) + 1}"]
                if seconds
                else ["-seed=1", f"-runs={SHORT_RUNS}"]
            )
            passed, log, took = fuzz_once(build, name, corpus, flags)
            spent += took
            if not passed:
                ending = [
                    line for line in log.splitlines() if not re.match(r"#\d|.*failed to allocate", line)
                ]
                print("\n".join(ending[-60:]), f"{name}: a finding after {spent:.0f} s", sep="\n", flush=True)
                return False
            runs += int(re.findall(r"number_of_executed_units: (\d+)", log)[-1])
    edges = re.findall(r"cov: (\d+)", log)[-1]
    print(f"{name}: {runs} runs in {spent:.0f} s reached {edges} edges, with no finding", flush=True)
    return True


def main(build, seconds="0", *names):
    if not seconds.isdigit() or not set(names) <= set(NAMES):
        sys.exit(f"usage: ./dev fuzz [SECONDS [NAME...]], where the names are {', '.join(NAMES)}")
    build = Path(build).resolve()
    (build / "findings").mkdir(exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda name: fuzz(build, name, int(seconds)), names or NAMES))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
