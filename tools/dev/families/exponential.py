"""The exponential distribution."""

from mpmath import mp, mpf

from writers import Values


def values(out: Values) -> None:
    for scale in (1e-10, 0.3, 1e10):
        for ratio in (1e-290, 1e-17, 0.01, 0.7, 40, 690, 720, 1e10):
            x = ratio * scale
            upper = mp.exp(-mpf(x) / scale)
            out.density("dexp", (x, scale), upper / scale)
            out.tails("pexp", (x, scale), -mp.expm1(-mpf(x) / scale), upper)
        for p in (1e-290, 1e-17, 0.4, 1 - 2**-53):
            out.add("qexp", (p, scale), -scale * mp.log1p(-mpf(p)))
            out.add("qexp", (p, scale), -scale * mp.log(p), lower_tail=False)
        for log_p in (-600, -0.5, -1e-300):
            log_upper = mp.log1p(-mp.exp(log_p)) if log_p < -1 else mp.log(-mp.expm1(log_p))
            out.add("qexp", (log_p, scale), -scale * log_upper, log_p=True)
        out.add("qexp", (-1e100, scale), mpf(1e100) * scale, lower_tail=False, log_p=True)
