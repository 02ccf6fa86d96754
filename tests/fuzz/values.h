// Draws the arguments of a call from a fuzzer's bytes. Most suit the declaration, so that kernels are
// reached.
//
// Each pointer is to just the memory that its descriptor claims, so a sanitizer sees any step outside it.
#ifndef TESTS_FUZZ_VALUES_H
#define TESTS_FUZZ_VALUES_H

#include "fuzz.h"

#include "tools/formats/matrix.h"

#include <float.h>
#include <math.h>

enum { MOST_BLOCKS = 1024, MOST_MATRICES = 64, MOST_ELEMENTS = 3000, SIZES = 4, MOST_ITEMS = 4 };

typedef struct drawing {
    const uint8_t *data;
    size_t left;
    int64_t sizes[SIZES]; ///< Tensors share these, as their shapes must agree.
    opreg_dtype variables[OPREG_MAX_VARIABLES];
    void *blocks[MOST_BLOCKS];
    opreg_sparse *matrices[MOST_MATRICES];
    int block_count, matrix_count;
} drawing;

/// From 0 to `count` - 1, which is at most 255. Past the input's end it is 0.
static int draw(drawing *d, int64_t count) {
    if (d->left == 0)
        return 0;
    d->left--;
    return (int)(*d->data++ % count);
}

static bool rarely(drawing *d) {
    return draw(d, 256) >= 248;
}

#define DRAW_ONE_OF(d, array) (array)[draw((d), OPREG_COUNT(array))]

static void *block_of(drawing *d, int64_t bytes) {
    insist(d->block_count < MOST_BLOCKS);
    return d->blocks[d->block_count++] = calloc((size_t)bytes, 1);
}

static void drawing_free(drawing *d) {
    while (d->matrix_count > 0)
        opreg_sparse_release(d->matrices[--d->matrix_count]);
    while (d->block_count > 0)
        free(d->blocks[--d->block_count]);
}

static int64_t draw_integer(drawing *d) {
    static const int64_t edges[] = {INT64_MAX,
                                    INT64_MIN,
                                    INT64_MAX - 1,
                                    INT32_MAX,
                                    INT32_MIN,
                                    INT64_C(1) << 31,
                                    INT64_C(1) << 32,
                                    INT64_C(1) << 62,
                                    -(INT64_C(1) << 62),
                                    17,
                                    64,
                                    65,
                                    255,
                                    -17};
    const int choice = draw(d, 16);
    return choice < 8    ? choice
           : choice < 12 ? 7 - choice
           : choice < 14 ? DRAW_ONE_OF(d, d->sizes)
                         : DRAW_ONE_OF(d, edges);
}

static double draw_real(drawing *d) {
    static const double edges[] = {NAN,     INFINITY, -INFINITY, -0.0,  DBL_MAX, -DBL_MAX,
                                   DBL_MIN, 5e-324,   FLT_MAX,   1e-30, 0.5,     1e9};
    const int choice = draw(d, 4);
    return choice < 2 ? (double)draw_integer(d) : choice == 2 ? draw(d, 256) / 64.0 : DRAW_ONE_OF(d, edges);
}

static opreg_dtype draw_dtype(drawing *d, opreg_dtypes dtypes) {
    if (!dtypes || rarely(d))
        return draw(d, OPREG_DTYPE_END + 2) - 1;
    for (int skipped = draw(d, __builtin_popcountll(dtypes)); skipped > 0; skipped--)
        dtypes &= dtypes - 1;
    return __builtin_ctzll(dtypes);
}

static opreg_dtype dtype_for(drawing *d, const opreg_param *param) {
    return rarely(d) ? draw_dtype(d, 0) : param->variable >= 0 ? d->variables[param->variable] : param->dtype;
}

/// A few drawn numbers, over and over.
static void fill(drawing *d, opreg_dtype dtype, void *memory, int64_t count) {
    opreg_scalar numbers[7];
    const int period = 1 + draw(d, OPREG_COUNT(numbers));
    for (int i = 0; i < period; i++)
        numbers[i] = opreg_dtype_in(dtype, OPREG_DTYPES_FLOATING | OPREG_DTYPES_COMPLEX)
                         ? opreg_scalar_complex(draw_real(d), i % 2)
                         : opreg_scalar_int(draw_integer(d));
    for (int64_t i = 0; i < count; i++)
        opreg_element_set(dtype, memory, i, numbers[i % period]);
}

