// Makes one call in each of the ways that there are.
#ifndef OPREG_TESTS_WAYS_H
#define OPREG_TESTS_WAYS_H

#include "support/testing.h"

#include <opreg/kit/element.h>

#include <stdlib.h>

/// Loop tests run from 0 up to WAYS, or up to TAGGED_WAYS for what only tagged values can say.
enum { BY_POSITION, BY_NAMES, BY_HANDLE, PREPARED, TAGGED_WAYS, BY_SLOTS = TAGGED_WAYS, TYPED, WAYS };

#define DENSE(tensor) opreg_value_tensor(&(tensor))
#define SPARSE(sparse) opreg_value_sparse(&(sparse))
#define DENSE_LIST(list) opreg_value_pointer(OPREG_TAG_TENSOR_LIST, &(list))
#define SPARSE_LIST(list) opreg_value_pointer(OPREG_TAG_SPARSE_LIST, &(list))
#define DTYPE(dtype) opreg_value_integer(OPREG_TAG_DTYPE, (dtype))
#define LEFT_OUT opreg_value_integer(OPREG_TAG_NONE, 0)
#define LIST_OF(tag, type, ...)                                                                              \
    opreg_value_list((tag), (type[]){__VA_ARGS__}, OPREG_COUNT(((type[]){__VA_ARGS__})))
#define INTS(...) LIST_OF(OPREG_TAG_INT_LIST, int64_t, __VA_ARGS__)

static inline const opreg_op *op_of(const char *name) {
    const opreg_op *op;
    assert_ok(opreg_op_find(registry, name, &op));
    return op;
}

static inline void load_kinds(void) {
    assert_ok(opreg_plugin_load(registry, TEST_PLUGIN("kinds")));
}

/// Gives each value the name of its parameter, and puts the last first.
static inline void name_backwards(const opreg_param *const *params, const opreg_value *values, int32_t count,
                                  opreg_value *named) {
    for (int32_t i = 0; values && i < count; i++)
        named[count - 1 - i] = values[i].name ? values[i] : opreg_named(params[i]->name, values[i]);
}

static inline void share_sparse(const opreg_sparse *lent, opreg_sparse *out) {
    *out = *lent;
    for (int part = 0; part < OPREG_MAX_PARTS; part++)
        opreg_tensor_retain(&out->parts[part]);
}

/// Makes a blank output, or each blank item of a list, share what a prepared call has made.
static inline void share_output(opreg_value lent, void *out) {
    opreg_tensor_list dense = {out, 1}, from = {(opreg_tensor *)lent.as.pointer, 1};
    if (lent.tag == OPREG_TAG_SPARSE && !((opreg_sparse *)out)->parts[0].dtype)
        share_sparse(lent.as.pointer, out);
    if (lent.tag == OPREG_TAG_SPARSE_LIST && !((opreg_sparse_list *)out)->items) {
        const opreg_sparse_list *made = lent.as.pointer;
        opreg_sparse_list *list = out;
        *list = (opreg_sparse_list){calloc((size_t)made->count + 1, sizeof *list->items), made->count};
        for (int64_t i = 0; i < list->count; i++)
            share_sparse(&made->items[i], &list->items[i]);
    }
    if (lent.tag == OPREG_TAG_TENSOR_LIST) {
        opreg_tensor_list *list = out;
        from = *(const opreg_tensor_list *)lent.as.pointer;
        if (!list->items)
            *list = (opreg_tensor_list){calloc((size_t)from.count + 1, sizeof *list->items), from.count};
        dense = *list;
    } else if (lent.tag != OPREG_TAG_TENSOR) {
        return;
    }
    for (int64_t i = 0; i < from.count; i++) {
        if (!dense.items[i].dtype) {
            dense.items[i] = from.items[i];
            opreg_tensor_retain(&dense.items[i]);
        }
    }
}

static inline opreg_status call_prepared(const opreg_op *op, const opreg_value *args, int32_t arg_count,
                                         const opreg_value *outputs, int32_t output_count) {
    opreg_prepared *prepared;
    OPREG_TRY(opreg_prepare(ctx, op, args, arg_count, outputs, output_count, &prepared));
    opreg_status status = opreg_prepared_run(ctx, prepared);
    for (int32_t i = 0; status == OPREG_OK && outputs && i < output_count; i++) {
        opreg_value lent;
        assert_ok(opreg_prepared_output(prepared, i, &lent));
        share_output(lent, (void *)outputs[i].as.pointer);
    }
    opreg_prepared_destroy(prepared);
    return status;
}

/// What a slot may point to.
typedef union cell {
    opreg_scalar scalar;
    opreg_int_array array;
    opreg_int64_list list;
} cell;

