"""Computes what the statistical functions rest on, with mpmath: tables.py coefficients|values [FAMILY...].

Each module of families/ may define `coefficients(Coefficients)`, for kernels/coefficients/FAMILY.h, and
`values(Values)`, for tests/statistics/values/FAMILY.tsv.
"""

import argparse
import importlib
from pathlib import Path

from mpmath import mp

from writers import Coefficients, Values

HERE = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["coefficients", "values"])
    parser.add_argument(
        "families", nargs="*", default=sorted(path.stem for path in HERE.glob("families/[a-z]*.py"))
    )
    parser.add_argument("--root", type=Path, default=HERE.parents[1], help="the tree to write into")
    arguments = parser.parse_args()
    for family in arguments.families:
        compute = getattr(importlib.import_module(f"families.{family}"), arguments.kind, None)
        if compute:
            writer = Coefficients(family) if arguments.kind == "coefficients" else Values(family)
            with mp.workdps(60):
                compute(writer)
            path = arguments.root / writer.path
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(writer.text())


if __name__ == "__main__":
    main()
