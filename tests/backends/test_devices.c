// The built-in backends as devices: transfers, streams, pinned memory, timers, typed contexts and failures.
#include <opreg/cuda.h>
#include <opreg/hip.h>
#include <opreg/opencl.h>

#include "fixtures.h"

#include <time.h>

START_TEST(ten_operations_cost_one_upload_and_one_download) {
    if (!use_backend(_i))
        return;
    opreg_tensor x = ramp(3, 1), y = sum_on(ctx, &x, &x);
    for (int i = 1; i < 10; i++)
        assert_ok(opreg_ops_add(ctx, &y, &x, &y));
    assert_items(&y, 11, 22, 33);
    assert_transfers(1, 1);
    RELEASE(&x, &y);
}

START_TEST(two_streams_take_turns_with_one_tensor) {
    if (!use_backend(_i))
        return;
    opreg_context *other = context_on(backend_names[_i]);
    ck_assert_ptr_ne(other->stream, ctx->stream);
    opreg_tensor x = ramp(EIGHTH, 1), y = sum_on(ctx, &x, &x);
    for (int i = 0; i < 6; i++)
        assert_ok(opreg_ops_add(i % 2 ? ctx : other, &y, &x, &y));
    ck_assert_float_eq(item_of(&y, EIGHTH - 1), 8 * EIGHTH);
    opreg_context_destroy(other);
    RELEASE(&x, &y);
}

