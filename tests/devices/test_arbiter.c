// Managed tensors: what moves when, locks, and views.
#include "fixtures.h"

START_TEST(ten_operations_cost_one_upload_and_one_download) {
    use_awkward();
    opreg_tensor x = ramp(3, 1), total = sum_on(ctx, &x, &x);
    for (int i = 1; i < 10; i++) {
        opreg_tensor next = sum_on(ctx, &total, &x);
        opreg_tensor_release(&total);
        total = next;
    }
    ck_assert(total.device == OPREG_MANAGED && !total.memory);
    assert_transfers(1, 0);
    ck_assert_int_eq(control("none").queued, 10);
    assert_items(&total, 11, 22, 33);
    assert_items(&x, 1, 2, 3);
    assert_transfers(1, 1);
    ck_assert_int_eq(opreg_context_counts(ctx)->uploaded_bytes, 12);
    ck_assert_int_eq(opreg_context_counts(ctx)->downloaded_bytes, 12);
    ck_assert_int_eq(opreg_context_counts(ctx)->allocations, 3);
    RELEASE(&x, &total);
}
END_TEST

START_TEST(a_write_on_the_host_makes_the_devices_copy_stale) {
    use_awkward();
    opreg_tensor x = ramp(2, 1), before = sum_on(ctx, &x, &x), view;
    assert_ok(opreg_tensor_lock(ctx, &x, OPREG_HOST, OPREG_READ_WRITE, &view));
    *(float *)opreg_tensor_data(&view) = 10;
    opreg_tensor_unlock(&view);
    opreg_tensor after = sum_on(ctx, &x, &x);
    assert_transfers(2, 0);
    assert_items(&before, 2, 4);
    assert_items(&after, 20, 4);
    RELEASE(&x, &before, &after);
}
END_TEST

START_TEST(a_whole_output_is_not_uploaded_and_a_part_of_one_is) {
    use_awkward();
    opreg_tensor x = ramp(2, 1), whole = ramp(2, 0), larger = ramp(4, 10), part = slice_of(&larger, 1, 3, 1);
    assert_ok(opreg_ops_add(ctx, &x, &x, &whole));
    assert_transfers(1, 0);
    assert_ok(opreg_ops_add(ctx, &x, &x, &part));
    assert_transfers(2, 0);
    opreg_tensor view; // Writing a part on the host needs the rest.
    assert_ok(opreg_tensor_lock(ctx, &part, OPREG_HOST, OPREG_WRITE, &view));
    opreg_tensor_unlock(&view);
    assert_transfers(2, 1);
    assert_items(&larger, 10, 2, 4, 13);
    assert_ok(opreg_tensor_lock(ctx, &whole, OPREG_HOST, OPREG_WRITE, &view));
    opreg_tensor_unlock(&view);
    assert_transfers(2, 1);
    RELEASE(&x, &whole, &larger, &part);
}
END_TEST

START_TEST(a_conflict_is_busy_and_leaves_nothing_locked) {
    use_awkward();
    opreg_tensor x = ramp(2, 1), out = ramp(2, 0), reading, second, writing;
    assert_ok(opreg_tensor_lock(ctx, &out, OPREG_HOST, OPREG_READ, &reading));
    assert_ok(opreg_tensor_lock(ctx, &out, ctx->device, OPREG_READ, &second));
    ck_assert((reading.flags & OPREG_READ_ONLY) && second.device == ctx->device);
    assert_fails(opreg_ops_add(ctx, &x, &x, &out), OPREG_BUSY, "add: out: it is locked for reading");
    opreg_tensor_unlock(&second);
    assert_fails(opreg_tensor_lock(ctx, &out, OPREG_HOST, OPREG_WRITE, &writing), OPREG_BUSY, "for reading");
    opreg_tensor_unlock(&reading);
    assert_ok(opreg_tensor_lock(ctx, &x, OPREG_HOST, OPREG_READ_WRITE, &writing));
    assert_fails(opreg_ops_add(ctx, &x, &x, &out), OPREG_BUSY, "add: x1: it is locked for writing");
    opreg_tensor_unlock(&writing);
    assert_ok(opreg_ops_add(ctx, &x, &x, &out));
    assert_items(&out, 2, 4);
    RELEASE(&x, &out);
}
END_TEST

