// linear, with a work-item for each output. The operands are out, x, weight and bias.
// @kernel linear launch_linear floating
// @provides linear
// @depends axes strided_dot index

/// numbers[0] says whether there is a bias. The axis after the outer ones is that of the sums.
FUNCTION void index_item(place at, const launch_values *v, int64_t i, int64_t j) {
    (void)j;
    const launch_axis inner = v->axes[v->outer_axes];
    at = locate(at, v, 0, v->outer_axes, i);
    const number sum = strided_dot(at.in[1], inner.steps[1], at.in[2], inner.steps[2], inner.size);
    AT(element, at, 0) = to_element(v->numbers[0] ? sum + to_number(AT(element, at, 3)) : sum);
}
