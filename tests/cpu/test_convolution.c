// conv2d and pooling on each tier: every way of cutting up the work, accuracy, threads and memory.
#include <malloc.h> // Before allocations.h defines what it declares.

#include "lent_pool.h"
#include "support/allocations.h"

#include <float.h>
#include <math.h>

/// With no `filters`, it is a pooling.
typedef struct layer {
    int64_t images, channels, height, width, filters;
    int64_t taps[2], stride, padding, dilation, groups;
} layer;

static const layer layers[] = {
    {1, 3, 61, 75, 20, {7, 7}, 2, 3, 1, 1},   // Few channels, in two phases.
    {1, 40, 23, 28, 38, {3, 3}, 1, 1, 1, 1},  // Several runs of terms.
    {3, 70, 7, 7, 67, {3, 3}, 1, 1, 1, 1},    // More filters than pixels.
    {1, 300, 9, 31, 13, {1, 1}, 1, 0, 1, 1},  // Pointwise.
    {2, 33, 20, 21, 17, {1, 1}, 2, 0, 1, 1},  // It skips pixels.
    {1, 24, 5, 1900, 3, {3, 3}, 1, 1, 1, 1},  // Rows too wide for one patch.
    {1, 20, 300, 9, 7, {3, 2}, 1, 2, 2, 1},   // Many blocks of rows.
    {1, 2, 30, 40, 9, {17, 19}, 3, 4, 1, 1},  // One channel has more terms than a run.
    {2, 18, 19, 26, 51, {2, 3}, 2, 5, 3, 3},  // Groups, and windows that are all padding.
    {2, 43, 30, 29, 43, {3, 3}, 1, 1, 1, 43}, // Depthwise,
    {1, 32, 29, 30, 32, {3, 3}, 2, 1, 1, 32}, // with a stride,
    {1, 17, 20, 23, 17, {5, 5}, 1, 2, 1, 17}, // a larger window,
    {1, 19, 20, 23, 19, {3, 4}, 1, 2, 2, 19}, // a dilation,
    {1, 16, 12, 13, 48, {3, 3}, 1, 1, 1, 16}, // or several filters for each channel.
    {1, 900, 1, 1, 600, {1, 1}, 1, 0, 1, 1},  // One pixel.
    {2, 37, 57, 70, 0, {3, 3}, 2, 1, 1, 1},   {1, 5, 90, 200, 0, {2, 2}, 2, 0, 1, 1},
    {1, 16, 40, 45, 0, {3, 3}, 1, 1, 1, 1},   {3, 203, 7, 7, 0, {7, 7}, 1, 0, 1, 1},
    {1, 2, 9, 5000, 0, {4, 5}, 3, 2, 1, 1},   {1, 9, 50, 50, 0, {23, 20}, 9, 7, 1, 1},
};
enum { LAYER_3X3 = 1, LAYER_POOLING = 15 };

typedef struct problem {
    const char *op;
    opreg_tensor x, weight, bias;
    int32_t count;
    opreg_value args[8];
} problem;

/// Small whole numbers, so that every sum is exact.
static opreg_tensor whole(opreg_tensor tensor) {
    for (int64_t i = 0, count = opreg_tensor_count(&tensor); i < count; i++)
        opreg_element_set(tensor.dtype, tensor.memory, i, opreg_scalar_int(random_below(7) - 3));
    return tensor;
}

static opreg_value list(const int64_t *items, int64_t count) {
    return opreg_value_list(OPREG_TAG_INT_LIST, items, count);
}

