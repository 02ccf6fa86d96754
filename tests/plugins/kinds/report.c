// Kernels that write their arguments as text, with a space after each. "-" is one that was left out.
#include "kernels.h"

#include <opreg/kit/element.h>
#include <opreg/kit/shape.h>

#include <string.h>

static const opreg_tensor *cleared(const opreg_tensor *text) {
    *(char *)opreg_tensor_data(text) = '\0';
    return text;
}

OPREG_PRINTF(2, 3) static void put(const opreg_tensor *text, const char *format, ...) {
    char *chars = opreg_tensor_data(text);
    size_t used = strlen(chars);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(chars + used, (size_t)text->shape[0] - used, format, values);
    va_end(values);
}

/// Puts the mark of an argument that is left out, where `argument` is NULL.
static bool given(const opreg_tensor *text, const void *argument) {
    if (!argument)
        put(text, "- ");
    return argument != NULL;
}

/// These kernels take no strides, so the elements are read in the order of memory.
static void put_tensor(const opreg_tensor *text, const opreg_tensor *x) {
    if (!given(text, x))
        return;
    put(text, "%s%s{", opreg_dtype_name(x->dtype), opreg_shape_text(x).text);
    for (int64_t i = 0; i < opreg_tensor_count(x); i++)
        put(text, "%s%g", i ? "," : "", opreg_element_get(x->dtype, opreg_tensor_data(x), i).real);
    put(text, "} ");
}

static void put_tensors(const opreg_tensor *text, opreg_tensor_list list) {
    put(text, "( ");
    for (int64_t i = 0; i < list.count; i++)
        put_tensor(text, &list.items[i]);
    put(text, ") ");
}

static void put_sparse(const opreg_tensor *text, const opreg_sparse *a) {
    if (!given(text, a))
        return;
    put(text, "%s%s ", a->format, opreg_sizes_text(2, a->shape).text);
    for (int part = 0; part < OPREG_MAX_PARTS && a->parts[part].dtype; part++)
        put_tensor(text, &a->parts[part]);
}

static void put_scalar(const opreg_tensor *text, opreg_scalar s) {
    put(text, "%s:%" PRId64 ":%g%+gj ", opreg_dtype_name(s.dtype), s.integer, s.real, s.imag);
}

/// Puts the list that `list` points to, where `item` is the value of its item `i`.
#define PUT_LIST(text, list, format, item)                                                                   \
    do {                                                                                                     \
        if (!given(text, list))                                                                              \
            break;                                                                                           \
        put(text, "[");                                                                                      \
        for (int64_t i = 0; i < (list)->count; i++)                                                          \
            put(text, "%s" format, i ? "," : "", item);                                                      \
        put(text, "] ");                                                                                     \
    } while (0)

static void put_integers(const opreg_tensor *text, const opreg_int64_list *list) {
    PUT_LIST(text, list, "%" PRId64, list->items[i]);
}

opreg_status report_dense(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *ids,
                          opreg_tensor_list many, const opreg_tensor *maybe, const opreg_tensor *half,
                          opreg_tensor_list perhaps, opreg_tensor *text) {
    (void)ctx;
    put_tensor(cleared(text), x);
    put_tensor(text, ids);
    put_tensors(text, many);
    put_tensor(text, maybe);
    put_tensor(text, half);
    put_tensors(text, perhaps);
    return OPREG_OK;
}

opreg_status report_sparse(opreg_context *ctx, const opreg_sparse *a, const opreg_sparse *maybe,
                           opreg_sparse_list perhaps, opreg_tensor *text) {
    (void)ctx;
    put_sparse(cleared(text), a);
    put_sparse(text, maybe);
    put(text, "( ");
    for (int64_t i = 0; i < perhaps.count; i++)
        put_sparse(text, &perhaps.items[i]);
    put(text, ") ");
    return OPREG_OK;
}

opreg_status report_optional(opreg_context *ctx, const bool *log, const int32_t *small, const int64_t *l,
                             const opreg_float16 *h, const float *f, const double *d, const opreg_scalar *s,
                             opreg_dtype t, opreg_layout y, opreg_device p, const char *kernel,
                             const opreg_int64_list *sizes, const opreg_bool_list *bs,
                             const opreg_int32_list *is, const opreg_int64_list *ls,
                             const opreg_float32_list *fs, const opreg_float64_list *ds,
                             const opreg_string_list *texts, opreg_tensor *text) {
    (void)ctx;
    if (given(cleared(text), log))
        put(text, "%s ", *log ? "true" : "false");
    if (given(text, small))
        put(text, "%" PRId32 " ", *small);
    if (given(text, l))
        put(text, "%" PRId64 " ", *l);
    if (given(text, h))
        put(text, "0x%04x ", *h);
    if (given(text, f))
        put(text, "%.9g ", *f);
    if (given(text, d))
        put(text, "%.15g ", *d);
    if (given(text, s))
        put_scalar(text, *s);
    put(text, "%s %s %d ", opreg_dtype_name(t), opreg_layout_name(y), p);
    if (given(text, kernel))
        put(text, "'%s' ", kernel);
    put_integers(text, sizes);
    PUT_LIST(text, bs, "%d", bs->items[i]);
    PUT_LIST(text, is, "%" PRId32, is->items[i]);
    put_integers(text, ls);
    PUT_LIST(text, fs, "%.9g", fs->items[i]);
    PUT_LIST(text, ds, "%.15g", ds->items[i]);
    PUT_LIST(text, texts, "'%s'", texts->items[i]);
    return OPREG_OK;
}

opreg_status report_required(opreg_context *ctx, bool log, int32_t i, int64_t l, opreg_float16 h, float f,
                             double d, opreg_scalar s, opreg_dtype t, opreg_layout y, opreg_device p,
                             const char *kernel, opreg_int64_list sizes, opreg_bool_list bs,
                             opreg_int32_list is, opreg_int64_list ls, opreg_float32_list fs,
                             opreg_float64_list ds, opreg_string_list texts, opreg_tensor *text) {
    return report_optional(ctx, &log, &i, &l, &h, &f, &d, &s, t, y, p, kernel, &sizes, &bs, &is, &ls, &fs,
                           &ds, &texts, text);
}

opreg_status report_computed(opreg_context *ctx, const opreg_tensor *x, int32_t n, double scale,
                             opreg_float16 h, opreg_dtype t, opreg_int64_list axes, int32_t axis,
                             opreg_tensor *text) {
    (void)ctx, (void)x;
    put(cleared(text), "%" PRId32 " %g 0x%04x %s ", n, scale, h, opreg_dtype_name(t));
    put_integers(text, &axes);
    put(text, "%" PRId32 " ", axis);
    return OPREG_OK;
}

opreg_status report_checked(opreg_context *ctx, const opreg_tensor *x, int32_t count, float rate,
                            opreg_scalar fill, const char *mode, opreg_layout order, opreg_dtype t,
                            const opreg_int64_list *steps, opreg_tensor *text) {
    (void)ctx, (void)x;
    put(cleared(text), "%" PRId32 " %g ", count, rate);
    put_scalar(text, fill);
    put(text, "'%s' %s %s ", mode, opreg_layout_name(order), opreg_dtype_name(t));
    put_integers(text, steps);
    return OPREG_OK;
}
