// Indices on the CPU and on devices: selected rows from embedding_grad through sgd, and those out of range.
#include "fixtures.h"

#include "calls/ways.h"

/// The CPU's own kernels; a device with streams; one without; and the composites on that.
enum { ON_CPU, ON_OPENCL, ON_PLAIN, BY_COMPOSITES, PLACES };
enum { HEIGHT = 4, WIDTH = 2 };

static bool go_to(int place) {
    if (place != ON_CPU && !use_backend(place == ON_OPENCL ? OPENCL : PLAIN))
        return false;
    if (place == BY_COMPOSITES)
        assert_ok(opreg_context_pin(ctx, "composite"));
    return true;
}

/// A managed matrix: 1, 2, and so on.
static opreg_tensor matrix(int64_t rows) {
    opreg_tensor x = ramp(rows * WIDTH, 1);
    assert_ok(opreg_tensor_reshape(&x, 2, (int64_t[]){rows, WIDTH}, &x));
    return x;
}

static opreg_tensor managed(opreg_tensor host) {
    opreg_tensor copy;
    assert_ok(opreg_tensor_manage(&host, &copy));
    return copy;
}

static void flatten(opreg_tensor *x) {
    assert_ok(opreg_tensor_reshape(x, 1, (int64_t[]){-1}, x));
}

/// The table is its own gradient, so a step at the rate 1/4 takes a quarter off a row each time it is chosen.
static void train_once(int way, bool stays_on_device) {
    opreg_tensor table = matrix(HEIGHT), ids = managed(TENSOR(((int32_t[]){3, 1, 3}), OPREG_INT32, 3));
    opreg_tensor found = {0};
    opreg_sparse grad = {0};
    const int64_t downloads = opreg_context_counts(ctx)->downloads;
    assert_ok(call_by(way, "embedding", VALUES(DENSE(table), DENSE(ids)), VALUES(DENSE(found))));
    if (way < TAGGED_WAYS)
        assert_ok(call_by(way, "embedding_grad", VALUES(DENSE(ids), DENSE(found), opreg_value_int(HEIGHT)),
                          VALUES(SPARSE(grad))));
    else
        assert_ok(opreg_ops_embedding_grad(ctx, &ids, &found, HEIGHT, &grad));
    assert_ok(call_by(way, "sgd", VALUES(DENSE(table), SPARSE(grad), opreg_value_real(0.25)),
                      VALUES(DENSE(table))));
    ck_assert(!stays_on_device || opreg_context_counts(ctx)->downloads == downloads);
    flatten(&table);
    assert_items(&table, 1, 2, 2.25F, 3, 5, 6, 3.5F, 4);
    opreg_sparse_release(&grad);
    RELEASE(&table, &ids, &found);
}

/// Each run of a prepared call follows the ids as they are then.
static void train_twice_prepared(void) {
    int64_t chosen[] = {0, 0};
    opreg_tensor table = matrix(HEIGHT), slopes = matrix(2), ids = TENSOR(chosen, OPREG_INT64, 2);
    opreg_sparse grad = {0};
    assert_ok(opreg_ops_embedding_grad(ctx, &ids, &slopes, HEIGHT, &grad));
    opreg_prepared *calls[2];
    assert_ok(opreg_prepare(ctx, op_of("embedding_grad"),
                            VALUES(DENSE(ids), DENSE(slopes), opreg_value_int(HEIGHT)), VALUES(SPARSE(grad)),
                            &calls[0]));
    assert_ok(opreg_prepare(ctx, op_of("sgd"), VALUES(DENSE(table), SPARSE(grad), opreg_value_real(1)),
                            VALUES(DENSE(table)), &calls[1]));
    for (chosen[1] = 0; chosen[1] < 4; chosen[1] += 2)
        for (int i = 0; i < 2; i++)
            assert_ok(opreg_prepared_run(ctx, calls[i]));
    flatten(&table);
    assert_items(&table, -4, -6, 3, 4, 2, 2, 7, 8);
    for (int i = 0; i < 2; i++)
        opreg_prepared_destroy(calls[i]);
    opreg_sparse_release(&grad);
    RELEASE(&table, &slopes);
}

START_TEST(selected_rows_go_from_embedding_grad_through_sgd_by_every_way) {
    if (!go_to(_i))
        return;
    for (int way = 0; way < WAYS; way++)
        train_once(way, _i == ON_OPENCL);
    train_twice_prepared();
}

/// With streams the call succeeds, and the next wait fails, once.
static void assert_stray(int place, opreg_status status, const char *op, const char *words) {
    if (place == ON_OPENCL) {
        assert_ok(status);
        status = opreg_context_wait(ctx);
    }
    assert_fails(status, OPREG_INVALID_ARGUMENT, words);
    ck_assert_ptr_nonnull(strstr(opreg_last_error(), op));
    assert_ok(opreg_context_wait(ctx));
}