START_TEST(views_of_one_storage_may_overlap_or_be_strided) {
    use_awkward();
    if (_i == 1)
        assert_ok(opreg_context_set_device(ctx, "cpu"));
    opreg_tensor x = ramp(5, 1), head = slice_of(&x, 0, 4, 1), tail = slice_of(&x, 1, 5, 1);
    assert_ok(opreg_ops_add(ctx, &x, &x, &x));
    assert_items(&x, 2, 4, 6, 8, 10);
    assert_ok(opreg_ops_add(ctx, &head, &head, &tail));
    assert_items(&x, 2, 4, 8, 12, 16);
    opreg_tensor back = slice_of(&x, 4, INT64_MIN, -4), odd = slice_of(&x, 1, 5, 2);
    assert_ok(opreg_ops_add(ctx, &back, &back, &odd));
    assert_items(&x, 2, 32, 8, 4, 16);
    odd.strides[0] = 0;
    assert_fails(opreg_ops_add(ctx, &back, &back, &odd), OPREG_INVALID_ARGUMENT, "share memory");
    RELEASE(&x, &head, &tail, &back, &odd);
}
END_TEST

START_TEST(a_tensor_follows_its_calls_among_the_host_and_two_devices) {
    use_awkward();
    opreg_context *second = context_on("awkward:1"), *host = context_on("cpu");
    opreg_tensor x = ramp(2, 1);
    for (int round = 0; round < 2;
         round++) { // The host must not recall its first call, and skip the arbiter.
        assert_ok(opreg_ops_add(ctx, &x, &x, &x));
        assert_ok(opreg_ops_add(second, &x, &x, &x));
        assert_ok(opreg_ops_add(host, &x, &x, &x));
    }
    opreg_tensor plain = sum_on(host, &x, &x);
    ck_assert(plain.device == OPREG_HOST && *(float *)opreg_tensor_data(&plain) == 128);
    assert_items(&x, 64, 128);
    ck_assert_int_eq(opreg_context_counts(second)->downloads, 2);
    ck_assert_int_eq(opreg_context_counts(host)->downloads, 2);
    RELEASE(&x, &plain);
    opreg_context_destroy(second);
    opreg_context_destroy(host);
}
END_TEST

START_TEST(host_tensors_move_on_every_call_since_they_can_change) {
    use_awkward();
    float data[] = {1, 2, 3, 4}, sums[] = {0, -1, 0};
    opreg_tensor x = TENSOR(data, OPREG_FLOAT32, 2), out = TENSOR(sums, OPREG_FLOAT32, 2), y = x;
    y.strides[0] = out.strides[0] = 2;
    assert_ok(opreg_ops_add(ctx, &x, &y, &out));
    ck_assert(sums[0] == 2 && sums[1] == -1 && sums[2] == 5);
    data[0] = 10;
    assert_ok(opreg_ops_subtract(ctx, &x, &y, &out));
    ck_assert(sums[0] == 0 && sums[1] == -1 && sums[2] == -1);
    assert_transfers(4, 2);
}
END_TEST

