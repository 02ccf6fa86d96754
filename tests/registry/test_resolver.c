// Which kernel a call reaches, what a miss says, and what introspection lists.
#include "registry/providers.h"

/// Each candidate for a float32 exp as "provider: reason; ", valid until the next call.
static const char *explanation(void) {
    static char text[1024];
    const opreg_op *op;
    opreg_list *list;
    assert_ok(opreg_op_find(registry, "exp", &op));
    assert_ok(opreg_explain(ctx, op, OPREG_FLOAT32, NULL, &list));
    for (int64_t i = 0, used = 0; i < opreg_list_count(list); i++) {
        const opreg_kernel_info *kernel = opreg_list_item(list, i);
        used += snprintf(text + used, sizeof text - (size_t)used, "%s%s: %s; ", kernel->chosen ? "*" : "",
                         kernel->provider, kernel->reason);
    }
    opreg_list_destroy(list);
    return text;
}

static opreg_status lower_priority(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(host->set_priority(plugin, OPREG_PRIORITY_PORTABLE));
    return host->add_kernels(plugin, ROWS(MARKING("modest")));
}

START_TEST(the_highest_priority_wins) {
    assert_ok(add_plugin_then("modest", NULL, 0, lower_priority));
    ck_assert_str_eq(winner(), "built in");
    assert_ok(add_plugin("outside", ROWS(MARKING("outside"))));
    ck_assert_str_eq(winner(), "outside");
    assert_ok(add_plugin("tuned", ROWS(MARKING("tuned", .priority = 501))));
    ck_assert_str_eq(winner(), "tuned");
    ck_assert_str_eq(explanation(), "*tuned: the highest priority; outside: a lower priority; cpu: a lower "
                                    "priority; modest: a lower priority; reference: a lower priority; ");
}
END_TEST

START_TEST(a_tie_goes_by_name_in_every_order_of_loading) {
    static char *const orders[][3] = {{"a", "b", "c"}, {"a", "c", "b"}, {"b", "a", "c"},
                                      {"b", "c", "a"}, {"c", "a", "b"}, {"c", "b", "a"}};
    for (int i = 0; i < 3; i++)
        assert_ok(add_plugin(orders[_i][i], ROWS(MARKING(orders[_i][i]))));
    ck_assert_str_eq(winner(), "a");
    assert_has(explanation(), "b: the same priority, and later by name; c: the same");
}
END_TEST

static opreg_status accept_pairs(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    (void)context;
    (void)out;
    return opreg_tensor_count(x) == 2 ? OPREG_OK : OPREG_DECLINED;
}

START_TEST(a_kernel_that_declines_passes_the_call_on) {
    assert_ok(add_plugin("pairs", ROWS(MARKING("pairs", .accepts = OPREG_HOOK(exp, accept_pairs)))));
    ck_assert_str_eq(winner(), "built in");
    assert_ok(call_exp(OPREG_FLOAT32, 2));
    ck_assert_str_eq(last_mark, "pairs");
    assert_has(explanation(), "cpu: tried where those above decline");
    assert_ok(opreg_context_pin(ctx, "pairs"));
    assert_fails(call_exp(OPREG_FLOAT32, 3), OPREG_DECLINED, "declined by pairs");
}
END_TEST

START_TEST(once_a_kernel_starts_no_other_is_tried) {
    assert_ok(add_plugin("acme", ROWS(OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, accept_pairs))));
    assert_fails(call_exp(OPREG_FLOAT32, 1), OPREG_FAILED, "in the kernel of acme");
}
END_TEST

START_TEST(an_override_beats_priorities_and_preferences_until_it_is_switched_off) {
    assert_ok(opreg_override(registry, "mine", ROWS(MARKING("first", .priority = 1))));
    assert_ok(add_plugin("acme", ROWS(MARKING("acme", .priority = 999))));
    assert_ok(opreg_prefer(registry, "exp", NULL, OPREG_NO_DTYPE, "acme"));
    ck_assert_str_eq(winner(), "first");
    assert_has(explanation(), "*mine: the application's override; acme: overridden by the application");
    assert_ok(opreg_override(registry, "mine", ROWS(MARKING("second"))));
    ck_assert_str_eq(winner(), "second");
    assert_ok(opreg_plugin_enable(registry, "mine", false));
    ck_assert_str_eq(winner(), "acme");
    assert_ok(opreg_plugin_enable(registry, "mine", true));
    ck_assert_str_eq(winner(), "second");
}
END_TEST

