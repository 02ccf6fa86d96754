// Every built-in operation, which is one without a vendor's name, has a reference kernel to be judged by.
#include "support/testing.h"

/// The dtypes in which the reference plugin serves `op`.
static opreg_dtypes served_dtypes(const opreg_list *kernels, const char *op) {
    opreg_dtypes served = 0;
    for (int64_t i = 0; i < opreg_list_count(kernels); i++) {
        const opreg_kernel_info *kernel = opreg_list_item(kernels, i);
        if (strcmp(kernel->op, op) != 0 || strcmp(kernel->provider, "reference") != 0)
            continue;
        ck_assert_str_eq(kernel->device, "cpu");
        ck_assert_int_eq(kernel->priority, OPREG_PRIORITY_REFERENCE);
        ck_assert_msg((kernel->flags & OPREG_STRIDED) && !kernel->conditional, "%s must take every call", op);
        served |= OPREG_DTYPE_BIT(kernel->dtype);
    }
    return served;
}

static opreg_dtypes declared_dtypes(const opreg_schema *schema) {
    const opreg_param *key = schema->params[schema->dtype_param];
    if (key->kind == OPREG_KIND_DTYPE)
        return key->dtypes ? key->dtypes : OPREG_DTYPES_ALL;
    return key->variable >= 0 ? schema->variables[key->variable]->dtypes : OPREG_DTYPE_BIT(key->dtype);
}

START_TEST(every_declared_dtype_of_every_operation_is_served) {
    opreg_list *operations, *kernels;
    assert_ok(opreg_list_operations(registry, &operations));
    assert_ok(opreg_list_kernels(registry, &kernels));
    ck_assert_int_gt(opreg_list_count(operations), 0);
    for (int64_t i = 0; i < opreg_list_count(operations); i++) {
        const opreg_schema *schema = opreg_list_item(operations, i);
        const char *op = schema->signature->op;
        ck_assert_msg(strchr(op, '.') || served_dtypes(kernels, op) == declared_dtypes(schema),
                      "%s needs a kernel in plugins/reference/%s", op, schema->family);
    }
    opreg_list_destroy(kernels);
    opreg_list_destroy(operations);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_declared_dtype_of_every_operation_is_served);
}
