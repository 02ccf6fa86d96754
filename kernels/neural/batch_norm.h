// batch_norm in two launches. Variant 0 makes a table from the channels' mean, variance, weight and bias.
// Then variant 1, which is fastest within a channel, or variant 2, across them, maps x and the table.
// @kernel batch_norm launch_batch_norm floating
// @variants 0 1 2
// @provides batch_norm
// @depends map scalar_at norm_values

FUNCTION GLOBAL number *in_table(place at, const launch_values *v, int row) {
    return (GLOBAL number *)at.in[VARIANT == 0 ? 0 : 2] + row * v->numbers[NORM_CHANNELS];
}

#if VARIANT == 0
FUNCTION int64_t operand_bytes(int operand) {
    return (int64_t)(operand == 0 ? sizeof(number) : sizeof(element));
}

FUNCTION void map_item(place at, const launch_values *v) {
    const number mean = to_number(AT(element, at, 1)), variance = to_number(AT(element, at, 2));
    const number scale = fabs(mean) > 0x1p100f ? 0.5f : 1; // Only then can x - mean overflow.
    *in_table(at, v, ROW_SCALE) = scale;
    *in_table(at, v, ROW_MEAN) = mean * scale;
    *in_table(at, v, ROW_FACTOR) = 1 / (scale * sqrt(variance + scalar_at(v, NORM_EPSILON)));
    *in_table(at, v, ROW_WEIGHT) = v->numbers[NORM_HAS_WEIGHT] ? to_number(AT(element, at, 3)) : 1;
    *in_table(at, v, ROW_BIAS) = v->numbers[NORM_HAS_BIAS] ? to_number(AT(element, at, 4)) : -0.0f;
}
#else
FUNCTION int64_t operand_bytes(int operand) {
    return (int64_t)(operand < 2 ? sizeof(element) : operand == 2 && VARIANT == 2 ? sizeof(number) : 0);
}

FUNCTION void map_item(place at, const launch_values *v) {
    const number centred =
        to_number(AT(element, at, 1)) * *in_table(at, v, ROW_SCALE) - *in_table(at, v, ROW_MEAN);
    const number normal = centred * *in_table(at, v, ROW_FACTOR);
    AT(element, at, 0) = to_element(normal * *in_table(at, v, ROW_WEIGHT) + *in_table(at, v, ROW_BIAS));
}
#endif