START_TEST(a_failed_override_leaves_the_earlier_one) {
    assert_ok(opreg_override(registry, "mine", ROWS(MARKING("first"))));
    assert_fails(opreg_override(registry, "mine", ROWS(MARKING("a"), MARKING("b"))), OPREG_CONFLICT, "twice");
    assert_fails(opreg_override(registry, "cpu", ROWS(MARKING("a"))), OPREG_CONFLICT,
                 "a plugin is called cpu");
    assert_fails(add_plugin("mine", ROWS(MARKING("a"))), OPREG_CONFLICT, "an override is called mine");
    ck_assert_str_eq(winner(), "first");
    ck_assert_str_eq(plugin_record("cpu").status, "loaded");
}
END_TEST

START_TEST(a_preference_holds_for_its_keys_only_and_a_later_one_wins) {
    opreg_kernel row = MARKING("slow", .priority = 1);
    row.dtypes |= OPREG_DTYPE_BIT(OPREG_FLOAT64);
    assert_ok(add_plugin("slow", &row, 1));
    assert_ok(opreg_prefer(registry, "a*", NULL, OPREG_NO_DTYPE, "slow"));
    ck_assert_str_eq(winner(), "built in");
    assert_ok(opreg_prefer(registry, "e?p", "CPU:0", OPREG_FLOAT32, "slow"));
    ck_assert_str_eq(winner(), "slow");
    assert_has(explanation(), "*slow: a preference puts it first; cpu: another is preferred");
    assert_ok(call_exp(OPREG_FLOAT64, 1));
    ck_assert_str_eq(last_mark, "built in");
    assert_ok(opreg_prefer(registry, "*", NULL, OPREG_NO_DTYPE, "reference"));
    assert_has(explanation(), "*reference: a preference");
}
END_TEST

START_TEST(a_later_preference_leaves_alone_the_keys_that_its_provider_lacks) {
    assert_ok(add_plugin("slow", ROWS(MARKING("slow", .priority = 1))));
    assert_ok(add_plugin("doubles", ROWS(OPREG_KERNEL(exp, "cpu", OPREG_FLOAT64, write_mark))));
    assert_ok(add_plugin("later", ROWS(MARKING("later", .priority = 2))));
    assert_ok(opreg_prefer(registry, "exp", NULL, OPREG_NO_DTYPE, "slow"));
    assert_ok(opreg_prefer(registry, "*", NULL, OPREG_NO_DTYPE, "doubles"));
    ck_assert_str_eq(winner(), "slow");
    assert_ok(opreg_prefer(registry, "*", NULL, OPREG_NO_DTYPE, "later"));
    ck_assert_str_eq(winner(), "later");
    assert_ok(opreg_plugin_enable(registry, "later", false));
    ck_assert_str_eq(winner(), "slow");
}
END_TEST

START_TEST(a_misspelt_name_gets_the_nearest) {
    const opreg_op *op;
    assert_fails(opreg_op_find(registry, "sofmax", &op), OPREG_NOT_FOUND,
                 "'sofmax'; did you mean 'softmax'?");
    assert_fails(opreg_op_find(registry, "MatMul", &op), OPREG_NOT_FOUND, "did you mean 'matmul'?");
    assert_fails(opreg_op_find(registry, "", &op), OPREG_NOT_FOUND, "see: opreg list");
    assert_fails(opreg_prefer(registry, "epx", NULL, 0, "cpu"), OPREG_NOT_FOUND, "did you mean 'exp'?");
    assert_fails(opreg_prefer(registry, "exp", "cpuu", 0, "cpu"), OPREG_NOT_FOUND, "did you mean 'cpu'?");
    assert_fails(opreg_prefer(registry, "exp", NULL, 0, "refrence"), OPREG_NOT_FOUND, "mean 'reference'?");
    assert_fails(opreg_prefer(registry, "exp", NULL, 99, "cpu"), OPREG_WRONG_TYPE, "99");
    assert_fails(opreg_plugin_enable(registry, "cup", false), OPREG_NOT_FOUND, "did you mean 'cpu'?");
}
END_TEST

