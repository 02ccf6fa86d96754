"""Writes the tables of plugins/cpu/elementwise/tables/, there or in the folder that is given."""

import re
import sys
import textwrap
from collections.abc import Callable, Sequence
from decimal import Decimal, getcontext
from pathlib import Path
from typing import NamedTuple

from minimax import Function, Point, fit, largest_error, nodes, split, to_float32, to_float64

getcontext().prec = 90
NEGLIGIBLE = Decimal(10) ** -85
FOLDER = Path(__file__).resolve().parents[2] / "plugins/cpu/elementwise/tables"
ZERO, ONE, TWO = Decimal(0), Decimal(1), Decimal(2)
LOG_2 = TWO.ln()
PIECES = 32


def series(term: Decimal, ratio: Callable[[int], Decimal]) -> Decimal:
    total, index = term, 1
    while abs(term) > NEGLIGIBLE * abs(total):
        term *= ratio(index)
        total, index = total + term, index + 1
    return total


PI = series(TWO, lambda n: Decimal(n) / (2 * n + 1))


def sin(x: Decimal) -> Decimal:
    return series(x, lambda n: -x * x / (2 * n * (2 * n + 1)))


def erf(x: Decimal) -> Decimal:
    return 2 / PI.sqrt() * (-x * x).exp() * series(x, lambda n: 2 * x * x / (2 * n + 1))


def normal_tail(a: Decimal) -> Decimal:
    return (1 - erf(a / TWO.sqrt())) / 2


class Format(NamedTuple):
    name: str
    rounded: Function
    suffix: str

    def array(self, declaration: str, comment: str, values: Sequence[Decimal]) -> str:
        return f"{wrap(comment, '/// ')}\nstatic const {declaration} = {{\n{self.numbers(values)}}};\n\n"

    def numbers(self, values: Sequence[Decimal]) -> str:
        words = (re.sub(r"\.?0*p", "p", float(self.rounded(value)).hex()) + self.suffix for value in values)
        return wrap(", ".join(words), "    ")

    def polynomial(self, name: str, comment: str, points: Sequence[Point], terms: int) -> str:
        found = fit(points, terms, self.rounded)
        comment += f" Error {largest_error(points, found):.1e}."
        return self.array(f"{self.name} {name}[]", comment, found)


FLOAT, DOUBLE = Format("float", to_float32, "F"), Format("double", to_float64, "")


def wrap(text: str, margin: str) -> str:
    return textwrap.fill(text, 108, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False)


def sample(low: Decimal, high: Decimal, point: Callable[[Decimal], Point]) -> list[Point]:
    return [point(x) for x in nodes(low, high, 300)]


def exp_point(r: Decimal) -> Point:
    return Point(r, (r.exp() - 1 - r) / (r * r), r * r / r.exp())


def exp2_point(r: Decimal) -> Point:
    return Point(r, (TWO**r - 1) / r, abs(r) / TWO**r)


def log_point(s: Decimal) -> Point:
    exact = ((1 + s) / (1 - s)).ln()
    return Point(s * s, (exact - 2 * s) / s**3, s**3 / exact)


def sin_point(r: Decimal) -> Point:
    return Point(r * r, (sin(r) - r) / r**3, r**3 / sin(r))


def polynomials(form: Format) -> str:
    wide = form is DOUBLE
    # The weights of erf and of the tail stop falling here, so that the far ends are roughly right too.
    floor = Decimal("1e-14" if wide else "1e-6")
    erf_end, tail_end = (Decimal(6), Decimal("8.5")) if wide else (Decimal(4), Decimal("5.75"))

    def erf_point(a: Decimal) -> Point:
        rest = 1 - erf(a)
        return Point(a, -rest.ln() / a - 1, a * max(rest, floor) / (1 - rest))

    def tail_point(a: Decimal) -> Point:
        tail = normal_tail(a)
        return Point(a, (2 * tail).ln() / (a * LOG_2), a * LOG_2 * max(tail, floor) / (1 - tail))

    half_log, digits = Decimal("0.3466"), 53 if wide else 24
    short_parts = [30, 30, 30, digits] if wide else [11, 11, 11, 11, digits]
    return "".join([
        form.polynomial("exp_terms", f"exp(r) = 1 + r + r^2 p(r) for |r| <= {half_log}.",
                        sample(-half_log, half_log, exp_point), 10 if wide else 5),
        form.polynomial("exp2_terms", "2^r = 1 + r p(r) for |r| <= 1/2.",
                        sample(-ONE / 2, ONE / 2, exp2_point), 11 if wide else 5),
        form.polynomial("log_terms", "log((1 + s) / (1 - s)) = 2 s + s^3 p(s^2) for |s| <= 0.1716.",
                        sample(ZERO, Decimal("0.1716"), log_point), 7 if wide else 3),
        form.polynomial("sin_terms", "sin(r) = r + r^3 p(r^2) for |r| <= 1.575.",
                        sample(ZERO, Decimal("1.575"), sin_point), 8 if wide else 4),
        form.polynomial("erf_terms", f"erf(a) = 1 - exp(-a - a p(a)) for a from 0 to {erf_end}.",
                        sample(ZERO, erf_end, erf_point), 23 if wide else 9),
        form.polynomial("tail_terms", "The normal distribution's tail beyond a is 2^(a p(a) - 1), "
                        f"for a from 0 to {tail_end}. The error is relative to the rest of the distribution.",
                        sample(ZERO, tail_end, tail_point), 22 if wide else 8),
        form.array(f"{form.name} pi_parts[]", "Their sum is pi.", split(PI, [digits] * 3)),
        form.array(f"{form.name} pi_short_parts[]",
                   f"Likewise, but all save the last have {short_parts[0]} bits.", split(PI, short_parts)),
    ])  # fmt: skip