/// The slot of a value, for the kinds of arguments that the tests of errors and overlap use.
static inline opreg_arg slot_of(const opreg_param *param, opreg_value value, cell *room) {
    if (value.tag == OPREG_TAG_NONE && param->kind >= OPREG_KIND_BOOL && param->kind <= OPREG_KIND_FLOAT64)
        value = param->default_value;
    switch (value.tag == OPREG_TAG_NONE ? -1 : param->kind) {
    case -1:
        return (opreg_arg){NULL};
    case OPREG_KIND_BOOL:
        return (opreg_arg){.boolean = value.as.integer != 0};
    case OPREG_KIND_INT32:
    case OPREG_KIND_DTYPE:
    case OPREG_KIND_LAYOUT:
        return (opreg_arg){.int32 = (int32_t)value.as.integer};
    case OPREG_KIND_FLOAT32:
        return (opreg_arg){.float32 = (float)value.as.real};
    case OPREG_KIND_SCALAR:
        room->scalar = value.tag == OPREG_TAG_COMPLEX
                           ? opreg_scalar_complex(value.as.parts[0], value.as.parts[1])
                           : opreg_scalar_real(value.as.real);
        return (opreg_arg){room};
    case OPREG_KIND_INT_ARRAY:
    case OPREG_KIND_INT64_LIST:
        room->array = value.tag == OPREG_TAG_TENSOR
                          ? (opreg_int_array){.tensor = value.as.pointer}
                          : (opreg_int_array){value.as.list.items, value.as.list.count, NULL};
        return (opreg_arg){room};
    default:
        ck_assert(param->kind <= OPREG_KIND_SPARSE_LIST || param->kind == OPREG_KIND_STRING);
        return (opreg_arg){value.as.pointer};
    }
}

static inline opreg_value value_for(const opreg_param *param, int32_t position, const opreg_value *values,
                                    int32_t count) {
    for (int32_t i = 0; values && i < count; i++)
        if (values[i].name ? strcmp(values[i].name, param->name) == 0 : i == position)
            return values[i];
    return LEFT_OUT;
}

static inline opreg_status call_by(int way, const char *name, const opreg_value *args, int32_t arg_count,
                                   const opreg_value *outputs, int32_t output_count) {
    if (way == BY_POSITION)
        return opreg_call(ctx, name, args, arg_count, outputs, output_count);
    const opreg_op *op;
    OPREG_TRY(opreg_op_find(registry, name, &op));
    if (way == BY_HANDLE)
        return opreg_op_call(ctx, op, args, arg_count, outputs, output_count);
    if (way == PREPARED)
        return call_prepared(op, args, arg_count, outputs, output_count);
    const opreg_schema *schema = opreg_op_schema(op);
    int32_t first_output = schema->input_count + schema->attribute_count;
    if (way == BY_NAMES) {
        opreg_value named[OPREG_MAX_PARAMS], named_outputs[OPREG_MAX_PARAMS];
        name_backwards(schema->params, args, arg_count, named);
        name_backwards(schema->params + first_output, outputs, output_count, named_outputs);
        return opreg_call(ctx, name, named, arg_count, named_outputs, output_count);
    }
    opreg_arg slots[OPREG_MAX_PARAMS];
    cell cells[OPREG_MAX_PARAMS];
    for (int32_t i = 0; i < first_output + schema->output_count; i++) {
        const opreg_param *param = schema->params[i];
        slots[i] = slot_of(param,
                           i < first_output ? value_for(param, i, args, arg_count)
                                            : value_for(param, i - first_output, outputs, output_count),
                           &cells[i]);
    }
    // The second is the last line of every typed function.
    return way == BY_SLOTS ? opreg_op_invoke(ctx, op, slots)
                           : ctx->host->invoke(ctx, schema->signature, slots);
}

static inline void assert_refused_at(const char *file, int line, int ways, opreg_status status,
                                     const char *words, const char *name, const opreg_value *args,
                                     int32_t arg_count, const opreg_value *outputs, int32_t output_count) {
    char first[4096];
    for (int way = 0; way < ways; way++) {
        opreg_dtype ignored;
        ck_assert_int_ne(opreg_dtype_parse("an older message", &ignored), OPREG_OK);
        assert_status_at(file, line, call_by(way, name, args, arg_count, outputs, output_count), status,
                         words);
        if (way == 0)
            (void)snprintf(first, sizeof first, "%s", opreg_last_error());
        ck_assert_msg(strcmp(first, opreg_last_error()) == 0, "%s:%d: way %d says: %.900s\nand not: %.900s",
                      file, line, way, opreg_last_error(), first);
    }
}

/// Asserts that every way fails with `status` and one message, which contains `words`. The rest are the name,
/// the arguments and the outputs.
#define assert_refused(status, words, ...)                                                                   \
    assert_refused_at(__FILE__, __LINE__, WAYS, status, words, __VA_ARGS__)
#define assert_refused_tagged(status, words, ...)                                                            \
    assert_refused_at(__FILE__, __LINE__, TAGGED_WAYS, status, words, __VA_ARGS__)

#endif
