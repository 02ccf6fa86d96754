// What a context gives its kernels, and calls from several threads and from a forked child.
#include "support/describe.h"
#include "ways.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static float element;
static opreg_tensor one;

static void make_exp(opreg_prototype_exp *function) {
    const opreg_kernel kernel = OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, function);
    assert_ok(opreg_override(registry, "test", &kernel, 1));
    one = TENSOR(&element, OPREG_FLOAT32, 1);
}

#define EXP "exp", VALUES(DENSE(one)), VALUES(DENSE(one))

/// Takes ever larger pieces, with a call between that needs scratch of its own, and then reads them all.
static opreg_status fills_scratch(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    enum { PIECES = 12 };
    unsigned char *pieces[PIECES];
    for (int i = 0; i < PIECES; i++) {
        pieces[i] = opreg_scratch(context, 3 << i, i);
        ck_assert(pieces[i] && (uintptr_t)pieces[i] % OPREG_ALIGNMENT == 0);
        memset(pieces[i], i, (size_t)(3 << i) * (size_t)i);
        OPREG_TRY(opreg_ops_matmul(context, x, x, &(opreg_tensor){OPREG_FLOAT32, .memory = out->memory}));
    }
    for (int i = 0; i < PIECES; i++)
        for (int at = 0; at < (3 << i) * i; at++)
            if (pieces[i][at] != i)
                return opreg_fail(context, OPREG_FAILED, "piece %d has changed at %d", i, at);
    return OPREG_OK;
}

START_TEST(scratch_is_aligned_and_lasts_until_the_kernel_returns) {
    make_exp(fills_scratch);
    for (int round = 0; round < 3; round++) {
        assert_ok(call_by(_i, EXP));
        if (round == 1)
            opreg_context_trim(ctx);
    }
}
END_TEST

