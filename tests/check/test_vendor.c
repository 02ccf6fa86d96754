// check on a vendor's operations: every sparse format, sparse outputs, and the rarer kinds of attribute.
#include "broken_vendor.h"

#include "support/testing.h"
#include "tools/check/verdict.h"
#include "tools/formats/matrix.h"

#include <opreg/kit/element.h>

/// The kernels of the provider "tried" have this fault; those of "yardstick" have none.
static const char *fault = "";

static bool is_tried(const opreg_context *context) {
    return opreg_user_data(context) != NULL;
}

static bool has_fault(const opreg_context *context, const char *name) {
    return is_tried(context) && strcmp(fault, name) == 0;
}

/// The kernel on trial writes the entries backwards, and each as two halves.
static opreg_status write_coo(opreg_context *context, const opr_matrix *matrix, opreg_dtype index_dtype,
                              opreg_sparse *out) {
    int64_t pieces = is_tried(context) ? 2 : 1, count = matrix->entries.count * pieces;
    for (int32_t part = 0; part <= OPREG_COO_ROWS; part++)
        OPREG_TRY(
            opreg_allocate_output(context, part ? index_dtype : OPREG_FLOAT64, 1, &count, &out->parts[part]));
    for (int64_t i = 0; i < count; i++) {
        const opr_entry entry = opr_matrix_entry(matrix, (is_tried(context) ? count - 1 - i : i) / pieces);
        double value = entry.value.parts[0], half = value / 2;
        if (pieces == 2 && value - value == 0)
            value = i % 2 ? half : value - half;
        opreg_tensor_set(&out->parts[OPREG_COO_VALUES], i, opreg_scalar_real(value));
        opreg_tensor_set(&out->parts[OPREG_COO_ROWS], i, opreg_scalar_int(entry.row));
        opreg_tensor_set(&out->parts[OPREG_COO_COLUMNS], i,
                         opreg_scalar_int(has_fault(context, "column") && i == 0 ? 0 : entry.column));
    }
    return OPREG_OK;
}

static opreg_status to_coo(opreg_context *context, const opreg_sparse *a, opreg_sparse *out) {
    opr_matrix matrix = {0};
    opr_problem problem;
    opreg_status status = opr_matrix_of_sparse(a, &matrix, &problem)
                              ? write_coo(context, &matrix, a->parts[1].dtype, out)
                              : opreg_fail(context, OPREG_FAILED, "%s", problem.text);
    opr_matrix_free(&matrix);
    return status;
}

static opreg_status mix(opreg_context *context, const opreg_tensor *x, const opreg_tensor *bias,
                        int64_t count, float gain, const char *mode, opreg_layout order,
                        opreg_float64_list weights, const opreg_bool_list *flags, opreg_tensor *out) {
    bool wrong = (has_fault(context, "count") && count > 10) || (has_fault(context, "gain") && gain != 1) ||
                 (has_fault(context, "mode") && strcmp(mode, "far") == 0) ||
                 (has_fault(context, "order") && order == OPREG_NHWC) ||
                 (has_fault(context, "weights") && weights.count != 2) ||
                 (has_fault(context, "no flags") && !flags) ||
                 (has_fault(context, "flags") && flags && flags->count > 0 && flags->items[0]) ||
                 (has_fault(context, "default bias") && bias->rank < x->rank && bias->rank == 0 &&
                  opreg_tensor_get(bias, 0).real == 0);
    for (int64_t i = 0; i < opreg_tensor_count(out); i++)
        opreg_tensor_set(out, i, opreg_scalar_int(count + wrong));
    return OPREG_OK;
}

static opreg_status head(opreg_context *context, const opreg_tensor *x, int64_t n, double scale,
                         opreg_tensor *out) {
    ck_assert(scale == 0.5);
    for (int64_t i = 0; i < n; i++) {
        if (opreg_tensor_get(x, i).real < 0 && !has_fault(context, "lenient"))
            return opreg_fail(context, OPREG_INVALID_ARGUMENT, "x is negative");
        opreg_tensor_set(out, i, opreg_tensor_get(x, i));
    }
    return OPREG_OK;
}

static const char *const formats[] = {"csr", "coo", "ell", "hybrid", "banded", "rows"};

