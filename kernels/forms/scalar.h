// Reads a scalar attribute.
// @provides scalar_at
// @depends launch_values element

FUNCTION number scalar_at(const launch_values *v, int first) {
    union {
        int64_t bits[2];
        number value;
    } scalar = {{v->numbers[first], v->numbers[first + 1]}};
    return scalar.value;
}
