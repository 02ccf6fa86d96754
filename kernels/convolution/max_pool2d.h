// The largest element of each window. NaN exceeds all.
// @kernel max_pool2d launch_pool2d integer floating
// @provides max_pool2d
// @depends window

FUNCTION void index_item(place origin, const launch_values *v, int64_t i, int64_t j) {
    (void)j;
    const window w = window_at(origin, v, i);
    const span rows = covered(v, 0, w.top), columns = covered(v, 1, w.left);
    number largest = pixel(w, v, rows.begin, columns.begin);
    for (int64_t row = rows.begin; row < rows.end; row++)
        for (int64_t column = columns.begin; column < columns.end; column++) {
            const number value = pixel(w, v, row, column);
#if IS_INTEGER
            largest = value > largest ? value : largest;
#else
            largest = value > largest || isnan(value) ? value : largest;
#endif
        }
    AT(element, w.at, WINDOW_OUT) = to_element(largest);
}
