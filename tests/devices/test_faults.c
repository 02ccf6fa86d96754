// Devices that are missing, lacking, failing or lost, and falling back to the CPU.
#include "fixtures.h"

#include <sys/wait.h>
#include <unistd.h>

START_TEST(each_missing_device_has_its_own_answer) {
    use_awkward();
    opreg_device before = ctx->device;
    assert_fails(opreg_context_set_device(ctx, "driverless"), OPREG_UNAVAILABLE,
                 "the device driverless is unavailable: libdriver.so is missing");
    assert_fails(opreg_context_set_device(ctx, "vacant"), OPREG_UNAVAILABLE,
                 "there is no device of this type");
    assert_fails(opreg_context_set_device(ctx, "unbuilt:1"), OPREG_NOT_COMPILED,
                 "the device unbuilt is not compiled: configure with -DUNBUILT=ON");
    assert_fails(opreg_context_set_device(ctx, "awkward:2"), OPREG_NOT_FOUND, "awkward:0 to awkward:1");
    control("open");
    assert_fails(opreg_context_set_device(ctx, "AWKWARD:1"), OPREG_UNAVAILABLE,
                 "awkward:1: opening it failed: another process has it");
    ck_assert_int_eq(ctx->device, before);
    assert_ok(opreg_context_set_device(ctx, "awkward:1"));
    ck_assert_str_eq(opreg_context_properties(ctx)->description, "Awkward 1");
}
END_TEST

START_TEST(falling_back_is_off_until_asked_for_and_then_counted) {
    use_awkward();
    opreg_tensor x = ramp(2, 1), twice = sum_on(ctx, &x, &x), product = {0};
    double wide[] = {1, 2};
    opreg_tensor doubles = TENSOR(wide, OPREG_FLOAT64, 2);
    assert_fails(opreg_ops_multiply(ctx, &twice, &x, &product), OPREG_NO_KERNEL,
                 "no kernel for multiply on awkward with float32");
    ck_assert_ptr_nonnull(strstr(opreg_last_error(), "OPREG_FALLBACK=1"));
    assert_fails(opreg_ops_add(ctx, &doubles, &doubles, &doubles), OPREG_UNSUPPORTED,
                 "add: the device awkward:0 has no float64");
    opreg_context_set_fallback(ctx, true);
    assert_ok(opreg_ops_multiply(ctx, &twice, &x, &product));
    assert_ok(opreg_ops_add(ctx, &doubles, &doubles, &doubles));
    assert_ok(opreg_ops_add(ctx, &product, &x, &product));
    ck_assert(wide[1] == 4 && opreg_context_counts(ctx)->fallbacks == 2);
    assert_transfers(2, 1);
    assert_items(&product, 3, 10);
    RELEASE(&x, &twice, &product);
}
END_TEST

START_TEST(a_prepared_call_falls_back_with_tensors_in_the_devices_memory) {
    use_awkward();
    opreg_context_set_fallback(ctx, true);
    opreg_tensor x = ramp(2, 2), there;
    assert_ok(opreg_tensor_lock(ctx, &x, ctx->device, OPREG_READ_WRITE, &there));
    const opreg_op *multiply;
    opreg_prepared *call;
    opreg_value value = opreg_value_tensor(&there);
    assert_ok(opreg_op_find(registry, "multiply", &multiply));
    assert_ok(opreg_prepare(ctx, multiply, VALUES(value, value), VALUES(value), &call));
    assert_ok(opreg_prepared_run(ctx, call));
    assert_ok(opreg_prepared_run(ctx, call));
    opreg_context_set_fallback(ctx, false);
    assert_fails(opreg_prepared_run(ctx, call), OPREG_NO_KERNEL, "which the context forbids");
    opreg_prepared_destroy(call);
    opreg_context *second = context_on("awkward:1");
    assert_fails(opreg_ops_add(second, &there, &there, &there), OPREG_INVALID_ARGUMENT,
                 "and the context is on awkward:1");
    opreg_context_destroy(second);
    opreg_tensor_unlock(&there);
    assert_items(&x, 16, 81);
    ck_assert_int_eq(opreg_context_counts(ctx)->fallbacks, 2);
    RELEASE(&x);
}
END_TEST

