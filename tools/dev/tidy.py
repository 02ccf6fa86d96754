"""Runs clang-tidy on a build's sources: tidy.py BUILD [FOLDER].

A file that is compiled several times is checked in the fewest of those ways that between them have each of
its instruction sets and each kind of dtype. The static analyzer, which is slow, runs on the first of them,
and not on tests or benchmarks.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

Command = dict[str, str]


def flags_of(command: Command) -> set[str]:
    """Those that choose code. Integers of any width count as one, as do complex dtypes and the halves."""
    words = [word for word in shlex.split(command["command"]) if word.startswith(("-D", "-m"))]
    kinds = {re.sub(r"(?<=INT)\d+$|(?<=COMPLEX)\d+$|B(?=FLOAT16$)", "", word) for word in words}
    return {word for word in kinds if not word.startswith("-DCPU_SUFFIX=")}


def covering(commands: list[Command]) -> list[Command]:
    unseen = set().union(*map(flags_of, commands))
    chosen: list[Command] = []
    commands = sorted(commands, key=lambda command: "-DCPU_FOR_FLOAT32" not in flags_of(command))
    while unseen or not chosen:
        chosen.append(max(commands, key=lambda command: len(flags_of(command) & unseen)))
        unseen -= flags_of(chosen[-1])
    return chosen


def commands_under(build: Path, folder: Path) -> list[tuple[Command, bool]]:
    """Each with whether the analyzer runs on it."""
    by_file: dict[Path, list[Command]] = defaultdict(list)
    for command in json.loads((build / "compile_commands.json").read_text()):
        by_file[Path(command["file"]).resolve()].append(command)
    return [
        (command, number == 0 and file.relative_to(ROOT).parts[0] not in ("tests", "bench"))
        for file, commands in sorted(by_file.items())
        if file.is_relative_to(folder) and not file.is_relative_to(build)
        for number, command in enumerate(covering(commands))
    ]


def findings(job: tuple[Command, bool]) -> str:
    command, analyzed = job
    # clang cannot read a header that GCC has precompiled, and does not know GCC's passes.
    of_gcc = r" -include \S*cmake_pch\.h| -fno-(tree-\S+|thread-jumps)"
    command = command | {"command": re.sub(of_gcc, "", command["command"])}
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "compile_commands.json").write_text(json.dumps([command]))
        tidy = [os.environ.get("CLANG_TIDY", "clang-tidy"), "--quiet", "-p", folder, command["file"]]
        tidy += [] if analyzed else ["--checks=-clang-analyzer-*"]
        done = subprocess.run(tidy, capture_output=True, text=True, check=False)
    return "" if done.returncode == 0 else f"{command['file']}:\n{done.stdout or done.stderr}"


def main(build: str, folder: str = ".") -> int:
    commands = commands_under(Path(build).resolve(), (ROOT / folder).resolve())
    if not commands:
        print(f"tidy: {build} compiles nothing under {folder}", file=sys.stderr)
        return 1
    failures = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for text in filter(None, pool.map(findings, commands)):
            print(text, flush=True)
            failures += 1
    print(f"tidy: {failures} of {len(commands)} compilations have findings", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