static void pose(problem *p, const layer *l, opreg_dtype dtype, bool channels_last, bool averages) {
    *p = (problem){.op = l->filters ? "conv2d" : averages ? "avg_pool2d" : "max_pool2d"};
    p->x = whole(channels_last ? NEW_TENSOR(dtype, l->images, l->height, l->width, l->channels)
                               : NEW_TENSOR(dtype, l->images, l->channels, l->height, l->width));
    p->args[p->count++] = opreg_value_tensor(&p->x);
    if (l->filters) {
        p->weight = whole(NEW_TENSOR(dtype, l->filters, l->channels / l->groups, l->taps[0], l->taps[1]));
        p->bias = whole(NEW_TENSOR(dtype, l->filters));
        p->args[p->count++] = opreg_value_tensor(&p->weight);
    }
    p->args[p->count++] = l->filters ? opreg_value_tensor(&p->bias) : list(l->taps, 2);
    p->args[p->count++] = list(&l->stride, 1);
    p->args[p->count++] = list(&l->padding, 1);
    p->args[p->count++] = l->filters ? list(&l->dilation, 1) : opreg_value_bool(true);
    if (l->filters)
        p->args[p->count++] = opreg_value_int(l->groups);
    p->args[p->count++] = opreg_value_string(channels_last ? "NHWC" : "NCHW");
}

static void release(problem *p) {
    opreg_tensor_release(&p->x);
    opreg_tensor_release(&p->weight);
    opreg_tensor_release(&p->bias);
}

static opreg_status call(const problem *p, opreg_tensor *out) {
    return opreg_call(ctx, p->op, p->args, p->count, VALUES(opreg_value_tensor(out)));
}

static opreg_prepared *prepare(problem *p, opreg_tensor *out) {
    const opreg_op *op;
    opreg_prepared *prepared;
    p->weight.flags |= OPREG_CONSTANT;
    assert_ok(opreg_op_find(registry, p->op, &op));
    assert_ok(opreg_prepare(ctx, op, p->args, p->count, VALUES(opreg_value_tensor(out)), &prepared));
    return prepared;
}

static opreg_tensor result_of(const char *provider, const problem *p) {
    opreg_tensor out = {0};
    assert_ok(opreg_context_pin(ctx, provider));
    assert_ok(call(p, &out));
    return out;
}

static size_t bytes_of(const opreg_tensor *tensor) {
    return (size_t)(opreg_tensor_count(tensor) * opreg_dtype_size(tensor->dtype));
}

/// Leaves `got` all NaN, for the next call.
static void assert_near(opreg_tensor *got, const opreg_tensor *wanted, double error) {
    for (int64_t i = 0, count = opreg_tensor_count(got); i < count; i++) {
        const double ours = opreg_element_get(got->dtype, got->memory, i).real,
                     theirs = opreg_element_get(got->dtype, wanted->memory, i).real;
        if (ours != theirs && !(fabs(ours - theirs) <= error * fabs(theirs)))
            ck_abort_msg("element %" PRId64 " is %.9g, not %.9g", i, ours, theirs);
    }
    memset(opreg_tensor_data(got), 0xff, bytes_of(got));
}

static void check_every_way(problem *p) {
    opreg_tensor wanted = result_of("reference", p), got = result_of("composite", p);
    assert_near(&got, &wanted, 0);
    for (int tier = 0; tier < tier_count(); tier++) {
        use_tier(tier, 1);
        opreg_prepared *prepared = prepare(p, &got);
        for (int32_t threads = 1; threads < 8; threads += 1 + threads) {
            lend_threads(threads);
            assert_ok(call(p, &got));
            assert_near(&got, &wanted, 0);
            assert_ok(opreg_prepared_run(ctx, prepared));
            assert_near(&got, &wanted, 0);
        }
        opreg_prepared_destroy(prepared);
    }
    opreg_tensor_release(&wanted);
    opreg_tensor_release(&got);
}

START_TEST(any_layout_tier_threads_and_constants_give_the_exact_result) {
    for (int form = 0; form < 4; form++) {
        problem p;
        const bool last = form & 1, other = form & 2;
        pose(&p, &layers[_i], other && layers[_i].filters ? OPREG_FLOAT64 : OPREG_FLOAT32, last, other);
        check_every_way(&p);
        release(&p);
    }
}
END_TEST

