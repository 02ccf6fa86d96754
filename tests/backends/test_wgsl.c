// A user's own shaders through <opreg/webgpu.h>, good and bad, and a transformer on webgpu.
#include <opreg/kit/library.h>
#include <opreg/webgpu.h>

#include "devices/fixtures.h"

#include <link.h>
#include <math.h>
#include <stdlib.h>

#define SHADER(text, entry, buffers)                                                                         \
    (&(opreg_wgsl){sizeof(opreg_wgsl), 0, "mine.wgsl", (text), (entry), (buffers)})
#define LAUNCH(binding, groups)                                                                              \
    webgpu->launch(ctx, program,                                                                             \
                   &(opreg_webgpu_launch){                                                                   \
                       sizeof(opreg_webgpu_launch), sizeof first, &first, (binding), {(groups), 1, 1}})

static const char doubling[] =
    "@group(0) @binding(0) var<storage, read_write> x: array<f32>;\n"
    "@group(0) @binding(1) var<uniform> first: u32;\n"
    "@compute @workgroup_size(1)\n"
    "fn main(@builtin(global_invocation_id) id: vec3u) { x[first + id.x] *= 2.0; }";

static const opreg_webgpu_device *webgpu;
static const opreg_webgpu_program *program;
static uint32_t first;

static bool use_webgpu(void) {
    setenv("XDG_RUNTIME_DIR", TEST_PLUGIN_DIR, 0);
    const opreg_status status = opreg_context_set_device(ctx, "webgpu");
    if (status == OPREG_NOT_COMPILED || status == OPREG_UNAVAILABLE) {
        printf("SKIPPED %s: %s\n", tcase_name(), opreg_last_error());
        return false;
    }
    assert_ok(status);
    assert_ok(opreg_webgpu_of(ctx, &webgpu));
    return true;
}

/// Doubles the elements 70 to 72 of a ramp, whose offset is no multiple of the alignment.
static void assert_shaders_run(void) {
    opreg_tensor x = ramp(100, 0), part = slice_of(&x, 70, 73, 1), around = slice_of(&x, 69, 74, 1), view;
    assert_ok(webgpu->build(ctx, SHADER(doubling, "main", 1), &program));
    assert_ok(opreg_tensor_lock(ctx, &part, ctx->device, OPREG_READ_WRITE, &view));
    const opreg_webgpu_binding binding = opreg_webgpu_bind(webgpu, &view, &first);
    assert_ok(LAUNCH(&binding, 3));
    opreg_tensor_unlock(&view);
    assert_items(&around, 69, 140, 142, 144, 73);
    RELEASE(&x, &part, &around);
}

START_TEST(a_bad_shader_gives_its_log_and_the_device_goes_on) {
    assert_fails(opreg_webgpu_of(ctx, &webgpu), OPREG_INVALID_ARGUMENT, "not on a webgpu device");
    if (!use_webgpu())
        return;
    assert_fails(webgpu->build(ctx, SHADER("\nfn main() { let a = missing; }", "main", 0), &program),
                 OPREG_COMPILE_FAILED, ":2:21");
    ck_assert_ptr_nonnull(strstr(opreg_last_error(), "mine.wgsl does not compile"));
    assert_fails(webgpu->build(ctx, SHADER(doubling, "other", 1), &program), OPREG_COMPILE_FAILED, "other");
    assert_fails(webgpu->build(ctx, SHADER(doubling, "main", 2), &program), OPREG_COMPILE_FAILED,
                 "binding: 1");
    assert_fails(webgpu->build(ctx, SHADER("var<private> x: f64;", "main", 0), &program),
                 OPREG_COMPILE_FAILED, "f64");
    assert_fails(webgpu->build(ctx, SHADER("// \xe9\n", "main", 0), &program), OPREG_COMPILE_FAILED, "UTF-8");
    assert_fails(webgpu->build(ctx, SHADER(doubling, "main", 9), &program), OPREG_INVALID_ARGUMENT,
                 "0 to 8 buffers");
    assert_shaders_run();
    const opreg_webgpu_program *again;
    assert_ok(webgpu->build(ctx, SHADER(doubling, "main", 1), &again));
    ck_assert_ptr_eq(again, program);
}

START_TEST(a_very_long_expression_does_not_overflow_the_stack) {
    if (!use_webgpu())
        return;
    enum { TERMS = 20000 };
    static char text[2 * TERMS + 100];
    char *end = stpcpy(text, "fn sum(a: f32) -> f32 { return a");
    for (int i = 0; i < TERMS; i++)
        end = stpcpy(end, "+a");
    (void)stpcpy(end, "+missing; }");
    assert_fails(webgpu->build(ctx, SHADER(text, "main", 0), &program), OPREG_COMPILE_FAILED, "missing");
}