START_TEST(a_failure_leaves_the_hosts_data_whole_and_the_device_working) {
    static const struct {
        const char *fault, *words;
        opreg_status status;
    } cases[] = {
        {"allocate", "awkward:0: allocating failed: the page table is stuck", OPREG_FAILED},
        {"upload", "awkward:0: an upload failed: a parity error", OPREG_FAILED},
        {"download", "add: awkward:0: a download failed: a parity error", OPREG_FAILED},
        {"late", "add failed after it was queued: an index is out of range", OPREG_INVALID_ARGUMENT}};
    use_awkward();
    float data[] = {1, 2};
    opreg_tensor x = ramp(2, 10), y = TENSOR(data, OPREG_FLOAT32, 2);
    control(cases[_i].fault);
    assert_fails(opreg_ops_add(ctx, &x, &y, &y), cases[_i].status, cases[_i].words);
    ck_assert(data[0] == 1 && data[1] == 2);
    assert_ok(opreg_ops_add(ctx, &x, &y, &y));
    ck_assert(data[0] == 11 && data[1] == 13);
    RELEASE(&x);
    opreg_context_trim(ctx);
    ck_assert_int_eq(control("none").allocations, 0);
}
END_TEST

START_TEST(a_late_failure_comes_once_at_the_next_wait_and_names_the_work) {
    use_awkward();
    opreg_tensor x = ramp(2, 1), view;
    opreg_tensor_list pieces = {0};
    control("late");
    opreg_tensor sum = sum_on(ctx, &x, &x);
    assert_ok(opreg_ops_split(ctx, &x, (opreg_int_array){(int64_t[]){2}, 1, NULL}, 0, &pieces));
    if (_i == 1) { // Freeing memory waits too, and must not swallow it.
        opreg_tensor_list_release(&pieces);
        opreg_context_trim(ctx);
    }
    if (_i == 2) // Nor must leaving the device, or a download.
        assert_ok(opreg_context_set_device(ctx, "cpu"));
    const char *words = "one of 2 queued operations, from add to split, failed: an index is out of range";
    if (_i == 3)
        assert_fails(opreg_tensor_lock(NULL, &sum, OPREG_HOST, OPREG_READ, &view), OPREG_INVALID_ARGUMENT,
                     words);
    assert_fails(opreg_context_wait(ctx), OPREG_INVALID_ARGUMENT, words);
    assert_ok(opreg_context_wait(ctx));
    opreg_tensor_list_release(&pieces);
    RELEASE(&x, &sum);
}
END_TEST

START_TEST(what_failed_work_was_to_write_is_refused_until_it_is_written_again) {
    use_awkward();
    opreg_context *other = context_on("awkward");
    float data[] = {7, 7};
    opreg_tensor x = ramp(2, 1), good = sum_on(ctx, &x, &x), host = TENSOR(data, OPREG_FLOAT32, 2), view;
    assert_ok(opreg_context_wait(ctx));
    control("late");
    opreg_tensor bad = sum_on(ctx, &x, &x);
    assert_items(&good, 2, 4);
    const char *words = "its values are undefined: on awkward:0, add failed after it was queued";
    assert_fails(opreg_ops_add(other, &bad, &x, &host), OPREG_INVALID_ARGUMENT, words);
    ck_assert(data[0] == 7 && opreg_context_wait(other) == OPREG_OK);
    assert_fails(opreg_context_wait(ctx), OPREG_INVALID_ARGUMENT, "add failed");
    assert_fails(opreg_ops_add(ctx, &bad, &x, &bad), OPREG_INVALID_ARGUMENT, words);
    assert_fails(opreg_tensor_lock(ctx, &bad, OPREG_HOST, OPREG_READ, &view), OPREG_INVALID_ARGUMENT, words);
    assert_ok(opreg_ops_add(ctx, &good, &x, &bad));
    assert_items(&bad, 3, 6);
    RELEASE(&x, &good, &bad);
    opreg_context_destroy(other);
}
END_TEST

