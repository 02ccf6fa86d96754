// Prepared calls on one immutable tensor share what they pack of it.
#include "support/testing.h"

enum { SIDE = 160, MOST_ROWS = 24 };

static float ones[MOST_ROWS * SIDE], sums[MOST_ROWS * SIDE];

static void fill(const opreg_tensor *tensor, float value) {
    for (int64_t i = 0; i < opreg_tensor_count(tensor); i++)
        ((float *)opreg_tensor_data(tensor))[i] = value;
}

/// SIDE filters of SIDE channels, each weight of which is `value`.
static opreg_tensor weights(bool convolves, uint32_t flags, float value) {
    opreg_tensor made;
    assert_ok(opreg_tensor_create(OPREG_FLOAT32, convolves ? 4 : 2, (int64_t[]){SIDE, SIDE, 1, 1}, &made));
    made.flags = flags;
    fill(&made, value);
    return made;
}

static opreg_prepared *prepare(const opreg_tensor *weight, int64_t rows) {
    const bool convolves = weight->rank == 4;
    const int64_t *shape = convolves ? (int64_t[]){1, rows, SIDE} : (int64_t[]){rows, 1, SIDE};
    const opreg_tensor x = opreg_tensor_wrap(ones, OPREG_FLOAT32, 3, shape);
    const opreg_tensor out = opreg_tensor_wrap(sums, OPREG_FLOAT32, 3, shape);
    const opreg_value args[] = {opreg_value_tensor(&x), opreg_value_tensor(weight),
                                opreg_named("layout", opreg_value_string("NHWC"))};
    const opreg_op *op;
    opreg_prepared *prepared;
    fill(&x, 1);
    assert_ok(opreg_op_find(registry, convolves ? "conv2d" : "linear", &op));
    assert_ok(opreg_prepare(ctx, op, args, 2 + convolves, VALUES(opreg_value_tensor(&out)), &prepared));
    return prepared;
}

/// The weight that a run finds.
static float seen_by(opreg_prepared *prepared) {
    assert_ok(opreg_prepared_run(ctx, prepared));
    return sums[SIDE + 1] / SIDE;
}

// The weights change only so that a copy which is shared can be told from a new one.
START_TEST(an_immutable_tensor_is_packed_once_while_any_call_uses_it) {
    opreg_tensor weight = weights(_i, OPREG_CONSTANT | OPREG_IMMUTABLE, 1);
    opreg_prepared *first = prepare(&weight, 12);
    fill(&weight, 2);
    opreg_prepared *second = prepare(&weight, MOST_ROWS);
    opreg_prepared_destroy(first);
    ck_assert_float_eq(seen_by(second), 1);
    opreg_prepared_destroy(second);
    first = prepare(&weight, 12);
    ck_assert_float_eq(seen_by(first), 2);
    opreg_prepared_destroy(first);
    opreg_tensor_release(&weight);
}
END_TEST

START_TEST(a_tensor_that_is_only_constant_is_packed_for_each_call) {
    opreg_tensor weight = weights(_i, OPREG_CONSTANT, 1);
    opreg_prepared *first = prepare(&weight, 12);
    fill(&weight, 2);
    opreg_prepared *second = prepare(&weight, 12);
    ck_assert_float_eq(seen_by(second), 2);
    opreg_prepared_destroy(first);
    opreg_prepared_destroy(second);
    opreg_tensor_release(&weight);
}
END_TEST

// It must, since other storage may then come to have the address of the old.
START_TEST(binding_another_tensor_ends_a_calls_share) {
    opreg_tensor old = weights(_i, OPREG_CONSTANT | OPREG_IMMUTABLE, 1), other = weights(_i, old.flags, 2);
    opreg_prepared *first = prepare(&old, 12);
    const opreg_value value = opreg_value_tensor(&other);
    assert_ok(opreg_prepared_bind(first, 1, &value));
    fill(&old, 3);
    opreg_prepared *second = prepare(&old, 12);
    ck_assert_float_eq(seen_by(second), 3);
    ck_assert_float_eq(seen_by(first), 2);
    opreg_prepared_destroy(first);
    opreg_prepared_destroy(second);
    opreg_tensor_release(&old);
    opreg_tensor_release(&other);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_immutable_tensor_is_packed_once_while_any_call_uses_it, 0, 2);
    tcase_add_loop_test(tests, a_tensor_that_is_only_constant_is_packed_for_each_call, 0, 2);
    tcase_add_loop_test(tests, binding_another_tensor_ends_a_calls_share, 0, 2);
}
