// What it takes to win, on times that are given and not measured.
#include "support/testing.h"

#include "tools/check/timing.h"

#include <math.h>

#define TIMES(...) ((check_times){{__VA_ARGS__}})

static const check_times usual = {{10, 100, 1000}};

START_TEST(a_gain_must_be_more_than_five_percent) {
    ck_assert(!check_wins(usual, usual, usual));
    ck_assert(!check_wins(TIMES(9.6, 96, 960), usual, usual));
    ck_assert(check_wins(TIMES(9.4, 94, 940), usual, usual));
    ck_assert(check_wins(TIMES(10, 100, 800), usual, usual));
}
END_TEST

START_TEST(the_margin_grows_with_the_noise_of_the_default) {
    const check_times unlucky = TIMES(13, 130, 1300);
    ck_assert(!check_wins(TIMES(8, 80, 800), usual, unlucky));
    ck_assert(!check_wins(TIMES(8, 80, 800), unlucky, usual));
    ck_assert(check_wins(TIMES(7, 70, 700), unlucky, usual));
}
END_TEST

START_TEST(no_gain_makes_up_for_a_bad_loss) {
    ck_assert(check_wins(TIMES(1, 10, 1100), usual, usual));
    ck_assert(!check_wins(TIMES(1, 10, 1200), usual, usual));
    ck_assert(!check_beats_default(TIMES(0.01, 0.01, INFINITY)));
    ck_assert(check_ranks_above(TIMES(1, 1, 1), TIMES(0.1, 0.1, 1.2)));
    ck_assert(check_improves(TIMES(2, 2, 2), TIMES(3, 3, 3)));
    ck_assert(!check_improves(TIMES(0.49, 0.49, 0.49), TIMES(0.5, 0.5, 0.5)));
}
END_TEST

START_TEST(sizes_that_were_not_measured_do_not_count) {
    ck_assert_double_eq_tol(check_mean(TIMES(2, NAN, 8)), 4, 1e-12);
    ck_assert(!check_wins(check_no_times(), usual, usual));
    ck_assert(!check_beats_default(check_no_times()));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_gain_must_be_more_than_five_percent);
    tcase_add_test(tests, the_margin_grows_with_the_noise_of_the_default);
    tcase_add_test(tests, no_gain_makes_up_for_a_bad_loss);
    tcase_add_test(tests, sizes_that_were_not_measured_do_not_count);
}