START_TEST(a_context_gets_the_failures_of_a_stream_that_it_lent_and_no_others) {
    use_awkward();
    opreg_tensor x = ramp(2, 1);
    for (int round = 0; round < 100; round++) {
        opreg_context *brief = context_on("awkward");
        assert_ok(opreg_context_wait(brief));
        assert_ok(opreg_context_set_stream(brief, round % 2 ? ctx->stream : NULL));
        control("late");
        opreg_tensor sum = sum_on(brief, &x, &x);
        if (round % 2) {
            assert_ok(opreg_context_set_stream(brief, NULL));
            assert_fails(opreg_context_wait(brief), OPREG_INVALID_ARGUMENT, "add failed");
        }
        opreg_context_destroy(brief);
        RELEASE(&sum);
    }
    RELEASE(&x);
}
END_TEST

/// Allocates by way of a descriptor of its own, and fails for a first element of 0.
static opreg_status allocate_aside(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    opreg_tensor own = *out;
    OPREG_TRY(opreg_allocate_output(context, OPREG_INT64, 2, (int64_t[]){1, 1}, &own));
    if (*(int32_t *)opreg_tensor_data(x) == 0) {
        context->host->release(&own);
        return opreg_fail(context, OPREG_FAILED, "it gave up");
    }
    *(int64_t *)opreg_tensor_data(&own) = 42;
    *out = own;
    return OPREG_OK;
}

START_TEST(a_kernel_may_move_or_release_an_output_that_it_allocated) {
    use_awkward();
    opreg_context_set_fallback(ctx, true);
    opreg_kernel row = OPREG_KERNEL(nonzero, "cpu", OPREG_INT32, allocate_aside);
    assert_ok(opreg_override(registry, "aside", &row, 1));
    int32_t first = 0;
    opreg_tensor x = TENSOR(&first, OPREG_INT32, 1), out = {0};
    assert_fails(opreg_ops_nonzero(ctx, &x, &out), OPREG_FAILED, "it gave up");
    first = 1;
    assert_ok(opreg_ops_nonzero(ctx, &x, &out));
    ck_assert_int_eq(out.device, OPREG_MANAGED);
    assert_ok(opreg_tensor_unmanage(ctx, &out));
    ck_assert_int_eq(*(int64_t *)opreg_tensor_data(&out), 42);
    RELEASE(&out);
}
END_TEST

static opreg_status refuse(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    (void)x, (void)out;
    return opreg_fail(context, OPREG_FAILED, "not today");
}

START_TEST(a_lost_device_stays_lost_and_all_else_works) {
    use_awkward();
    opreg_tensor x = ramp(2, 1), out = {0}, view;
    control("loss");
    opreg_tensor sum = sum_on(ctx, &x, &x);
    const char *words = "the device awkward:0 is lost: add failed after it was queued: it fell off the bus";
    assert_fails(opreg_context_wait(ctx), OPREG_DEVICE_LOST, words);
    assert_fails(opreg_ops_add(ctx, &x, &x, &out), OPREG_DEVICE_LOST, words);
    assert_fails(opreg_tensor_lock(ctx, &sum, OPREG_HOST, OPREG_READ, &view), OPREG_DEVICE_LOST, words);
    // A call that fails on the host must not prefer the copy that is lost.
    opreg_kernel row = OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, refuse);
    assert_ok(opreg_override(registry, "refusing", &row, 1));
    assert_ok(opreg_context_set_device(ctx, "cpu"));
    assert_fails(opreg_ops_exp(ctx, &x, &x), OPREG_FAILED, "not today");
    assert_ok(opreg_context_set_device(ctx, "awkward:1"));
    assert_fails(opreg_context_set_device(ctx, "awkward"), OPREG_DEVICE_LOST, words);
    assert_ok(opreg_ops_add(ctx, &x, &x, &sum));
    assert_items(&sum, 2, 4);
    opreg_list *devices;
    assert_ok(opreg_list_devices(registry, &devices));
    const opreg_device_info *lost = opreg_list_item(devices, 1), *other = opreg_list_item(devices, 2);
    ck_assert(strcmp(lost->status, "unavailable") == 0 && strstr(lost->reason, "bus") && !other->reason);
    opreg_list_destroy(devices);
    RELEASE(&x, &sum);
}
END_TEST