static opreg_status wants_too_much(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    (void)x, (void)out;
    return opreg_scratch(context, INT64_C(1) << 40, INT64_C(1) << 40) ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

START_TEST(scratch_is_refused_beyond_counting_and_outside_a_kernel) {
    make_exp(wants_too_much);
    assert_refused(OPREG_OUT_OF_MEMORY, "exp: out of memory for 1099511627776 items of 1099511627776 bytes",
                   EXP);
    ck_assert_ptr_null(opreg_scratch(ctx, 1, 1));
    ck_assert_str_eq(opreg_last_error(), "scratch space is for kernels and shape rules");
}
END_TEST

START_TEST(a_cancelled_context_runs_nothing_until_the_flag_is_cleared) {
    opreg_tensor blank = {0};
    opreg_prepared *prepared;
    one = TENSOR(&element, OPREG_FLOAT32, 1);
    assert_ok(opreg_prepare(ctx, op_of("exp"), VALUES(DENSE(one)), VALUES(DENSE(one)), &prepared));
    opreg_context_set_cancelled(ctx, true);
    assert_refused(OPREG_CANCELLED, "exp: the context is cancelled", EXP);
    assert_refused(OPREG_CANCELLED, "sum: the context is cancelled", "sum", VALUES(DENSE(one)),
                   VALUES(DENSE(blank)));
    assert_fails(opreg_prepared_run(ctx, prepared), OPREG_CANCELLED, "cancelled");
    assert_blank(blank);
    assert_tensor(one, "float32[1]{0}");
    opreg_context_set_cancelled(ctx, false);
    assert_ok(opreg_prepared_run(ctx, prepared));
    assert_tensor(one, "float32[1]{1}");
    opreg_prepared_destroy(prepared);
}
END_TEST

static void *cancel(void *context) {
    opreg_context_set_cancelled(context, true);
    return NULL;
}

static opreg_status is_cancelled_midway(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    pthread_t other;
    ck_assert(!opreg_cancelled(context));
    ck_assert(pthread_create(&other, NULL, cancel, context) == 0 && pthread_join(other, NULL) == 0);
    ck_assert(opreg_cancelled(context));
    return opreg_ops_copy(context, x, out);
}

START_TEST(another_thread_can_cancel_a_running_kernel) {
    make_exp(is_cancelled_midway);
    assert_fails(call_by(_i, EXP), OPREG_CANCELLED, "exp: copy: the context is cancelled");
}
END_TEST

static opreg_context seen;

static opreg_status looks_at_context(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    (void)x, (void)out;
    seen = *context;
    return OPREG_OK;
}

static void run_backwards(void *jobs, int64_t count, void (*task)(void *, int64_t), void *argument) {
    ++*(int *)jobs;
    while (count > 0)
        task(argument, --count);
}

START_TEST(a_kernel_sees_the_threads_and_the_pool_that_are_set_when_it_runs) {
    make_exp(looks_at_context);
    int jobs = 0, usual = ctx->threads;
    opreg_prepared *prepared;
    assert_ok(opreg_prepare(ctx, op_of("exp"), VALUES(DENSE(one)), NULL, 0, &prepared));
    assert_ok(opreg_context_set_threads(ctx, usual + 3));
    assert_fails(opreg_context_set_threads(ctx, -1), OPREG_INVALID_ARGUMENT, "not -1");
    assert_fails(opreg_context_set_device(ctx, "cpu:1"), OPREG_NOT_FOUND, "there is no device cpu:1");
    opreg_context_set_parallel_for(ctx, run_backwards, &jobs);
    assert_ok(opreg_prepared_run(ctx, prepared));
    ck_assert(seen.threads == usual + 3 && seen.parallel_for == run_backwards && seen.pool == &jobs);
    assert_ok(opreg_context_set_threads(ctx, 0));
    opreg_context_set_parallel_for(ctx, NULL, &jobs);
    assert_ok(opreg_ops_exp(ctx, &one, &one));
    ck_assert(seen.threads == usual && !seen.parallel_for && !seen.pool && seen.device == OPREG_HOST);
    opreg_prepared_destroy(prepared);
}
END_TEST

enum { LARGE = 1 << 20, HANG_SECONDS = 60 };

/// Whether 0, 1, 2... added to itself, on two threads, is 0, 2, 4...
static bool doubles_a_large_tensor(opreg_context *context) {
    opreg_tensor x;
    if (opreg_tensor_create(OPREG_INT32, 1, (int64_t[]){LARGE}, &x) != OPREG_OK)
        return false;
    int32_t *data = x.memory;
    for (int32_t i = 0; i < LARGE; i++)
        data[i] = i;
    bool right =
        opreg_context_set_threads(context, 2) == OPREG_OK && opreg_ops_add(context, &x, &x, &x) == OPREG_OK;
    for (int32_t i = 0; i < LARGE; i++)
        right = right && data[i] == 2 * i;
    opreg_tensor_release(&x);
    return right;
}

START_TEST(the_built_in_kernels_work_on_a_lent_pool) {
    int jobs = 0;
    opreg_context_set_parallel_for(ctx, run_backwards, &jobs);
    ck_assert(doubles_a_large_tensor(ctx));
    ck_assert_int_gt(jobs, 0);
}
END_TEST

static atomic_bool stop;
static atomic_int rounds_done;

static void *keep_doubling(void *context) {
    while (!stop)
        rounds_done += doubles_a_large_tensor(context) ? 1 : LARGE;
    return NULL;
}

START_TEST(a_child_works_that_was_forked_while_two_threads_had_workers) {
    opreg_context *theirs;
    pthread_t other;
    assert_ok(opreg_context_create(registry, &theirs));
    ck_assert(doubles_a_large_tensor(ctx));
    ck_assert_int_eq(pthread_create(&other, NULL, keep_doubling, theirs), 0);
    while (rounds_done == 0)
        sched_yield();
#ifdef __SANITIZE_ADDRESS__ // Its allocator stays locked in a child that is forked while another thread is in
                            // it.
    stop = true;
    ck_assert_int_eq(pthread_join(other, NULL), 0);
#endif
    pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGALRM, SIG_DFL);
        alarm(HANG_SECONDS);
        _exit(doubles_a_large_tensor(ctx) ? 0 : 1);
    }
    int status = -1;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    if (!atomic_exchange(&stop, true))
        ck_assert_int_eq(pthread_join(other, NULL), 0);
    ck_assert(rounds_done < LARGE && doubles_a_large_tensor(ctx));
    opreg_context_destroy(theirs);
}
END_TEST