def tanh(x: Decimal) -> Decimal:
    return 1 - 2 / ((2 * x).exp() + 1)


def piece(function: Function, middle: Decimal, width: Decimal, terms: int) -> list[Point]:
    """The points of a function about `middle`, weighted for the relative error."""
    places = nodes(max(-width / 2, -middle), width / 2, 12 * terms)
    return [Point(r, y, 1 / y) for r in places for y in [function(middle + r)]]


def fit_after(known: Sequence[Decimal], points: Sequence[Point], terms: int) -> list[Decimal]:
    """A polynomial whose first coefficients are given."""
    for value in known:
        points = [Point(x, (y - value) / x, weight * abs(x)) for x, y, weight in points]
    return [*known, *fit(points, terms - len(known), to_float32)]


def pieces(
    name: str, function: Function, width: Decimal, terms: int, start: Sequence[Decimal], end: Decimal
) -> str:
    """The first piece has the coefficients `start`, and the last is the constant `end`."""
    points = [piece(function, j * width, width, terms) for j in range(PIECES - 1)]
    found = [fit_after(start if j == 0 else [], each, terms) for j, each in enumerate(points)]
    error = max(largest_error(*pair) for pair in zip(points, found, strict=True))
    powers = zip(*found, [end, *[ZERO] * (terms - 1)], strict=True)
    comment = f"{function.__name__}(j w + r), by power of r and by j, for |r| <= w / 2. Error {error:.1e}."
    values = [value for power in powers for value in power]
    return f"static const float {name}_width = {FLOAT.numbers([width]).strip()};\n" + FLOAT.array(
        f"float {name}_pieces[]", comment, values
    )


def lookups() -> str:
    powers = [TWO ** (Decimal(j) / 16) for j in range(16)]
    power_errors = [power / to_float32(power) - 1 for power in powers]
    reach = Decimal("0.0218")
    return "".join([
        FLOAT.array("float exp_powers[]", "2^(j / 16).", powers),
        FLOAT.array("float exp_power_errors[]", "2^(j / 16) / exp_powers[j] - 1.", power_errors),
        FLOAT.polynomial("exp_short_terms", f"exp(r) = 1 + r + r^2 p(r) for |r| <= {reach}.",
                         sample(-reach, reach, exp_point), 2),
        FLOAT.polynomial("exp2_fraction_terms", "2^r = 1 + r p(r) for r from 0 to 1.",
                         sample(ZERO, ONE, exp2_point), 5),
        pieces("tanh", tanh, Decimal(19) / 64, 6, [ZERO, ONE], ONE),
        pieces("erf", erf, Decimal(33) / 256, 6, [ZERO, to_float32(2 / PI.sqrt())], ONE),
        pieces("tail", normal_tail, Decimal(3) / 16, 5, [ONE / 2], ZERO),
    ])  # fmt: skip


def write(folder: Path, name: str, job: str, body: str) -> None:
    guard = f"CPU_ELEMENTWISE_TABLES_{name.upper()}_H"
    method = (
        "tools/dev/coefficients.py writes this file. Each polynomial p is found by Remez's exchange in 90 "
        "digits, for the least relative error of the function that it serves, and is listed from the lowest "
        "power up. An error that is given is that of the rounded coefficients in exact arithmetic."
    )
    opening = f"{wrap(job, '// ')}\n//\n{wrap(method, '// ')}\n#ifndef {guard}\n#define {guard}\n\n"
    (folder / f"{name}.h").write_text(f"{opening}// clang-format off\n{body}// clang-format on\n\n#endif\n")


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else FOLDER
    write(folder, "float32", "The constants of the float32 functions.", polynomials(FLOAT) + lookups())
    write(folder, "float64", "The constants of the float64 functions.", polynomials(DOUBLE))


if __name__ == "__main__":
    main()
