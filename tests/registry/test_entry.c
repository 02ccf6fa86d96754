// What an entry function may register, and what is left when it fails.
#include "echo.h"
#include "registry/providers.h"

/// A copy of exp's declaration under another name, as a plugin that is built apart would have it.
typedef struct declaration {
    opreg_signature signature;
    opreg_schema schema;
    char later_fields[24];
} declaration;

static declaration declared;

static void describe(declaration *made, const char *name, uint64_t hash) {
    const opreg_op *op;
    assert_ok(opreg_op_find(registry, "exp", &op));
    made->schema = *opreg_op_schema(op);
    made->signature = opreg_signature_exp;
    made->signature.op = name;
    made->signature.hash = hash;
    made->schema.signature = &made->signature;
}

static opreg_status declare(const opreg_host *host, opreg_plugin *plugin) {
    return host->add_operations(plugin, (const opreg_schema *[]){&declared.schema}, 1);
}

static opreg_kernel row_for(const opreg_signature *signature, char *mark) {
    opreg_kernel row = MARKING(mark);
    row.signature = signature;
    return row;
}

static opreg_status call_named(const char *name) {
    float from = 0, to;
    opreg_tensor x = TENSOR(&from, OPREG_FLOAT32, 1), out = TENSOR(&to, OPREG_FLOAT32, 1);
    return opreg_call(ctx, name, VALUES(opreg_value_tensor(&x)), VALUES(opreg_value_tensor(&out)));
}

START_TEST(a_linked_in_plugin_serves_calls_and_has_no_path) {
    assert_ok(add_plugin("acme", ROWS(MARKING("acme"))));
    ck_assert_str_eq(winner(), "acme");
    opreg_plugin_info record = plugin_record("acme");
    ck_assert_str_eq(record.status, "loaded");
    ck_assert(!record.path && !record.reason && record.kernel_count == 1 && record.operation_count == 0);
}
END_TEST

static opreg_status refuse_halfway(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(declare(host, plugin));
    return host->refuse(plugin, OPREG_UNAVAILABLE, "no licence");
}

static opreg_status fail_silently(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(declare(host, plugin));
    return OPREG_OUT_OF_MEMORY;
}

static opreg_status ignore_a_failure(const opreg_host *host, opreg_plugin *plugin) {
    (void)host->set_priority(plugin, OPREG_PRIORITY_OVERRIDE);
    return declare(host, plugin);
}

static opreg_status repeat_a_key(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(declare(host, plugin));
    return host->add_kernels(plugin, ROWS(MARKING("again")));
}

static opreg_status declare_twice(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(declare(host, plugin));
    return declare(host, plugin);
}

static const struct {
    opreg_plugin_entry_function *rest;
    opreg_status status;
    const char *reason;
} failures[] = {
    {refuse_halfway, OPREG_UNAVAILABLE, "no licence"},
    {fail_silently, OPREG_OUT_OF_MEMORY, "returned 'out of memory' and gave no reason"},
    {ignore_a_failure, OPREG_INVALID_ARGUMENT, "priority is from 1 to 999, and not 1000"},
    {repeat_a_key, OPREG_CONFLICT, "registers exp on cpu with float32 (dense) twice"},
    {declare_twice, OPREG_CONFLICT, "declares acme.op twice"},
};

START_TEST(a_plugin_that_fails_halfway_leaves_only_its_reason) {
    int64_t kernels = count_of(opreg_list_kernels), operations = count_of(opreg_list_operations);
    int64_t devices = count_of(opreg_list_devices);
    opreg_kernel elsewhere = OPREG_KERNEL(exp, "npu", OPREG_FLOAT32, write_mark);
    describe(&declared, "acme.op", 1);
    assert_fails(add_plugin_then("acme", ROWS(MARKING("acme"), elsewhere), failures[_i].rest),
                 failures[_i].status, failures[_i].reason);
    ck_assert_str_eq(plugin_record("acme").status, "failed");
    assert_has(plugin_record("acme").reason, failures[_i].reason);
    ck_assert_str_eq(winner(), "built in");
    ck_assert_int_eq(count_of(opreg_list_kernels), kernels);
    ck_assert_int_eq(count_of(opreg_list_operations), operations);
    ck_assert_int_eq(count_of(opreg_list_devices), devices);
    assert_fails(opreg_context_set_device(ctx, "npu"), OPREG_NOT_FOUND, failures[_i].reason);

    // Neither its name nor its signature is taken.
    int64_t plugins = count_of(opreg_list_plugins);
    describe(&declared, "acme.op", 2);
    assert_ok(add_plugin_then("acme", ROWS(MARKING("mended")), declare));
    ck_assert_str_eq(winner(), "mended");
    ck_assert_int_eq(count_of(opreg_list_plugins), plugins);
}
END_TEST