START_TEST(a_bad_launch_names_the_limit_and_the_device_goes_on) {
    if (!use_webgpu())
        return;
    opreg_tensor x = ramp(100, 0), view;
    assert_ok(webgpu->build(ctx, SHADER(doubling, "main", 1), &program));
    assert_ok(opreg_tensor_lock(ctx, &x, ctx->device, OPREG_READ, &view));
    const opreg_webgpu_binding good = {view.memory, 0, 4}, askew = {view.memory, 4, 4},
                               beyond = {view.memory, 0, 1 << 20},
                               huge = {view.memory, 0, webgpu->largest_binding + 4};
    assert_fails(LAUNCH(&good, webgpu->most_groups + 1), OPREG_UNSUPPORTED,
                 "maxComputeWorkgroupsPerDimension");
    assert_fails(LAUNCH(&huge, 1), OPREG_UNSUPPORTED, "maxStorageBufferBindingSize");
    assert_fails(LAUNCH(&askew, 1), OPREG_INVALID_ARGUMENT, "minStorageBufferOffsetAlignment");
    assert_fails(LAUNCH(&beyond, 1), OPREG_FAILED, "1048576");
    assert_fails(LAUNCH(NULL, 1), OPREG_INVALID_ARGUMENT, "bindings");

    // Only a dispatch shows that a binding is shorter than the shader's array.
    assert_ok(webgpu->build(ctx,
                            SHADER("@group(0) @binding(0) var<storage, read_write> x: array<f32, 64>;"
                                   "@compute @workgroup_size(1) fn main() { x[0] = 1.0; }",
                                   "main", 1),
                            &program));
    assert_ok(LAUNCH(&good, 1));
    assert_fails(opreg_context_wait(ctx), OPREG_FAILED, "256");
    opreg_tensor_unlock(&view);
    assert_shaders_run();
    RELEASE(&x);
}

/// webgpu.h's WGPUBufferDescriptor.
typedef struct buffer_descriptor {
    const void *next, *label;
    size_t label_bytes;
    uint64_t usage, bytes;
    uint32_t mapped;
} buffer_descriptor;

/// Finds the path of the wgpu that the plugin has opened.
static int find_wgpu(struct dl_phdr_info *library, size_t bytes, void *path) {
    (void)bytes;
    *(const char **)path = library->dlpi_name;
    return strstr(library->dlpi_name, "libwgpu_native") != NULL;
}

START_TEST(a_new_buffer_is_not_taken_for_one_that_was_released) {
    if (!use_webgpu())
        return;
    enum { COPY_SRC = 4, COPY_DST = 8, STORAGE = 128, ROUNDS = 8 };
    void *(*create)(void *device, const buffer_descriptor *wanted) = NULL;
    void (*release)(void *buffer) = NULL;
    const opreg_symbol symbols[] = {OPREG_SYMBOL(wgpuDeviceCreateBuffer, &create),
                                    OPREG_SYMBOL(wgpuBufferRelease, &release)};
    const char *paths[2] = {NULL};
    ck_assert(dl_iterate_phdr(find_wgpu, (void *)paths));
    assert_ok(opreg_open_library(paths, symbols, OPREG_COUNT(symbols), &(opreg_reason){""}));
    assert_ok(webgpu->build(ctx,
                            SHADER("@group(0) @binding(0) var<storage, read_write> x: f32;"
                                   "@compute @workgroup_size(1) fn main() { x += 1.0; }",
                                   "main", 1),
                            &program));
    const buffer_descriptor wanted = {.usage = COPY_SRC | COPY_DST | STORAGE, .bytes = sizeof(float)};
    opreg_webgpu_binding binding = {NULL, 0, sizeof(float)};
    for (int i = 0; i < ROUNDS; i++) {
        if (binding.buffer)
            release(binding.buffer);
        binding.buffer = create(webgpu->device, &wanted);
        assert_ok(LAUNCH(&binding, 1));
    }
    float count = 0;
    const opreg_tensor last = {.dtype = OPREG_FLOAT32, .device = ctx->device, .memory = binding.buffer};
    opreg_tensor host = opreg_tensor_wrap(&count, OPREG_FLOAT32, 0, NULL);
    assert_ok(opreg_ops_copy(ctx, &last, &host));
    assert_ok(opreg_context_wait(ctx));
    release(binding.buffer);
    ck_assert_float_eq(count, 1);
}

