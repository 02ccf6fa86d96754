// Convolution, with an element of the output for each work-item. Padding is zeros, which are multiplied too.
// @kernel conv2d launch_conv2d floating
// @provides conv2d
// @depends window tally

FUNCTION void index_item(place origin, const launch_values *v, int64_t i, int64_t j) {
    (void)j;
    const window w = window_at(origin, v, i);
    tally sum = {0, 0, 0, 0};
    for (int64_t down = 0; down < v->axes[TAP_ROW].size; down++)
        for (int64_t across = 0; across < v->axes[TAP_COLUMN].size; across++) {
            const int64_t row = w.top + down * v->numbers[WINDOW_DILATION];
            const int64_t column = w.left + across * v->numbers[WINDOW_DILATION + 1];
            const bool inside = row >= 0 && row < v->numbers[WINDOW_SIZE] && column >= 0 &&
                                column < v->numbers[WINDOW_SIZE + 1];
            place tap = w.at;
            tap.in[WINDOW_X] += inside ? pixel_offset(v, row, column) : 0;
            tap.in[WINDOW_WEIGHT] += down * v->axes[TAP_ROW].steps[WINDOW_WEIGHT] +
                                     across * v->axes[TAP_COLUMN].steps[WINDOW_WEIGHT];
            for (int64_t channel = 0; channel < v->axes[TAP_CHANNEL].size; channel++) {
                const place at = along(tap, v, TAP_CHANNEL, channel);
                const number value = inside ? to_number(AT(element, at, WINDOW_X)) : 0;
                sum = tally_add(sum, value * to_number(AT(element, at, WINDOW_WEIGHT)));
            }
        }
    const number bias = v->flags & WINDOW_HAS_BIAS ? to_number(AT(element, w.at, WINDOW_BIAS)) : 0;
    AT(element, w.at, WINDOW_OUT) = to_element(tally_total(sum) + bias);
}
