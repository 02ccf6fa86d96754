// where, for items of 2, 4 and 8 bytes. It keeps every bit.
// @replaces where: floating int16 int32 int64 uint16 uint32 uint64 complex64
#include "elementwise/rows.h"

#define WHERE_DTYPES                                                                                         \
    (OPREG_DTYPES_FLOATING | OPREG_DTYPE_BIT(OPREG_COMPLEX64) |                                              \
     (OPREG_DTYPES_INTEGER & ~(OPREG_DTYPE_BIT(OPREG_INT8) | OPREG_DTYPE_BIT(OPREG_UINT8))))

static void where_16(void *out, const void *const *x, int64_t count, bool stream) {
    (void)stream;
    const uint16_t *yes = x[0], *no = x[1];
    const uint8_t *condition = x[2];
    CPU_INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        ((uint16_t *)out)[i] = no[i] ^ ((no[i] ^ yes[i]) & (condition[i] ? UINT16_MAX : 0));
}

static void where_32(void *out, const void *const *x, int64_t count, bool stream) {
    (void)stream;
    const uint32_t *yes = x[0], *no = x[1];
    const uint8_t *condition = x[2];
    CPU_INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        ((uint32_t *)out)[i] = no[i] ^ ((no[i] ^ yes[i]) & (condition[i] ? UINT32_MAX : 0));
}

static void where_64(void *out, const void *const *x, int64_t count, bool stream) {
    (void)stream;
    const uint64_t *yes = x[0], *no = x[1];
    const uint8_t *condition = x[2];
    CPU_INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        ((uint64_t *)out)[i] = no[i] ^ ((no[i] ^ yes[i]) & (condition[i] ? UINT64_MAX : 0));
}

static opreg_status where(opreg_context *ctx, const opreg_tensor *condition, const opreg_tensor *x1,
                          const opreg_tensor *x2, opreg_tensor *out) {
    int64_t size = cpu_item_size(out);
    cpu_row *row = size == 2 ? where_16 : size == 4 ? where_32 : where_64;
    cpu_map_rows(ctx, ctx->flat, &(cpu_row_job){row, 3, 1, true, {out, x1, x2, condition}});
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(where, WHERE_DTYPES, where, .flags = OPREG_STRIDED))
