// The matmul and linear kernels. Complex dtypes run on the code of their parts, and signed ones on that of
// unsigned. vecdot reaches this through its composite.
// @replaces matmul vecdot: integer floating
// @replaces linear: floating
#include "element.h"
#include "product.h"

#include <opreg/kit/shape.h>

#ifdef CPU_FOR_HALF
#define BLOCK_KERNELS CPU_JOIN(cpu_block_kernels_float32, CPU_TIER)
#else
#define BLOCK_KERNELS CPU_NAME(cpu_block_kernels)
#endif

#if defined(CPU_FOR_BFLOAT16)
#define FIND_PAIRING CPU_TIERED(cpu_pairing_of_bfloat16)
#elif defined(CPU_FOR_FLOAT16)
#define FIND_PAIRING CPU_TIERED(cpu_pairing_of_float16)
#else
#define FIND_PAIRING NULL
#endif

#if defined(CPU_FOR_INTEGER)
#define TWIN_DTYPE (CPU_DTYPE - OPREG_UINT8 + OPREG_INT8)
#elif defined(CPU_FOR_HALF)
#define TWIN_DTYPE CPU_DTYPE
#else
#define TWIN_DTYPE (CPU_DTYPE - OPREG_FLOAT32 + OPREG_COMPLEX64)
#endif

extern const block_kernels BLOCK_KERNELS;
extern const block_copies CPU_NAME(cpu_block_copies);

static void describe(product *work, const opreg_tensor *x1, const opreg_tensor *x2, const opreg_tensor *out) {
    work->kernels = &BLOCK_KERNELS;
    work->copies = &CPU_NAME(cpu_block_copies);
    cpu_product_describe(work, x1, x2, out);
}

static opreg_status matmul(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    product work;
    describe(&work, x1, x2, out);
    return cpu_product_multiply(ctx, &work, FIND_PAIRING);
}

static opreg_status prepare(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                            opreg_tensor *out) {
    if ((x2->flags & OPREG_CONSTANT) && opreg_tensor_count(out) > 0) {
        product work;
        describe(&work, x1, x2, out);
        cpu_product_prepare(ctx, &work, x2, FIND_PAIRING);
    }
    return OPREG_OK;
}

#define MATMUL_ROW                                                                                           \
    CPU_KERNEL(matmul, CPU_DTYPES | OPREG_DTYPE_BIT(TWIN_DTYPE), matmul, .flags = OPREG_STRIDED,             \
               .prepare = OPREG_HOOK(matmul, prepare))

#ifdef CPU_FOR_INTEGER
CPU_KERNELS(MATMUL_ROW)
#else
static opreg_status linear(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                           const opreg_tensor *bias, opreg_tensor *out) {
    const opreg_tensor columns = opreg_axis_last(weight, 0);
    product work;
    describe(&work, x, &columns, out);
    if (bias)
        OPREG_TRY(cpu_product_describe_bias(ctx, &work, bias));
    return cpu_product_multiply(ctx, &work, FIND_PAIRING);
}

static opreg_status prepare_linear(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                                   const opreg_tensor *bias, opreg_tensor *out) {
    (void)bias;
    const opreg_tensor columns = opreg_axis_last(weight, 0);
    return prepare(ctx, x, &columns, out);
}

CPU_KERNELS(MATMUL_ROW, CPU_KERNEL(linear, CPU_DTYPES, linear, .flags = OPREG_STRIDED,
                                   .prepare = OPREG_HOOK(linear, prepare_linear)))
#endif
