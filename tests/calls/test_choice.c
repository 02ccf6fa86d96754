// Which kernel a call reaches: `accepts` hooks, pins, explanations, and calls that kernels make.
#include "support/describe.h"
#include "ways.h"

/// The first letters of the providers whose kernels ran, in order.
static char ran[16];

static void note(const opreg_context *context) {
    strncat(ran, opreg_user_data(context), 1);
}

static opreg_status only_notes(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    (void)x, (void)out;
    note(context);
    return OPREG_OK;
}

static opreg_status takes_even_counts(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    (void)context, (void)out;
    return opreg_tensor_count(x) % 2 == 0 ? OPREG_OK : OPREG_DECLINED;
}

static opreg_status takes_flat_calls(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    (void)x, (void)out;
    return context->flat > 0 ? OPREG_OK : OPREG_DECLINED;
}

/// Overrides float32 exp. Of several overrides, the first by name is tried first.
static void provide(const char *name, opreg_prototype_exp *function, opreg_prototype_exp *accepts) {
    const opreg_kernel kernel = OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, function, .flags = OPREG_STRIDED,
                                             .accepts = OPREG_HOOK(exp, accepts), .user = (void *)name);
    assert_ok(opreg_override(registry, name, &kernel, 1));
}

static void provide_three(void) {
    provide("last", only_notes, NULL);
    provide("flat", only_notes, takes_flat_calls);
    provide("even", only_notes, takes_even_counts);
}

static float inputs[8], results[4];

static const opreg_kernel_info *info_at(const opreg_list *list, int64_t index) {
    const opreg_kernel_info *info = opreg_list_item(list, index);
    ck_assert_ptr_nonnull(info);
    return info;
}

START_TEST(the_first_kernel_that_accepts_runs_as_explained) {
    static const struct {
        int64_t count, stride, place;
        const char *provider;
    } cases[] = {{4, 1, 0, "even"}, {4, 2, 0, "even"}, {3, 1, 1, "flat"}, {3, 2, 2, "last"}};
    provide_three();
    for (int i = 0; i < OPREG_COUNT(cases); i++) {
        opreg_tensor x = TENSOR(inputs, OPREG_FLOAT32, cases[i].count),
                     out = TENSOR(results, OPREG_FLOAT32, cases[i].count);
        x.strides[0] = cases[i].stride;
        ran[0] = '\0';
        assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(out))));
        ck_assert(ran[0] == cases[i].provider[0] && !ran[1]);
        opreg_list *list;
        x.memory = NULL;
        assert_ok(opreg_explain_call(ctx, op_of("exp"), VALUES(DENSE(x)), NULL, 0, &list));
        ck_assert_int_eq(opreg_list_count(list), 5);
        ck_assert_str_eq(info_at(list, cases[i].place)->provider, cases[i].provider);
        for (int64_t place = 0; place < 5; place++) {
            ck_assert_int_eq(info_at(list, place)->chosen, place == cases[i].place);
            ck_assert_int_eq(strstr(info_at(list, place)->reason, "declines") != NULL,
                             place < cases[i].place);
        }
        opreg_list_destroy(list);
        ck_assert_int_eq(ran[1], '\0');
    }
}
END_TEST

START_TEST(a_key_is_explained_in_the_order_that_calls_try) {
    provide("even", only_notes, takes_even_counts);
    opreg_list *list;
    assert_ok(opreg_explain(ctx, op_of("exp"), OPREG_FLOAT32, NULL, &list));
    ck_assert(info_at(list, 0)->chosen && info_at(list, 0)->conditional);
    ck_assert_str_eq(info_at(list, 1)->provider, "cpu");
    ck_assert_str_eq(info_at(list, 1)->reason, "tried where those above decline");
    ck_assert_str_eq(info_at(list, 2)->provider, "reference");
    opreg_list_destroy(list);
    assert_fails(opreg_explain(ctx, op_of("exp"), OPREG_INT8, NULL, &list), OPREG_NO_KERNEL,
                 "no kernel for exp on cpu with int8");
    ck_assert_ptr_null(list);
    assert_fails(opreg_explain(ctx, op_of("exp"), OPREG_FLOAT32, "csr", &list), OPREG_NO_KERNEL,
                 "has no sparse input");
    assert_fails(opreg_explain(ctx, op_of("exp"), 77, NULL, &list), OPREG_WRONG_TYPE,
                 "77 is not the number of a dtype");
}
END_TEST

