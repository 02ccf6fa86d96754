// Plugins that are loaded, switched and replaced while the registry is in use.
#include "registry/folder.h"
#include "registry/providers.h"

#include <pthread.h>
#include <stdatomic.h>

/// What the built-in exp makes of 0. Marks are above it.
enum { BUILT_IN = 1 };

/// Copies the marker plugin to a new file, which will take `mark` when it loads. Gives its path.
static const char *marker_file(int mark) {
    static char path[32];
    snprintf(path, sizeof path, "%d", mark);
    setenv("MARKER_VALUE", path, true);
    snprintf(path, sizeof path, "marker%d.so", mark);
    copy_file(TEST_PLUGIN("marker"), path);
    return path;
}

/// The mark of the kernel that a handle reaches, or 0 if the call fails.
static int mark_through(opreg_context *context, const opreg_op *op) {
    float from = 0, to = 0;
    opreg_tensor x = TENSOR(&from, OPREG_FLOAT32, 1), out = TENSOR(&to, OPREG_FLOAT32, 1);
    opreg_status status =
        opreg_op_call(context, op, VALUES(opreg_value_tensor(&x)), VALUES(opreg_value_tensor(&out)));
    return status == OPREG_OK ? (int)to : 0;
}

static const opreg_op *exp_handle(void) {
    const opreg_op *op;
    assert_ok(opreg_op_find(registry, "exp", &op));
    return op;
}

START_TEST(a_handle_follows_changes_and_a_prepared_call_keeps_its_kernel) {
    enter_folder();
    const opreg_op *op = exp_handle();
    float from = 0, to = 0;
    opreg_tensor x = TENSOR(&from, OPREG_FLOAT32, 1), out = TENSOR(&to, OPREG_FLOAT32, 1);
    opreg_prepared *prepared;
    ck_assert_int_eq(mark_through(ctx, op), BUILT_IN);
    assert_ok(opreg_plugin_load(registry, marker_file(2)));
    ck_assert_int_eq(mark_through(ctx, op), 2);
    assert_ok(
        opreg_prepare(ctx, op, VALUES(opreg_value_tensor(&x)), VALUES(opreg_value_tensor(&out)), &prepared));
    assert_fails(opreg_plugin_load(registry, marker_file(3)), OPREG_CONFLICT,
                 "opreg_plugin_replace replaces it");
    assert_ok(opreg_plugin_replace(registry, "marker3.so"));
    ck_assert_int_eq(mark_through(ctx, op), 3);
    assert_ok(opreg_prepared_run(ctx, prepared));
    ck_assert(to == 2);
    opreg_prepared_destroy(prepared);
    assert_ok(opreg_plugin_enable(registry, "marker", false));
    ck_assert_int_eq(mark_through(ctx, op), BUILT_IN);
    assert_ok(opreg_plugin_replace(registry, "marker2.so"));
    ck_assert_int_eq(mark_through(ctx, op), 2);
}
END_TEST

START_TEST(a_replacement_that_fails_leaves_the_old_plugin) {
    enter_folder();
    assert_ok(opreg_plugin_load(registry, marker_file(2)));
    ck_assert_int_eq(truncate(marker_file(3), 2000), 0);
    assert_fails(opreg_plugin_replace(registry, "marker3.so"), OPREG_BAD_FILE, "truncated");
    ck_assert_int_eq(mark_through(ctx, exp_handle()), 2);
}
END_TEST

START_TEST(loading_a_file_that_is_in_use_changes_nothing) {
    enter_folder();
    assert_ok(opreg_plugin_load(registry, marker_file(2)));
    int64_t plugins = count_of(opreg_list_plugins);
    ck_assert_int_eq(symlink("marker2.so", "link.so"), 0);
    assert_ok(opreg_plugin_load(registry, "link.so"));
    assert_ok(opreg_plugin_replace(registry, "./marker2.so"));
    ck_assert_int_eq(count_of(opreg_list_plugins), plugins);
}
END_TEST