START_TEST(a_key_registered_twice_names_both_places) {
    opreg_kernel first = MARKING("first"), second = MARKING("second");
    first.file = "one.c", first.line = 11, first.dtypes |= OPREG_DTYPE_BIT(OPREG_FLOAT16);
    second.file = "two.c", second.line = 22, second.device = "CPU", second.format = "dense";
    assert_fails(add_plugin("acme", ROWS(first, second)), OPREG_CONFLICT, "with float32");
    assert_has(opreg_last_error(), "one.c:11");
    assert_has(opreg_last_error(), "two.c:22");
}
END_TEST

static opreg_plugin_header header;

static opreg_status introduce(const opreg_host *host, opreg_plugin *plugin) {
    return host->introduce(plugin, &header);
}

static opreg_status stay_silent(const opreg_host *host, opreg_plugin *plugin) {
    return host && plugin ? OPREG_OK : OPREG_FAILED;
}

START_TEST(a_plugin_must_introduce_itself_with_this_abi_and_a_name) {
    header = (opreg_plugin_header){sizeof header, OPREG_ABI + 1, "acme"};
    assert_fails(opreg_plugin_add(registry, introduce), OPREG_INCOMPATIBLE,
                 "ABI 2, and this opreg has ABI 1");
    header = (opreg_plugin_header){sizeof header, OPREG_ABI, "two words"};
    assert_fails(opreg_plugin_add(registry, introduce), OPREG_INVALID_ARGUMENT, "'two words' is no name");
    header = (opreg_plugin_header){offsetof(opreg_plugin_header, name), OPREG_ABI, "acme"};
    assert_fails(opreg_plugin_add(registry, introduce), OPREG_INCOMPATIBLE, "a whole header");
    assert_fails(opreg_plugin_add(registry, stay_silent), OPREG_INCOMPATIBLE, "define it with OPREG_PLUGIN");
    assert_fails(opreg_plugin_add(registry, declare), OPREG_INVALID_ARGUMENT, "after `introduce`");
    header = (opreg_plugin_header){sizeof header + 16, OPREG_ABI, "acme"};
    assert_ok(opreg_plugin_add(registry, introduce));
    assert_fails(opreg_plugin_add(registry, introduce), OPREG_CONFLICT, "loaded already");
}
END_TEST

START_TEST(a_malformed_row_is_refused_with_its_place) {
    opreg_kernel good = MARKING("acme"), row;
    good.file = "acme.c", good.line = 7;
    row = good, row.function = NULL;
    assert_fails(add_plugin("acme", &row, 1), OPREG_INVALID_ARGUMENT, "acme.c:7: it lacks its signature or");
    row = good, row.device = "cpu:0";
    assert_fails(add_plugin("acme", &row, 1), OPREG_INVALID_ARGUMENT, "acme.c:7: 'cpu:0' is no name");
    row = good, row.dtypes = 0;
    assert_fails(add_plugin("acme", &row, 1), OPREG_INVALID_ARGUMENT, "acme.c:7: its set of dtypes");
    row = good, row.format = "csr";
    assert_fails(add_plugin("acme", &row, 1), OPREG_INVALID_ARGUMENT, "exp cannot take the format 'csr'");
    row = good, row.priority = -1;
    assert_fails(add_plugin("acme", &row, 1), OPREG_INVALID_ARGUMENT, "acme.c:7: a plugin's priority");
    row = good, row.struct_size = 0;
    assert_fails(add_plugin("acme", ROWS(good, row)), OPREG_INVALID_ARGUMENT, "row 1 of its kernels");
    assert_fails(add_plugin("acme", NULL, 1), OPREG_INVALID_ARGUMENT, "a table that is NULL");
}
END_TEST

