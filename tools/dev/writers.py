"""The two kinds of file that tables.py writes: coefficients for kernels, and values for tests."""

import textwrap
from collections.abc import Callable, Sequence
from decimal import Decimal, localcontext
from typing import Any

from mpmath import mp, mpf

from minimax import Point, fit, largest_error, nodes, to_float64

Real = Any  # An mpf, or what converts to one.


def comment(text: str) -> str:
    return "".join(f"// {line}\n" for line in textwrap.wrap(text, 106))


def literal(value: Real) -> str:
    return repr(float(value))


def estrin(terms: Sequence[str], power: int = 1) -> str:
    """Sums terms in pairs, and those in pairs again, so that few operations wait for another."""
    x = "x" if power == 1 else f"x{power}"
    pairs = [f"({terms[i]} + {x} * {terms[i + 1]})" for i in range(0, len(terms) - 1, 2)]
    rest = pairs + list(terms[len(pairs) * 2 :])
    return rest[0] if len(rest) == 1 else estrin(rest, power * 2)


class Coefficients:
    """Each item is a section of its own, so that a program holds only those that it uses."""

    def __init__(self, family: str) -> None:
        self.family, self.path = family, f"kernels/coefficients/{family}.h"
        self.sections: list[str] = []

    def section(self, names: str, about: str, code: str) -> None:
        self.sections.append(f"{comment(about)}// @provides {names}\n// @depends same_bits\n\n{code}")

    def constants(self, about: str, **values: Real) -> None:
        texts = {
            name: literal(value) if value >= 0 else f"({literal(value)})" for name, value in values.items()
        }
        self.section(
            " ".join(values), about, "".join(f"#define {name} {text}\n" for name, text in texts.items())
        )

    def array(self, name: str, about: str, values: Sequence[Real], kind: str = "double") -> None:
        """Integers, for another `kind`, are written in hexadecimal."""
        items = ", ".join(literal(value) if kind == "double" else f"{value:#x}u" for value in values)
        body = textwrap.fill(items, 110, initial_indent="    ", subsequent_indent="    ")
        self.section(name, about, f"CONSTANT {kind} {name}[{len(values)}] = {{\n{body}\n}};\n")

    def polynomial(self, name: str, about: str, terms: Sequence[Real]) -> None:
        """Writes the function `name(x)`. The lowest power comes first, and is added last."""
        texts = [literal(term) for term in terms]
        powers = [2**level for level in range(1, (len(texts) - 2).bit_length())]
        squares = ", ".join(
            f"x{power} = " + " * ".join([f"x{power // 2}" if power > 2 else "x"] * 2) for power in powers
        )
        total = textwrap.fill(
            f"return {texts[0]} + x * {estrin(texts[1:])};",
            110,
            initial_indent="    ",
            subsequent_indent="           ",
            break_on_hyphens=False,
        )
        declared = f"    const double {squares};\n" if powers else ""
        self.section(name, about, f"FUNCTION double {name}(double x) {{\n{declared}{total}\n}}\n")

    def minimax(
        self,
        name: str,
        about: str,
        function: Callable[[Real], Real],
        interval: tuple[Real, Real],
        count: int,
        weight: Callable[[Real], Real] | None = None,
    ) -> None:
        """Fits `count` terms by Remez's exchange, for the least weighted error, or else relative one."""

        def decimal(value: Real) -> Decimal:
            return Decimal(mp.nstr(mpf(value), mp.dps))

        with localcontext() as context:
            context.prec = 90
            points = []
            for node in nodes(decimal(interval[0]), decimal(interval[1]), 16 * count):
                x = mpf(str(node))
                y = function(x)
                points.append(Point(node, decimal(y), decimal(abs(weight(x) if weight else 1 / y))))
            terms = fit(points, count, to_float64)
            error = largest_error(points, terms)
        self.polynomial(name, f"{about} Its error is {float(error):.1e}.", terms)

    def text(self) -> str:
        opening = comment(
            f"Constants and polynomials. tools/dev/tables.py computes them from families/{self.family}.py."
        )
        return f"{opening}// clang-format off\n//\n" + "\n".join(self.sections) + "// clang-format on\n"


class Values:
    """Rows of an operation, its attributes, its inputs and its outputs, as the nearest doubles."""

    def __init__(self, family: str) -> None:
        self.family, self.path = family, f"tests/statistics/values/{family}.tsv"
        self.rows: dict[str, None] = {}

    def add(self, op: str, inputs: Sequence[float], *outputs: Real, **attributes: bool | int) -> None:
        """The outputs must have been worked out from just these doubles."""
        given = ",".join(f"{name}={int(value)}" for name, value in attributes.items()) or "-"
        self.rows["\t".join([op, given, " ".join(map(literal, inputs)), " ".join(map(literal, outputs))])] = (
            None
        )

    def density(self, op: str, inputs: Sequence[float], density: Real) -> None:
        self.add(op, inputs, density)
        self.add(op, inputs, mp.log(density), log=True)

    def tails(self, op: str, inputs: Sequence[float], lower: Real, upper: Real) -> None:
        """The smaller tail must be right to its last digit. The logarithm of the other is taken from it."""
        for is_lower, tail, other in ((True, lower, upper), (False, upper, lower)):
            self.add(op, inputs, tail, lower_tail=is_lower)
            self.add(
                op,
                inputs,
                mp.log(tail) if tail <= other else mp.log1p(-other),
                lower_tail=is_lower,
                log_p=True,
            )

    def text(self) -> str:
        opening = f"# tools/dev/tables.py computes these with mpmath, from families/{self.family}.py.\n"
        return opening + "".join(f"{row}\n" for row in self.rows)
