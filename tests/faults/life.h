// A registry's life in steps, from its start to its end. A step that fails releases all that it made, and may
// be taken again. Steps assert nothing, since Check allocates: they return WRONG for a wrong result.
#ifndef TESTS_FAULTS_LIFE_H
#define TESTS_FAULTS_LIFE_H

#include <opreg/files.h>
#include <opreg/program.h>

#include "plugins/brittle/brittle.h"
#include "registry/folder.h"

#include <math.h>

enum { WRONG = -1 };

static opreg_registry *own;
static opreg_context *on_cpu;
static opreg_reason file_reason;
static brittle_state *device_state;
/// The device's count of calls as its contexts began to end, when there is none left to tell of a failure.
static long calls_before_the_end;

/// Makes the call, unless an earlier one of the step failed.
#define THEN(call) (status = status == OPREG_OK ? (call) : status)
#define VECTOR(...) TENSOR(((float[]){__VA_ARGS__}), OPREG_FLOAT32, OPREG_COUNT(((float[]){__VA_ARGS__})))
#define EXPECT(ctx, tensor, ...) THEN(compare(ctx, tensor, &(opreg_tensor[]){VECTOR(__VA_ARGS__)}[0]))
#define T(tensor) opreg_value_tensor(&(tensor))

static opreg_status compare(opreg_context *context, opreg_tensor *got, const opreg_tensor *wanted) {
    OPREG_TRY(opreg_tensor_unmanage(context, got));
    const float *items = opreg_tensor_data(got), *right = opreg_tensor_data(wanted);
    bool same = opreg_tensor_count(got) == wanted->shape[0];
    for (int64_t i = 0; same && i < wanted->shape[0]; i++)
        same = fabsf(items[i] - right[i]) <= 1e-5f * fabsf(right[i]);
    return same ? OPREG_OK : WRONG;
}

static opreg_status start(void) {
    const opreg_options options = {
        .struct_size = sizeof options, .settings = "settings.json", .trace = "trace.json"};
    OPREG_TRY(opreg_registry_create(&options, &own));
    // A plugin that fails stops no registry. It is on record, with its reason.
    opreg_list *plugins = NULL;
    opreg_status status = opreg_list_plugins(own, &plugins);
    for (int64_t i = 0; status == OPREG_OK && i < opreg_list_count(plugins); i++) {
        const opreg_plugin_info *plugin = opreg_list_item(plugins, i);
        if (strcmp(plugin->status, "failed") == 0)
            status = opreg_because(&file_reason, OPREG_FAILED, "%s", plugin->reason);
    }
    opreg_list_destroy(plugins);
    if (status != OPREG_OK)
        opreg_registry_destroy(own);
    return status;
}

static opreg_status make_context(void) {
    return opreg_context_create(own, &on_cpu);
}

static opreg_status load_a_device(void) {
    return opreg_plugin_load(own, TEST_PLUGIN("brittle"));
}

static opreg_status write_seven(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    (void)context, (void)x;
    *(float *)opreg_tensor_data(out) = 7;
    return OPREG_OK;
}

static opreg_status change_providers(void) {
    static const opreg_kernel row = OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, write_seven);
    opreg_tensor x = VECTOR(0), out = VECTOR(0);
    opreg_status status = opreg_plugin_replace(own, "first.so");
    THEN(opreg_plugin_replace(own, "second.so"));
    THEN(opreg_override(own, "mine", &row, 1));
    THEN(opreg_ops_exp(on_cpu, &x, &out));
    EXPECT(NULL, &out, 7);
    THEN(opreg_plugin_enable(own, "mine", false));
    THEN(opreg_ops_exp(on_cpu, &x, &out));
    EXPECT(NULL, &out, 2);
    THEN(opreg_prefer(own, "ex?", NULL, OPREG_NO_DTYPE, "reference"));
    return status;
}

static opreg_status load_late(void) {
    return opreg_plugin_enable(own, "echo", true);
}

static opreg_status look_around(void) {
    opreg_status (*const listers[])(const opreg_registry *, opreg_list **) = {
        opreg_list_operations, opreg_list_plugins,  opreg_list_devices,
        opreg_list_backends,   opreg_list_settings, opreg_list_kernels};
    opreg_list *list;
    for (int64_t i = 0; i < OPREG_COUNT(listers); i++) {
        OPREG_TRY(listers[i](own, &list));
        opreg_list_destroy(list);
    }
    const opreg_op *op;
    OPREG_TRY(opreg_op_find(own, "softmax", &op));
    OPREG_TRY(opreg_explain(on_cpu, op, OPREG_FLOAT32, NULL, &list));
    const int64_t count = opreg_list_count(list);
    opreg_list_destroy(list);
    return count == 3 ? OPREG_OK : WRONG;
}

