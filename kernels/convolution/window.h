// Finds the window of an output's element. Neighbouring work-items get neighbours in memory, in either
// layout.
// @provides window
// @depends index axes number window_slots

typedef struct window {
    place at;          ///< In x, the first row and column of the group's first channel.
    int64_t top, left; ///< Of the first tap.
} window;

FUNCTION window window_at(place at, const launch_values *v, int64_t position) {
    const int first = v->flags & WINDOW_CHANNELS_LAST ? AXIS_MEMBER : AXIS_ROW;
    int64_t row = 0, column = 0;
    for (int turn = 0; turn < AXIS_IMAGE; turn++) {
        const int next = (first + turn) % AXIS_IMAGE;
        const int axis = next < AXIS_MEMBER ? AXIS_COLUMN - next : next;
        const int64_t rest = position / v->axes[axis].size, index = position - rest * v->axes[axis].size;
        at = along(at, v, axis, index);
        row = axis == AXIS_ROW ? index : row;
        column = axis == AXIS_COLUMN ? index : column;
        position = rest;
    }
    window found = {along(at, v, AXIS_IMAGE, position),
                    row * v->numbers[WINDOW_STRIDE] - v->numbers[WINDOW_PADDING],
                    column * v->numbers[WINDOW_STRIDE + 1] - v->numbers[WINDOW_PADDING + 1]};
    return found;
}

/// Bytes from the start of a channel of x.
FUNCTION int64_t pixel_offset(const launch_values *v, int64_t row, int64_t column) {
    return row * v->axes[TAP_ROW].steps[WINDOW_X] + column * v->axes[TAP_COLUMN].steps[WINDOW_X];
}

FUNCTION number pixel(window w, const launch_values *v, int64_t row, int64_t column) {
    return to_number(*(const GLOBAL element *)(w.at.in[WINDOW_X] + pixel_offset(v, row, column)));
}

/// The rows, for side 0, or the columns of x that a window without dilation covers.
FUNCTION span covered(const launch_values *v, int side, int64_t first) {
    span places = {first < 0 ? 0 : first,
                   first + lesser(v->axes[TAP_ROW + side].size, v->numbers[WINDOW_SIZE + side] - first)};
    return places;
}
