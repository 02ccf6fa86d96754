"""Runs clang-tidy on a build's sources: tidy.py BUILD [FOLDER].

A file that is compiled several times, for each instruction set or dtype, is checked in the fewest of those
ways that between them have every one of its flags.
"""

import json
import os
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
    return {word for word in shlex.split(command["command"]) if word.startswith(("-D", "-m"))}


def covering(commands: list[Command]) -> list[Command]:
    unseen = set().union(*map(flags_of, commands))
    chosen: list[Command] = []
    while unseen or not chosen:
        chosen.append(max(commands, key=lambda command: len(flags_of(command) & unseen)))
        unseen -= flags_of(chosen[-1])
    return chosen


def commands_under(build: Path, folder: Path) -> list[Command]:
    by_file: dict[Path, list[Command]] = defaultdict(list)
    for command in json.loads((build / "compile_commands.json").read_text()):
        by_file[Path(command["file"]).resolve()].append(command)
    return [
        command
        for file, commands in sorted(by_file.items())
        if file.is_relative_to(folder) and not file.is_relative_to(build)
        for command in covering(commands)
    ]


def findings(command: Command) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "compile_commands.json").write_text(json.dumps([command]))
        tidy = [os.environ.get("CLANG_TIDY", "clang-tidy"), "--quiet", "-p", folder, command["file"]]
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
