// Descends along selected rows. The scalar is the rate.
// @kernel sgd launch_sgd_rows floating
// @format rows
// @variants many
// @programs floating: 0
// @provides sgd_rows
// @depends scatter scalar_at

FUNCTION number updated(number x, number sum, const launch_values *v) {
    return x - scalar_at(v, 0) * sum;
}
