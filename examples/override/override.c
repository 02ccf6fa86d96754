// Replaces one kernel, float32 add on the CPU, with one that refuses to make a NaN; and then puts the old one
// back.
#include <opreg/opreg.h>
#include <opreg/ops.h>

#include <math.h>

// Without OPREG_STRIDED, a kernel is given contiguous tensors.
static opreg_status guarded_add(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                opreg_tensor *out) {
    OPREG_TRY(
        opreg_ops_add(ctx, x1, x2, out)); // A kernel's call of its own operation reaches the next in line.
    const float *sums = opreg_tensor_data(out);
    for (int64_t i = 0; i < opreg_tensor_count(out); i++)
        if (isnan(sums[i]))
            return opreg_fail(ctx, OPREG_FAILED, "element %d of the sum is NaN", (int)i);
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {OPREG_KERNEL(add, "cpu", OPREG_FLOAT32, guarded_add)};

static opreg_status add_and_report(opreg_context *ctx) {
    float x1[] = {1, INFINITY}, x2[] = {2, -INFINITY}, sums[2];
    const int64_t shape[] = {2};
    opreg_tensor a = opreg_tensor_wrap(x1, OPREG_FLOAT32, 1, shape),
                 b = opreg_tensor_wrap(x2, OPREG_FLOAT32, 1, shape),
                 out = opreg_tensor_wrap(sums, OPREG_FLOAT32, 1, shape);
    const opreg_op *add;
    opreg_list *candidates;
    OPREG_TRY(opreg_op_find(opreg_context_registry(ctx), "add", &add));
    OPREG_TRY(opreg_explain(ctx, add, OPREG_FLOAT32, NULL, &candidates));
    printf("%s: ", ((const opreg_kernel_info *)opreg_list_item(candidates, 0))->provider);
    opreg_list_destroy(candidates);

    if (opreg_ops_add(ctx, &a, &b, &out) == OPREG_OK)
        printf("%g and %s\n", sums[0], isnan(sums[1]) ? "NaN" : "a number");
    else
        puts(opreg_last_error());
    return OPREG_OK;
}

static opreg_status demonstrate(opreg_context *ctx) {
    opreg_registry *registry = opreg_context_registry(ctx);
    OPREG_TRY(add_and_report(ctx));
    OPREG_TRY(opreg_override(registry, "guard", kernels, OPREG_COUNT(kernels)));
    OPREG_TRY(add_and_report(ctx));
    OPREG_TRY(opreg_plugin_enable(registry, "guard", false));
    return add_and_report(ctx);
}

int main(void) {
    opreg_context *ctx;
    bool failed = opreg_context_create(NULL, &ctx) != OPREG_OK || demonstrate(ctx) != OPREG_OK;
    if (failed)
        fprintf(stderr, "%s\n", opreg_last_error());
    opreg_context_destroy(ctx);
    return failed;
}
