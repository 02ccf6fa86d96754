// When the cpu plugin uses threads, whose they are, and what a call may not do.
#include "fixtures.h"

#include <dirent.h>
#include <fenv.h>
#include <stdatomic.h>
#include <sys/wait.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

// It defines posix_memalign, which <xmmintrin.h> declares.
#include "support/allocations.h"

enum { LARGE = 700, SMALL = 30, HANG_SECONDS = 60 };

static int thread_count(void) {
    int count = 0;
    DIR *folder = opendir("/proc/self/task");
    ck_assert_ptr_nonnull(folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

enum { CALLS = 13 };

/// A square input, and an output for each call of run_everything.
typedef struct workload {
    opreg_tensor x, outputs[CALLS];
} workload;

/// Calls into each of the plugin's frames. It asserts nothing, since Check's assertions allocate.
static opreg_status run_everything(workload *work) {
    opreg_tensor *x = &work->x, *out = work->outputs, turned = *x, both[] = {*x, *x};
    turned.strides[0] = 1;
    turned.strides[1] = x->strides[0];
    OPREG_TRY(opreg_ops_add(ctx, x, &turned, out++));
    OPREG_TRY(opreg_ops_exp(ctx, x, out++));
    OPREG_TRY(opreg_ops_copy(ctx, &turned, out++));
    OPREG_TRY(opreg_ops_astype(ctx, x, OPREG_INT16, out++));
    OPREG_TRY(opreg_ops_sum(ctx, x, NULL, false, out++));
    OPREG_TRY(opreg_ops_sum(ctx, x, &(opreg_int64_list){(int64_t[]){0}, 1}, false, out++));
    OPREG_TRY(opreg_ops_max(ctx, x, &(opreg_int64_list){(int64_t[]){1}, 1}, false, out++));
    OPREG_TRY(opreg_ops_softmax(ctx, x, 1, OPREG_NO_DTYPE, out++));
    OPREG_TRY(opreg_ops_softmax(ctx, x, 0, OPREG_FLOAT16, out++));
    OPREG_TRY(opreg_ops_layer_norm(ctx, &turned, NULL, NULL, 1, 1e-5, out++));
    const opreg_tensor row = opreg_tensor_wrap(opreg_tensor_data(x), x->dtype, 1, x->shape);
    OPREG_TRY(opreg_ops_batch_norm(ctx, x, &row, &row, &row, NULL, 5, OPREG_NCHW, out++));
    OPREG_TRY(opreg_ops_nonzero(ctx, &turned, out++));
    return opreg_ops_concat(ctx, (opreg_tensor_list){both, 2}, 1, out);
}

static workload first, second;

static void start(int32_t threads, int64_t side) {
    use_cpu(threads);
    first.x = second.x = filled(NEW_TENSOR(OPREG_FLOAT32, side, side), -4, 4);
}

static bool same_bits(void) {
    for (int i = 0; i < CALLS; i++) {
        const opreg_tensor *a = &first.outputs[i], *b = &second.outputs[i];
        if (memcmp(opreg_tensor_data(a), opreg_tensor_data(b),
                   (size_t)(opreg_tensor_count(a) * opreg_dtype_size(a->dtype))) != 0)
            return false;
    }
    return true;
}

/// A pool that runs the tasks backwards on the caller's thread, and counts its jobs.
static void run_backwards(void *jobs, int64_t count, void (*task)(void *, int64_t), void *argument) {
    ++*(int *)jobs;
    while (count > 0)
        task(argument, --count);
}

START_TEST(small_inputs_wake_no_threads) {
    start(3, SMALL);
    assert_ok(run_everything(&first));
    ck_assert_int_eq(thread_count(), 1);
}
END_TEST

START_TEST(large_inputs_use_as_many_threads_as_the_context_allows) {
    start(_i, LARGE);
    assert_ok(run_everything(&first));
    ck_assert_int_eq(thread_count(), _i);
}
END_TEST

START_TEST(a_lent_pool_takes_the_place_of_threads_and_gives_the_same_bits) {
    int jobs = 0;
    start(3, LARGE);
    opreg_context_set_parallel_for(ctx, run_backwards, &jobs);
    assert_ok(run_everything(&first));
    ck_assert_int_ge(jobs, CALLS);
    ck_assert_int_eq(thread_count(), 1);
    opreg_context_set_parallel_for(ctx, NULL, NULL);
    assert_ok(run_everything(&second));
    ck_assert(same_bits());
}
END_TEST

/// A pool whose threads round upwards and, on x86, flush subnormals to zero.
static void run_in_another_mode(void *kept, int64_t count, void (*task)(void *, int64_t), void *argument) {
    fenv_t own;
    fegetenv(&own);
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    const unsigned flush_to_zero = 0x8000, subnormals_are_zero = 0x40;
    _mm_setcsr(_mm_getcsr() | flush_to_zero | subnormals_are_zero);
#endif
    for (int64_t i = 0; i < count; i++)
        task(argument, i);
    *(bool *)kept = fegetround() == FE_UPWARD;
    fesetenv(&own);
}

START_TEST(workers_compute_in_the_callers_mode_and_keep_their_own) {
    bool kept = false;
    start(2, LARGE);
    filled(first.x, -1e-39, 1e-39);
    assert_ok(run_everything(&first));
    opreg_context_set_parallel_for(ctx, run_in_another_mode, &kept);
    assert_ok(run_everything(&second));
    ck_assert(kept && same_bits());
    double last = opreg_tensor_get(&first.x, LARGE * LARGE - 1).real;
    ck_assert(last != 0 && opreg_tensor_get(&second.outputs[0], LARGE * LARGE - 1).real == 2 * last);
}
END_TEST

START_TEST(threads_work_in_a_forked_child_and_afterwards_in_its_parent) {
    start(2, LARGE);
    assert_ok(run_everything(&first));
    pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGALRM, SIG_DFL);
        alarm(HANG_SECONDS);
        _exit(run_everything(&second) == OPREG_OK && same_bits() && thread_count() == 2 ? 0 : 1);
    }
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    assert_ok(run_everything(&second));
    ck_assert(same_bits());
}
END_TEST

START_TEST(warm_calls_allocate_nothing) {
    start(_i, LARGE);
    long at_start = allocations;
    assert_ok(run_everything(&first));
    ck_assert_int_ge(allocations - at_start, CALLS); // The outputs: so the count works.
    assert_ok(run_everything(&first));
    long when_warm = allocations;
    opreg_status status = run_everything(&first);
    long made = allocations - when_warm;
    assert_ok(status);
    ck_assert_int_eq(made, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, small_inputs_wake_no_threads);
    tcase_add_loop_test(tests, large_inputs_use_as_many_threads_as_the_context_allows, 1, 4);
    tcase_add_test(tests, a_lent_pool_takes_the_place_of_threads_and_gives_the_same_bits);
    tcase_add_test(tests, workers_compute_in_the_callers_mode_and_keep_their_own);
    tcase_add_test(tests, threads_work_in_a_forked_child_and_afterwards_in_its_parent);
    tcase_add_loop_test(tests, warm_calls_allocate_nothing, 1, 4);
}
