// The multinomial distribution: each class in turn gets a binomial share of the trials that are left (Davis,
// "The computer generation of multinomial random variates", 1993).
//
//     multinomial_state state = multinomial_start(size);
//     for each class: multinomial_weigh(&state, prob);
//     for each class: count = multinomial_next(stream, &state, prob);
// @provides multinomial_state multinomial_start multinomial_weigh multinomial_next
// @depends ENDLESS draws extended extended_plus rbinom

typedef struct multinomial_state {
    double trials;   ///< NaN once the size or a weight is known to be out of range.
    extended weight; ///< Of the classes that are left,
    int64_t classes; ///< and how many of them have any.
} multinomial_state;

FUNCTION multinomial_state multinomial_start(double size) {
    const multinomial_state state = {
        size >= 0 && size == floor(size) && size < ENDLESS ? size : NOT_A_NUMBER, {0, 0}, -1};
    return state;
}

/// The weights need not sum to 1.
FUNCTION void multinomial_weigh(multinomial_state *state, double prob) {
    state->weight = extended_plus(state->weight, prob);
    if (!(prob >= 0 && state->weight.high < ENDLESS))
        state->trials = NOT_A_NUMBER;
    if (prob > 0)
        state->classes = state->classes < 0 ? 1 : state->classes + 1;
}

FUNCTION double multinomial_next(draws *stream, multinomial_state *state, double prob) {
    if (isnan(state->trials) || state->classes < 0)
        return NOT_A_NUMBER;
    if (prob == 0)
        return 0;
    const bool takes_all = --state->classes == 0 || prob >= state->weight.high;
    const double count = takes_all ? state->trials : rbinom(stream, state->trials, prob / state->weight.high);
    state->trials -= count;
    state->weight = extended_plus(state->weight, -prob);
    return count;
}
