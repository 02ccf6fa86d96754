"""Writes the stubs of opreg.ops from a plugin's declarations: stubs.py PLUGIN FILE."""

import os
import sys
from pathlib import Path

from opreg import _core, _signatures
from opreg._inspect import Operation, operation_from_row

HEAD = '''"""Every operation, as a function. Written from the declarations: edit those instead."""

import builtins
from collections.abc import Sequence
from typing import Any, Literal, overload

from opreg._core import Context, Sparse, Tensor
from opreg._types import DType, Input, Out

def __getattr__(name: str) -> Any: ...
'''


def stub(operation: Operation) -> str:
    """With `out`, a call gives back whatever it was given."""
    doc = _signatures.documentation(operation).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    body = "\n".join(f"    {line}".rstrip() for line in f'"""{doc}\n"""'.splitlines())
    name = _signatures.python_name(operation.name)
    parameters = _signatures.parameters(operation, typed=True)
    forms = (("out: None = None", _signatures.result_type(operation)), ("out: Out", "Any"))
    return "".join(
        f"@overload\ndef {name}({parameters}, {out}) -> {result}:\n{body}\n\n" for out, result in forms
    )


def main(plugin: str, file: str) -> int:
    operations = [operation_from_row(row) for row in _core.declared_in(os.fsencode(plugin))]
    if not operations:
        print(f"stubs: {plugin} declares no operation; see: opreg check --plugin {plugin}", file=sys.stderr)
        return 1
    Path(file).write_text(HEAD + "\n" + "".join(map(stub, operations)), encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