static const uint32_t row_sizes[] = {offsetof(opreg_kernel, file), offsetof(opreg_kernel, accepts),
                                     sizeof(opreg_kernel) + 40};

START_TEST(shorter_and_longer_rows_are_accepted) {
    uint32_t size = row_sizes[_i];
    char *table = malloc(2 * (size_t)size);
    ck_assert_ptr_nonnull(table);
    memset(table, 0xff, 2 * (size_t)size);
    for (size_t i = 0; i < 2; i++) {
        opreg_kernel row = MARKING("acme");
        row.struct_size = size;
        row.dtypes = OPREG_DTYPE_BIT(i ? OPREG_FLOAT32 : OPREG_FLOAT64);
        memcpy(table + i * size, &row, size < sizeof row ? size : sizeof row);
    }
    assert_ok(add_plugin("acme", (const opreg_kernel *)table, 2));
    free(table);
    ck_assert_int_eq(plugin_record("acme").kernel_count, 2);
    ck_assert_pstr_eq(winner(), size > sizeof(opreg_kernel) ? "acme" : NULL);
}
END_TEST

START_TEST(shorter_and_longer_schemas_are_accepted) {
    describe(&declared, "acme.op", 1);
    declared.schema.struct_size = _i ? sizeof(opreg_schema) + 24 : offsetof(opreg_schema, tolerance);
    declared.schema.tolerance = 5;
    assert_ok(add_plugin_then("acme", ROWS(row_for(&declared.signature, "acme")), declare));
    assert_ok(call_named("acme.op"));
    ck_assert_str_eq(last_mark, "acme");
    const opreg_op *op;
    assert_ok(opreg_op_find(registry, "acme.op", &op));
    ck_assert(opreg_op_schema(op)->tolerance == (_i ? 5 : 0));
}
END_TEST

START_TEST(a_schema_that_lacks_its_parts_is_refused) {
    describe(&declared, "acme.op", 1);
    declared.schema.params = (const opreg_param *[]){declared.schema.params[0], NULL};
    assert_fails(add_plugin_then("acme", NULL, 0, declare), OPREG_INVALID_ARGUMENT,
                 "opreg-declc did not write");
    describe(&declared, "acme.op", 1);
    opreg_param future = *declared.schema.params[0];
    future.kind = OPREG_KIND_END;
    declared.schema.params = (const opreg_param *[]){&future, declared.schema.params[1]};
    assert_fails(add_plugin_then("acme", NULL, 0, declare), OPREG_INCOMPATIBLE, "need a newer opreg");
}
END_TEST

START_TEST(a_kernel_built_for_another_signature_is_refused) {
    opreg_signature old = opreg_signature_exp;
    old.hash++, old.text = "(tensor<T0>; int32) -> (tensor<T0>)";
    assert_fails(
        add_plugin("acme", ROWS(row_for(&old, "acme"))), OPREG_INCOMPATIBLE,
        "built for exp(tensor<T0>; int32) -> (tensor<T0>), but the declaration is exp(tensor<T0>) ->");
    ck_assert_str_eq(winner(), "built in");
}
END_TEST

START_TEST(an_operation_has_one_declarer_and_one_signature) {
    describe(&declared, "acme.op", 1);
    assert_ok(add_plugin_then("first", NULL, 0, declare));
    assert_fails(add_plugin_then("second", NULL, 0, declare), OPREG_CONFLICT, "and so does the plugin first");
    assert_ok(opreg_plugin_enable(registry, "first", false));
    assert_ok(add_plugin_then("second", NULL, 0, declare));
    assert_fails(opreg_plugin_enable(registry, "first", true), OPREG_CONFLICT, "so does the plugin second");

    static opreg_signature changed;
    changed = declared.signature, changed.hash = 2;
    assert_ok(opreg_plugin_enable(registry, "second", false));
    declared.schema.signature = &changed;
    assert_fails(add_plugin_then("third", NULL, 0, declare), OPREG_INCOMPATIBLE, "needs a new name");
}
END_TEST

