// What the suites of the cpu plugin share: a context on each tier, and tensors of random numbers.
#ifndef TESTS_CPU_FIXTURES_H
#define TESTS_CPU_FIXTURES_H

#include "support/testing.h"

#include <opreg/kit/element.h>
#include <opreg/ops.h>

#include <stdlib.h>
#include <unistd.h>

/// Those that were built, from the lowest up.
static const char *const tiers[] = {TEST_CPU_TIERS};

/// How many of `tiers` this processor runs. test_emulated.py runs the others under qemu.
static inline int tier_count(void) {
    int count = (int)OPREG_COUNT(tiers);
#if defined(__x86_64__)
    count -= !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma");
    count -= !__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512vl");
#endif
    return count > 1 ? count : 1;
}

static inline void use_cpu(int32_t threads) {
    assert_ok(opreg_context_pin(ctx, "cpu"));
    assert_ok(opreg_context_set_threads(ctx, threads));
}

/// Replaces the test's registry and context by ones that call the cpu plugin's kernels under these settings.
static inline void use_settings(const char *json, int32_t threads) {
    char path[] = P_tmpdir "/opreg-tier-XXXXXX";
    int file = mkstemp(path);
    ck_assert_int_ge(file, 0);
    ck_assert_int_gt(dprintf(file, "%s", json), 0);
    close(file);
    opreg_context_destroy(ctx);
    opreg_registry_destroy(registry);
    opreg_status status = opreg_registry_create(
        &(opreg_options){.struct_size = sizeof(opreg_options), .settings = path}, &registry);
    unlink(path);
    assert_ok(status);
    assert_ok(opreg_context_create(registry, &ctx));
    use_cpu(threads);
}

static inline void use_tier(int tier, int32_t threads) {
    char json[80];
    (void)snprintf(json, sizeof json, "{\"version\": 1, \"plugins\": {\"cpu\": {\"isa\": \"%s\"}}}",
                   tiers[tier]);
    use_settings(json, threads);
}

/// A number in [0, 1), from a linear congruential generator with Knuth's constants.
static inline double random_fraction(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(state >> 11) * 0x1p-53;
}

static inline int64_t random_below(int64_t limit) {
    return (int64_t)(random_fraction() * (double)limit);
}

#define NEW_TENSOR(dtype, ...)                                                                               \
    new_tensor(dtype, (int32_t)OPREG_COUNT(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__})

static inline opreg_tensor new_tensor(opreg_dtype dtype, int32_t rank, const int64_t *shape) {
    opreg_tensor tensor = {0};
    assert_ok(opreg_tensor_create(dtype, rank, shape, &tensor));
    return tensor;
}

/// Fills a contiguous tensor with numbers between `low` and `high`.
static inline opreg_tensor filled(opreg_tensor tensor, double low, double high) {
    for (int64_t i = 0, count = opreg_tensor_count(&tensor); i < count; i++) {
        double real = low + (high - low) * random_fraction(), imag = low + (high - low) * random_fraction();
        bool is_complex = opreg_dtype_in(tensor.dtype, OPREG_DTYPES_COMPLEX);
        opreg_element_set(tensor.dtype, opreg_tensor_data(&tensor), i,
                          opreg_scalar_complex(real, is_complex ? imag : 0));
    }
    return tensor;
}

#endif
