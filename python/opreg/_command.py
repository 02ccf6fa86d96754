"""The opreg command, and the installed copy of opreg that it belongs to."""

import os
import signal
import sys
from typing import NoReturn


def prefix() -> str:
    """The folder with opreg's bin, include and lib, for CMAKE_PREFIX_PATH."""
    return os.path.dirname(os.path.abspath(__file__))


def main() -> NoReturn:
    """Becomes the command, which then finds the plugins of entry points too."""
    from ._entry_points import plugin_files

    if sys.argv[1:] == ["--prefix"]:
        print(prefix())
        sys.exit(0)
    paths = [path for path in (os.environb.get(b"OPREG_PLUGIN_PATH"), *plugin_files()) if path]
    if paths:
        os.environb[b"OPREG_PLUGIN_PATH"] = b":".join(paths)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    command = os.path.join(prefix(), "bin", "opreg")
    os.execv(command, [command, *sys.argv[1:]])
