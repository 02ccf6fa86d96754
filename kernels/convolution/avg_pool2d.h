// The mean of each window, in which padding counts as zeros.
// @kernel avg_pool2d launch_pool2d floating
// @provides avg_pool2d
// @depends window tally

/// The taps along one side that do not lie past the padding.
FUNCTION number counted(const launch_values *v, int side, int64_t first) {
    const int64_t end = v->numbers[WINDOW_SIZE + side] + v->numbers[WINDOW_PADDING + side];
    return (number)lesser(v->axes[TAP_ROW + side].size, end - first);
}

FUNCTION void index_item(place origin, const launch_values *v, int64_t i, int64_t j) {
    (void)j;
    const window w = window_at(origin, v, i);
    const span rows = covered(v, 0, w.top), columns = covered(v, 1, w.left);
    tally sum = {0, 0, 0, 0};
    for (int64_t row = rows.begin; row < rows.end; row++)
        for (int64_t column = columns.begin; column < columns.end; column++)
            sum = tally_add(sum, pixel(w, v, row, column));
    AT(element, w.at, WINDOW_OUT) =
        to_element(tally_total(sum) / (counted(v, 0, w.top) * counted(v, 1, w.left)));
}
