// The kernels that a transformer needs beside those that `opreg new device` writes. All are float32, and take
// contiguous tensors. Here the host plays the hardware.
//
// The file that includes this defines DEVICE before it, and `submit` after it.
#include <opreg/kit/element.h>
#include <opreg/kit/iterate.h>
#include <opreg/kit/product.h>
#include <opreg/kit/shape.h>
#include <opreg/ops.h>

#include <math.h>

typedef double formula(double a, double b);

/// What a kernel asks of the hardware: that it call `perform`.
typedef struct job {
    void (*perform)(const struct job *work);
    opreg_tensor out, in[3];
    formula *apply;
    uint32_t axes; ///< Of a reduction.
} job;

/// The hardware may do the job at once, or copy it into the context's stream.
static opreg_status submit(opreg_context *ctx, const job *work);

// The hardware.

static double root(double a, double b) {
    (void)b;
    return sqrt(a);
}

static double error_function(double a, double b) {
    (void)b;
    return erf(a);
}

static double plus(double a, double b) {
    return a + b;
}

static double larger(double a, double b) {
    return a > b || isnan(a) || (a == b && signbit(b)) ? a : b; // 0 counts as larger than -0.
}

static double is_equal(double a, double b) {
    return a == b;
}

static float read_float(const opreg_run *run, int operand, int64_t i) {
    return *(const float *)(run->data[operand] + i * run->steps[operand]);
}

/// Without a formula, it chooses between the first two inputs by the third.
static void perform_map(const job *work) {
    opreg_walk walk;
    opreg_walk_init(&walk, work->apply ? 3 : 4,
                    (const opreg_tensor *[]){&work->out, &work->in[0], &work->in[1], &work->in[2]});
    for (opreg_run run = opreg_walk_range(&walk, 0, walk.count); opreg_walk_next(&walk, &run);) {
        for (int64_t i = 0; i < run.length; i++) {
            const double a = read_float(&run, 1, i), b = read_float(&run, 2, i);
            const double result = work->apply ? work->apply(a, b) : run.data[3][i * run.steps[3]] ? a : b;
            opreg_element_set(work->out.dtype, run.data[0] + i * run.steps[0], 0, opreg_scalar_real(result));
        }
    }
}

static void perform_reduction(const job *work) {
    opreg_tensor starts = work->in[0], terms = work->in[0];
    for (int32_t axis = 0; axis < starts.rank; axis++)
        (work->axes >> axis & 1 ? &starts : &terms)->shape[axis] = 1;
    opreg_walk walk;
    for (int64_t place = 0, count = opreg_tensor_count(&starts); place < count; place++) {
        double total = work->apply == larger ? -INFINITY : 0;
        terms.offset = starts.offset + opreg_element_index(&starts, place) * (int64_t)sizeof(float);
        opreg_walk_init(&walk, 1, (const opreg_tensor *[]){&terms});
        for (opreg_run run = opreg_walk_range(&walk, 0, walk.count); opreg_walk_next(&walk, &run);)
            for (int64_t i = 0; i < run.length; i++)
                total = work->apply(total, read_float(&run, 0, i));
        ((float *)opreg_tensor_data(&work->out))[place] = (float)total;
    }
}

/// One row of c = a b, where b is k by n.
static void multiply_row(const float *a, const float *b, int64_t k, int64_t n, float *c) {
    enum { WIDTH = 1024 };
    for (int64_t first = 0; first < n; first += WIDTH) {
        const int64_t width = n - first < WIDTH ? n - first : WIDTH;
        double sums[WIDTH];
        memset(sums, 0, (size_t)width * sizeof sums[0]);
        for (int64_t l = 0; l < k; l++)
            for (int64_t j = 0; j < width; j++)
                sums[j] += (double)a[l] * b[l * n + first + j];
        for (int64_t j = 0; j < width; j++)
            c[first + j] = (float)sums[j];
    }
}

static void perform_product(const job *work) {
    const opreg_product p = opreg_product_of(&work->in[0], &work->in[1], &work->out);
    const float *a = opreg_tensor_data(&work->in[0]), *b = opreg_tensor_data(&work->in[1]);
    float *c = opreg_tensor_data(&work->out);
    const opreg_product_batch step = p.batches[0];
    for (int64_t round = 0; round < p.rounds; round++) {
        const opreg_product_batch start = opreg_product_round(&p, round);
        for (int64_t item = 0; item < step.size; item++)
            for (int64_t i = 0; i < p.m; i++)
                multiply_row(a + start.a + item * step.a + i * p.k, b + start.b + item * step.b, p.k, p.n,
                             c + start.c + item * step.c + i * p.n);
    }
}

// The kernels. A row's `user` points to its formula.

static formula *formula_of(const opreg_context *ctx) {
    return *(formula *const *)opreg_user_data(ctx);
}

static opreg_status map_two(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                            opreg_tensor *out) {
    return submit(ctx, &(job){perform_map, *out, {*x1, *x2}, .apply = formula_of(ctx)});
}

static opreg_status map_one(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return map_two(ctx, x, x, out);
}

static opreg_status choose(opreg_context *ctx, const opreg_tensor *condition, const opreg_tensor *x1,
                           const opreg_tensor *x2, opreg_tensor *out) {
    return submit(ctx, &(job){perform_map, *out, .in = {*x1, *x2, *condition}});
}

static opreg_status reduce(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                           opreg_tensor *out) {
    (void)keepdims; // The output has its shape already.
    return submit(ctx, &(job){perform_reduction, *out, {*x}, formula_of(ctx), opreg_axes_mask(axis)});
}

static opreg_status product(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                            opreg_tensor *out) {
    return submit(ctx, &(job){perform_product, *out, .in = {*x1, *x2}});
}

#define PRIMITIVE(op, kernel, function)                                                                      \
    OPREG_KERNEL(op, DEVICE, OPREG_FLOAT32, kernel, .user = &(formula *){function})

static const opreg_kernel primitives[] = {
    PRIMITIVE(sqrt, map_one, root),      PRIMITIVE(erf, map_one, error_function),
    PRIMITIVE(maximum, map_two, larger), PRIMITIVE(equal, map_two, is_equal),
    PRIMITIVE(where, choose, NULL),      PRIMITIVE(sum, reduce, plus),
    PRIMITIVE(max, reduce, larger),      PRIMITIVE(matmul, product, NULL),
};
