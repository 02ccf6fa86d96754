"""Writes a declaration as a Python signature and a docstring, for the functions and for their stubs."""

import keyword
import re
import textwrap

from ._inspect import Operation, Parameter

# An operation may be called list or tuple, so the stubs spell out built-in names.
_TYPES = {
    "tensor": "Input",
    "sparse": "Input",
    "bool": "builtins.bool",
    "int32": "builtins.int",
    "int64": "builtins.int",
    "float16": "builtins.float",
    "float32": "builtins.float",
    "float64": "builtins.float",
    "scalar": "builtins.complex",
    "dtype": "DType",
    "layout": "builtins.str",
    "place": "builtins.str",
    "string": "builtins.str",
    "intarray": "Input",
}


def python_name(name: str) -> str:
    """`lambda` becomes `lambda_`, as do the names of a call's own keywords."""
    return f"{name}_" if keyword.iskeyword(name) or name in ("device", "provider", "out") else name


def _type(parameter: Parameter) -> str:
    item = _TYPES[parameter.kind.removesuffix("[]")]
    if parameter.kind == "string" and parameter.choices:
        item = f"Literal[{', '.join(map(repr, parameter.choices))}]"
    whole = f"{item} | Sequence[{item}]" if parameter.kind.endswith("[]") else item
    return whole if parameter.required else f"{whole} | None"


def _default(value: object) -> str:
    """inspect.signature reads literals alone, and drops the comma of a tuple of one."""
    if isinstance(value, tuple):
        items = [_default(item) for item in value]
        return "None" if "None" in items else f"[{', '.join(items)}]"
    text = ascii(value)
    return {"inf": "1e999", "-inf": "-1e999", "nan": "None"}.get(text, text)


def _word(parameter: Parameter, typed: bool) -> str:
    word = python_name(parameter.name) + (f": {_type(parameter)}" if typed else "")
    return word if parameter.required else f"{word}{' = ' if typed else '='}{_default(parameter.default)}"


def parameters(operation: Operation, typed: bool = False) -> str:
    """All but `out`. Keywords begin after a list of inputs, or at a required one that follows a default."""
    given = operation.inputs + operation.attributes
    words = [_word(parameter, typed) for parameter in given]
    first_optional = next((i for i, each in enumerate(given) if not each.required), len(given))
    stars = next((i for i, each in enumerate(given) if each.required and i > first_optional), len(given))
    if operation.inputs and operation.inputs[-1].kind.endswith("[]") and stars >= len(operation.inputs):
        words.insert(len(operation.inputs), "*more_: Input" if typed else "*more_")
    else:
        words.insert(stars, "*")
    if typed:
        return ", ".join(
            [*words, "device: builtins.str | Context | None = None", "provider: builtins.str | None = None"]
        )
    return ", ".join([*words, "device=None", "provider=None"])


def result_type(operation: Operation) -> str:
    types = [
        re.sub(r"(.*)\[\]", r"builtins.list[\1]", output.kind.capitalize()) for output in operation.outputs
    ]
    return types[0] if len(types) == 1 else f"builtins.tuple[{', '.join(types)}]"


def documentation(operation: Operation) -> str:
    declaration = textwrap.indent(operation.declaration.strip(), "    ")
    return f"{operation.doc.strip()}\n\nDeclared as::\n\n{declaration}".strip()


def docstring(operation: Operation) -> str:
    """With the line from which Python reads a built-in function's signature."""
    name = operation.name.rpartition(".")[2]
    return f"{name}({parameters(operation)}, out=None)\n--\n\n{documentation(operation)}"