START_TEST(a_pin_holds_for_calls_and_explanations_until_it_is_lifted) {
    provide("first", only_notes, NULL);
    provide("second", only_notes, NULL);
    opreg_tensor x = TENSOR(inputs, OPREG_FLOAT32, 3), out = TENSOR(results, OPREG_FLOAT32, 3);
    assert_ok(opreg_context_pin(ctx, "second"));
    assert_fails(opreg_context_pin(ctx, "frist"), OPREG_NOT_FOUND, "first");
    assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(out))));
    opreg_list *list;
    assert_ok(opreg_explain(ctx, op_of("exp"), OPREG_FLOAT32, NULL, &list));
    ck_assert_str_eq(info_at(list, 0)->reason, "another provider is pinned");
    ck_assert(info_at(list, 1)->chosen && strcmp(info_at(list, 1)->provider, "second") == 0);
    opreg_list_destroy(list);
    assert_ok(opreg_context_pin(ctx, NULL));
    assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(out))));
    ck_assert_str_eq(ran, "sf");
}
END_TEST

START_TEST(a_pinned_provider_that_cannot_serve_is_an_error_that_names_who_can) {
    provide("even", only_notes, takes_even_counts);
    opreg_tensor x = TENSOR(inputs, OPREG_FLOAT32, 3), out = TENSOR(results, OPREG_FLOAT32, 3);
    assert_ok(opreg_context_pin(ctx, "even"));
    assert_refused(
        OPREG_NO_KERNEL,
        "no kernel for copy on cpu with float32 from even\n  the key is held by cpu, composite, reference",
        "copy", VALUES(DENSE(x)), VALUES(DENSE(out)));
    const char *words = "accepts these arguments\n  declined by even\n  called with x: float32[3]";
    assert_refused(OPREG_DECLINED, words, "exp", VALUES(DENSE(x)), VALUES(DENSE(out)));
    opreg_list *list;
    assert_fails(opreg_explain_call(ctx, op_of("exp"), VALUES(DENSE(x)), NULL, 0, &list), OPREG_DECLINED,
                 words);
}
END_TEST

static opreg_status declines_late(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    (void)x, (void)out;
    note(context);
    return OPREG_DECLINED;
}

START_TEST(once_a_kernel_starts_no_other_is_tried) {
    provide("first", declines_late, NULL);
    provide("second", only_notes, NULL);
    opreg_tensor x = TENSOR(inputs, OPREG_FLOAT32, 3), out = TENSOR(results, OPREG_FLOAT32, 3);
    assert_refused(OPREG_FAILED, "in the kernel of first", "exp", VALUES(DENSE(x)), VALUES(DENSE(out)));
    ck_assert_str_eq(ran, "ffffff");
}
END_TEST

START_TEST(no_kernel_runs_for_an_empty_output) {
    provide("first", only_notes, NULL);
    opreg_tensor x = TENSOR(NULL, OPREG_FLOAT32, 2, 0), out = {0};
    assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(out))));
    assert_tensor(out, "float32[2, 0]{}");
    assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(out))));
    ck_assert_str_eq(ran, "");
    opreg_tensor_release(&out);
}
END_TEST

static opreg_status wraps(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    int64_t flat = context->flat;
    note(context);
    OPREG_TRY(opreg_ops_exp(context, x, out));
    note(context);
    return context->flat == flat ? OPREG_OK : opreg_fail(context, OPREG_FAILED, "flat has changed");
}

START_TEST(a_kernels_call_of_its_own_operation_reaches_the_next_in_line) {
    provide("a", wraps, NULL);
    provide("b", wraps, NULL);
    opreg_tensor x = TENSOR(inputs, OPREG_FLOAT32, 2), out = TENSOR(results, OPREG_FLOAT32, 2);
    assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(out))));
    assert_tensor(out, "float32[2]{1,1}");
    ck_assert_str_eq(ran, "abba");
    // The pin is for the outer call alone.
    assert_ok(opreg_context_pin(ctx, "b"));
    assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(out))));
    ck_assert_str_eq(ran + 4, "baab");
}
END_TEST

