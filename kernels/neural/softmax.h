// softmax and its logarithm. NaN, +inf or a line of -inf makes some x - largest NaN, and so the sum.
// @kernel softmax launch_softmax floating
// @kernel log_softmax launch_log_softmax floating
// @variants 0 1
// @provides softmax
// @depends lines exp_of_negative

FUNCTION int64_t operand_bytes(int operand) {
    return operand < 2 ? (int64_t)sizeof(element) : 0;
}

FUNCTION bool is_logarithm(const launch_values *v) {
    return v->numbers[0] != 0;
}

FUNCTION number line_term(number x, line_state state, int way) {
    return way == MAXIMISING ? x : exp_of_negative(x - state.pivot);
}

FUNCTION line_state line_study(LOCAL total *pool, place line, const launch_values *v) {
    line_state state = {1, 0, 0, 1};
    state.pivot = fold_line(pool, line, v, state, MAXIMISING);
    const number sum = fold_line(pool, line, v, state, ADDING);
    if (is_logarithm(v))
        state.offset = log(sum);
    else
        state.factor = 1 / sum;
    return state;
}

FUNCTION number line_result(number x, line_state state, place at, const launch_values *v) {
    (void)at;
    const number shifted = x - state.pivot;
    return is_logarithm(v) ? shifted - state.offset : exp_of_negative(shifted) * state.factor;
}