enum { THREADS = 4, ROUNDS = 5000 };

typedef struct worker {
    pthread_t thread;
    int32_t number, total;
    const opreg_op *add;
    const opreg_tensor *shared;
    opreg_context *context;
    bool messages_were_own;
} worker;

/// Adds the shared 1 to its total in each way, and makes a mistake that names the worker.
static opreg_status work_once(worker *w, opreg_tensor *total, const char *mistake) {
    opreg_tensor sum = {0};
    opreg_prepared *prepared;
    OPREG_TRY(opreg_call(w->context, "add", VALUES(DENSE(*total), DENSE(*w->shared)), VALUES(DENSE(*total))));
    OPREG_TRY(opreg_ops_add(w->context, total, w->shared, &sum));
    opreg_status status = opreg_prepare(w->context, w->add, VALUES(DENSE(sum), DENSE(*w->shared)),
                                        VALUES(DENSE(*total)), &prepared);
    opreg_tensor_release(&sum);
    OPREG_TRY(status);
    w->messages_were_own &= opreg_ops_softmax(w->context, total, w->number, OPREG_NO_DTYPE, &sum) != OPREG_OK;
    status = opreg_prepared_run(w->context, prepared);
    opreg_prepared_destroy(prepared);
    w->messages_were_own &= strstr(opreg_last_error(), mistake) != NULL;
    return status;
}

static void *work(void *argument) {
    worker *w = argument;
    opreg_tensor total = TENSOR(&w->total, OPREG_INT32, 1);
    char mistake[20];
    (void)snprintf(mistake, sizeof mistake, "not %d", w->number);
    for (int round = 0; round < ROUNDS && work_once(w, &total, mistake) == OPREG_OK; round++)
        continue;
    rounds_done++;
    return NULL;
}

START_TEST(threads_share_handles_and_tensors_while_a_plugin_comes_and_goes) {
    worker workers[THREADS];
    opreg_tensor shared;
    assert_ok(opreg_tensor_create(OPREG_INT32, 1, (int64_t[]){1}, &shared));
    *(int32_t *)shared.memory = 1;
    for (int i = 0; i < THREADS; i++) {
        workers[i] =
            (worker){.number = 10 + i, .add = op_of("add"), .shared = &shared, .messages_were_own = true};
        assert_ok(opreg_context_create(registry, &workers[i].context));
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (bool enabled = false; rounds_done < THREADS; enabled = !enabled)
        assert_ok(opreg_plugin_enable(registry, "cpu", enabled));
    for (int i = 0; i < THREADS; i++) {
        ck_assert_int_eq(pthread_join(workers[i].thread, NULL), 0);
        ck_assert_int_eq(workers[i].total, 3 * ROUNDS);
        ck_assert(workers[i].messages_were_own);
        opreg_context_destroy(workers[i].context);
    }
    opreg_tensor_release(&shared);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, scratch_is_aligned_and_lasts_until_the_kernel_returns, 0, WAYS);
    tcase_add_test(tests, scratch_is_refused_beyond_counting_and_outside_a_kernel);
    tcase_add_test(tests, a_cancelled_context_runs_nothing_until_the_flag_is_cleared);
    tcase_add_loop_test(tests, another_thread_can_cancel_a_running_kernel, 0, WAYS);
    tcase_add_test(tests, a_kernel_sees_the_threads_and_the_pool_that_are_set_when_it_runs);
    tcase_add_test(tests, the_built_in_kernels_work_on_a_lent_pool);
    tcase_add_test(tests, a_child_works_that_was_forked_while_two_threads_had_workers);
    tcase_add_test(tests, threads_share_handles_and_tensors_while_a_plugin_comes_and_goes);
}