START_TEST(a_nested_failure_shows_both_calls) {
    provide("a", wraps, NULL);
    assert_ok(opreg_plugin_enable(registry, "cpu", false));
    assert_ok(opreg_plugin_enable(registry, "reference", false));
    opreg_tensor x = TENSOR(inputs, OPREG_FLOAT32, 2), out = TENSOR(results, OPREG_FLOAT32, 2);
    assert_refused(OPREG_NO_KERNEL,
                   "exp: no kernel for exp on cpu with float32\n  a kernel is not entered again", "exp",
                   VALUES(DENSE(x)), VALUES(DENSE(out)));
    ck_assert_ptr_nonnull(strstr(opreg_last_error(), "in the kernel of a,"));
}
END_TEST

/// x / 2 + x * x, by way of a blank temporary, a failure that it gets over, and a prepared call of its own.
static opreg_status composes(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    float *half = opreg_scratch(context, 1, sizeof *half);
    if (!half)
        return OPREG_OUT_OF_MEMORY;
    *half = 0.5F;
    opreg_tensor square = {0}, factor = TENSOR(half, OPREG_FLOAT32, 1);
    opreg_prepared *sum = NULL;
    ck_assert_int_eq(opreg_ops_softmax(context, x, 7, OPREG_NO_DTYPE, out), OPREG_INVALID_ARGUMENT);
    assert_ok(opreg_ops_multiply(context, x, x, &square));
    assert_ok(
        opreg_prepare(context, op_of("add"), VALUES(DENSE(square), DENSE(*out)), VALUES(DENSE(*out)), &sum));
    context->host->release(&square);
    assert_ok(opreg_ops_multiply(context, x, &factor, out));
    opreg_status status = opreg_prepared_run(context, sum);
    opreg_prepared_destroy(sum);
    return status;
}

START_TEST(a_kernel_may_be_built_of_other_calls) {
    provide("built", composes, NULL);
    opreg_tensor x = TENSOR(((float[]){1, 4}), OPREG_FLOAT32, 2);
    assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(x))));
    assert_tensor(x, "float32[2]{1.5,18}");
}
END_TEST

static opreg_status negates_slots(opreg_context *context, const opreg_arg *args) {
    (void)context;
    const float *x = opreg_tensor_data(args[0].pointer);
    float *out = opreg_tensor_data(args[1].pointer);
    for (int64_t i = 0; i < opreg_tensor_count(args[1].pointer); i++)
        out[i] = -x[i];
    return OPREG_OK;
}

static opreg_status takes_one_in_slots(opreg_context *context, const opreg_arg *args) {
    (void)context;
    return opreg_tensor_count(args[0].pointer) == 1 ? OPREG_OK : OPREG_DECLINED;
}

START_TEST(a_kernel_and_its_hook_may_take_slots) {
    opreg_kernel kernel = OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, only_notes, .flags = OPREG_SLOTS);
    kernel.function = (opreg_function)negates_slots;
    assert_ok(opreg_override(registry, "slots", &kernel, 1));
    opreg_tensor x = TENSOR(((float[]){1, 4}), OPREG_FLOAT32, 2), y = TENSOR(results, OPREG_FLOAT32, 2);
    for (int repeat = 0; repeat < 2; repeat++) {
        results[0] = 0;
        assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(y))));
        assert_tensor(y, "float32[2]{-1,-4}");
    }
    kernel.accepts = (opreg_function)takes_one_in_slots;
    assert_ok(opreg_override(registry, "slots", &kernel, 1));
    x = TENSOR(((float[]){0, 0}), OPREG_FLOAT32, 2);
    assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(y))));
    assert_tensor(y, "float32[2]{1,1}");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_first_kernel_that_accepts_runs_as_explained, 0, WAYS);
    tcase_add_test(tests, a_key_is_explained_in_the_order_that_calls_try);
    tcase_add_loop_test(tests, a_pin_holds_for_calls_and_explanations_until_it_is_lifted, 0, WAYS);
    tcase_add_test(tests, a_pinned_provider_that_cannot_serve_is_an_error_that_names_who_can);
    tcase_add_test(tests, once_a_kernel_starts_no_other_is_tried);
    tcase_add_loop_test(tests, no_kernel_runs_for_an_empty_output, 0, WAYS);
    tcase_add_loop_test(tests, a_kernels_call_of_its_own_operation_reaches_the_next_in_line, 0, WAYS);
    tcase_add_test(tests, a_nested_failure_shows_both_calls);
    tcase_add_loop_test(tests, a_kernel_may_be_built_of_other_calls, 0, WAYS);
    tcase_add_loop_test(tests, a_kernel_and_its_hook_may_take_slots, 0, WAYS);
}