/// A composite, a list, a view that must be staged, and a size that depends on the data.
static opreg_status call_dense(void) {
    opreg_tensor x = VECTOR(0, 0, 1, 1), square = {0}, product = {0}, shares = {0}, places = {0};
    opreg_tensor_list halves = {0};
    opreg_status status = opreg_tensor_reshape(&x, 2, (int64_t[]){2, 2}, &square);
    THEN(opreg_ops_matmul(on_cpu, &square, &square, &product));
    EXPECT(NULL, &product, 0, 0, 1, 1);
    THEN(opreg_tensor_permute(&square, (int32_t[]){1, 0}, &square));
    THEN(opreg_ops_add(on_cpu, &product, &square, &product));
    EXPECT(NULL, &product, 0, 1, 1, 2);
    THEN(opreg_call(on_cpu, "split", VALUES(T(x), opreg_value_list(OPREG_TAG_INT_LIST, (int64_t[]){2, 2}, 2)),
                    VALUES(opreg_value_pointer(OPREG_TAG_TENSOR_LIST, &halves))));
    THEN(opreg_call(on_cpu, "softmax", VALUES(T(halves.items[1])), VALUES(T(shares))));
    EXPECT(NULL, &shares, 0.5f, 0.5f);
    THEN(opreg_ops_nonzero(on_cpu, &x, &places));
    THEN(places.shape[0] == 2 ? OPREG_OK : WRONG);
    opreg_tensor_list_release(&halves);
    opreg_tensor_release(&product);
    opreg_tensor_release(&shares);
    opreg_tensor_release(&places);
    return status;
}

static opreg_status solve_from_files(void) {
    opreg_sparse a = {0}, banded = {0};
    opreg_tensor b = VECTOR(3, 3), x = {0}, steps = {0}, residual = {0}, read = {0}, product = VECTOR(0, 0);
    opreg_prepared *prepared = NULL;
    const opreg_op *spmv = NULL;
    opreg_status status =
        opreg_mtx_read(on_cpu, "a.mtx", "csr", OPREG_FLOAT32, OPREG_INT32, &a, &file_reason);
    THEN(
        opreg_call(on_cpu, "to_banded", VALUES(opreg_value_sparse(&a)), VALUES(opreg_value_sparse(&banded))));
    THEN(opreg_mtx_write(on_cpu, "a.mtx", &banded, &file_reason));
    THEN(opreg_call(on_cpu, "cg",
                    VALUES(opreg_value_sparse(&banded), T(b), opreg_named("rtol", opreg_value_real(1e-6))),
                    VALUES(T(x), T(steps), T(residual))));
    THEN(opreg_npy_write(on_cpu, "x.npy", &x, &file_reason));
    THEN(opreg_npy_read("x.npy", &read, &file_reason));
    EXPECT(NULL, &read, 1, 1);
    a.flags |= OPREG_CONSTANT;
    THEN(opreg_op_find(own, "spmv", &spmv));
    THEN(opreg_prepare(on_cpu, spmv, VALUES(opreg_value_sparse(&a), T(read)), VALUES(T(product)), &prepared));
    THEN(opreg_prepared_run(on_cpu, prepared));
    EXPECT(NULL, &product, 3, 3);
    opreg_prepared_destroy(prepared);
    opreg_sparse_release(&a);
    opreg_sparse_release(&banded);
    for (opreg_tensor **each = (opreg_tensor *[]){&x, &steps, &residual, &read, NULL}; *each; each++)
        opreg_tensor_release(*each);
    return status;
}

/// The text outgrows its buffer several times, and must have no hole.
static opreg_status assemble(void) {
    static size_t whole;
    char *text = NULL;
    OPREG_TRY(opreg_program_assemble(on_cpu, "qnorm", OPREG_FLOAT64, NULL, 0, &text));
    const size_t length = strlen(text);
    opreg_program_free_text(on_cpu, text);
    whole = whole ? whole : length;
    return length == whole ? OPREG_OK : WRONG;
}

static opreg_status open_on(const char *device, opreg_context **context) {
    OPREG_TRY(opreg_context_create(own, context));
    return opreg_context_set_device(*context, device);
}