/// Gives memory, in some layout, to a tensor that has its dtype and a small shape.
static void lay_out(drawing *d, opreg_tensor *tensor) {
    opreg_tensor_pack_strides(tensor);
    const int layout = draw(d, 8), axis = tensor->rank ? draw(d, tensor->rank) : 0;
    int64_t stride = 1, least = 0, most = 0;
    for (int32_t i = 0; layout == 4 && i < tensor->rank; stride *= tensor->shape[i++])
        tensor->strides[i] = stride;
    if (layout > 4)
        tensor->strides[axis] *= layout == 5 ? -1 : layout == 6 ? 0 : 3;
    for (int32_t i = 0; i < tensor->rank; i++)
        *(tensor->strides[i] < 0 ? &least : &most) += (tensor->shape[i] - 1) * tensor->strides[i];
    const int64_t size = opreg_dtype_size(tensor->dtype),
                  count = opreg_tensor_count(tensor) ? most - least + 1 : 0;
    tensor->memory = block_of(d, count * size);
    tensor->offset = count ? -least * size : 0;
    if (size > 0)
        fill(d, tensor->dtype, tensor->memory, count);
}

/// Ways to be wrong that a call can know of.
static void spoil(drawing *d, opreg_tensor *tensor) {
    const int way = draw(d, 7);
    if (way == 0)
        tensor->rank = draw(d, 2) ? -1 : OPREG_MAX_RANK + 1;
    else if (way == 1)
        tensor->shape[0] = -1 - draw(d, 2);
    else if (way == 2)
        tensor->memory = NULL;
    else if (way == 3)
        tensor->device = draw(d, 8) - 3;
    else if (way == 4)
        tensor->flags = (uint32_t)draw(d, 256);
    else if (tensor->rank > 1) // Too large to exist, or huge and empty.
        tensor->shape[0] = way == 5 ? INT64_MAX : 0, tensor->shape[1] = INT64_MAX - draw(d, 2);
}

static void draw_tensor(drawing *d, opreg_dtype dtype, opreg_tensor *tensor) {
    *tensor = (opreg_tensor){.dtype = dtype, .rank = rarely(d) ? draw(d, OPREG_MAX_RANK + 1) : draw(d, 5)};
    for (int64_t axis = tensor->rank - 1, count = 1; axis >= 0; axis--) {
        const int choice = draw(d, 8);
        const int64_t size =
            choice == 7 ? 1 : d->sizes[choice < 3 ? (tensor->rank - 1 - axis) % SIZES : choice - 3];
        tensor->shape[axis] = count * size > MOST_ELEMENTS ? 1 : size;
        count *= size ? tensor->shape[axis] : 1;
    }
    lay_out(d, tensor);
    if (rarely(d))
        spoil(d, tensor);
}

static void draw_sparse(drawing *d, const opreg_param *param, opreg_sparse *sparse) {
    int count = 0;
    while (param->choices && param->choices[count])
        count++;
    const char *format = count ? param->choices[draw(d, count)] : "csr";
    const opreg_dtype dtype = dtype_for(d, param);
    opreg_tensor dense = {
        .dtype = OPREG_FLOAT64, .rank = 2, .shape = {DRAW_ONE_OF(d, d->sizes), d->sizes[0]}};
    if (!opr_sparse_part_names(format) || !opreg_dtype_size(dtype) || d->matrix_count == MOST_MATRICES) {
        draw_tensor(d, dtype, &dense);
        *sparse = opreg_sparse_of_dense(&dense);
        sparse->format = format;
        sparse->flags = 0;
        return;
    }
    lay_out(d, &dense);
    opr_matrix entries;
    opr_problem problem = {0};
    const bool wide = param->index_variable >= 0 && d->variables[param->index_variable] == OPREG_INT64;
    opreg_sparse *whole = d->matrices[d->matrix_count++] = block_of(d, sizeof *whole);
    insist(opr_matrix_of_dense(&dense, &entries, &problem) &&
           opr_matrix_to_sparse(&entries, format, dtype, wide ? OPREG_INT64 : OPREG_INT32, whole, &problem));
    opr_matrix_free(&entries);
    *sparse = *whole;
    sparse->flags = 0;
    opreg_tensor *part = &sparse->parts[draw(d, OPREG_MAX_PARTS)];
    const int damage = draw(d, 16);
    if (damage >= 13 && part->dtype && opreg_tensor_count(part) > 0)
        opreg_element_set(part->dtype, part->memory, draw(d, 256) % opreg_tensor_count(part),
                          opreg_scalar_int(draw_integer(d)));
    else if (damage == 12)
        draw_tensor(d, draw(d, 2) ? part->dtype : dtype, part);
    else if (damage == 11)
        sparse->shape[draw(d, 2)] = draw_integer(d);
}

static const char *draw_string(drawing *d, const opreg_param *param) {
    static const char *const others[] = {"",     "cpu",  "CPU:0", "cpu:9",    "f32",
                                         "NHWC", "nchw", "%n%s",  "\xff\n\"", NULL};
    int count = 0;
    while (param->choices && param->choices[count])
        count++;
    return count && !rarely(d) ? param->choices[draw(d, count)] : DRAW_ONE_OF(d, others);
}