START_TEST(a_prepared_call_uploads_a_constant_once_until_it_is_rebound) {
    use_awkward();
    float weights[] = {1, 2, 2}, others[] = {5, 6, 6};
    opreg_tensor w = TENSOR(weights, OPREG_FLOAT32, 2), x = ramp(2, 10);
    w.flags = OPREG_CONSTANT;
    w.strides[0] = 1 + _i;
    const opreg_op *add;
    opreg_prepared *call;
    opreg_value out;
    assert_ok(opreg_op_find(registry, "add", &add));
    assert_ok(
        opreg_prepare(ctx, add, VALUES(opreg_value_tensor(&w), opreg_value_tensor(&x)), NULL, 0, &call));
    for (int i = 0; i < 3; i++)
        assert_ok(opreg_prepared_run(ctx, call));
    assert_transfers(2, 0);
    assert_ok(opreg_prepared_output(call, 0, &out));
    assert_items((const opreg_tensor *)out.as.pointer, 11, 13);
    w.memory = others;
    assert_ok(opreg_prepared_bind(call, 0, (opreg_value[]){opreg_value_tensor(&w)}));
    assert_ok(opreg_prepared_run(ctx, call));
    assert_items((const opreg_tensor *)out.as.pointer, 15, 17);
    assert_transfers(3, 2);
    opreg_context *host = context_on("cpu");
    assert_fails(opreg_prepared_run(host, call), OPREG_INVALID_ARGUMENT, "prepared on another device");
    opreg_context_destroy(host);
    opreg_prepared_destroy(call);
    RELEASE(&x);
}
END_TEST

START_TEST(manage_copies_unless_the_tensor_is_constant) {
    use_awkward();
    float data[] = {1, 2, 3};
    opreg_tensor host = TENSOR(data, OPREG_FLOAT32, 3), back = slice_of(&host, 2, INT64_MIN, -1), copy, view;
    assert_ok(opreg_tensor_manage(&back, &copy));
    back.flags = OPREG_CONSTANT;
    opreg_tensor borrowed;
    assert_ok(opreg_tensor_manage(&back, &borrowed));
    assert_ok(opreg_tensor_lock(ctx, &borrowed, OPREG_HOST, OPREG_READ, &view));
    ck_assert_ptr_eq(opreg_tensor_data(&view), &data[2]);
    opreg_tensor_unlock(&view);
    assert_fails(opreg_ops_add(ctx, &copy, &copy, &borrowed), OPREG_INVALID_ARGUMENT, "read-only");
    opreg_tensor sum = sum_on(ctx, &copy, &borrowed);
    assert_ok(opreg_tensor_unmanage(ctx, &sum));
    const float *sums = opreg_tensor_data(&sum);
    ck_assert(sum.device == OPREG_HOST && sums[0] == 6 && sums[2] == 2);
    RELEASE(&borrowed, &sum);
    data[2] = 9;
    assert_items(&copy, 3, 2, 1);
    RELEASE(&copy);
}
END_TEST

START_TEST(lists_sparse_inputs_and_sizes_that_depend_on_data_stay_on_the_device) {
    use_awkward();
    opreg_tensor x = ramp(3, -1), found = {0}, product = {0};
    opreg_tensor_list pieces = {0};
    assert_ok(opreg_ops_split(ctx, &x, (opreg_int_array){(int64_t[]){1, 0, 2}, 3, NULL}, 0, &pieces));
    assert_ok(opreg_ops_nonzero(ctx, &x, &found));
    opreg_tensor parts[] = {TENSOR(((float[]){2, 3}), OPREG_FLOAT32, 2),
                            TENSOR(((int32_t[]){0, 2}), OPREG_INT32, 2),
                            TENSOR(((int32_t[]){0, 1, 2}), OPREG_INT32, 3)};
    opreg_sparse a = {.format = "csr", .shape = {2, 3}};
    for (int i = 0; i < 3; i++)
        assert_ok(opreg_tensor_manage(&parts[i], &a.parts[i]));
    for (int i = 0; i < 2; i++)
        assert_ok(opreg_ops_spmv(ctx, &a, &x, NULL, opreg_scalar_int(1), opreg_scalar_int(0), &product));
    assert_transfers(4, 0);
    assert_items(&pieces.items[0], -1);
    assert_items(&pieces.items[2], 0, 1);
    assert_items(&product, -2, 3);
    assert_ok(opreg_tensor_unmanage(ctx, &found));
    ck_assert(found.shape[0] == 2 && ((int64_t *)opreg_tensor_data(&found))[1] == 2);
    a.shape[1] = 2;
    assert_fails(opreg_sparse_validate(&a), OPREG_INVALID_ARGUMENT, "columns");
    opreg_sparse_release(&a);
    opreg_tensor_list_release(&pieces);
    RELEASE(&x, &found, &product);
}
END_TEST

