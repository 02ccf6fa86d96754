"""Calls the statistical functions, reads the tables of their values, and judges results."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from support.binding import Caller

VALUES = Path(__file__).resolve().parents[1] / "statistics" / "values"
FAMILIES = sorted(path.stem for path in VALUES.glob("*.tsv"))
TOLERANCE = 1e-12
# The four forms of a probability, as attributes.
FORMS = [{"lower_tail": lower, "log_p": log_p} for lower in (True, False) for log_p in (False, True)]


class Functions(Caller):
    def __call__(self, op, /, *inputs, **attributes):
        arrays = (
            x if isinstance(x, np.ndarray) and x.dtype.kind == "f" else np.array(x, float) for x in inputs
        )
        return super().__call__(op, *arrays, **attributes)


def grid(*axes):
    """Every combination of the axes' numbers, as a row for each axis."""
    return np.array(np.meshgrid(*axes, indexing="ij"), float).reshape(len(axes), -1)


def forms_of(op):
    """All the attributes of a density, a distribution function or a quantile, in R's order."""
    return [{"log": False}, {"log": True}] if op[0] == "d" else FORMS


def read_values(family):
    """Yields an operation, its attributes, and the columns of its inputs and of its outputs."""
    groups = defaultdict(list)
    for line in (VALUES / f"{family}.tsv").read_text().splitlines()[1:]:
        op, attributes, inputs, outputs = line.split("\t")
        groups[op, attributes].append((inputs.split(), outputs.split()))
    for (op, text), rows in groups.items():
        pairs = [pair.split("=") for pair in text.split(",") if pair != "-"]
        attributes = {name: int(value) if name == "kode" else value == "1" for name, value in pairs}
        inputs, outputs = (np.array(side, float).T.copy() for side in zip(*rows, strict=True))
        yield op, attributes, inputs, outputs


def relative_errors(got, wanted):
    """Where the value is subnormal, the error is a share of the least normal number. NaN matches NaN."""
    with np.errstate(all="ignore"):
        errors = np.abs(got - wanted) / np.maximum(np.abs(wanted), np.finfo(float).tiny)
    same = (got == wanted) | (np.isnan(got) & np.isnan(wanted))
    return np.where(same, 0, np.where(np.isnan(errors), np.inf, errors))


def assert_close(got, wanted, inputs=(), tolerance=TOLERANCE, what=""):
    """Names the inputs of the worst elements."""
    got, wanted, *inputs = (np.ravel(x) for x in np.broadcast_arrays(got, wanted, *inputs))
    errors = relative_errors(got, wanted)
    worst = [i for i in np.argsort(-errors)[:6] if errors[i] > tolerance]
    lines = [f"{[float(x[i]) for x in inputs]} gives {got[i]:.17g}, not {wanted[i]:.17g}" for i in worst]
    assert not worst, f"{what}: {(errors > tolerance).sum()} of {errors.size} are off\n" + "\n".join(lines)
