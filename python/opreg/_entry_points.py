"""Finds the plugins that installed packages offer in the entry-point group opreg.plugins."""

import importlib.metadata
import importlib.util
import os
import warnings
from pathlib import Path

GROUP = "opreg.plugins"


def _place(entry: importlib.metadata.EntryPoint) -> Path:
    """`package` names a folder, and is not imported. `module:name` is a path, or a function for one."""
    if entry.attr:
        found = entry.load()
        return Path(found() if callable(found) else found)
    beside = Path(str(entry.dist.locate_file(entry.module.replace(".", "/")))) if entry.dist else None
    if beside and beside.is_dir():
        return beside
    spec = importlib.util.find_spec(entry.module)  # An editable install keeps it elsewhere.
    if not spec or not spec.submodule_search_locations:
        raise ModuleNotFoundError(f"there is no package {entry.module}")
    return Path(next(iter(spec.submodule_search_locations)))


def _libraries(place: Path) -> list[Path]:
    if place.is_file():
        return [place]
    found = sorted(place.glob("lib/opreg/plugins/*.so")) or sorted(place.glob("*.so"))
    if not found:
        raise FileNotFoundError(f"{place} holds no plugin")
    return found


def plugin_files() -> list[bytes]:
    """An entry point that is broken gives a warning, and the others work."""
    files: list[Path] = []
    try:
        entries = sorted(importlib.metadata.entry_points(group=GROUP), key=lambda entry: entry.name)
    except Exception as error:  # Any package's damaged metadata does this.
        warnings.warn(f"opreg cannot read the entry points: {error!r}", RuntimeWarning, stacklevel=2)
        return []
    for entry in entries:
        try:
            files += _libraries(_place(entry))
        except Exception as error:
            message = f"opreg skips the entry point {entry.name} = {entry.value}: {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
    return [os.fsencode(file.absolute()) for file in files]
