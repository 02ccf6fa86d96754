// Judges times that were taken at several sizes against those of a default.
#include "timing.h"

#include <math.h>

/// A smaller gain is not worth a rule, and may not hold in another process.
static const double least_gain = 1.05;
/// The most that a winner may lose at one size.
static const double most_loss = 1.15;

check_times check_no_times(void) {
    check_times times;
    for (int32_t size = 0; size < CHECK_TIMED_SIZES; size++)
        times.of[size] = NAN;
    return times;
}

check_times check_times_or(check_times times, check_times otherwise) {
    for (int32_t size = 0; size < CHECK_TIMED_SIZES; size++)
        times.of[size] = isnan(times.of[size]) ? otherwise.of[size] : times.of[size];
    return times;
}

check_times check_times_least(check_times a, check_times b) {
    for (int32_t size = 0; size < CHECK_TIMED_SIZES; size++)
        a.of[size] = fmin(a.of[size], b.of[size]);
    return a;
}

check_times check_ratios(check_times times, check_times base) {
    for (int32_t size = 0; size < CHECK_TIMED_SIZES; size++)
        times.of[size] /= base.of[size];
    return times;
}

double check_mean(check_times ratios) {
    double product = 1;
    int32_t count = 0;
    for (int32_t size = 0; size < CHECK_TIMED_SIZES; size++) {
        count += !isnan(ratios.of[size]);
        product *= isnan(ratios.of[size]) ? 1 : ratios.of[size];
    }
    return count > 0 ? pow(product, 1.0 / count) : NAN;
}

static bool loses_badly(check_times ratios) {
    for (int32_t size = 0; size < CHECK_TIMED_SIZES; size++)
        if (ratios.of[size] > most_loss)
            return true;
    return false;
}

static bool ranks_above(check_times a, check_times b, double margin) {
    return loses_badly(a) == loses_badly(b) ? check_mean(a) * margin < check_mean(b) : loses_badly(b);
}

bool check_ranks_above(check_times a, check_times b) {
    return ranks_above(a, b, 1);
}

bool check_improves(check_times a, check_times b) {
    return ranks_above(a, b, least_gain);
}

bool check_beats_default(check_times ratios) {
    return !loses_badly(ratios) && check_mean(ratios) * least_gain < 1;
}

bool check_wins(check_times times, check_times first, check_times second) {
    check_times usual = check_times_least(first, second), ratios = check_ratios(times, usual);
    double noise = check_mean(check_ratios(first, usual)) * check_mean(check_ratios(second, usual));
    return !loses_badly(ratios) && check_mean(ratios) * least_gain * noise < 1;
}
