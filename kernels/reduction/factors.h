// The total of a product. Each multiplication's rounding error is kept, as in Graillat, "Accurate
// floating-point product and exponentiation", 2009, and so is the exponent, so the order of the factors
// hardly matters.
// @provides factors
// @depends scaling times

#if IS_INTEGER
typedef uint64_t total;
#else
/// (rounded + lost) 2^exponent
typedef struct total {
    number rounded, lost;
    int64_t exponent;
} total;

#if IS_COMPLEX
/// a b + c d, and in `lost` what rounding took from it.
FUNCTION real two_products(real a, real b, real c, real d, real *lost) {
    const real first = a * b, second = c * d, sum = first + second, share = sum - first;
    *lost = (first - (sum - share)) + (second - share) + fma(a, b, -first) + fma(c, d, -second);
    return sum;
}

FUNCTION number exact_product(number a, number b, number *lost) {
    return complex_of(two_products(a.re, b.re, -a.im, b.im, &lost->re),
                      two_products(a.re, b.im, a.im, b.re, &lost->im));
}
#else
FUNCTION number exact_product(number a, number b, number *lost) {
    const number rounded = a * b;
    *lost = fma(a, b, -rounded);
    return rounded;
}
#endif

FUNCTION total normalised(total x) {
    const int excess = excess_of(x.rounded);
    if (excess != 0) {
        x.rounded = shifted(x.rounded, -excess);
        x.lost = shifted(x.lost, -excess);
        x.exponent += excess;
    }
    return x;
}
#endif