START_TEST(a_forked_child_has_the_cpu_and_not_the_device) {
    use_awkward();
    opreg_tensor x = ramp(2, 1), sum = sum_on(ctx, &x, &x);
    pid_t child = fork();
    if (child == 0) {
        opreg_tensor out = {0};
        bool refused = opreg_ops_add(ctx, &x, &x, &out) == OPREG_UNAVAILABLE &&
                       strstr(opreg_last_error(), "forked") &&
                       opreg_tensor_unmanage(ctx, &sum) == OPREG_UNAVAILABLE;
        bool works = opreg_context_set_device(ctx, "cpu") == OPREG_OK &&
                     opreg_ops_add(ctx, &x, &x, &out) == OPREG_OK &&
                     ((float *)opreg_tensor_data(&out))[1] == 4;
        RELEASE(&x, &sum, &out);
        _exit(refused && works ? 0 : 1);
    }
    int status = -1;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    assert_items(&sum, 2, 4);
    RELEASE(&x, &sum);
}
END_TEST

static const char *rival_type;

static opreg_status enumerate_one(void *user, int32_t index, opreg_device_properties *properties,
                                  opreg_reason *reason) {
    (void)user, (void)properties, (void)reason;
    return index == 0 ? OPREG_OK : OPREG_NOT_FOUND;
}

static opreg_status load_rival(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(
        host->introduce(plugin, &(opreg_plugin_header){sizeof(opreg_plugin_header), OPREG_ABI, "rival"}));
    return host->add_backend(plugin, &(opreg_backend){.struct_size = offsetof(opreg_backend, open),
                                                      .name = rival_type,
                                                      .enumerate = enumerate_one});
}

START_TEST(one_plugin_provides_a_type_and_must_do_so_whole) {
    use_awkward();
    rival_type = "Awkward";
    assert_fails(opreg_plugin_add(registry, load_rival), OPREG_CONFLICT, "and so has the plugin awkward");
    rival_type = "cpu";
    assert_fails(opreg_plugin_add(registry, load_rival), OPREG_CONFLICT, "cpu, which is built in");
    rival_type = "half";
    assert_ok(opreg_plugin_add(registry, load_rival));
    assert_fails(opreg_context_set_device(ctx, "half"), OPREG_UNAVAILABLE,
                 "its backend lacks the callback open");
    opreg_tensor x = ramp(2, 1);
    assert_ok(opreg_plugin_enable(registry, "awkward", false));
    assert_fails(opreg_ops_add(ctx, &x, &x, &x), OPREG_UNAVAILABLE, "was disabled or replaced");
    assert_fails(opreg_context_set_device(ctx, "awkward:1"), OPREG_UNAVAILABLE, "its plugin is disabled");
    assert_ok(opreg_plugin_enable(registry, "awkward", true));
    assert_ok(opreg_ops_add(ctx, &x, &x, &x));
    assert_items(&x, 2, 4);
    RELEASE(&x);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_missing_device_has_its_own_answer);
    tcase_add_test(tests, falling_back_is_off_until_asked_for_and_then_counted);
    tcase_add_test(tests, a_prepared_call_falls_back_with_tensors_in_the_devices_memory);
    tcase_add_loop_test(tests, a_failure_leaves_the_hosts_data_whole_and_the_device_working, 0, 4);
    tcase_add_loop_test(tests, a_late_failure_comes_once_at_the_next_wait_and_names_the_work, 0, 4);
    tcase_add_test(tests, what_failed_work_was_to_write_is_refused_until_it_is_written_again);
    tcase_add_test(tests, a_context_gets_the_failures_of_a_stream_that_it_lent_and_no_others);
    tcase_add_test(tests, a_kernel_may_move_or_release_an_output_that_it_allocated);
    tcase_add_test(tests, a_lost_device_stays_lost_and_all_else_works);
    tcase_add_test(tests, a_forked_child_has_the_cpu_and_not_the_device);
    tcase_add_test(tests, one_plugin_provides_a_type_and_must_do_so_whole);
}