enum { TOKENS = 12, HEADS = 2, WIDTH = 16, WORDS = 40 };

/// An embedding, a block with causal attention, and the scores of the next token. Only those are downloaded.
static void transform(opreg_context *on, float scores[TOKENS * WORDS]) {
    static float numbers[4 * WORDS * WIDTH];
    int64_t words[TOKENS];
    for (int64_t i = 0; i < OPREG_COUNT(numbers); i++)
        numbers[i] = sinf((float)(i * i % 1009)) / 2;
    for (int i = 0; i < TOKENS; i++)
        words[i] = i * 7 % WORDS;
    const opreg_tensor ids = TENSOR(words, OPREG_INT64, TOKENS),
                       table = TENSOR(numbers, OPREG_FLOAT32, WORDS, WIDTH),
                       gain = TENSOR(numbers + 1, OPREG_FLOAT32, WIDTH),
                       mix = TENSOR(numbers + 700, OPREG_FLOAT32, WIDTH, WIDTH),
                       up = TENSOR(numbers + 1000, OPREG_FLOAT32, WORDS, WIDTH),
                       down = TENSOR(numbers + 1700, OPREG_FLOAT32, WIDTH, WORDS);
    opreg_tensor x = {0}, normal = {0}, mixed = {0}, attended = {0}, wide = {0},
                 out = TENSOR(scores, OPREG_FLOAT32, TOKENS, WORDS);
    assert_ok(opreg_ops_embedding(on, &table, &ids, &x));
    assert_ok(opreg_ops_layer_norm(on, &x, &gain, &gain, -1, 1e-5, &normal));
    assert_ok(opreg_ops_linear(on, &normal, &mix, &gain, &mixed));
    assert_ok(opreg_ops_copy(on, &x, &attended));
    opreg_tensor heads[] = {normal, mixed, attended};
    for (int i = 0; i < 3; i++) {
        heads[i].rank = 3;
        memcpy(heads[i].shape, (int64_t[]){HEADS, TOKENS, WIDTH / HEADS}, sizeof(int64_t[3]));
        memcpy(heads[i].strides, (int64_t[]){WIDTH / HEADS, WIDTH, 1}, sizeof(int64_t[3]));
    }
    assert_ok(opreg_ops_attention(on, &heads[0], &heads[1], &heads[1], NULL, NULL, true, &heads[2]));
    assert_ok(opreg_ops_add(on, &x, &attended, &x));
    assert_ok(opreg_ops_rms_norm(on, &x, &gain, -1, 1e-6, &normal));
    assert_ok(opreg_ops_linear(on, &normal, &up, NULL, &wide));
    assert_ok(opreg_ops_gelu(on, &wide, "none", &wide));
    assert_ok(opreg_ops_linear(on, &wide, &down, &gain, &mixed));
    assert_ok(opreg_ops_add(on, &x, &mixed, &x));
    assert_ok(opreg_ops_linear(on, &x, &table, NULL, &wide));
    assert_ok(opreg_ops_log_softmax(on, &wide, -1, OPREG_NO_DTYPE, &out));
    RELEASE(&x, &normal, &mixed, &attended, &wide);
}

START_TEST(a_transformer_runs_without_leaving_the_device) {
    if (!use_webgpu())
        return;
    float ours[TOKENS * WORDS], wanted[TOKENS * WORDS];
    opreg_context *cpu = context_on("cpu");
    transform(cpu, wanted);
    opreg_context_destroy(cpu);
    transform(ctx, ours);
    for (int64_t i = 0; i < OPREG_COUNT(ours); i++)
        ck_assert_float_eq_tol(ours[i], wanted[i], 2e-5F);
    ck_assert_int_eq(opreg_context_counts(ctx)->fallbacks, 0);
    ck_assert_int_eq(opreg_context_counts(ctx)->downloads, 1);
}

void add_tests(TCase *tests) {
    tcase_set_timeout(tests, 120);
    tcase_add_test(tests, a_bad_shader_gives_its_log_and_the_device_goes_on);
    tcase_add_test(tests, a_very_long_expression_does_not_overflow_the_stack);
    tcase_add_test(tests, a_bad_launch_names_the_limit_and_the_device_goes_on);
    tcase_add_test(tests, a_new_buffer_is_not_taken_for_one_that_was_released);
    tcase_add_test(tests, a_transformer_runs_without_leaving_the_device);
}