START_TEST(long_sums_of_positive_terms_keep_the_declared_tolerance) {
    static const layer long_sums[] = {{1, 3600, 4, 5, 9, {3, 3}, 1, 0, 1, 1},
                                      {1, 40000, 3, 3, 2, {3, 3}, 1, 0, 1, 1},
                                      {1, 2, 700, 700, 0, {700, 699}, 1, 0, 1, 1}};
    problem p;
    pose(&p, &long_sums[_i / 2], OPREG_FLOAT32, _i % 2, true);
    filled(p.x, 0.5, 1);
    if (p.weight.memory)
        filled(p.weight, 0.5, 1);
    opreg_tensor wanted = result_of("reference", &p), got = result_of(NULL, &p);
    assert_near(&got, &wanted, 16 * FLT_EPSILON);
    opreg_tensor_release(&wanted);
    opreg_tensor_release(&got);
    release(&p);
}
END_TEST

/// Winograd's and Fourier's methods would spread the error of the large pixels over the small ones.
START_TEST(a_filter_that_picks_one_tap_copies_pixels_of_any_size) {
    const layer *l = &layers[LAYER_3X3];
    problem p;
    pose(&p, l, OPREG_FLOAT32, false, false);
    float *x = p.x.memory, *weight = p.weight.memory;
    for (int64_t i = 0; i < opreg_tensor_count(&p.x); i++)
        x[i] = (float)ldexp(1 + random_fraction(), (int)random_below(120) - 60);
    ck_assert(weight && p.bias.memory);
    memset(weight, 0, bytes_of(&p.weight));
    memset(p.bias.memory, 0, bytes_of(&p.bias));
    for (int64_t filter = 0; filter < l->filters; filter++)
        weight[(filter * l->channels + filter) * 9 + 4] = 1;
    opreg_tensor got = result_of("cpu", &p);
    assert_near(&got, &p.x, 0);
    opreg_tensor_release(&got);
    release(&p);
}
END_TEST

START_TEST(only_large_inputs_are_shared_and_warm_calls_allocate_nothing) {
    static const layer small[] = {{1, 4, 12, 12, 8, {3, 3}, 1, 1, 1, 1},
                                  {1, 4, 12, 12, 0, {2, 2}, 2, 0, 1, 1}};
    const layer *const chosen[] = {&small[0], &small[1], &layers[LAYER_3X3], &layers[LAYER_POOLING]};
    problem p;
    pose(&p, chosen[_i / 2], OPREG_FLOAT16, _i % 2, false);
    lend_threads(2);
    opreg_tensor out = result_of("cpu", &p);
    assert_ok(call(&p, &out));
    const long before = allocations;
    const opreg_status status = call(&p, &out);
    const long made = allocations - before;
    assert_ok(status);
    ck_assert_int_eq(made, 0);
    ck_assert_int_eq(most_parts, _i / 2 < OPREG_COUNT(small) ? 0 : 2);
    opreg_tensor_release(&out);
    release(&p);
}
END_TEST

#ifndef __SANITIZE_ADDRESS__ // Its allocator keeps no such count.
static size_t heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/// As one matrix, these windows would take 200 times the room of x.
START_TEST(scratch_is_a_few_times_the_size_of_the_tensors) {
    problem p;
    pose(&p, &(layer){1, 4, 300, 300, 2, {15, 15}, 1, 7, 1, 1}, OPREG_FLOAT32, _i % 2, false);
    const size_t before = heap_bytes();
    opreg_tensor out = result_of(_i / 2 ? "composite" : "cpu", &p);
    ck_assert_uint_ge(heap_bytes() - before, bytes_of(&out));
    ck_assert_uint_le(heap_bytes() - before, 8 * (bytes_of(&p.x) + bytes_of(&out)));
    opreg_tensor_release(&out);
    release(&p);
}
END_TEST
#endif

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_layout_tier_threads_and_constants_give_the_exact_result, 0,
                        OPREG_COUNT(layers));
    tcase_add_loop_test(tests, long_sums_of_positive_terms_keep_the_declared_tolerance, 0, 6);
    tcase_add_test(tests, a_filter_that_picks_one_tap_copies_pixels_of_any_size);
    tcase_add_loop_test(tests, only_large_inputs_are_shared_and_warm_calls_allocate_nothing, 0, 8);
#ifndef __SANITIZE_ADDRESS__
    tcase_add_loop_test(tests, scratch_is_a_few_times_the_size_of_the_tensors, 0, 4);
#endif
}
