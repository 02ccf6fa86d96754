// Streams, their order, and the device's memory.
#include "fixtures.h"

#include <pthread.h>

START_TEST(a_reader_comes_after_the_writer_on_another_stream) {
    use_awkward();
    opreg_context *other = context_on("awkward");
    ck_assert_ptr_ne(other->stream, ctx->stream);
    opreg_tensor x = ramp(2, 1), twice = sum_on(other, &x, &x), thrice = sum_on(ctx, &twice, &x);
    assert_items(&thrice, 3, 6);
    RELEASE(&x, &twice, &thrice);
    opreg_context_destroy(other);
}
END_TEST

START_TEST(a_writer_follows_the_readers_on_other_streams) {
    use_awkward();
    opreg_context *other = context_on("awkward");
    opreg_tensor x = ramp(2, 1), twice = sum_on(other, &x, &x);
    assert_ok(opreg_ops_add(ctx, &x, &x, &x));
    assert_ok(opreg_context_wait(ctx));
    assert_items(&twice, 2, 4);
    RELEASE(&x, &twice);
    opreg_context_destroy(other);
}
END_TEST

START_TEST(memory_that_queued_work_reads_is_not_reused_too_soon) {
    use_awkward();
    opreg_context *other = context_on("awkward");
    opreg_tensor x = ramp(2, 1), twice = sum_on(other, &x, &x), y = ramp(2, 100);
    RELEASE(&x);
    assert_ok(opreg_ops_add(ctx, &y, &y, &y));
    ck_assert_int_eq(opreg_context_counts(ctx)->allocations, 0);
    assert_items(&y, 200, 202);
    assert_items(&twice, 2, 4);
    RELEASE(&y, &twice);
    opreg_context_destroy(other);
}
END_TEST

START_TEST(a_lent_stream_gets_the_work_and_is_waited_for_when_taken_back) {
    use_awkward();
    opreg_context *owner = context_on("awkward");
    opreg_tensor x = ramp(2, 1);
    assert_ok(opreg_context_set_stream(ctx, owner->stream));
    assert_ok(opreg_ops_add(ctx, &x, &x, &x));
    ck_assert_int_eq(control("none").queued, 1);
    assert_ok(opreg_context_wait(owner));
    ck_assert_int_eq(control("none").queued, 0);
    assert_ok(opreg_ops_add(ctx, &x, &x, &x));
    assert_ok(opreg_context_set_stream(ctx, NULL));
    ck_assert(control("none").queued == 0 && ctx->stream != owner->stream);
    assert_items(&x, 4, 8);
    assert_ok(opreg_context_set_device(ctx, "cpu"));
    assert_fails(opreg_context_set_stream(ctx, owner->stream), OPREG_UNSUPPORTED, "cpu has no streams");
    RELEASE(&x);
    opreg_context_destroy(owner);
}
END_TEST

START_TEST(more_contexts_than_streams_share_them) {
    use_awkward();
    opreg_context *many[100];
    opreg_tensor x = ramp(1, 0), one = ramp(1, 1);
    for (int64_t i = 0; i < OPREG_COUNT(many); i++) {
        many[i] = context_on("awkward");
        assert_ok(opreg_ops_add(many[i], &x, &one, &x));
    }
    assert_items(&x, 100);
    assert_fails(opreg_context_set_stream(many[0], ctx->stream), OPREG_BUSY,
                 "all 63 streams of awkward:0 are in use");
    for (int64_t i = 1; i < OPREG_COUNT(many); i++)
        opreg_context_destroy(many[i]);
    assert_ok(opreg_context_set_stream(many[0], ctx->stream));
    opreg_context_destroy(many[0]);
    RELEASE(&x, &one);
}
END_TEST

START_TEST(the_cache_is_capped_and_can_be_trimmed) {
    use_awkward();
    opreg_tensor x = ramp(EIGHTH, 0), sums[5];
    for (int i = 0; i < 5; i++)
        sums[i] = sum_on(ctx, &x, &x);
    for (int i = 0; i < 5; i++)
        RELEASE(&sums[i]);
    ck_assert_int_eq(control("none").allocations, 1 + 2); // A quarter of its memory.
    opreg_context_trim(ctx);
    ck_assert_int_eq(control("none").bytes, 4 * EIGHTH);
    RELEASE(&x);
}
END_TEST