START_TEST(pinned_memory_is_host_memory_that_outlasts_its_context) {
    if (!use_backend(_i))
        return;
    opreg_tensor pinned;
    assert_ok(opreg_tensor_create_pinned(ctx, OPREG_FLOAT32, 1, (int64_t[]){2}, &pinned));
    float *data = opreg_tensor_data(&pinned);
    ck_assert_int_eq(pinned.device, OPREG_HOST);
    ck_assert_uint_eq((uintptr_t)data % OPREG_ALIGNMENT, 0);
    memcpy(data, (float[]){1, 2}, 2 * sizeof *data);
    assert_ok(opreg_ops_add(ctx, &pinned, &pinned, &pinned));
    ck_assert(use_backend(PLAIN));
    ck_assert(data[0] == 2 && data[1] == 4);
    RELEASE(&pinned);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

START_TEST(a_timer_gives_nanoseconds_within_those_of_the_host) {
    if (!use_backend(_i))
        return;
    double nanoseconds;
    assert_fails(opreg_context_stop_timer(ctx, &nanoseconds), OPREG_INVALID_ARGUMENT, "timer");
    opreg_tensor x = ramp(1 << 20, 1), y = sum_on(ctx, &x, &x);
    const double start = now();
    assert_ok(opreg_context_start_timer(ctx));
    assert_ok(opreg_ops_add(ctx, &y, &x, &y));
    assert_ok(opreg_context_stop_timer(ctx, &nanoseconds));
    // No device moves 12 MiB in a microsecond.
    ck_assert_double_gt(nanoseconds, 1000);
    ck_assert_double_lt(nanoseconds, now() - start);
    RELEASE(&x, &y);
}

START_TEST(a_typed_context_is_given_on_its_own_device_only) {
    if (!use_backend(_i))
        return;
    opreg_cuda_context cuda = {0};
    opreg_hip_context hip = {0};
    opreg_opencl_context opencl = {0};
    const opreg_status statuses[] = {[CUDA] = opreg_cuda_enter(ctx, &cuda),
                                     [HIP] = opreg_hip_enter(ctx, &hip),
                                     [OPENCL] = opreg_opencl_of(ctx, &opencl)};
    for (int backend = CUDA; backend <= OPENCL; backend++)
        ck_assert_int_eq(statuses[backend], backend == _i ? OPREG_OK : OPREG_INVALID_ARGUMENT);
    if (cuda.device) {
        ck_assert(cuda.context && (void *)cuda.stream == ctx->stream && cuda.device->warp == 32);
        opreg_cuda_leave(&cuda);
    } else if (hip.device) {
        ck_assert((void *)hip.stream == ctx->stream && strncmp(hip.device->architecture, "gfx", 3) == 0);
        opreg_hip_leave(&hip);
    } else if (opencl.device) {
        ck_assert(opencl.device->context && (void *)opencl.queue == ctx->stream);
    }
}

START_TEST(gpus_copy_to_each_other_and_not_through_the_host) {
    if (!use_backend(_i))
        return;
    opreg_tensor x = ramp(2, 1), y = sum_on(ctx, &x, &x);
    assert_ok(opreg_context_set_device(ctx, _i == CUDA ? "cuda:1" : "hip:1"));
    opreg_tensor z = sum_on(ctx, &y, &y);
    assert_transfers(1, 0);
    ck_assert_int_eq(opreg_context_counts(ctx)->peer_copies, 1);
    assert_items(&z, 4, 8);
    RELEASE(&x, &y, &z);
}

START_TEST(a_full_gpu_says_so_and_works_again_once_there_is_room) {
    enum { ROOM = 8 };
    setenv("STANDIN_MEMORY", "1048576", 1);
    if (!use_backend(_i))
        return;
    opreg_tensor x = ramp(EIGHTH, 1), sums[ROOM] = {0};
    for (int i = 0; i < ROOM - 1; i++)
        sums[i] = sum_on(ctx, &x, &x);
    assert_fails(opreg_ops_add(ctx, &x, &x, &sums[ROOM - 1]), OPREG_OUT_OF_DEVICE_MEMORY, backend_names[_i]);
    RELEASE(&sums[0]);
    sums[0] = sum_on(ctx, &x, &sums[1]);
    ck_assert_float_eq(item_of(&sums[0], 1), 6);
    for (int i = 0; i < ROOM; i++)
        RELEASE(&sums[i]);
    RELEASE(&x);
}

START_TEST(a_lost_gpu_stays_lost_and_leaves_the_host_and_the_other_gpu) {
    static const struct {
        int backend;
        const char *error;
    } losses[] = {{HIP, "719"},  {CUDA, "719"}, {CUDA, "700"}, {CUDA, "226"},
                  {CUDA, "721"}, {CUDA, "810"}, {CUDA, "911"}};
    const int backend = losses[_i].backend;
    if (!use_backend(backend))
        return;
    opreg_tensor x = ramp(2, 1);
    float kept[] = {7, 7};
    opreg_tensor out = TENSOR(kept, OPREG_FLOAT32, 2);
    setenv("STANDIN_LOSE", losses[_i].error, 1);
    assert_fails(opreg_ops_add(ctx, &x, &x, &out), OPREG_DEVICE_LOST, "add");
    unsetenv("STANDIN_LOSE");
    assert_fails(opreg_ops_add(ctx, &x, &x, &out), OPREG_DEVICE_LOST, "lost");
    ck_assert(kept[0] == 7 && kept[1] == 7);
    opreg_context *other = context_on(backend == CUDA ? "cuda:1" : "hip:1");
    assert_ok(opreg_ops_add(other, &x, &x, &out));
    ck_assert(kept[0] == 2 && kept[1] == 4);
    opreg_context_destroy(other);
    RELEASE(&x);
}

START_TEST(a_frameworks_pointers_into_one_allocation_may_overlap) {
    if (!use_backend(_i))
        return;
    enum { LENGTH = 4000 };
    opreg_tensor whole = ramp(LENGTH + 1, 0), apart = ramp(LENGTH, 0), view, other;
    assert_ok(opreg_tensor_lock(ctx, &whole, ctx->device, OPREG_READ_WRITE, &view));
    assert_ok(opreg_tensor_lock(ctx, &apart, ctx->device, OPREG_WRITE, &other));
    opreg_tensor x = TENSOR(view.memory, OPREG_FLOAT32, LENGTH),
                 out = TENSOR(other.memory, OPREG_FLOAT32, LENGTH);
    x.device = out.device = ctx->device;
    assert_ok(opreg_ops_add(ctx, &x, &x, &out));
    out.memory = (float *)view.memory + 1;
    assert_ok(opreg_ops_add(ctx, &x, &x, &out));
    opreg_tensor_unlock(&view);
    opreg_tensor_unlock(&other);
    for (int i = 0; i < LENGTH; i++)
        ck_assert_float_eq(item_of(&whole, i + 1), 2 * i);
    RELEASE(&whole, &apart);
}

START_TEST(cublas_gets_no_misaligned_matrix_even_after_a_like_call) {
    if (!use_backend(CUDA))
        return;
    opreg_tensor parts = ramp(3, 1), out = {0};
    for (int64_t first = 0; first < 2; first++) {
        opreg_tensor x = parts;
        x.dtype = OPREG_COMPLEX64;
        x.rank = 2;
        x.shape[0] = x.shape[1] = x.strides[0] = x.strides[1] = 1;
        x.offset = first * (int64_t)sizeof(float);
        for (int repeat = 0; repeat < 2; repeat++)
            assert_ok(opreg_ops_matmul(ctx, &x, &x, &out));
    }
    assert_ok(opreg_tensor_unmanage(ctx, &out));
    const float *square = opreg_tensor_data(&out);
    ck_assert(square[0] == -5 && square[1] == 12); // Of 2 + 3i.
    RELEASE(&parts, &out);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_frameworks_pointers_into_one_allocation_may_overlap, CUDA, HIP + 1);
    tcase_add_test(tests, cublas_gets_no_misaligned_matrix_even_after_a_like_call);
    tcase_add_loop_test(tests, ten_operations_cost_one_upload_and_one_download, 0, BACKENDS);
    tcase_add_loop_test(tests, two_streams_take_turns_with_one_tensor, 0, PLAIN);
    tcase_add_loop_test(tests, pinned_memory_is_host_memory_that_outlasts_its_context, 0, BACKENDS);
    tcase_add_loop_test(tests, a_timer_gives_nanoseconds_within_those_of_the_host, 0, BACKENDS);
    tcase_add_loop_test(tests, a_typed_context_is_given_on_its_own_device_only, 0, BACKENDS);
    tcase_add_loop_test(tests, gpus_copy_to_each_other_and_not_through_the_host, CUDA, HIP + 1);
    tcase_add_loop_test(tests, a_full_gpu_says_so_and_works_again_once_there_is_room, CUDA, HIP + 1);
    tcase_add_loop_test(tests, a_lost_gpu_stays_lost_and_leaves_the_host_and_the_other_gpu, 0, 7);
}
