// Kernels for every device, and the operations that they need.
#include "fixtures.h"

/// How many kernels are listed for the key.
static int listed(const char *op, const char *device, const char *provider) {
    opreg_list *kernels;
    int count = 0;
    assert_ok(opreg_list_kernels(registry, &kernels));
    for (int64_t i = 0; i < opreg_list_count(kernels); i++) {
        const opreg_kernel_info *kernel = opreg_list_item(kernels, i);
        count += strcmp(kernel->op, op) == 0 && strcmp(kernel->device, device) == 0 &&
                 strcmp(kernel->provider, provider) == 0;
    }
    opreg_list_destroy(kernels);
    return count;
}

START_TEST(a_device_that_loads_late_gets_the_composites_that_it_can_run) {
    use_awkward();
    ck_assert_int_eq(listed("concat", "awkward", "composite"),
                     OPREG_DTYPE_END - 1 - 2); // It has no 64-bit floats.
    ck_assert_int_eq(listed("softmax", "awkward", "composite"), 0);
    ck_assert_int_eq(listed("softmax", "cpu", "composite"), 4);
    ck_assert_int_eq(listed("concat", "driverless", "composite"), OPREG_DTYPE_END - 1);
    opreg_tensor x = ramp(2, 1), out = {0};
    assert_fails(opreg_ops_softmax(ctx, &x, -1, OPREG_NO_DTYPE, &out), OPREG_NO_KERNEL,
                 "the kernel of composite would serve, but lacks max, exp, sum, divide");
    assert_fails(opreg_context_set_device(ctx, "*"), OPREG_NOT_FOUND, "unknown device");
    RELEASE(&x);
}
END_TEST

START_TEST(rows_are_joined_without_leaving_the_device) {
    use_awkward();
    opreg_tensor pieces[] = {ramp(4, 1), ramp(2, 10)}, joined = {0};
    for (int i = 0; i < 2; i++)
        assert_ok(opreg_tensor_reshape(&pieces[i], 2, (int64_t[]){2, -1}, &pieces[i]));
    assert_ok(opreg_ops_concat(ctx, (opreg_tensor_list){pieces, 2}, 1, &joined));
    assert_transfers(2, 0);
    assert_ok(opreg_tensor_reshape(&joined, 1, (int64_t[]){6}, &joined));
    assert_items(&joined, 1, 2, 10, 3, 4, 11);
    RELEASE(&pieces[0], &pieces[1], &joined);
}
END_TEST

/// x1 + x2, which will do for a test.
static opreg_status multiply_somehow(opreg_context *context, const opreg_tensor *x1, const opreg_tensor *x2,
                                     opreg_tensor *out) {
    opreg_tensor stretched;
    OPREG_TRY(opreg_tensor_broadcast(x1, x2->rank, x2->shape, &stretched));
    opreg_status status = opreg_ops_add(context, &stretched, x2, out);
    opreg_tensor_release(&stretched);
    return status;
}

START_TEST(a_composite_comes_and_goes_with_its_primitives) {
    use_awkward();
    opreg_tensor x = ramp(2, 1), out = {0};
    opreg_kernel row =
        OPREG_KERNEL(multiply, "awkward", OPREG_FLOAT32, multiply_somehow, .needs = "scaled_sum");
    assert_ok(opreg_override(registry, "circle", &row, 1));
    assert_fails(opreg_ops_scaled_sum(ctx, &x, &x, opreg_scalar_int(10), &out), OPREG_NO_KERNEL,
                 "lacks multiply");
    row.needs = "add:f32";
    assert_fails(opreg_override(registry, "circle", &row, 1), OPREG_INVALID_ARGUMENT,
                 "its need of add names no dtype");
    row.needs = " add:float32 ";
    assert_ok(opreg_override(registry, "circle", &row, 1));
    assert_ok(opreg_ops_scaled_sum(ctx, &x, &x, opreg_scalar_int(10), &out));
    ck_assert_int_eq(opreg_context_counts(ctx)->downloads, 0);
    assert_items(&out, 12, 14);
    assert_ok(opreg_plugin_enable(registry, "circle", false));
    assert_fails(opreg_ops_scaled_sum(ctx, &x, &x, opreg_scalar_int(10), &out), OPREG_NO_KERNEL,
                 "lacks multiply");
    RELEASE(&x, &out);
}
END_TEST

