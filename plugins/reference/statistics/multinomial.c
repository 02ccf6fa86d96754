// rmultinom, one draw at a time, from the text of kernels/statistics.
#include "table.h"
#include "view.h"

#include "statistic_text.h"

static opreg_status rmultinom(opreg_context *ctx, const opreg_tensor *size, const opreg_tensor *prob,
                              opreg_int64_list n, int64_t seed, int64_t offset, opreg_tensor *out) {
    (void)ctx, (void)n;
    opreg_tensor each = *out;
    const int64_t classes = out->shape[--each.rank];
    const opreg_tensor sizes = reference_broadcast(size, &each), weights = reference_broadcast(prob, out);
    for (int64_t i = 0, count = opreg_tensor_count(&each); i < count; i++) {
        draws stream = draws_of((uint64_t)seed, (uint64_t)offset + (uint64_t)i);
        multinomial_state state = multinomial_start(opreg_tensor_get(&sizes, i).real);
        for (int64_t at = i * classes; at < (i + 1) * classes; at++)
            multinomial_weigh(&state, opreg_tensor_get(&weights, at).real);
        for (int64_t at = i * classes; at < (i + 1) * classes; at++)
            opreg_tensor_set(
                out, at,
                opreg_scalar_real(multinomial_next(&stream, &state, opreg_tensor_get(&weights, at).real)));
    }
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {REFERENCE_KERNEL(rmultinom, rmultinom)};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