static void provide(const char *provider, void *user) {
    opreg_kernel kernels[2 + OPREG_COUNT(formats)] = {
        OPREG_KERNEL(acme_mix, "cpu", OPREG_FLOAT64, mix, .user = user),
        OPREG_KERNEL(acme_head, "cpu", OPREG_FLOAT64, head, .user = user),
    };
    for (int64_t i = 0; i < OPREG_COUNT(formats); i++)
        kernels[2 + i] = (opreg_kernel)OPREG_KERNEL(acme_to_coo, "cpu", OPREG_FLOAT64, to_coo,
                                                    .format = formats[i], .user = user);
    assert_ok(opreg_override(registry, provider, kernels, OPREG_COUNT(kernels)));
}

static check_verdict verdict_on(const char *op, const char *format, const char *chosen_fault) {
    fault = chosen_fault;
    assert_ok(opreg_plugin_load(registry, TEST_PLUGIN("broken_vendor")));
    provide("yardstick", NULL);
    provide("tried", &fault);
    opreg_context *yardstick;
    assert_ok(opreg_context_create(registry, &yardstick));
    // All but the long and large cases, for the sake of time.
    check_plan plan = {.yardstick = "yardstick", .cases = "[!l]*", .effort = EFFORT_USUAL, .timeout = 100};
    opreg_kernel_info kernel = {.op = op, .dtype = OPREG_FLOAT64, .format = format, .provider = "tried"};
    check_verdict verdict;
    assert_ok(check_kernel(&plan, ctx, yardstick, &kernel, &verdict));
    opreg_context_destroy(yardstick);
    return verdict;
}

static void assert_passes(const check_verdict *verdict) {
    ck_assert_msg(verdict->failed == 0, "%s: %s; %s", verdict->failures[0].name,
                  verdict->failures[0].finding.detail.text, verdict->failures[0].finding.call.text);
    ck_assert_int_gt(verdict->passed, 10);
}

START_TEST(a_sparse_output_may_order_and_repeat_its_entries_freely) {
    check_verdict verdict = verdict_on("acme.to_coo", formats[_i], "");
    assert_passes(&verdict);
    ck_assert_msg(verdict.refused == 0, "a matrix was malformed: %s", verdict.refusal.text);
}
END_TEST

START_TEST(a_misplaced_entry_of_a_sparse_output_is_caught) {
    check_verdict verdict = verdict_on("acme.to_coo", formats[_i], "column");
    ck_assert_int_gt(verdict.failed, 0);
    ck_assert_int_eq(verdict.failures[0].finding.fault, FAULT_VALUE);
    ck_assert_ptr_nonnull(strstr(verdict.failures[0].finding.detail.text, ", 0] is "));
}
END_TEST

START_TEST(attributes_of_every_kind_are_drawn_valid) {
    check_verdict verdict = verdict_on("acme.mix", "dense", "");
    assert_passes(&verdict);
    ck_assert_int_eq(verdict.refused, 0);
}
END_TEST

static const char *const attribute_faults[] = {"count",   "gain",     "mode",  "order",
                                               "weights", "no flags", "flags", "default bias"};

START_TEST(a_fault_behind_one_value_of_an_attribute_is_caught) {
    check_verdict verdict = verdict_on("acme.mix", "dense", attribute_faults[_i]);
    ck_assert_msg(verdict.failed > 0, "%s was missed", attribute_faults[_i]);
    ck_assert_int_eq(verdict.failures[0].finding.fault, FAULT_VALUE);
}
END_TEST

START_TEST(values_that_both_kernels_refuse_are_counted_apart) {
    check_verdict verdict = verdict_on("acme.head", "dense", "");
    assert_passes(&verdict);
    ck_assert_int_gt(verdict.refused, 0);
}
END_TEST

START_TEST(a_kernel_that_accepts_what_the_yardstick_refuses_fails) {
    check_verdict verdict = verdict_on("acme.head", "dense", "lenient");
    ck_assert_int_gt(verdict.failed, 0);
    ck_assert_int_eq(verdict.failures[0].finding.fault, FAULT_ACCEPTED);
    ck_assert_ptr_nonnull(strstr(verdict.failures[0].finding.detail.text, "x is negative"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_sparse_output_may_order_and_repeat_its_entries_freely, 0,
                        OPREG_COUNT(formats));
    tcase_add_loop_test(tests, a_misplaced_entry_of_a_sparse_output_is_caught, 0, OPREG_COUNT(formats));
    tcase_add_test(tests, attributes_of_every_kind_are_drawn_valid);
    tcase_add_loop_test(tests, a_fault_behind_one_value_of_an_attribute_is_caught, 0,
                        OPREG_COUNT(attribute_faults));
    tcase_add_test(tests, values_that_both_kernels_refuse_are_counted_apart);
    tcase_add_test(tests, a_kernel_that_accepts_what_the_yardstick_refuses_fails);
}
