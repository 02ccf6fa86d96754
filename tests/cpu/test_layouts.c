// Compares the cpu plugin with `reference` on tensors that are large enough to be cut into tiles and shared
// among threads, in random layouts.
#include "fixtures.h"

#include <opreg/kit/close.h>

enum { ROUNDS = 60, RANK_LIMIT = 4, GUARD = 0x5a, MOST_HELD = 16 };

static opreg_tensor held[MOST_HELD];
static int held_count, round_number, rounds = ROUNDS;

static opreg_tensor hold(opreg_tensor tensor) {
    ck_assert_int_lt(held_count, MOST_HELD);
    return held[held_count++] = tensor;
}

/// Ends one round and starts the next, on one to three threads. False after the last.
static bool next_round(void) {
    while (held_count > 0)
        opreg_tensor_release(&held[--held_count]);
    use_cpu(1 + round_number % 3);
    return round_number++ < rounds;
}

/// Short and long axes, with enough elements in every third shape to wake three threads.
static opreg_tensor random_shape(opreg_dtype dtype) {
    static const int64_t sizes[] = {1, 2, 3, 7, 8, 17, 33, 64, 130, 300, 1000, 4500};
    opreg_tensor like = {.dtype = dtype, .rank = 1 + (int32_t)random_below(RANK_LIMIT)};
    int64_t room = random_below(3) == 0 ? 110000 : 9000, widest = random_below(like.rank);
    for (int32_t axis = 0; axis < like.rank; axis++) {
        int64_t size = sizes[random_below(OPREG_COUNT(sizes))];
        like.shape[axis] = axis == widest || size > room ? 1 : size;
        room /= like.shape[axis];
    }
    like.shape[widest] = room;
    return like;
}

/// A view with the dtype and shape of `like`, of fresh memory that begins at an odd place. Half of the views
/// are contiguous; the others have axes in any order, and some with gaps or reversed.
static opreg_tensor random_view(opreg_tensor like) {
    bool plain = random_below(2) == 0;
    int32_t order[OPREG_MAX_RANK] = {0};
    for (int32_t axis = 0; axis < like.rank; axis++) {
        int64_t other = plain ? axis : random_below(axis + 1);
        order[axis] = order[other];
        order[other] = axis;
    }
    int64_t span = 1, first = random_below(5), margin = first;
    for (int32_t place = like.rank - 1; place >= 0; place--) {
        int64_t style = plain ? 0 : random_below(8), size = like.shape[order[place]];
        int64_t stride = style == 1 ? 2 * span : span;
        like.strides[order[place]] = style == 2 ? -stride : stride;
        first += style == 2 && size > 0 ? (size - 1) * stride : 0;
        span = stride * (size + (style == 3 || size == 0));
    }
    opreg_tensor memory = hold(NEW_TENSOR(like.dtype, span + 2 * margin + 1));
    memset(opreg_tensor_data(&memory), GUARD, (size_t)(memory.shape[0] * opreg_dtype_size(like.dtype)));
    like.memory = opreg_tensor_data(&memory);
    like.offset = first * opreg_dtype_size(like.dtype);
    like.storage = NULL;
    return like;
}

static opreg_tensor random_input(opreg_tensor like, double low, double high) {
    opreg_tensor view = random_view(like);
    filled(held[held_count - 1], low, high);
    return view;
}

static opreg_dtype random_dtype(opreg_dtypes set) {
    opreg_dtype dtype = random_below(3) == 0 ? OPREG_FLOAT32 : OPREG_NO_DTYPE;
    while (!opreg_dtype_in(dtype, set))
        dtype = (opreg_dtype)random_below(OPREG_DTYPE_END);
    return dtype;
}

/// Checks `got`, the view that was made of `memory`, and that nothing else in that was written.
static void assert_same(const opreg_tensor *got, const opreg_tensor *memory, const opreg_tensor *wanted,
                        double tolerance) {
    int64_t size = opreg_dtype_size(got->dtype);
    char *data = opreg_tensor_data(got);
    for (int64_t i = 0, count = opreg_tensor_count(wanted); i < count; i++) {
        int64_t index = opreg_element_index(got, i);
        opreg_scalar a = opreg_element_get(got->dtype, data, index);
        opreg_scalar b = opreg_element_get(wanted->dtype, opreg_tensor_data(wanted), i);
        if (!opreg_close((opreg_closeness){.tolerance = tolerance}, a, b, opreg_finite_size(b)))
            ck_abort_msg("round %d, %s, element %ld: %.17g, not %.17g", round_number,
                         opreg_dtype_name(got->dtype), (long)i, a.real, b.real);
        memset(data + index * size, GUARD, (size_t)size);
    }
    for (int64_t i = 0; i < memory->shape[0] * size; i++)
        if (((const uint8_t *)opreg_tensor_data(memory))[i] != GUARD)
            ck_abort_msg("round %d: byte %ld, outside the output, was written", round_number, (long)i);
}

