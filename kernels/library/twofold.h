// Sums and products together with their rounding errors (Knuth; Dekker, "A floating-point technique for
// extending the available precision", 1971).
// @provides twofold exact_sum exact_product
// @depends real

/// The number high + low.
typedef struct twofold {
    real high, low;
} twofold;

FUNCTION twofold exact_sum(real a, real b) {
    const real sum = a + b, of_b = sum - a;
    const twofold both = {sum, (a - (sum - of_b)) + (b - of_b)};
    return both;
}

FUNCTION twofold exact_product(real a, real b) {
    const real product = fma(a, b, (real)0); // A device's compiler would fuse a * b with a later sum.
    const twofold both = {product, fma(a, b, -product)};
    return both;
}