START_TEST(what_needs_host_memory_says_so) {
    use_awkward();
    opreg_tensor x = ramp(2, 1), view, out = {0}, host = TENSOR(((float[]){1, 2}), OPREG_FLOAT32, 2);
    struct DLManagedTensorVersioned *exported;
    const opreg_status invalid = OPREG_INVALID_ARGUMENT;
    assert_fails(opreg_dlpack_export(&x, &exported), invalid, "it is managed; lock it on the host");
    assert_ok(opreg_tensor_lock(ctx, &x, OPREG_HOST, OPREG_READ, &view));
    assert_fails(opreg_dlpack_export(&view, &exported), invalid, "it would outlive the lock");
    opreg_tensor_unlock(&view);
    assert_fails(opreg_tensor_manage(&x, &view), invalid, "it is managed");
    assert_fails(opreg_tensor_lock(ctx, &host, OPREG_HOST, OPREG_READ, &view), invalid, "it is not managed");
    assert_fails(opreg_tensor_lock(ctx, &x, OPREG_HOST, 0, &view), invalid, "0 is none of OPREG_READ");
    assert_fails(opreg_tensor_lock(NULL, &x, ctx->device, OPREG_READ, &view), invalid,
                 "neither the host nor");
    host.device = OPREG_MANAGED;
    assert_fails(opreg_ops_add(ctx, &x, &host, &out), invalid, "x2: it is marked as managed");
    opreg_tensor beyond = x;
    beyond.offset = _i ? -4 : 4;
    assert_fails(opreg_ops_add(ctx, &x, &beyond, &out), invalid, "outside the 8 bytes of its storage");
    RELEASE(&x);
}
END_TEST

START_TEST(a_tensor_on_a_device_outlives_its_registry) {
    use_awkward();
    opreg_tensor x = ramp(2, 1), sum = sum_on(ctx, &x, &x);
    opreg_context_destroy(ctx);
    opreg_registry_destroy(registry);
    ctx = NULL;
    registry = NULL;
    assert_items(&sum, 2, 4);
    RELEASE(&x, &sum);
    assert_ok(opreg_registry_create(NULL, &registry));
    assert_ok(opreg_plugin_load(registry, TEST_PLUGIN("awkward")));
    ck_assert_int_eq(control("none").allocations, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, ten_operations_cost_one_upload_and_one_download);
    tcase_add_test(tests, a_write_on_the_host_makes_the_devices_copy_stale);
    tcase_add_test(tests, a_whole_output_is_not_uploaded_and_a_part_of_one_is);
    tcase_add_test(tests, a_conflict_is_busy_and_leaves_nothing_locked);
    tcase_add_loop_test(tests, views_of_one_storage_may_overlap_or_be_strided, 0, 2);
    tcase_add_test(tests, a_tensor_follows_its_calls_among_the_host_and_two_devices);
    tcase_add_test(tests, host_tensors_move_on_every_call_since_they_can_change);
    tcase_add_loop_test(tests, a_prepared_call_uploads_a_constant_once_until_it_is_rebound, 0, 2);
    tcase_add_test(tests, manage_copies_unless_the_tensor_is_constant);
    tcase_add_test(tests, lists_sparse_inputs_and_sizes_that_depend_on_data_stay_on_the_device);
    tcase_add_loop_test(tests, what_needs_host_memory_says_so, 0, 2);
    tcase_add_test(tests, a_tensor_on_a_device_outlives_its_registry);
}
