"""The hypergeometric distribution."""

from mpmath import mp, mpf

from writers import Coefficients, Real, Values

Urn = tuple[int, int, int]


def coefficients(out: Coefficients) -> None:
    nodes, weights = mp.gauss_quadrature(26, "legendre01")
    out.array("fourfold_nodes", "The nodes of Gauss and Legendre's rule from 0 to 1.", list(nodes))
    out.array("fourfold_weights", "Their weights.", list(weights))
    out.constants(
        "The width of Stadlober's hat is slope sqrt(variance + 1 / 2) + offset.",
        URN_HAT_SLOPE=2 * mp.sqrt(2 / mp.e),
        URN_HAT_OFFSET=3 - 2 * mp.sqrt(3 / mp.e),
    )


def density(x: int, white: int, black: int, drawn: int) -> Real:
    total = white + black
    above = (white, black, drawn, total - drawn)
    below = (total, x, white - x, drawn - x, black - drawn + x)
    with mp.extradps(2 * len(str(total))):
        return mp.exp(sum(mp.loggamma(n + 1) for n in above) - sum(mp.loggamma(n + 1) for n in below))


def lower_tail(x: int, white: int, black: int, drawn: int) -> Real:
    """Sums the terms' ratios in fixed point."""
    a, b, c, d = x, white - x, drawn - x, black - drawn + x
    term = total = 1 << 100
    while term:
        a, b, c, d, term = a - 1, b + 1, c + 1, d - 1, term * a * d // ((b + 1) * (c + 1))
        total += term
    return density(x, white, black, drawn) * total / (1 << 100)


def add_rows(out: Values, x: int, urn: Urn) -> None:
    white, black, drawn = urn
    mass = density(x, *urn)
    out.density("dhyper", (x, *urn), mass)
    if x == min(white, drawn):
        return
    is_lower = (2 * x + 1) * (white + black) < 2 * white * drawn
    small = lower_tail(x, *urn) if is_lower else lower_tail(drawn - x - 1, black, white, drawn)
    out.tails("phyper", (x, *urn), *((small, 1 - small) if is_lower else (1 - small, small)))
    within = mp.log(small - mass / 4 if is_lower else small + mass / 4)
    if x < 2**53 and within > -1e10:
        out.add("qhyper", (float(within), *urn), x, lower_tail=is_lower, log_p=True)


def values(out: Values) -> None:
    urns = [(10, 7, 8), (80, 90, 85), (100, 71, 150), (500, 2000, 700), (5, 1e10, 3), (1e10, 4, 1e3)]
    urns += [(2e4, 2e4, 2e4), (21000, 20000, 20500), (3e3, 1e9, 9e8), (1e6, 3e6, 2e6), (1e10, 3e10, 1e10)]
    urns += [(1e15, 1e20, 1e9), (1e150, 1e300, 1e152), (1e300, 40, 1e299), (1e9, 1e9, 2e9 - 50)]
    for urn in urns:
        white, black, drawn = map(int, urn)
        total, least, most = white + black, max(0, drawn - black), min(white, drawn)
        sd = mp.sqrt(mpf(white * black * drawn * (total - drawn)) / total**3)
        points = {white * drawn // total + int(z * sd) for z in (-35, -4, -0.3, 0, 1.5, 9, 200)}
        for x in sorted({int(float(x)) for x in points | {least, most}}):
            if least <= x <= most:
                add_rows(out, x, (white, black, drawn))
    # With an odd number of draws from equal colours, the middle splits the law in halves.
    for half in (1e13, 2e15):
        out.tails("phyper", (half, 1e200, 1e200, 2 * half + 1), mpf(0.5), mpf(0.5))