START_TEST(a_miss_names_the_key_what_exists_and_the_plugins_that_are_absent) {
    assert_ok(add_plugin("vendor", ROWS(OPREG_KERNEL(exp, "npu", OPREG_INT32, write_mark))));
    assert_fails(opreg_plugin_load(registry, "/nowhere/lost.so"), OPREG_BAD_FILE, "/nowhere/lost.so");
    assert_ok(opreg_plugin_enable(registry, "cpu", false));
    assert_fails(call_exp(OPREG_INT32, 1), OPREG_NO_KERNEL, "no kernel for exp on cpu with int32");
    assert_has(opreg_last_error(), "on cpu, exp takes float16, bfloat16, float32, float64, complex64");
    assert_has(opreg_last_error(), "there is a kernel for that dtype on npu");
    assert_has(opreg_last_error(),
               "the plugin lost failed to load: cannot read /nowhere/lost.so: No such file");
    assert_has(opreg_last_error(), "the plugin cpu is disabled");
    assert_fails(opreg_context_pin(ctx, "lost"), OPREG_UNAVAILABLE, "failed to load");
    assert_fails(opreg_context_pin(ctx, "cpu"), OPREG_UNAVAILABLE, "is disabled");
}
END_TEST

START_TEST(a_plugin_may_add_a_dtype_to_an_operation) {
    assert_fails(call_exp(OPREG_INT32, 1), OPREG_NO_KERNEL, "convert the input with astype");
    assert_ok(add_plugin("ints", ROWS(OPREG_KERNEL(exp, "cpu", OPREG_INT32, write_mark, .user = "ints"))));
    assert_ok(call_exp(OPREG_INT32, 1));
    ck_assert_str_eq(last_mark, "ints");
}
END_TEST

START_TEST(a_handle_says_when_its_declaration_is_gone_and_works_when_it_is_back) {
    const opreg_op *op;
    opreg_list *list;
    assert_ok(opreg_op_find(registry, "exp", &op));
    assert_ok(opreg_plugin_enable(registry, "operations", false));
    assert_fails(opreg_explain(ctx, op, OPREG_FLOAT32, NULL, &list), OPREG_UNAVAILABLE, "no longer in use");
    assert_fails(call_exp(OPREG_FLOAT32, 1), OPREG_UNAVAILABLE, "the plugin operations is disabled");
    ck_assert_str_eq(opreg_op_schema(op)->signature->op, "exp");
    assert_ok(opreg_plugin_enable(registry, "operations", true));
    ck_assert_str_eq(winner(), "built in");
}
END_TEST

START_TEST(a_device_that_only_kernels_name_is_unavailable_and_not_unknown) {
    assert_fails(opreg_context_set_device(ctx, "npu"), OPREG_NOT_FOUND, "unknown device 'npu'");
    assert_ok(add_plugin("vendor", ROWS(OPREG_KERNEL(exp, "NPU", OPREG_FLOAT32, write_mark))));
    assert_fails(opreg_context_set_device(ctx, "Npu:1"), OPREG_UNAVAILABLE, "the device npu is unavailable");
    ck_assert_str_eq(winner(), "built in");
    opreg_list *list;
    assert_ok(opreg_list_devices(registry, &list));
    const opreg_device_info *cpu = opreg_list_item(list, 0), *npu = cpu;
    for (int64_t i = 1; i < opreg_list_count(list) && strcmp(npu->name, "npu") != 0; i++)
        npu = opreg_list_item(list, i);
    ck_assert(strcmp(cpu->name, "cpu") == 0 && strcmp(cpu->status, "available") == 0 && !cpu->reason);
    ck_assert(strcmp(npu->name, "npu") == 0 && strcmp(npu->status, "unavailable") == 0 && npu->reason);
    opreg_list_destroy(list);
    assert_ok(opreg_context_set_device(ctx, "CPU:0"));
    assert_fails(opreg_context_set_device(ctx, "cpu:1"), OPREG_NOT_FOUND,
                 "the only one of that type is cpu:0");
    assert_fails(opreg_context_set_device(ctx, "cpu:x"), OPREG_INVALID_ARGUMENT, "'cpu:x' is no device");
}
END_TEST

