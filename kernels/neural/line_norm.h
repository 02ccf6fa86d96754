// layer_norm and rms_norm. The operands are the output, x, weight and bias.
//
// A power of two brings a line near 1, so no square overflows or underflows. The pivot is the number nearest
// to its mean, so x - pivot is exact where the mean dwarfs the spread, and the offset is the rest of the
// mean.
// @kernel layer_norm launch_layer_norm floating
// @kernel rms_norm launch_rms_norm floating
// @variants 0 1
// @provides line_norm
// @depends lines scalar_at norm_values

enum { SQUARING = ADDING + 1, WIDEST_EXPONENT = IS_DOUBLE ? 1022 : 126 };

/// The launcher gives x in place of a weight or a bias that was left out.
FUNCTION int64_t operand_bytes(int operand) {
    return operand < 4 ? (int64_t)sizeof(element) : 0;
}

FUNCTION number deviation(number x, line_state state) {
    return x * state.scale - state.pivot - state.offset;
}

FUNCTION number line_term(number x, line_state state, int way) {
    const number d = deviation(x, state);
    return way == MAXIMISING ? fabs(x) : way == SQUARING ? d * d : d;
}

FUNCTION number scale_for(number size) {
    const int exponent = ilogb(size);
    return ldexp((number)1, exponent > WIDEST_EXPONENT    ? -WIDEST_EXPONENT
                            : exponent < -WIDEST_EXPONENT ? WIDEST_EXPONENT
                                                          : -exponent);
}

FUNCTION line_state line_study(LOCAL total *pool, place line, const launch_values *v) {
    const number root = scalar_at(v, NORM_EPSILON), length = (number)v->length, first = x_at(line);
    line_state state = {1, 0, 0, 1};
    state.scale = scale_for(fmax(fold_line(pool, line, v, state, MAXIMISING), root));
    for (int round = 0; round < v->numbers[NORM_ROUNDS]; round++) {
        state.pivot = round == 0 ? first * state.scale : state.pivot + state.offset;
        state.offset = 0;
        state.offset = fold_line(pool, line, v, state, ADDING) / length;
    }
    const number variance = fold_line(pool, line, v, state, SQUARING) / length, lift = root * state.scale;
    // An epsilon that underflows beside a huge and constant line must still keep 0 / 0 away.
    const number square = variance + lift * lift;
    state.factor = square == 0 && root > 0 ? 1 : 1 / sqrt(square);
    return state;
}

FUNCTION number line_result(number x, line_state state, place at, const launch_values *v) {
    const number weight = to_number(AT(element, at, 2)), bias = to_number(AT(element, at, 3));
    const number scaled = deviation(x, state) * state.factor * (v->numbers[NORM_HAS_WEIGHT] ? weight : 1);
    return v->numbers[NORM_HAS_BIAS] ? scaled + bias : scaled;
}
