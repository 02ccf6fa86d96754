// Eight threads call while plugins are added, disabled and replaced, and while the process forks.
#include "registry/folder.h"
#include "support/allocations.h"

#include <pthread.h>
#include <sys/wait.h>

#if defined __SANITIZE_THREAD__ || defined __SANITIZE_ADDRESS__
enum { CALLS = 400000 };
#else
enum { CALLS = 10000000 };
#endif
#ifdef __SANITIZE_THREAD__ // ./dev races spares the minutes that the cpu plugin takes to build.
#define BUILT_IN "composite"
#else
#define BUILT_IN "cpu"
#endif
enum { THREADS = 8, LENGTH = 5, SEVERAL = 10, WARM_ROUNDS = 24 };

static atomic_long calls, wrong;
static atomic_bool finished;

static void expect(bool is_right, const char *what) {
    if (!is_right && wrong++ < SEVERAL)
        fprintf(stderr, "%s is wrong; the last error is: %s\n", what, opreg_last_error());
}

static opreg_status my_add(opreg_context *context, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    (void)context;
    for (int64_t i = 0; i < out->shape[0]; i++)
        ((float *)opreg_tensor_data(out))[i] =
            ((float *)opreg_tensor_data(x1))[i] + ((float *)opreg_tensor_data(x2))[i];
    return OPREG_OK;
}

static const opreg_kernel adder = OPREG_KERNEL(add, "cpu", OPREG_FLOAT32, my_add);

static opreg_status enter_linked(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(
        host->introduce(plugin, &(opreg_plugin_header){sizeof(opreg_plugin_header), OPREG_ABI, "linked"}));
    return host->add_kernels(plugin, &adder, 1);
}

static char newcomer[32];

static opreg_status enter_newcomer(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(
        host->introduce(plugin, &(opreg_plugin_header){sizeof(opreg_plugin_header), OPREG_ABI, newcomer}));
    return host->add_kernels(plugin, &adder, 1);
}

/// A marker's kernel asks for this service, and may still be running when its own plugin is withdrawn.
static opreg_status enter_keeper(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(
        host->introduce(plugin, &(opreg_plugin_header){sizeof(opreg_plugin_header), OPREG_ABI, "keeper"}));
    return host->add_service(plugin, "marker.mark", 1, &adder);
}

typedef struct caller {
    opreg_context *on_cpu, *on_device;
    const opreg_op *add;
    opreg_prepared *prepared;
    float given[LENGTH], got[LENGTH];
    opreg_tensor x, out;
} caller;

enum { BY_NAME, BY_HANDLE, TYPED, PREPARED, ALLOCATING, CHANGING, ON_A_DEVICE, WAYS };

static opreg_status call(caller *self, int way) {
    const opreg_value x = opreg_value_tensor(&self->x), out = opreg_value_tensor(&self->out);
    opreg_tensor made = {0};
    switch (way) {
    case BY_NAME:
        return opreg_call(self->on_cpu, "add", VALUES(x, x), VALUES(out));
    case BY_HANDLE:
        return opreg_op_call(self->on_cpu, self->add, VALUES(x, x), VALUES(out));
    case PREPARED:
        return opreg_prepared_run(self->on_cpu, self->prepared);
    case ALLOCATING:
        OPREG_TRY(opreg_ops_add(self->on_cpu, &self->x, &self->x, &made));
        memcpy(self->got, opreg_tensor_data(&made), sizeof self->got);
        opreg_tensor_release(&made);
        return OPREG_OK;
    default:
        return opreg_ops_add(way == TYPED ? self->on_cpu : self->on_device, &self->x, &self->x, &self->out);
    }
}

/// exp of 0 is 1, or the mark of one of the two markers.
static void call_what_changes(const caller *self) {
    float zero = 0, mark = 0;
    opreg_tensor x = TENSOR(&zero, OPREG_FLOAT32, 1), out = TENSOR(&mark, OPREG_FLOAT32, 1);
    expect(opreg_ops_exp(self->on_cpu, &x, &out) == OPREG_OK && (mark == 1 || mark == 2 || mark == 3), "exp");
}

static void *keep_calling(void *unused) {
    caller self = {0};
    self.x = TENSOR(self.given, OPREG_FLOAT32, LENGTH);
    self.out = TENSOR(self.got, OPREG_FLOAT32, LENGTH);
    const opreg_value x = opreg_value_tensor(&self.x);
    if (opreg_context_create(registry, &self.on_cpu) || opreg_context_create(registry, &self.on_device) ||
        opreg_context_set_device(self.on_device, "brittle") || opreg_op_find(registry, "add", &self.add) ||
        opreg_prepare(self.on_cpu, self.add, VALUES(x, x), VALUES(opreg_value_tensor(&self.out)),
                      &self.prepared))
        abort();
    for (int turn = 1; !finished; turn = turn % 100000 + 1, calls += WAYS) {
        for (int way = 0; way < WAYS; way++) {
            if (way == CHANGING) {
                call_what_changes(&self);
                continue;
            }
            for (int i = 0; i < LENGTH; i++)
                self.given[i] = (float)(turn * WAYS + way + i);
            bool is_right = call(&self, way) == OPREG_OK;
            for (int i = 0; i < LENGTH; i++)
                is_right &= self.got[i] == 2 * self.given[i];
            expect(is_right, "add");
        }
    }
    opreg_prepared_destroy(self.prepared);
    opreg_context_destroy(self.on_cpu);
    opreg_context_destroy(self.on_device);
    return unused;
}

