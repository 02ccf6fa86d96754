// A call on a device that is like a recent one skips most checks. What may differ is still seen.
#include "fixtures.h"

static opreg_tensor x, out, whole;

/// Leaves `out = x + x` remembered, for views of 3 elements.
static void repeat_a_call(void) {
    use_awkward();
    whole = ramp(6, 1);
    opreg_tensor other = ramp(6, 0);
    x = slice_of(&whole, 0, 3, 1);
    out = slice_of(&other, 0, 3, 1);
    RELEASE(&other);
    for (int i = 0; i < 3; i++)
        assert_ok(opreg_ops_add(ctx, &x, &x, &out));
}

START_TEST(new_values_and_other_tensors_are_used) {
    repeat_a_call();
    opreg_tensor later = slice_of(&whole, 3, 6, 1);
    assert_ok(opreg_ops_add(ctx, &x, &later, &out));
    assert_items(&out, 5, 7, 9);
    assert_ok(opreg_ops_add(ctx, &x, &x, &x));
    assert_ok(opreg_ops_add(ctx, &x, &later, &out));
    assert_items(&out, 6, 9, 12);
    assert_transfers(2, 2);
    RELEASE(&x, &out, &whole, &later);
}

START_TEST(an_output_that_overlaps_an_input_gets_the_right_sums) {
    repeat_a_call();
    opreg_tensor shifted = slice_of(&whole, 1, 4, 1);
    assert_ok(opreg_ops_add(ctx, &x, &x, &shifted));
    assert_items(&whole, 1, 2, 4, 6, 5, 6);
    RELEASE(&x, &out, &whole, &shifted);
}

START_TEST(a_call_that_was_staged_is_staged_again) {
    repeat_a_call();
    opreg_tensor gapped = slice_of(&whole, 0, 6, 2);
    for (int i = 0; i < 3; i++) {
        assert_ok(opreg_ops_add(ctx, &gapped, &x, &out));
        assert_items(&out, 2, 5, 8);
    }
    RELEASE(&x, &out, &whole, &gapped);
}

START_TEST(bad_memory_a_lock_and_a_disabled_plugin_are_refused) {
    repeat_a_call();
    opreg_tensor moved = x, view;
    moved.offset = 4 * sizeof(float);
    assert_fails(opreg_ops_add(ctx, &moved, &x, &out), OPREG_INVALID_ARGUMENT, "reaches outside");
    moved.offset = 1;
    assert_fails(opreg_ops_add(ctx, &moved, &x, &out), OPREG_INVALID_ARGUMENT, "not aligned");
    assert_ok(opreg_tensor_lock(NULL, &out, OPREG_HOST, OPREG_READ, &view));
    assert_fails(opreg_ops_add(ctx, &x, &x, &out), OPREG_BUSY, "locked for reading");
    opreg_tensor_unlock(&view);
    assert_ok(opreg_plugin_enable(registry, "awkward", false));
    assert_fails(opreg_ops_add(ctx, &x, &x, &out), OPREG_UNAVAILABLE, "disabled or replaced");
    RELEASE(&x, &out, &whole);
}

START_TEST(a_call_that_fell_back_fails_once_that_is_off) {
    repeat_a_call();
    opreg_context_set_fallback(ctx, true);
    for (int i = 0; i < 3; i++)
        assert_ok(opreg_ops_multiply(ctx, &x, &x, &out));
    ck_assert_int_eq(opreg_context_counts(ctx)->fallbacks, 3);
    opreg_context_set_fallback(ctx, false);
    assert_fails(opreg_ops_multiply(ctx, &x, &x, &out), OPREG_NO_KERNEL, "multiply");
    RELEASE(&x, &out, &whole);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, new_values_and_other_tensors_are_used);
    tcase_add_test(tests, an_output_that_overlaps_an_input_gets_the_right_sums);
    tcase_add_test(tests, a_call_that_was_staged_is_staged_again);
    tcase_add_test(tests, bad_memory_a_lock_and_a_disabled_plugin_are_refused);
    tcase_add_test(tests, a_call_that_fell_back_fails_once_that_is_off);
}