static opreg_status never_runs(opreg_context *context, const opreg_sparse *a, const opreg_tensor *x,
                               const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta,
                               opreg_tensor *out) {
    (void)a, (void)x, (void)y, (void)alpha, (void)beta, (void)out;
    return opreg_fail(context, OPREG_FAILED, "this kernel is only there to be found");
}

static opreg_status never_fuses(opreg_context *context, const opreg_sparse *a, const opreg_tensor *x,
                                const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, bool root,
                                opreg_tensor *out) {
    (void)root;
    return never_runs(context, a, x, y, alpha, beta, out);
}

START_TEST(a_sparse_composite_has_only_the_formats_of_the_operations_that_it_needs) {
    assert_ok(opreg_plugin_enable(registry, "reference", false));
    assert_ok(opreg_plugin_enable(registry, "cpu", false));
    const opreg_op *op;
    opreg_list *kernels;
    opreg_kernel rows[] = {OPREG_KERNEL(spmv, "cpu", OPREG_FLOAT32, never_runs, .format = "ell  banded"),
                           OPREG_KERNELS(scaled_product_sum_norm, "cpu",
                                         OPREG_DTYPE_BIT(OPREG_FLOAT32) | OPREG_DTYPE_BIT(OPREG_FLOAT64),
                                         never_fuses, .format = "csr ell banded", .needs = "spmv")};
    assert_fails(opreg_override(registry, "some", rows, 2), OPREG_INVALID_ARGUMENT,
                 "cannot take the format ''");
    rows[0].format = "ell banded";
    assert_ok(opreg_override(registry, "some", rows, 2));
    assert_ok(opreg_op_find(registry, "scaled_product_sum_norm", &op));
    assert_ok(opreg_explain(ctx, op, OPREG_FLOAT32, "banded", &kernels));
    opreg_list_destroy(kernels);
    assert_fails(opreg_explain(ctx, op, OPREG_FLOAT32, "csr", &kernels), OPREG_NO_KERNEL,
                 "some would serve, but lacks spmv");
    ck_assert_ptr_null(strstr(opreg_last_error(), "takes float64"));
    ck_assert_ptr_nonnull(strstr(opreg_last_error(), "the formats banded, ell\n"));
}
END_TEST

static const char *chosen_for(const char *name) {
    const opreg_op *op;
    opreg_list *kernels;
    assert_ok(opreg_op_find(registry, name, &op));
    assert_ok(opreg_explain(ctx, op, OPREG_FLOAT32, NULL, &kernels));
    const char *provider = ((const opreg_kernel_info *)opreg_list_item(kernels, 0))->provider;
    opreg_list_destroy(kernels);
    return provider;
}

START_TEST(a_preference_for_a_composite_holds_on_its_device_alone) {
    use_awkward();
    assert_ok(opreg_prefer(registry, "split", "awkward", OPREG_NO_DTYPE, "composite"));
    ck_assert_str_eq(chosen_for("split"), "composite");
    assert_ok(opreg_context_set_device(ctx, "cpu"));
    ck_assert_str_eq(chosen_for("split"), "cpu");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_device_that_loads_late_gets_the_composites_that_it_can_run);
    tcase_add_test(tests, rows_are_joined_without_leaving_the_device);
    tcase_add_test(tests, a_composite_comes_and_goes_with_its_primitives);
    tcase_add_test(tests, a_sparse_composite_has_only_the_formats_of_the_operations_that_it_needs);
    tcase_add_test(tests, a_preference_for_a_composite_holds_on_its_device_alone);
}