static void compare(const char *op, const opreg_value *args, int32_t count, double tolerance) {
    opreg_tensor wanted = {0};
    assert_ok(opreg_context_pin(ctx, "reference"));
    assert_ok(opreg_call(ctx, op, args, count, VALUES(opreg_value_tensor(&wanted))));
    opreg_tensor got = random_view(hold(wanted));
    assert_ok(opreg_context_pin(ctx, "cpu"));
    assert_ok(opreg_call(ctx, op, args, count, VALUES(opreg_value_tensor(&got))));
    assert_same(&got, &held[held_count - 1], &wanted, tolerance);
}

START_TEST(arithmetic_broadcasts_in_any_layout) {
    static const char *const ops[] = {"add", "subtract", "multiply"};
    for (use_tier(_i, 1); next_round();) {
        opreg_tensor x[2] = {random_shape(random_dtype(OPREG_DECLARED(add)))};
        x[1] = x[0];
        for (int32_t axis = 0; axis < x[0].rank; axis++)
            if (random_below(3) == 0)
                x[random_below(2)].shape[axis] = 1;
        opreg_tensor a = random_input(x[0], -100, 100), b = random_input(x[1], -100, 100);
        compare(ops[random_below(3)], VALUES(opreg_value_tensor(&a), opreg_value_tensor(&b)),
                opreg_dtype_in(a.dtype, OPREG_DTYPES_COMPLEX) ? 2 : 0);
    }
}
END_TEST

/// Three inputs, each of which may repeat along any axis.
START_TEST(choices_and_comparisons_broadcast_in_any_layout) {
    static const char *const ops[] = {"maximum", "minimum", "equal", "less", "greater_equal"};
    for (use_tier(_i, 1), rounds = ROUNDS / 2; next_round();) {
        opreg_tensor like = random_shape(random_dtype(OPREG_DTYPES_FLOATING)), x[4];
        opreg_value values[4];
        for (int i = 0; i < 4; i++) {
            x[i] = like;
            x[i].dtype = i == 0 ? OPREG_BOOL : like.dtype;
            for (int32_t axis = 0; axis < like.rank; axis++)
                x[i].shape[axis] = random_below(4) == 0 ? 1 : like.shape[axis];
            x[i] = random_input(x[i], -2, 2);
            values[i] = opreg_value_tensor(&x[i]);
        }
        for (int64_t i = 0, count = opreg_tensor_count(&x[0]); i < count; i++)
            opreg_tensor_set(&x[0], i, opreg_scalar_int(random_below(2)));
        compare("where", values, 3, 0);
        compare("clip", values + 1, 3, 0);
        compare(ops[random_below(OPREG_COUNT(ops))], values + 1, 2, 0);
    }
}
END_TEST

START_TEST(exp_takes_any_layout) {
    for (use_tier(_i, 1), rounds = ROUNDS / 2; next_round();) {
        opreg_tensor x = random_input(random_shape(random_dtype(OPREG_DECLARED(exp))), -10, 10);
        compare("exp", VALUES(opreg_value_tensor(&x)), 2);
    }
}
END_TEST

START_TEST(copies_and_conversions_take_any_layout) {
    for (use_tier(_i, 1); next_round();) {
        opreg_tensor x = random_input(random_shape(random_dtype(OPREG_DTYPES_ALL)), -300, 300);
        if (random_below(4) == 0)
            x.strides[random_below(x.rank)] = 0;
        opreg_dtype to = random_dtype(opreg_dtype_in(x.dtype, OPREG_DTYPES_COMPLEX) ? OPREG_DTYPES_COMPLEX
                                                                                    : OPREG_DTYPES_ALL);
        compare("copy", VALUES(opreg_value_tensor(&x)), 0);
        compare("astype", VALUES(opreg_value_tensor(&x), opreg_value_integer(OPREG_TAG_DTYPE, to)), 0);
    }
}
END_TEST

