// The log-likelihood as a reduction, with R's dpois for each term. It serves the CPU and every device that
// has a compiler. `numbers` has the number of coefficients, and the bytes between them and between the
// design's columns.
// @kernel glm.poisson_loglik glm_launch float64
// @provides poisson_loglik
// @depends dpois own_exp total reduce

enum { OUT, DESIGN, COUNTS, COEFFICIENTS };

FUNCTION int64_t operand_bytes(int operand) {
    return operand >= DESIGN && operand <= COEFFICIENTS ? (int64_t)sizeof(double) : 0;
}

FUNCTION total fold_start(void) {
    return 0;
}

FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    (void)position;
    double predictor = 0;
    for (int64_t j = 0; j < v->numbers[0]; j++) {
        predictor += AT(double, at, DESIGN) * AT(double, at, COEFFICIENTS);
        at.in[COEFFICIENTS] += v->numbers[1];
        at.in[DESIGN] += v->numbers[2];
    }
    return dpois(AT(double, at, COUNTS), own_exp(predictor), true);
}

FUNCTION total fold_join(total a, total b) {
    return a + b;
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
    (void)v;
    AT(double, at, OUT) = all;
}
