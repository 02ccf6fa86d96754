// The matmul kernels. Complex dtypes run on the code of their parts, and signed ones on that of unsigned.
// vecdot reaches this through its composite.
// @replaces matmul vecdot: integer floating
#include "element.h"
#include "product.h"

#ifdef CPU_FOR_HALF
#define BLOCK_KERNELS CPU_JOIN(cpu_block_kernels_float32, CPU_TIER)
#else
#define BLOCK_KERNELS CPU_NAME(cpu_block_kernels)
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
    if (ctx->state != NULL)
        cpu_product_use_prepacked(&work, ctx->state);
    return cpu_product_run(ctx, &work);
}

static opreg_status prepare(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                            opreg_tensor *out) {
    if ((x2->flags & OPREG_CONSTANT) && opreg_tensor_count(out) > 0) {
        product work;
        describe(&work, x1, x2, out);
        cpu_product_prepack(ctx, &work);
    }
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(matmul, CPU_DTYPES | OPREG_DTYPE_BIT(TWIN_DTYPE), matmul, .flags = OPREG_STRIDED,
                       .prepare = OPREG_HOOK(matmul, prepare)))