START_TEST(reductions_take_any_axes_in_any_layout) {
    for (use_tier(_i, 1), rounds = 2 * ROUNDS; next_round();) {
        // The terms have one sign, so that a sum is its own magnitude.
        opreg_tensor like = random_shape(random_dtype(OPREG_DECLARED(sum)));
        opreg_tensor x = random_input(like, 0, like.dtype == OPREG_FLOAT16 ? 1 : 100);
        if (random_below(6) == 0)
            x.strides[random_below(x.rank)] = 0;
        int64_t axes[RANK_LIMIT], count = 0;
        for (int32_t axis = 0; axis < x.rank; axis++)
            if (random_below(2) == 0)
                axes[count++] = axis;
        opreg_value args[] = {opreg_value_tensor(&x), opreg_value_list(OPREG_TAG_INT_LIST, axes, count),
                              opreg_value_bool(random_below(2) == 0)};
        compare("sum", args, 3, 8);
        if (opreg_dtype_in(x.dtype, OPREG_DTYPES_FLOATING))
            opreg_tensor_set(&x, random_below(opreg_tensor_count(&x)), opreg_scalar_real(NAN));
        if (opreg_dtype_in(x.dtype, OPREG_DECLARED(max)))
            compare(random_below(2) == 0 ? "max" : "min", args, 3, 0);
    }
}
END_TEST

START_TEST(softmax_takes_any_axis_and_dtype_in_any_layout) {
    for (use_tier(_i, 1); next_round();) {
        opreg_tensor x = random_input(random_shape(random_dtype(OPREG_DTYPES_FLOATING)), -8, 8);
        opreg_dtype to = random_below(3) == 0 ? random_dtype(OPREG_DTYPES_FLOATING) : x.dtype;
        compare("softmax",
                VALUES(opreg_value_tensor(&x), opreg_value_int(random_below(x.rank)),
                       opreg_value_integer(OPREG_TAG_DTYPE, to)),
                16);
    }
}
END_TEST

START_TEST(nonzero_lists_indices_in_row_major_order) {
    for (use_tier(_i, 1), rounds = ROUNDS / 2; next_round();) {
        opreg_tensor x = random_input(random_shape(random_dtype(OPREG_DECLARED(nonzero))), 1, 9);
        double zeros = sqrt(random_fraction());
        for (int64_t i = 0; i < held[0].shape[0]; i++)
            if (random_fraction() < zeros)
                opreg_tensor_set(&held[0], i, opreg_scalar_real(-0.0));
        compare("nonzero", VALUES(opreg_value_tensor(&x)), 0);
    }
}
END_TEST

START_TEST(split_undoes_concat_in_any_layout) {
    enum { PIECES = 3 };
    for (use_tier(_i, 1); next_round();) {
        opreg_tensor like = random_shape(random_dtype(OPREG_DTYPES_ALL)), pieces[PIECES], got[PIECES];
        int32_t axis = (int32_t)random_below(like.rank);
        int64_t sizes[PIECES], rest = like.shape[axis];
        for (int i = 0; i < PIECES; i++) {
            like.shape[axis] = sizes[i] = i == PIECES - 1 ? rest : random_below(rest + 1);
            rest -= sizes[i];
            pieces[i] = random_input(like, -100, 100);
        }
        compare("concat",
                VALUES(opreg_value_pointer(OPREG_TAG_TENSOR_LIST, &(opreg_tensor_list){pieces, PIECES}),
                       opreg_value_int(axis)),
                0);
        opreg_tensor whole = held[PIECES];
        for (int i = 0; i < PIECES; i++)
            got[i] = random_view(pieces[i]);
        assert_ok(opreg_ops_split(ctx, &whole, (opreg_int_array){sizes, PIECES, NULL}, axis,
                                  &(opreg_tensor_list){got, PIECES}));
        assert_ok(opreg_context_pin(ctx, "reference"));
        for (int i = 0; i < PIECES; i++) {
            opreg_tensor wanted = {0};
            assert_ok(opreg_ops_copy(ctx, &pieces[i], &wanted));
            assert_same(&got[i], &held[PIECES + 2 + i], &wanted, 0);
            opreg_tensor_release(&wanted);
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, arithmetic_broadcasts_in_any_layout, 0, tier_count());
    tcase_add_loop_test(tests, choices_and_comparisons_broadcast_in_any_layout, 0, tier_count());
    tcase_add_loop_test(tests, exp_takes_any_layout, 0, tier_count());
    tcase_add_loop_test(tests, copies_and_conversions_take_any_layout, 0, tier_count());
    tcase_add_loop_test(tests, reductions_take_any_axes_in_any_layout, 0, tier_count());
    tcase_add_loop_test(tests, softmax_takes_any_axis_and_dtype_in_any_layout, 0, tier_count());
    tcase_add_loop_test(tests, nonzero_lists_indices_in_row_major_order, 0, tier_count());
    tcase_add_loop_test(tests, split_undoes_concat_in_any_layout, 0, tier_count());
}