START_TEST(redundant_copies_are_evicted_and_the_only_ones_are_not) {
    use_awkward();
    opreg_tensor inputs[8], sums[8] = {0};
    for (int i = 0; i < 8; i++)
        inputs[i] = ramp(EIGHTH, (float)i);
    for (int i = 0; i < 7; i++)
        sums[i] = sum_on(ctx, &inputs[i], &inputs[i]);
    ck_assert_int_eq(opreg_context_counts(ctx)->evictions, 6);
    assert_fails(opreg_ops_add(ctx, &inputs[7], &inputs[7], &sums[7]), OPREG_OUT_OF_DEVICE_MEMORY,
                 "the device awkward:0 has no room for 131072 more bytes");
    ck_assert_int_eq(sums[7].dtype, OPREG_NO_DTYPE);
    ck_assert_float_eq(item_of(&sums[0], 5), 10); // Now the host has it too.
    sums[7] = sum_on(ctx, &inputs[7], &inputs[7]);
    for (int i = 0; i < 8; i++) {
        ck_assert_float_eq(item_of(&sums[i], 5), 2 * (5 + (float)i));
        RELEASE(&inputs[i], &sums[i]);
    }
}
END_TEST

START_TEST(an_allocation_that_can_never_fit_says_so) {
    use_awkward();
    opreg_tensor x = ramp(4 * EIGHTH + 1, 0);
    assert_fails(opreg_ops_add(ctx, &x, &x, &x), OPREG_OUT_OF_DEVICE_MEMORY,
                 "add: x1: the device awkward:0 allocates up to 524288 bytes at once, and not 524292");
    ck_assert_float_eq(item_of(&x, 7), 7);
    RELEASE(&x);
}
END_TEST

typedef struct worker {
    const opreg_tensor *shared;
    pthread_t thread;
    int64_t wrong;
} worker;

/// Its inputs fill the device, so the threads evict each other's.
static void *work(void *argument) {
    worker *self = argument;
    opreg_context *own = NULL;
    self->wrong += opreg_context_create(registry, &own) != OPREG_OK ||
                   opreg_context_set_device(own, "awkward") != OPREG_OK;
    for (int round = 0; round < 200 && !self->wrong; round++) {
        opreg_tensor sum = {0};
        int first = round % 16, second = round * 7 % 16;
        self->wrong += opreg_ops_add(own, &self->shared[first], &self->shared[second], &sum) != OPREG_OK ||
                       opreg_tensor_unmanage(own, &sum) != OPREG_OK ||
                       ((float *)opreg_tensor_data(&sum))[3] != (float)(first + second + 6);
        opreg_tensor_release(&sum);
    }
    opreg_context_destroy(own);
    return NULL;
}

START_TEST(threads_share_inputs_on_a_device_that_is_full) {
    use_awkward();
    opreg_tensor shared[16];
    worker workers[4];
    for (int i = 0; i < 16; i++)
        shared[i] = ramp(EIGHTH / 2, (float)i);
    for (int i = 0; i < 4; i++) {
        workers[i] = (worker){.shared = shared};
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(workers[i].thread, NULL);
        ck_assert_int_eq(workers[i].wrong, 0);
    }
    for (int i = 0; i < 16; i++)
        RELEASE(&shared[i]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_reader_comes_after_the_writer_on_another_stream);
    tcase_add_test(tests, a_writer_follows_the_readers_on_other_streams);
    tcase_add_test(tests, memory_that_queued_work_reads_is_not_reused_too_soon);
    tcase_add_test(tests, a_lent_stream_gets_the_work_and_is_waited_for_when_taken_back);
    tcase_add_test(tests, more_contexts_than_streams_share_them);
    tcase_add_test(tests, the_cache_is_capped_and_can_be_trimmed);
    tcase_add_test(tests, redundant_copies_are_evicted_and_the_only_ones_are_not);
    tcase_add_test(tests, an_allocation_that_can_never_fit_says_so);
    tcase_add_test(tests, threads_share_inputs_on_a_device_that_is_full);
}