START_TEST(an_index_out_of_range_is_named_with_its_operation) {
    if (!go_to(_i))
        return;
    opreg_tensor x = matrix(HEIGHT), slopes = matrix(2), out = {0}, found = {0};
    const opreg_tensor far = TENSOR(((int64_t[]){1, INT64_C(1) << 40}), OPREG_INT64, 2);
    const opreg_tensor back = TENSOR(((int64_t[]){-1, 0}), OPREG_INT64, 2);
    assert_stray(_i, opreg_ops_take(ctx, &x, &far, 0, &out), "take",
                 "indices has the index 1099511627776, and takes only -4 to 3");
    assert_stray(_i, opreg_ops_embedding(ctx, &x, &back, &slopes), "embedding",
                 "ids has the index -1, and takes only 0 to 3");
    assert_ok(opreg_ops_take(ctx, &x, &back, 0, &found));
    assert_ok(opreg_context_wait(ctx));
    opreg_sparse grad = {0};
    const opreg_status status = opreg_ops_embedding_grad(ctx, &far, &found, HEIGHT, &grad);
    assert_stray(_i, status, "embedding_grad", "ids has the index 1099511627776, and takes only 0 to 3");
    opreg_sparse_release(&grad);
    RELEASE(&x, &slopes, &out, &found);
}

START_TEST(a_step_that_is_queued_behind_a_stray_id_fails_with_it) {
    if (!go_to(ON_OPENCL))
        return;
    opreg_tensor table = matrix(HEIGHT), slopes = matrix(1), view;
    const opreg_tensor ids = TENSOR(((int64_t[]){INT64_MIN}), OPREG_INT64, 1);
    opreg_sparse grad = {0};
    assert_ok(opreg_ops_embedding_grad(ctx, &ids, &slopes, HEIGHT, &grad));
    assert_stray(ON_OPENCL, opreg_ops_sgd(ctx, &table, &grad, opreg_scalar_real(1), &table), "embedding_grad",
                 "ids has the index -9223372036854775808");
    assert_fails(opreg_tensor_lock(ctx, &table, OPREG_HOST, OPREG_READ, &view), OPREG_INVALID_ARGUMENT,
                 "embedding_grad");
    opreg_sparse_release(&grad);
    RELEASE(&table, &slopes);
}

/// A plain float32 sum of these is thousands of steps out, and a search for each one's repeats would take
/// minutes.
START_TEST(very_many_repeats_add_accurately) {
    enum { REPEATS = 1 << 18 };
    if (!go_to(_i))
        return;
    static float tenths[REPEATS];
    static int64_t ones[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        tenths[i] = 0.1F;
        ones[i] = 1;
    }
    float sums[2] = {0};
    opreg_tensor table = TENSOR(sums, OPREG_FLOAT32, 2, 1), line = TENSOR(sums, OPREG_FLOAT32, 2);
    const opreg_tensor ids = TENSOR(ones, OPREG_INT64, REPEATS),
                       updates = TENSOR(tenths, OPREG_FLOAT32, REPEATS);
    const opreg_sparse grad = {"rows", 0, 0, {2, 1}, {TENSOR(tenths, OPREG_FLOAT32, REPEATS, 1), ids}};
    const float step = 1.0F / 512, wanted = 0.1F * REPEATS; // Of float32, at that size.
    assert_ok(opreg_ops_sgd(ctx, &table, &grad, opreg_scalar_real(-1), &table));
    ck_assert(sums[0] == 0);
    ck_assert_float_eq_tol(sums[1], wanted, 5 * step);
    if (_i == BY_COMPOSITES)
        return;
    sums[1] = 0;
    assert_ok(opreg_ops_scatter_add(ctx, &line, &ids, &updates, 0, &line));
    ck_assert_float_eq_tol(sums[1], wanted, 2 * step);
}

START_TEST(a_device_with_no_kernel_for_it_takes_rows_by_copying_them) {
    use_awkward();
    opreg_tensor x = matrix(HEIGHT), out = {0};
    const opreg_tensor indices = TENSOR(((int32_t[]){2, -1, 0}), OPREG_INT32, 3);
    assert_ok(opreg_ops_take(ctx, &x, &indices, 0, &out));
    ck_assert_int_eq(opreg_context_counts(ctx)->downloaded_bytes, 3 * sizeof(int32_t));
    flatten(&out);
    assert_items(&out, 5, 6, 7, 8, 1, 2);
    RELEASE(&x, &out);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, selected_rows_go_from_embedding_grad_through_sgd_by_every_way, 0, PLACES);
    tcase_add_loop_test(tests, an_index_out_of_range_is_named_with_its_operation, 0, PLACES);
    tcase_add_test(tests, a_step_that_is_queued_behind_a_stray_id_fails_with_it);
    tcase_add_loop_test(tests, very_many_repeats_add_accurately, 0, PLACES);
    tcase_add_test(tests, a_device_with_no_kernel_for_it_takes_rows_by_copying_them);
}