START_TEST(kernels_are_listed_by_key_and_then_best_first) {
    restart((opreg_options){.flags = OPREG_NO_INSTALLED_PLUGINS});
    ck_assert_int_eq(count_of(opreg_list_plugins), 0);
    opreg_kernel both = MARKING("z", .priority = 600);
    both.dtypes |= OPREG_DTYPE_BIT(OPREG_FLOAT64);
    assert_ok(add_plugin("a", ROWS(OPREG_KERNEL(exp, "asic", OPREG_FLOAT64, write_mark), MARKING("a"))));
    assert_ok(add_plugin("z", &both, 1));
    opreg_list *list;
    assert_ok(opreg_list_kernels(registry, &list));
    static const char *const wanted[] = {"exp asic float64 dense a 500", "exp cpu float32 dense z 600",
                                         "exp cpu float32 dense a 500", "exp cpu float64 dense z 600"};
    ck_assert_int_eq(opreg_list_count(list), OPREG_COUNT(wanted));
    for (int64_t i = 0; i < OPREG_COUNT(wanted); i++) {
        const opreg_kernel_info *kernel = opreg_list_item(list, i);
        char got[512];
        snprintf(got, sizeof got, "%s %s %s %s %s %d", kernel->op, kernel->device,
                 opreg_dtype_name(kernel->dtype), kernel->format, kernel->provider, kernel->priority);
        ck_assert_str_eq(got, wanted[i]);
        ck_assert_msg(!kernel->available, "nothing declares exp");
    }
    ck_assert(!opreg_list_item(list, -1) && !opreg_list_item(list, OPREG_COUNT(wanted)));
    opreg_list_destroy(list);
}
END_TEST

START_TEST(operations_are_listed_by_name_and_a_list_outlasts_changes) {
    opreg_list *list;
    assert_ok(opreg_list_operations(registry, &list));
    const int64_t of_others = opreg_list_count(list) - plugin_record("operations").operation_count;
    ck_assert_int_eq(of_others, plugin_record("mpi").operation_count);
    assert_ok(opreg_plugin_enable(registry, "operations", false));
    ck_assert_int_eq(count_of(opreg_list_operations), of_others);
    ck_assert_int_ge(opreg_list_count(list), 14);
    for (int64_t i = 1; i < opreg_list_count(list); i++)
        ck_assert_str_lt(((const opreg_schema *)opreg_list_item(list, i - 1))->signature->op,
                         ((const opreg_schema *)opreg_list_item(list, i))->signature->op);
    opreg_list_destroy(list);
}
END_TEST

START_TEST(registries_share_nothing) {
    assert_ok(opreg_override(registry, "mine", ROWS(MARKING("mine"))));
    opreg_registry *first = registry;
    assert_ok(opreg_registry_create(NULL, &registry));
    ck_assert_str_eq(plugin_record("mine").status, "absent");
    assert_ok(opreg_plugin_enable(registry, "operations", false));
    opreg_registry_destroy(registry);
    registry = first;
    ck_assert_str_eq(winner(), "mine");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_highest_priority_wins);
    tcase_add_loop_test(tests, a_tie_goes_by_name_in_every_order_of_loading, 0, 6);
    tcase_add_test(tests, a_kernel_that_declines_passes_the_call_on);
    tcase_add_test(tests, once_a_kernel_starts_no_other_is_tried);
    tcase_add_test(tests, an_override_beats_priorities_and_preferences_until_it_is_switched_off);
    tcase_add_test(tests, a_failed_override_leaves_the_earlier_one);
    tcase_add_test(tests, a_preference_holds_for_its_keys_only_and_a_later_one_wins);
    tcase_add_test(tests, a_later_preference_leaves_alone_the_keys_that_its_provider_lacks);
    tcase_add_test(tests, a_misspelt_name_gets_the_nearest);
    tcase_add_test(tests, a_miss_names_the_key_what_exists_and_the_plugins_that_are_absent);
    tcase_add_test(tests, a_plugin_may_add_a_dtype_to_an_operation);
    tcase_add_test(tests, a_handle_says_when_its_declaration_is_gone_and_works_when_it_is_back);
    tcase_add_test(tests, a_device_that_only_kernels_name_is_unavailable_and_not_unknown);
    tcase_add_test(tests, kernels_are_listed_by_key_and_then_best_first);
    tcase_add_test(tests, operations_are_listed_by_name_and_a_list_outlasts_changes);
    tcase_add_test(tests, registries_share_nothing);
}
