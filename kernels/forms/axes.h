// Finds the elements of strided tensors.
// @provides axes
// @depends entry

FUNCTION place along(place at, const launch_values *v, int axis, int64_t index) {
    UNROLLED
    for (int operand = 0; operand < LAUNCH_OPERANDS; operand++)
        at.in[operand] += index * v->axes[axis].steps[operand];
    return at;
}

/// Moves to `position` among `count` axes from `first` on. One axis takes no division.
FUNCTION place locate(place at, const launch_values *v, int first, int count, int64_t position) {
    int last = first + count - 1;
    for (int axis = first; axis < last; axis++) {
        int64_t rest = position / v->axes[axis].size;
        at = along(at, v, axis, position - rest * v->axes[axis].size);
        position = rest;
    }
    return along(at, v, last, position);
}
