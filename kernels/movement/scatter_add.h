// Adds updates to the elements that indices choose.
// @kernel scatter_add launch_scatter_add numeric
// @as_unsigned signed
// @variants many
// @programs unsigned floating complex: 0
// @provides scatter_add
// @depends scatter

FUNCTION number updated(number x, number sum, const launch_values *v) {
    (void)v;
    return plus(x, sum);
}
