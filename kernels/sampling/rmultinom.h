// Draws from multinomial distributions, one for each work-item. `numbers` has the seed, the offset, the
// number of classes, and the bytes between classes in the output and in prob.
// @kernel rmultinom launch_rmultinom float32 float64
// @provides rmultinom
// @depends draws_of multinomial_state axes index real

FUNCTION void index_item(place at, const launch_values *v, int64_t i, int64_t j) {
    (void)j;
    at = locate(at, v, 0, v->outer_axes, i);
    draws stream = draws_of((uint64_t)v->numbers[0], (uint64_t)v->numbers[1] + (uint64_t)i);
    multinomial_state state = multinomial_start(AT(real, at, 1));
    for (int64_t k = 0; k < v->numbers[2]; k++)
        multinomial_weigh(&state, *(GLOBAL real *)(at.in[2] + k * v->numbers[4]));
    for (int64_t k = 0; k < v->numbers[2]; k++, at.in[0] += v->numbers[3], at.in[2] += v->numbers[4])
        AT(real, at, 0) = (real)multinomial_next(&stream, &state, AT(real, at, 2));
}
