"""Writes the man pages from the commands' own help: manpage.py BIN FOLDER."""

import re
import subprocess
import sys
from pathlib import Path

ENVIRONMENT = {
    "OPREG_CONFIG": "The settings file. By default, opreg/settings.json under XDG_CONFIG_HOME or ~/.config.",
    "OPREG_PLUGIN_PATH": "Folders or files of plugins, separated by colons.",
    "OPREG_DISABLE": "Plugins to leave out, separated by commas.",
    "OPREG_THREADS": "How many threads a kernel may use.",
    "OPREG_FALLBACK": "1 lets a call that a device cannot take run on the CPU.",
    "OPREG_TRACE": "A file to write a trace to.",
    "NO_COLOR": "Turns colour off.",
}
STATUSES = {"0": "Done.", "1": "Failed.", "2": "Wrong usage."}
MANUAL = "The manual is in share/doc/opreg, under the prefix that opreg is installed in."


def escaped(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return rf"\&{text}" if text.startswith(".") else text


def table(rows: dict[str, str]) -> list[str]:
    return [line for name, text in rows.items() for line in (".TP", rf"\fB{escaped(name)}\fR", escaped(text))]


def help_of(program: Path, *words: str) -> str:
    return subprocess.run([program, *words, "--help"], capture_output=True, text=True, check=True).stdout


def body(text: str) -> list[str]:
    """The usage line, and then prose, indented examples and flags."""
    usage, _, rest = text.partition("\n")
    lines = [rf"\fB{escaped(usage.removeprefix('usage: '))}\fR", ".PP"]
    for line in rest.strip().splitlines():
        if flag := re.match(r"  (--?[a-z-]+(?: [A-Z]\S*)?) +(.*)", line):
            lines += table({flag[1]: flag[2]})
        elif line.startswith("  "):
            lines += [".nf", escaped(line), ".fi"]
        else:
            lines.append(escaped(line) or ".PP")
    return "\n".join(lines).replace(".fi\n.nf\n", "").replace(".PP\n.TP", ".TP").splitlines()


def page(name: str, summary: str, sections: dict[str, list[str]]) -> str:
    lines = [
        '.\\" Written by ./dev docs, from the help of the command.',
        f'.TH {name.upper()} 1 "" opreg',
        ".nh",
        ".ad l",
    ]
    for title, text in {"NAME": [escaped(f"{name} - {summary}")], **sections}.items():
        lines += [f".SH {title}", *text]
    return "\n".join(lines) + "\n"


def pages(folder: Path) -> dict[str, str]:
    opreg = folder / "opreg"
    commands = re.findall(r"^  ([a-z]+) ", help_of(opreg), re.M)
    main = {
        "SYNOPSIS": [r"\fBopreg\fR COMMAND [ARGUMENT...]", ".br", r"\fBopreg\fR \-\-help | \-\-version"],
        "COMMANDS": [line for each in commands for line in (f".SS {each}", *body(help_of(opreg, each)))],
        "ENVIRONMENT": table(ENVIRONMENT),
        "EXIT STATUS": table(STATUSES),
        "SEE ALSO": [r"\fBopreg\-declc\fR(1).", MANUAL],
    }
    compiler = {"SYNOPSIS": body(help_of(folder / "opreg-declc")), "SEE ALSO": [r"\fBopreg\fR(1).", MANUAL]}
    return {
        "opreg.1": page("opreg", "inspect, run, check and time the kernels that plugins register", main),
        "opreg-declc.1": page("opreg-declc", "compile declarations of operations into C", compiler),
    }


if __name__ == "__main__":
    for file, content in pages(Path(sys.argv[1])).items():
        (Path(sys.argv[2]) / file).write_text(content)
