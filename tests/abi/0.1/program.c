// A program as it was written against 0.1. It starts from settings.json, and prints what each way of calling
// gives.
#include "generated/builtin.h"
#include "generated/frozen.h"
#include "resize.h"

#include <opreg/files.h>

#define MUST(call)                                                                                           \
    ((call) == OPREG_OK ? (void)0 : ((void)fprintf(stderr, "%s: %s\n", #call, opreg_last_error()), exit(1)))

static float numbers[] = {1, 2, 3};

static void show(const char *label, opreg_context *ctx, opreg_tensor *tensor) {
    MUST(opreg_tensor_unmanage(ctx, tensor));
    const float *items = opreg_tensor_data(tensor);
    printf("%s: %g %g %g\n", label, items[0], items[1], items[2]);
    opreg_tensor_release(tensor);
}

static void call_on_the_cpu(opreg_context *ctx, const opreg_tensor *x) {
    opreg_tensor out = {0};
    const opreg_value args[] = {opreg_value_tensor(x), opreg_named("factor", opreg_value_int(10))};
    opreg_value result = opreg_value_tensor(&out);
    MUST(opreg_call(ctx, "frozen.stretch", args, 1, &result, 1));
    show("name", ctx, &out);
    MUST(opreg_ops_frozen_stretch(ctx, x, 3, &out));
    show("typed", ctx, &out);
    printf("failure: %s\n", opreg_status_name(opreg_ops_frozen_stretch(ctx, x, 0, &out)));

    const opreg_op *op;
    opreg_prepared *prepared;
    MUST(opreg_op_find(opreg_context_registry(ctx), "frozen.stretch", &op));
    MUST(opreg_prepare(ctx, op, args, 2, NULL, 0, &prepared));
    MUST(opreg_prepared_run(ctx, prepared));
    MUST(opreg_prepared_output(prepared, 0, &result));
    opreg_reason reason;
    MUST(opreg_npy_write(ctx, "out.npy", result.as.pointer, &reason));
    opreg_prepared_destroy(prepared);
    MUST(opreg_npy_read("out.npy", &out, &reason));
    show("prepared", ctx, &out);

    opreg_list *list;
    MUST(opreg_explain(ctx, op, OPREG_FLOAT32, NULL, &list));
    const opreg_kernel_info *kernel = opreg_list_item(list, 0);
    printf("explained: %s %s %d\n", kernel->provider, opreg_op_schema(op)->params[1]->name, kernel->priority);
    opreg_list_destroy(list);
}

static void call_on_devices(opreg_context *ctx, const opreg_tensor *x) {
    opreg_tensor pinned, first = {0}, second = {0}, third = {0}, view;
    double nanoseconds;
    MUST(opreg_context_set_device(ctx, "frozen:0"));
    MUST(opreg_tensor_create_pinned(ctx, x->dtype, x->rank, x->shape, &pinned));
    memcpy(opreg_tensor_data(&pinned), numbers, sizeof numbers);
    opreg_tensor managed;
    MUST(opreg_tensor_manage(&pinned, &managed));
    MUST(opreg_context_start_timer(ctx));
    MUST(opreg_ops_negative(ctx, &managed, &first));
    MUST(opreg_context_stop_timer(ctx, &nanoseconds));
    MUST(opreg_context_set_device(ctx, "frozen:1"));
    MUST(opreg_ops_negative(ctx, &first, &second));
    MUST(opreg_context_set_device(ctx, "bare"));
    MUST(opreg_tensor_lock(ctx, &second, ctx->device, OPREG_READ_WRITE, &view));
    ((float *)opreg_tensor_data(&view))[0] = 5;
    opreg_tensor_unlock(&view);
    MUST(opreg_ops_negative(ctx, &second, &third));
    const opreg_counts *counts = opreg_context_counts(ctx);
    printf("counts: %g ns, %d between peers, %d fell back\n", nanoseconds, (int)counts->peer_copies,
           (int)counts->fallbacks);
    show("device", ctx, &first);
    show("fallback", ctx, &third);
    opreg_tensor_release(&second);
    opreg_tensor_release(&managed);
    opreg_tensor_release(&pinned);
}

int main(void) {
    const opreg_options options = {.struct_size = sizeof options, .settings = "settings.json"};
    opreg_registry *registry;
    opreg_context *ctx;
    MUST(opreg_registry_create(
        resize(getenv("FROZEN_STRUCTS"), &options, sizeof options, offsetof(opreg_options, trace)),
        &registry));
    MUST(opreg_context_create(registry, &ctx));
    printf("threads: %d\n", ctx->threads);
    const opreg_tensor x = opreg_tensor_wrap(numbers, OPREG_FLOAT32, 1, (int64_t[]){3});
    call_on_the_cpu(ctx, &x);
    call_on_devices(ctx, &x);
    opreg_context_destroy(ctx);
    opreg_registry_destroy(registry);
}