static opreg_value draw_tensors(drawing *d, const opreg_param *param, opreg_tag tag) {
    const bool is_list = tag == OPREG_TAG_TENSOR_LIST || tag == OPREG_TAG_SPARSE_LIST;
    const bool is_dense = tag == OPREG_TAG_TENSOR || tag == OPREG_TAG_TENSOR_LIST;
    const int count = is_list ? draw(d, MOST_ITEMS) : 1;
    void *items = block_of(d, count * (int64_t)(is_dense ? sizeof(opreg_tensor) : sizeof(opreg_sparse)));
    for (int i = 0; i < count; i++) {
        if (is_dense)
            draw_tensor(d, dtype_for(d, param), (opreg_tensor *)items + i);
        else
            draw_sparse(d, param, (opreg_sparse *)items + i);
    }
    if (!is_list)
        return opreg_value_pointer(tag, rarely(d) ? NULL : items);
    opreg_tensor_list *list = block_of(d, sizeof *list); // A list of matrices has the same layout.
    *list = (opreg_tensor_list){rarely(d) ? NULL : items, rarely(d) ? -1 : count};
    return opreg_value_pointer(tag, list);
}

static opreg_value draw_list(drawing *d, const opreg_param *param, opreg_tag tag) {
    const int count = rarely(d) ? draw(d, 2 * OPREG_MAX_RANK) : draw(d, MOST_ITEMS + 1);
    void *items = block_of(d, count * (int64_t)(tag == OPREG_TAG_BOOL_LIST ? sizeof(bool) : sizeof(int64_t)));
    for (int i = 0; i < count; i++) {
        if (tag == OPREG_TAG_BOOL_LIST)
            ((bool *)items)[i] = draw(d, 2);
        else if (tag == OPREG_TAG_INT_LIST)
            ((int64_t *)items)[i] = draw_integer(d);
        else if (tag == OPREG_TAG_REAL_LIST)
            ((double *)items)[i] = draw_real(d);
        else
            ((const char **)items)[i] = draw_string(d, param);
    }
    return opreg_value_list(tag, rarely(d) ? NULL : items, rarely(d) ? -1 : count);
}

static opreg_value draw_value(drawing *d, const opreg_param *param) {
    static const opreg_tag usual[OPREG_KIND_END] = {
        OPREG_TAG_TENSOR,    OPREG_TAG_SPARSE,     OPREG_TAG_TENSOR_LIST, OPREG_TAG_SPARSE_LIST,
        OPREG_TAG_BOOL,      OPREG_TAG_INT,        OPREG_TAG_INT,         OPREG_TAG_REAL,
        OPREG_TAG_REAL,      OPREG_TAG_REAL,       OPREG_TAG_REAL,        OPREG_TAG_DTYPE,
        OPREG_TAG_LAYOUT,    OPREG_TAG_PLACE,      OPREG_TAG_STRING,      OPREG_TAG_INT_LIST,
        OPREG_TAG_BOOL_LIST, OPREG_TAG_INT_LIST,   OPREG_TAG_INT_LIST,    OPREG_TAG_REAL_LIST,
        OPREG_TAG_REAL_LIST, OPREG_TAG_STRING_LIST};
    if ((param->flags & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_DEFAULT | OPREG_PARAM_COMPUTED)) &&
        draw(d, 2) == 0)
        return (opreg_value){0};
    const opreg_tag tag = rarely(d) ? draw(d, OPREG_TAG_STRING_LIST + 3) - 1 : usual[param->kind];
    if (tag >= OPREG_TAG_TENSOR && tag <= OPREG_TAG_SPARSE_LIST)
        return draw_tensors(d, param, tag);
    if (tag >= OPREG_TAG_BOOL_LIST && tag <= OPREG_TAG_STRING_LIST)
        return draw_list(d, param, tag);
    if (tag == OPREG_TAG_REAL || tag == OPREG_TAG_COMPLEX) {
        const double real = draw_real(d);
        return tag == OPREG_TAG_REAL ? opreg_value_real(real) : opreg_value_complex(real, draw_real(d));
    }
    if (tag == OPREG_TAG_STRING)
        return opreg_value_string(draw_string(d, param));
    if (tag == OPREG_TAG_DTYPE && !rarely(d))
        return opreg_value_integer(tag, draw_dtype(d, param->dtypes ? param->dtypes : OPREG_DTYPES_ALL));
    return opreg_value_integer(tag, tag == OPREG_TAG_BOOL && !rarely(d) ? draw(d, 2) : draw_integer(d));
}

#endif