START_TEST(a_new_file_at_an_old_path_is_refused_in_any_registry) {
    enter_folder();
    assert_ok(opreg_plugin_load(registry, marker_file(2)));
    if (_i)
        restart((opreg_options){0});
    assert_fails(opreg_plugin_replace(registry, marker_file(2)), OPREG_CONFLICT, "from another path");
}
END_TEST

enum { CALLERS = 3, REPLACEMENTS = 40, ADDED_NAMES = 8 };

static atomic_int newest_mark, calls;
static atomic_bool finished;

typedef struct caller {
    pthread_t thread;
    const opreg_op *op;
    int stale, missed;
} caller;

/// No call may fail, or reach a plugin that was replaced before the call began.
static void *keep_calling(void *argument) {
    caller *self = argument;
    opreg_context *context;
    if (opreg_context_create(registry, &context) != OPREG_OK)
        abort();
    for (; !finished; calls++) {
        const opreg_op *found;
        int least = newest_mark;
        self->stale += mark_through(context, self->op) < least;
        self->missed += opreg_op_find(registry, "exp", &found) != OPREG_OK || found != self->op;
        self->missed += opreg_op_find(registry, "acme.absent", &found) != OPREG_NOT_FOUND;
        self->missed += opreg_context_set_device(context, "cpu") != OPREG_OK;
    }
    opreg_context_destroy(context);
    return NULL;
}

/// Makes the tables of operations and devices grow under their readers.
static void add_names(int round) {
    static char names[REPLACEMENTS][ADDED_NAMES][32];
    static opreg_signature signatures[REPLACEMENTS][ADDED_NAMES];
    opreg_kernel rows[ADDED_NAMES];
    for (int i = 0; i < ADDED_NAMES; i++) {
        snprintf(names[round][i], sizeof names[round][i], "new.n%d_%d", round, i);
        signatures[round][i] = opreg_signature_exp;
        rows[i] = MARKING(NULL);
        rows[i].device = signatures[round][i].op = names[round][i];
        rows[i].signature = &signatures[round][i];
    }
    assert_ok(add_plugin(names[round][0], rows, ADDED_NAMES));
}

START_TEST(calls_on_other_threads_see_each_change_and_never_fail) {
    enter_folder();
    assert_ok(opreg_plugin_load(registry, marker_file(2)));
    newest_mark = 2;
    caller callers[CALLERS] = {0};
    for (caller *each = callers; each < callers + CALLERS; each++) {
        each->op = exp_handle();
        ck_assert_int_eq(pthread_create(&each->thread, NULL, keep_calling, each), 0);
    }
    for (int round = 0; round < REPLACEMENTS; round++) {
        assert_ok(opreg_plugin_replace(registry, marker_file(round + 3)));
        newest_mark = round + 3;
        add_names(round);
        assert_ok(opreg_plugin_enable(registry, "cpu", round % 2));
        assert_ok(opreg_prefer(registry, "a*", NULL, OPREG_NO_DTYPE, "reference"));
        assert_ok(opreg_override(registry, "mine", ROWS(OPREG_KERNEL(exp, "cpu", OPREG_INT8, write_mark))));
        for (int before = calls; calls < before + CALLERS;)
            sched_yield();
    }
    finished = true;
    for (caller *each = callers; each < callers + CALLERS; each++) {
        ck_assert_int_eq(pthread_join(each->thread, NULL), 0);
        ck_assert_int_eq(each->stale, 0);
        ck_assert_int_eq(each->missed, 0);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_handle_follows_changes_and_a_prepared_call_keeps_its_kernel);
    tcase_add_test(tests, a_replacement_that_fails_leaves_the_old_plugin);
    tcase_add_test(tests, loading_a_file_that_is_in_use_changes_nothing);
    tcase_add_loop_test(tests, a_new_file_at_an_old_path_is_refused_in_any_registry, 0, 2);
    tcase_add_test(tests, calls_on_other_threads_see_each_change_and_never_fail);
}