START_TEST(a_kernel_waits_for_its_operation) {
    describe(&declared, "acme.op", 1);
    assert_ok(add_plugin("early", ROWS(row_for(&declared.signature, "early"))));
    assert_fails(call_named("acme.op"), OPREG_NOT_FOUND,
                 "a kernel from early, but no loaded plugin declares");
    assert_ok(add_plugin_then("acme", NULL, 0, declare));
    assert_ok(call_named("acme.op"));
    ck_assert_str_eq(last_mark, "early");
}
END_TEST

START_TEST(a_waiting_kernel_with_another_signature_fails_its_own_plugin_only) {
    opreg_signature old = opreg_signature_echo_dense;
    old.hash++;
    assert_ok(add_plugin("early", ROWS(row_for(&old, "early"), MARKING("early"))));
    ck_assert_str_eq(winner(), "early");
    assert_ok(opreg_plugin_load(registry, TEST_PLUGIN("echo")));
    ck_assert_str_eq(plugin_record("early").status, "failed");
    assert_has(plugin_record("early").reason, "was built for echo.dense");
    ck_assert_str_eq(winner(), "built in");
}
END_TEST

static int32_t offered_version, wanted_version;
static const char *offered_table;

static opreg_status offer(const opreg_host *host, opreg_plugin *plugin) {
    return host->add_service(plugin, "acme.blas", offered_version, offered_table);
}

static opreg_status offer_and_refuse(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(offer(host, plugin));
    return host->refuse(plugin, OPREG_FAILED, "no");
}

static opreg_status ask(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    (void)x;
    (void)out;
    last_mark = opreg_service(context, "acme.blas", wanted_version);
    return OPREG_OK;
}

START_TEST(a_service_is_the_highest_version_that_a_loaded_plugin_offers) {
    assert_ok(add_plugin("user", ROWS(OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, ask))));
    offered_version = 9, offered_table = "failed";
    assert_fails(add_plugin_then("failed", NULL, 0, offer_and_refuse), OPREG_FAILED, "no");
    ck_assert_ptr_null(winner());
    const char *const names[] = {"c", "b", "d", "a"};
    for (int i = 0; i < 4; i++) {
        offered_version = i < 3 ? 2 : 1, offered_table = names[i];
        assert_ok(add_plugin_then(names[i], NULL, 0, offer));
    }
    wanted_version = 1;
    ck_assert_pstr_eq(winner(), "b");
    assert_ok(opreg_plugin_enable(registry, "b", false));
    ck_assert_pstr_eq(winner(), "c");
    wanted_version = 3;
    ck_assert_ptr_null(winner());
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_linked_in_plugin_serves_calls_and_has_no_path);
    tcase_add_loop_test(tests, a_plugin_that_fails_halfway_leaves_only_its_reason, 0, OPREG_COUNT(failures));
    tcase_add_test(tests, a_key_registered_twice_names_both_places);
    tcase_add_test(tests, a_plugin_must_introduce_itself_with_this_abi_and_a_name);
    tcase_add_test(tests, a_malformed_row_is_refused_with_its_place);
    tcase_add_loop_test(tests, shorter_and_longer_rows_are_accepted, 0, OPREG_COUNT(row_sizes));
    tcase_add_loop_test(tests, shorter_and_longer_schemas_are_accepted, 0, 2);
    tcase_add_test(tests, a_schema_that_lacks_its_parts_is_refused);
    tcase_add_test(tests, a_kernel_built_for_another_signature_is_refused);
    tcase_add_test(tests, an_operation_has_one_declarer_and_one_signature);
    tcase_add_test(tests, a_kernel_waits_for_its_operation);
    tcase_add_test(tests, a_waiting_kernel_with_another_signature_fails_its_own_plugin_only);
    tcase_add_test(tests, a_service_is_the_highest_version_that_a_loaded_plugin_offers);
}