/// Two streams of one device, and then its peer.
static opreg_status call_on_devices(void) {
    opreg_context *first = NULL, *second = NULL, *peer = NULL;
    opreg_tensor given = VECTOR(1, 2), pinned = {0}, x = {0}, y = {0}, z = {0}, total = VECTOR(0, 0);
    opreg_prepared *prepared = NULL;
    const opreg_op *add = NULL;
    double nanoseconds;
    opreg_status status = open_on("brittle:0", &first);
    THEN(open_on("brittle:0", &second));
    THEN(open_on("brittle:1", &peer));
    THEN(opreg_tensor_create_pinned(first, OPREG_FLOAT32, 1, given.shape, &pinned));
    THEN(opreg_ops_add(first, &given, &given, &pinned));
    THEN(opreg_tensor_manage(&pinned, &x));
    THEN(opreg_context_start_timer(first));
    THEN(opreg_ops_add(first, &x, &x, &y));
    THEN(opreg_ops_add(second, &y, &x, &y));
    THEN(opreg_context_stop_timer(first, &nanoseconds));
    THEN(opreg_ops_add(peer, &y, &y, &z));
    THEN(opreg_op_find(own, "add", &add));
    THEN(opreg_prepare(peer, add, VALUES(T(z), T(given)), VALUES(T(total)), &prepared));
    THEN(opreg_prepared_run(peer, prepared));
    THEN(opreg_context_wait(second));
    EXPECT(NULL, &total, 13, 26);
    EXPECT(first, &y, 6, 12);
    opreg_prepared_destroy(prepared);
    opreg_tensor_release(&x);
    calls_before_the_end = device_state ? device_state->calls : 0;
    for (opreg_context **each = (opreg_context *[]){first, second, peer, NULL}; *each; each++)
        opreg_context_destroy(*each);
    for (opreg_tensor **each = (opreg_tensor *[]){&pinned, &y, &z, NULL}; *each; each++)
        opreg_tensor_release(*each);
    return status;
}

static opreg_status write_the_trace(void) {
    return opreg_trace_flush(own);
}

static opreg_status end(void) {
    opreg_context_destroy(on_cpu);
    opreg_registry_destroy(own);
    on_cpu = NULL;
    own = NULL;
    return OPREG_OK;
}

#define STEP(name)                                                                                           \
    { #name, name }
static const struct {
    const char *name;
    opreg_status (*take)(void);
} life[] = {STEP(start),     STEP(make_context),     STEP(load_a_device),   STEP(change_providers),
            STEP(load_late), STEP(look_around),      STEP(call_on_devices), STEP(call_dense),
            STEP(assemble),  STEP(solve_from_files), STEP(write_the_trace), STEP(end)};

/// What became of one life. `step` is NULL where none failed.
typedef struct outcome {
    const char *step;
    opreg_status status, again; ///< Of its first and its second try.
    opreg_reason message, second_message;
    const char *other_step; ///< One more that failed.
} outcome;

static opreg_status take(opreg_status (*step)(void), opreg_reason *message) {
    opreg_dtype dtype;
    *file_reason.text = '\0';
    (void)!opreg_dtype_parse("stale", &dtype);
    const opreg_status status = step();
    if (status != OPREG_OK)
        opreg_because(message, status, "%s", *file_reason.text ? file_reason.text : opreg_last_error());
    return status;
}

static outcome live(void) {
    outcome result = {0};
    for (int64_t i = 0; i < OPREG_COUNT(life); i++) {
        opreg_reason message;
        const opreg_status status = take(life[i].take, &message);
        if (status != OPREG_OK && result.step) {
            result.other_step = life[i].name;
            result.second_message = message;
        } else if (status != OPREG_OK) {
            result = (outcome){.step = life[i].name, .status = status, .message = message};
            result.again = take(life[i].take, &result.second_message);
            if (i == 0 && result.again == OPREG_OK) // This registry has met no fault.
                i = OPREG_COUNT(life) - 2;
        }
    }
    return result;
}

static int remove_program(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    return kind == FTW_F ? remove_item(path, about, kind, walk) : 0;
}

/// So that the next life compiles and saves on one device, and loads on the other.
static void forget_programs(void) {
    nftw("programs", remove_program, 2, FTW_PHYS);
}

/// Writes the files of a life, in a folder of its own. Real drivers stay out of it.
static brittle_state *prepare_life(void) {
    enter_folder();
    copy_file(TEST_PLUGIN("marker"), "first.so");
    copy_file(TEST_PLUGIN("marker"), "second.so");
    write_text("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 1\n2 2 2\n");
    write_text("settings.json", "{\"version\": 1, \"threads\": 1, \"plugin_paths\": [\"" TEST_PLUGIN(
                                    "echo") "\"],"
                                            "\"disable\": [\"echo\", \"opencl\", \"cuda\", \"cublas\", "
                                            "\"hip\", \"webgpu\", \"sycl\", \"blas\"],"
                                            "\"plugins\": {\"portable\": {\"cache\": \"programs\"}},"
                                            "\"kernels\": [{\"op\": \"softmax\", \"prefer\": \"composite\", "
                                            "\"parameters\": {\"block\": 1}}]}");
    assert_ok(opreg_plugin_load(registry, TEST_PLUGIN("brittle")));
    const outcome plain = live();
    ck_assert_msg(!plain.step, "%s: %s", plain.step, plain.message.text);
    forget_programs();
    return device_state = (brittle_state *)opreg_service(ctx, "brittle", 1);
}

#endif