static void change(long round) {
    opreg_list *list = NULL;
    expect(opreg_plugin_replace(registry, round % 2 ? "two.so" : "three.so") == OPREG_OK, "replacing");
    expect(opreg_plugin_enable(registry, "marker", false) == OPREG_OK, "disabling");
    expect(opreg_override(registry, "mine", &adder, 1) == OPREG_OK, "overriding");
    expect(opreg_plugin_load(registry, "settings.json") != OPREG_OK, "loading what is no plugin");
    expect(opreg_plugin_enable(registry, "marker", true) == OPREG_OK, "enabling");
    expect(opreg_plugin_enable(registry, "mine", false) == OPREG_OK, "withdrawing");
    expect(opreg_plugin_enable(registry, "linked", round % 4 < 2) == OPREG_OK, "switching");
    expect(opreg_plugin_enable(registry, BUILT_IN, round % 2) == OPREG_OK, "switching a built-in one");
    expect(opreg_plugin_replace(registry, round % 2 ? "short.so" : "shorter.so") == OPREG_OK,
           "declaring again");
    expect(opreg_prefer(registry, "add", "cpu", OPREG_FLOAT32, round % 3 ? "reference" : "marker") ==
               OPREG_OK,
           "preferring");
    expect(opreg_list_plugins(registry, &list) == OPREG_OK, "listing");
    opreg_list_destroy(list);
}

static void start_callers(pthread_t *threads) {
    enter_folder();
    write_text("settings.json", "{\"version\": 1, \"plugins\": {\"portable\": {\"cache_mib\": 0}}}");
    opreg_context_destroy(ctx);
    opreg_registry_destroy(registry);
    assert_ok(opreg_registry_create(&(opreg_options){sizeof(opreg_options), .settings = "settings.json"},
                                    &registry));
    assert_ok(opreg_context_create(registry, &ctx));
    assert_ok(opreg_plugin_load(registry, TEST_PLUGIN("brittle")));
    assert_ok(opreg_plugin_add(registry, enter_keeper));
    copy_file(TEST_PLUGIN("aged"), "short.so");
    copy_file(TEST_PLUGIN("aged"), "shorter.so");
    for (int mark = 2; mark <= 3; mark++) {
        const char *path = mark == 2 ? "two.so" : "three.so";
        copy_file(TEST_PLUGIN("marker"), path);
        setenv("MARKER_VALUE", mark == 2 ? "2" : "3", true);
        assert_ok(opreg_plugin_replace(registry, path));
    }
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, keep_calling, NULL), 0);
    assert_ok(opreg_plugin_add(registry, enter_linked));
}

static void stop_callers(const pthread_t *threads) {
    finished = true;
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
    ck_assert_int_eq(wrong, 0);
}

static long heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

START_TEST(every_result_is_right_and_memory_stays_flat) {
    pthread_t threads[THREADS];
    start_callers(threads);
    // Each new plugin takes memory for good, so these come before it is measured.
    for (int i = 0; i < 4 * SEVERAL; i++) {
        (void)snprintf(newcomer, sizeof newcomer, "newcomer%d", i);
        assert_ok(opreg_plugin_add(registry, enter_newcomer));
        for (const long before = calls; calls < before + (long)THREADS * WAYS;)
            sched_yield();
        assert_ok(opreg_plugin_enable(registry, newcomer, false));
    }
    long round = 0;
    for (const long before = calls; round < WARM_ROUNDS || calls < before + CALLS / 10;)
        change(round++);
    const long blocks = live_allocations, bytes = heap_bytes(), first = round, start = calls;
    while (calls < start + CALLS || round < first + 10L * WARM_ROUNDS)
        change(round++);
    const long more_blocks = live_allocations - blocks, more_bytes = heap_bytes() - bytes;
    stop_callers(threads);
    printf("%ld calls and %ld rounds of changes took %ld more bytes, in %ld more blocks.\n", (long)calls,
           round, more_bytes, more_blocks);
    // Each thread may be in the middle of a call.
    ck_assert_int_le(more_blocks, 8L * THREADS);
    ck_assert_int_le(more_bytes, 16384L * THREADS);
}

static void *keep_changing(void *unused) {
    for (long round = 0; !finished; round++)
        change(round);
    return unused;
}

static bool child_works(void) {
    float given[] = {1, 2}, got[2];
    opreg_tensor x = TENSOR(given, OPREG_FLOAT32, 2), out = TENSOR(got, OPREG_FLOAT32, 2);
    opreg_context *fresh;
    alarm(60);
    change(0);
    return wrong == 0 && opreg_context_create(registry, &fresh) == OPREG_OK &&
           opreg_ops_add(fresh, &x, &x, &out) == OPREG_OK && got[1] == 4 &&
           opreg_context_set_device(fresh, "brittle") == OPREG_UNAVAILABLE;
}

START_TEST(a_child_that_is_forked_amid_all_that_works) {
#ifdef ALLOCATIONS_CAN_FAIL
    pthread_t threads[THREADS], changer;
    start_callers(threads);
    while (calls < 1000L * THREADS)
        sched_yield();
    ck_assert_int_eq(pthread_create(&changer, NULL, keep_changing, NULL), 0);
    for (int i = 0; i < 4 * SEVERAL; i++) {
        const pid_t child = fork();
        if (child == 0)
            _exit(!child_works());
        int status = -1;
        ck_assert_int_eq(waitpid(child, &status, 0), child);
        ck_assert_int_eq(status, 0);
    }
    stop_callers(threads);
    ck_assert_int_eq(pthread_join(changer, NULL), 0);
#else
    puts("SKIPPED forking among threads: a sanitizer's own locks do not survive it");
    (void)keep_changing, (void)child_works;
#endif
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_result_is_right_and_memory_stays_flat);
    tcase_add_test(tests, a_child_that_is_forked_amid_all_that_works);
}
