// Calls by name, of any operation on any values. Each fails with a message, or gives what inference foretold.
#include "values.h"

#include <inttypes.h>

enum { MOST_OUTPUT_ELEMENTS = 20000 };

typedef union output {
    opreg_tensor tensor;
    opreg_sparse sparse;
    opreg_tensor_list tensors;
    opreg_sparse_list sparses;
} output;

typedef struct outputs {
    output items[OPREG_MAX_PARAMS];
    opreg_value values[OPREG_MAX_PARAMS];
    int32_t count;
} outputs;

static opreg_context *ctx;
static opreg_list *schemas;

/// Iterations may be asked for without end.
static void end_soon(void *user, const char *op, const opreg_progress *progress) {
    (void)user, (void)op;
    opreg_context_set_cancelled(ctx, progress->step > 20);
}

static void start(void) {
    opreg_registry *registry;
    const opreg_options options = {
        .struct_size = sizeof options, .flags = OPREG_NO_SYSTEM_PLUGINS, .threads = 1};
    insist(opreg_registry_create(&options, &registry) == OPREG_OK &&
           opreg_context_create(registry, &ctx) == OPREG_OK);
    insist(opreg_list_operations(registry, &schemas) == OPREG_OK && opreg_list_count(schemas) > 0);
    opreg_context_set_watcher(ctx, end_soon, NULL);
}

static void blank(const opreg_schema *schema, outputs *out) {
    out->count = schema->output_count;
    memset(out->items, 0, (size_t)out->count * sizeof *out->items);
    for (int32_t i = 0; i < out->count; i++) {
        const opreg_kind kind = schema->params[schema->input_count + schema->attribute_count + i]->kind;
        out->values[i] = opreg_value_pointer(OPREG_TAG_TENSOR + kind, &out->items[i]);
    }
}

static void release(outputs *out) {
    for (int32_t i = 0; i < out->count; i++) {
        if (out->values[i].tag == OPREG_TAG_TENSOR)
            opreg_tensor_release(&out->items[i].tensor);
        else if (out->values[i].tag == OPREG_TAG_SPARSE)
            opreg_sparse_release(&out->items[i].sparse);
        else if (out->values[i].tag == OPREG_TAG_TENSOR_LIST)
            opreg_tensor_list_release(&out->items[i].tensors);
        else
            opreg_sparse_list_release(&out->items[i].sparses);
    }
}

/// Whether the work is little enough to be done. An empty output is none, whatever its other sizes.
static bool is_small(const outputs *out) {
    for (int32_t i = 0; i < out->count; i++) {
        const bool is_sparse = out->values[i].tag == OPREG_TAG_SPARSE;
        const int64_t *shape = is_sparse ? out->items[i].sparse.shape : out->items[i].tensor.shape;
        const int32_t rank = is_sparse                                ? 2
                             : out->values[i].tag == OPREG_TAG_TENSOR ? out->items[i].tensor.rank
                                                                      : 0;
        double count = 1;
        for (int32_t axis = 0; axis < rank; axis++)
            count *= fabs((double)shape[axis]);
        if (count > MOST_OUTPUT_ELEMENTS)
            return false;
    }
    return true;
}

static void check_results(const outputs *inferred, outputs *out) {
    for (int32_t i = 0; i < out->count; i++) {
        const opreg_tensor *foretold = &inferred->items[i].tensor, *tensor = &out->items[i].tensor;
        if (out->values[i].tag == OPREG_TAG_SPARSE) {
            out->items[i].sparse.flags = 0;
            insist(opreg_sparse_validate(&out->items[i].sparse) == OPREG_OK);
        } else if (out->values[i].tag == OPREG_TAG_TENSOR) {
            insist(tensor->dtype == foretold->dtype && tensor->rank == foretold->rank);
            for (int32_t axis = 0; axis < tensor->rank; axis++)
                insist(foretold->shape[axis] < 0 || tensor->shape[axis] == foretold->shape[axis]);
        }
    }
}

