// What the suites of devices share: a context on the awkward device, and vectors of float32.
#ifndef TESTS_DEVICES_FIXTURES_H
#define TESTS_DEVICES_FIXTURES_H

#include "awkward.h"
#include "support/testing.h"

/// The awkward device has room for 8 vectors of this length.
enum { EIGHTH = 1 << 15 };

static inline void use_awkward(void) {
    assert_ok(opreg_plugin_load(registry, TEST_PLUGIN("awkward")));
    assert_ok(opreg_context_set_device(ctx, "awkward"));
}

static inline opreg_context *context_on(const char *device) {
    opreg_context *other;
    assert_ok(opreg_context_create(registry, &other));
    assert_ok(opreg_context_set_device(other, device));
    return other;
}

typedef struct holdings {
    int64_t bytes, allocations, queued;
} holdings;

/// Arms a fault, or with "none" disarms it.
static inline holdings control(const char *fault) {
    int64_t counts[3];
    opreg_tensor out = TENSOR(counts, OPREG_INT64, 3);
    opreg_context *host = context_on("cpu");
    assert_ok(opreg_ops_awkward_control(host, fault, &out));
    opreg_context_destroy(host);
    return (holdings){counts[0], counts[1], counts[2]};
}

/// A managed vector: first, first + 1, and so on.
static inline opreg_tensor ramp(int64_t length, float first) {
    opreg_tensor tensor, view;
    assert_ok(opreg_tensor_create_managed(OPREG_FLOAT32, 1, &length, &tensor));
    assert_ok(opreg_tensor_lock(NULL, &tensor, OPREG_HOST, OPREG_WRITE, &view));
    for (int64_t i = 0; i < length; i++)
        ((float *)opreg_tensor_data(&view))[i] = first + (float)i;
    opreg_tensor_unlock(&view);
    return tensor;
}

static inline opreg_tensor sum_on(opreg_context *context, const opreg_tensor *x1, const opreg_tensor *x2) {
    opreg_tensor out = {0};
    assert_ok(opreg_ops_add(context, x1, x2, &out));
    return out;
}

static inline opreg_tensor slice_of(const opreg_tensor *tensor, int64_t start, int64_t stop, int64_t step) {
    opreg_tensor view = {0};
    assert_ok(opreg_tensor_slice(tensor, 0, start, stop, step, &view));
    return view;
}

/// The element of a managed vector, read on the host.
static inline float item_of(const opreg_tensor *tensor, int64_t index) {
    opreg_tensor view = {0};
    assert_ok(opreg_tensor_lock(ctx, tensor, OPREG_HOST, OPREG_READ, &view));
    ck_assert_ptr_nonnull(view.memory);
    float item = ((float *)opreg_tensor_data(&view))[index * view.strides[0]];
    opreg_tensor_unlock(&view);
    return item;
}

#define assert_items(tensor, ...)                                                                            \
    do {                                                                                                     \
        const float wanted[] = {__VA_ARGS__};                                                                \
        ck_assert_int_eq((tensor)->shape[0], OPREG_COUNT(wanted));                                           \
        for (int64_t at = 0; at < OPREG_COUNT(wanted); at++)                                                 \
            ck_assert_float_eq(item_of(tensor, at), wanted[at]);                                             \
    } while (0)

#define assert_transfers(up, down)                                                                           \
    do {                                                                                                     \
        ck_assert_int_eq(opreg_context_counts(ctx)->uploads, up);                                            \
        ck_assert_int_eq(opreg_context_counts(ctx)->downloads, down);                                        \
    } while (0)

#define RELEASE(...) release_all((opreg_tensor *[]){__VA_ARGS__, NULL})

static inline void release_all(opreg_tensor **tensors) {
    for (; *tensors; tensors++)
        opreg_tensor_release(*tensors);
}

#endif
