// Turns matmul's tensors into a batch of real matrix products, oriented to suit the kernels.
#include "product.h"

enum {
    /// A product with no more columns than this would leave most of a vector's lanes idle.
    NARROW_COLUMNS = 8,
    /// The inner size from which a narrow product repays being stored transposed.
    NARROW_DEPTH = 64,
};

/// The stride of the axis that is `back` places before the last; 0 if it is missing or broadcast.
static int64_t stride_of(const opreg_tensor *x, int32_t back) {
    int32_t axis = x->rank - 1 - back;
    return axis < 0 || x->shape[axis] == 1 ? 0 : x->strides[axis];
}

/// Lists the batch's axes, merged where strides allow. Where x2 is shared, rows of x1 are merged too.
static void describe_batch(product *work, const opreg_tensor *x1, const opreg_tensor *x2,
                           const opreg_tensor *out) {
    int32_t inner = (x1->rank > 1) + (x2->rank > 1);
    int64_t size = opreg_dtype_size(out->dtype);
    matrix *a = &work->first.a, *c = &work->first.c;
    work->rank = 0;
    work->count = 1;
    for (int32_t back = 0; back < out->rank - inner; back++) {
        batch_axis axis = {out->shape[out->rank - inner - 1 - back], stride_of(x1, back + 2),
                           stride_of(x2, back + 2), stride_of(out, back + inner)};
        if (axis.size == 1)
            continue;
        if (work->k == 0)
            axis.a = axis.b = 0;
        if (axis.b == 0 && work->m == 1) {
            a->down = axis.a;
            c->down = axis.c;
        }
        if (axis.b == 0 && axis.a == a->down * work->m && axis.c == c->down * work->m) {
            work->m *= axis.size;
            continue;
        }
        work->count *= axis.size;
        axis = (batch_axis){axis.size, axis.a * size, axis.b * size, axis.c * size};
        batch_axis *last = &work->batch[work->rank > 0 ? work->rank - 1 : 0];
        if (work->rank > 0 && axis.a == last->a * last->size && axis.b == last->b * last->size &&
            axis.c == last->c * last->size)
            last->size *= axis.size;
        else
            work->batch[work->rank++] = axis;
    }
}

/// Gives the axes of size 1, whose strides mean nothing, the stride that kernels like best.
static void settle_strides(matrix *x, int64_t rows, int64_t columns) {
    x->down = rows == 1 ? 1 : x->down;
    x->across = columns == 1 ? 1 : x->across;
}

/// Kernels run their vectors along the rows of c, or down the columns of b when a has few rows.
static bool better_swapped(const product *work) {
    const matrix *c = &work->first.c;
    if (work->m == 1 || work->n == 1)
        return work->m > 1;
    if (work->k >= NARROW_DEPTH && cpu_min(work->m, work->n) <= NARROW_COLUMNS)
        return work->n < work->m;
    return c->down == 1 && c->across != 1;
}

static void swap(product *work) {
    matrix_trio old = work->first;
    work->first = (matrix_trio){matrix_transposed(old.b), matrix_transposed(old.a), matrix_transposed(old.c)};
    int64_t rows = work->m;
    work->m = work->n;
    work->n = rows;
    for (int32_t i = 0; i < work->rank; i++) {
        batch_axis axis = work->batch[i];
        work->batch[i] = (batch_axis){axis.size, axis.b, axis.a, axis.c};
    }
}

static matrix in_parts(matrix x) {
    return (matrix){x.data, 2 * x.down, 2 * x.across};
}

static void make_real(product *work) {
    matrix b = work->first.b;
    work->first = (matrix_trio){in_parts(work->first.a), in_parts(b), in_parts(work->first.c)};
    work->m *= 2;
    if (b.down == 1 && work->k > 1 && (b.across != 1 || work->n == 1)) {
        work->form = PARTS_DOWN;
        work->k *= 2;
        work->first.b.down = 1;
        return;
    }
    work->form = PARTS_ACROSS;
    work->n *= 2;
    work->scattered = b.across != 1;
    if (!work->scattered)
        work->first.b.across = 1;
}

void cpu_product_describe(product *work, const opreg_tensor *x1, const opreg_tensor *x2,
                          const opreg_tensor *out) {
    bool has_rows = x1->rank > 1, has_columns = x2->rank > 1;
    work->size = opreg_dtype_size(opreg_dtype_real(out->dtype));
    work->m = has_rows ? x1->shape[x1->rank - 2] : 1;
    work->n = has_columns ? x2->shape[x2->rank - 1] : 1;
    work->k = x1->shape[x1->rank - 1];
    work->form = NOT_COMPLEX;
    work->scattered = work->prepacked = false;
    work->bias.data = NULL;
    work->pairs = NULL;
    matrix_trio *first = &work->first;
    first->c = (matrix){opreg_tensor_data(out), stride_of(out, has_columns), stride_of(out, 0)};
    // Empty inputs have no memory to point into.
    first->a = first->b = (matrix){first->c.data, 0, 0};
    if (work->k > 0) {
        first->a = (matrix){opreg_tensor_data(x1), stride_of(x1, 1), stride_of(x1, 0)};
        first->b = (matrix){opreg_tensor_data(x2), stride_of(x2, has_columns), stride_of(x2, 0)};
    }
    describe_batch(work, x1, x2, out);
    settle_strides(&first->a, work->m, work->k);
    settle_strides(&first->b, work->k, work->n);
    settle_strides(&first->c, work->m, work->n);
    work->swapped = better_swapped(work);
    if (work->swapped)
        swap(work);
    if (opreg_dtype_in(out->dtype, OPREG_DTYPES_COMPLEX))
        make_real(work);
}

opreg_status cpu_product_describe_bias(opreg_context *ctx, product *work, const opreg_tensor *bias) {
    const int64_t count = bias->shape[0];
    matrix row = {opreg_tensor_data(bias), 0, count > 1 ? bias->strides[0] : 1};
    if (row.across != 1 || work->size != work->kernels->size) {
        const matrix copy = {opreg_scratch(ctx, count + work->kernels->lanes, work->kernels->size), 0, 1};
        if (!copy.data)
            return OPREG_OUT_OF_MEMORY;
        work->copies->load(&row, 1, count, &copy);
        row = copy;
    }
    work->bias = work->swapped ? matrix_transposed(row) : row;
    return OPREG_OK;
}

matrix_trio cpu_product_item(const product *work, int64_t index) {
    matrix_trio item = work->first;
    for (int32_t i = 0; index > 0; i++) {
        const batch_axis *axis = &work->batch[i];
        int64_t place = index < axis->size ? index : index % axis->size;
        index = index < axis->size ? 0 : index / axis->size;
        item.a.data += place * axis->a;
        item.b.data += place * axis->b;
        item.c.data += place * axis->c;
    }
    return item;
}

CPU_NO_KERNELS