/// The first output is blank, or has memory, or is an input.
static void supply(drawing *d, const opreg_value *first_arg, const outputs *inferred, outputs *out) {
    const opreg_tensor *foretold = &inferred->items[0].tensor;
    const int way = draw(d, 8);
    if (way < 4 || out->values[0].tag != OPREG_TAG_TENSOR)
        return;
    bool is_known = true;
    for (int32_t axis = 0; axis < foretold->rank; axis++)
        is_known = is_known && foretold->shape[axis] >= 0 && foretold->shape[axis] <= MOST_OUTPUT_ELEMENTS;
    opreg_tensor *tensor = &out->items[0].tensor;
    if (way == 7 && first_arg->tag == OPREG_TAG_TENSOR && first_arg->as.pointer) {
        *tensor = *(const opreg_tensor *)first_arg->as.pointer;
    } else if (way == 6 || !is_known || opreg_tensor_count(foretold) == 0) {
        draw_tensor(d, foretold->dtype, tensor);
    } else {
        *tensor = opreg_tensor_wrap(NULL, foretold->dtype, foretold->rank, foretold->shape);
        lay_out(d, tensor);
    }
}

static void call(drawing *d, const opreg_schema *schema, const opreg_value *args, int32_t count) {
    static const char *const providers[] = {NULL, "reference", "composite", NULL};
    static outputs inferred, out;
    const char *name = schema->signature->op;
    const opreg_op *op;
    insist(opreg_op_find(opreg_context_registry(ctx), name, &op) == OPREG_OK);
    insist(opreg_context_pin(ctx, DRAW_ONE_OF(d, providers)) == OPREG_OK);
    blank(schema, &inferred);
    blank(schema, &out);
    const opreg_status foretold = opreg_op_infer(ctx, op, args, count, inferred.values, inferred.count);
    if (foretold != OPREG_OK) {
        insist(opreg_call(ctx, name, args, count, out.values, out.count) != OPREG_OK && *opreg_last_error());
    } else if (is_small(&inferred)) {
        supply(d, args, &inferred, &out);
        // The second time, the outputs are supplied, and the context remembers the call.
        for (int times = 1 + draw(d, 3); times > 0; times--)
            if (opreg_call(ctx, name, args, count, out.values, out.count) == OPREG_OK)
                check_results(&inferred, &out);
    }
    release(&inferred);
    release(&out);
    opreg_context_set_cancelled(ctx, false);
}

/// With FUZZ_SHOW set, says what a finding's bytes stand for.
static void show(const opreg_schema *schema, const opreg_value *args, int32_t count) {
    for (const opreg_value *arg = args; arg < args + count; arg++) {
        fprintf(stderr, "%s %s, tag %d:", schema->signature->op, schema->params[arg - args]->name, arg->tag);
        const opreg_tensor *tensor = arg->tag == OPREG_TAG_TENSOR ? arg->as.pointer : NULL;
        const int64_t *items = arg->tag == OPREG_TAG_INT_LIST ? arg->as.list.items : NULL;
        if (tensor)
            fprintf(stderr, " %s", opreg_dtype_name(tensor->dtype));
        for (int32_t axis = 0; tensor && axis < tensor->rank && axis < OPREG_MAX_RANK; axis++)
            fprintf(stderr, " %" PRId64 " by %" PRId64 ",", tensor->shape[axis], tensor->strides[axis]);
        for (int64_t i = 0; items && i < arg->as.list.count; i++)
            fprintf(stderr, " %" PRId64, items[i]);
        if (arg->tag == OPREG_TAG_REAL)
            fprintf(stderr, " %g", arg->as.real);
        else if (arg->tag >= OPREG_TAG_BOOL && arg->tag <= OPREG_TAG_PLACE)
            fprintf(stderr, " %" PRId64, arg->as.integer);
        fputc('\n', stderr);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const int64_t sizes[] = {1, 2, 3, 4, 0, 5, 7, 8, 16, 17, 33, 64, 2, 3, 1, 70};
    static drawing d;
    if (!ctx)
        start();
    d.data = data;
    d.left = size;
    const int high = draw(&d, 256);
    const opreg_schema *schema =
        opreg_list_item(schemas, (256 * high + draw(&d, 256)) % opreg_list_count(schemas));
    for (int i = 0; i < SIZES; i++)
        d.sizes[i] = DRAW_ONE_OF(&d, sizes);
    for (int32_t i = 0; i < schema->variable_count; i++)
        d.variables[i] = draw_dtype(&d, schema->variables[i]->dtypes);
    opreg_value args[OPREG_MAX_PARAMS] = {0};
    const int32_t all = schema->input_count + schema->attribute_count,
                  count = rarely(&d) ? draw(&d, all + 2) : all;
    for (int32_t i = 0; i < count; i++) {
        args[i] = draw_value(&d, schema->params[i]);
        args[i].name = rarely(&d) ? schema->params[draw(&d, all + 1)]->name : NULL;
    }
    if (getenv("FUZZ_SHOW"))
        show(schema, args, count);
    call(&d, schema, args, count);
    drawing_free(&d);
    return 0;
}
