// Assembling, building and launching programs through <opreg/program.h>.
#include <opreg/program.h>

#include "fixtures.h"

#define FILES(...) (opreg_source_file[]){__VA_ARGS__}, OPREG_COUNT(((opreg_source_file[]){__VA_ARGS__}))
#define SOURCE(path, text, entry) (&(opreg_source){sizeof(opreg_source), 0, (path), NULL, (text), (entry)})

static char *text;

START_TEST(a_program_has_what_it_needs_once_and_in_order) {
    assert_ok(opreg_program_assemble(
        ctx, "top left", OPREG_FLOAT32,
        FILES({"top.h", "// @provides top\n// @depends left, right\nTOP"},
              {"unused.h", "// @provides unused\nUNUSED"},
              {"right.h", "\xef\xbb\xbf// Right.\r\n//@provides other right\r\n// @depends base\r\nRIGHT"},
              {"left.h", "// @provides left\n// @depends base\nLEFT"},
              {"base.h", "// @provides base\nBOTTOM"}),
        &text));
    const char *at = text;
    for (const char *const *word = (const char *[]){"BOTTOM", "LEFT", "RIGHT", "TOP", NULL}; *word; word++) {
        ck_assert_msg(strstr(text, *word) > at, "%s is missing, or early", *word);
        at = strstr(text, *word);
        ck_assert_ptr_null(strstr(at + 1, *word));
    }
    ck_assert_ptr_null(strstr(text, "UNUSED"));
    opreg_program_free_text(ctx, text);
}

START_TEST(several_tags_may_stand_on_one_line) {
    const opreg_source_file file = {
        "a.h", "/// @operation a /// @operation b /// @operation c /// @operation d\nMINE"};
    assert_ok(opreg_program_assemble(ctx, "a", OPREG_FLOAT32, FILES(file), &text));
    ck_assert_ptr_nonnull(strstr(text, "MINE"));
    opreg_program_free_text(ctx, text);
}

START_TEST(the_library_gives_a_function_without_the_rest) {
    assert_ok(opreg_program_assemble(ctx, "plus", OPREG_FLOAT32, NULL, 0, &text));
    ck_assert_ptr_nonnull(strstr(text, "number plus("));
    ck_assert_ptr_null(strstr(text, "softmax"));
    opreg_program_free_text(ctx, text);
}

START_TEST(cycles_and_unknown_names_show_the_chain) {
    const opreg_source_file a = {"a.h", "// @provides a\n// @depends b"},
                            b = {"b.h", "// @provides b\n// @depends c"},
                            c = {"c.h", "// @provides c\n// @depends b"};
    assert_fails(opreg_program_assemble(ctx, "a", OPREG_INT8, FILES(a, b, c), &text), OPREG_CYCLE,
                 "a -> b -> c -> b");
    assert_fails(opreg_program_assemble(ctx, "a", OPREG_INT8, FILES(a, b), &text), OPREG_NOT_FOUND,
                 "no file provides 'c': a -> b -> c");
    assert_fails(opreg_program_assemble(ctx, "a", OPREG_INT8, FILES(a, {"again.h", "// @provides a"}), &text),
                 OPREG_CONFLICT, "both a.h and again.h");
    assert_fails(opreg_program_assemble(ctx, "a", OPREG_INT8, FILES({"a.h", NULL}), &text),
                 OPREG_INVALID_ARGUMENT, "a text for each file");
    ck_assert_ptr_null(text);
}

START_TEST(a_device_without_a_compiler_says_so) {
    const opreg_program *program = NULL;
    assert_fails(opreg_program_build(ctx, SOURCE("a.c", "", "a"), &program), OPREG_UNSUPPORTED,
                 "cpu has no compiler");
    use_awkward();
    assert_fails(opreg_program_build(ctx, SOURCE("a.c", "", "a"), &program), OPREG_UNSUPPORTED,
                 "awkward has no compiler");
}

/// Each multiplies the element of its group by the second argument.
static const char *const scalers[BACKENDS] = {
    [CUDA] = "extern \"C\" __global__ void scale(float *x, float by) { x[blockIdx.x] *= by; }",
    [HIP] = "extern \"C\" __global__ void scale(float *x, float by) { x[blockIdx.x] *= by; }",
    [OPENCL] = "__kernel void scale(__global float *x, float by) { x[get_group_id(0)] *= by; }",
    [PLAIN] =
        "void scale(void *const *a, long group, long groups) { ((float *)a[0])[group] *= *(float *)a[1]; }"};

static opreg_status launch_on(const opreg_program *program, const opreg_tensor *x, int64_t grid,
                              int64_t block) {
    opreg_tensor view;
    assert_ok(opreg_tensor_lock(ctx, x, ctx->device, OPREG_READ_WRITE, &view));
    const opreg_launch_arg args[] = {{.memory = view.memory}, {NULL, &(float){10}, sizeof(float)}};
    const opreg_status status = opreg_program_launch(
        ctx, program, &(opreg_launch){sizeof(opreg_launch), 2, args, {grid, 1, 1}, {block, 1, 1}});
    opreg_tensor_unlock(&view);
    return status;
}

START_TEST(a_kernel_in_the_devices_own_language_is_built_once_and_runs) {
    if (!use_backend(_i))
        return;
    const opreg_program *program = NULL, *again = NULL;
    char *copy = strdup(scalers[_i]);
    assert_ok(opreg_program_build(ctx, SOURCE("scale", scalers[_i], "scale"), &program));
    assert_ok(opreg_program_build(ctx, SOURCE("scale", copy, "scale"), &again));
    free(copy);
    ck_assert_ptr_eq(program, again);
    opreg_tensor x = ramp(3, 1);
    assert_ok(launch_on(program, &x, 2, 1));
    assert_fails(launch_on(program, &x, 0, 1), OPREG_INVALID_ARGUMENT, "positive sizes");
    assert_fails(launch_on(program, &x, 1, 1 << 20), OPREG_INVALID_ARGUMENT, "work-items in the block");
    assert_items(&x, 10, 20, 3);
    assert_fails(opreg_program_build(ctx, SOURCE("scale", scalers[_i], "absent"), &program), OPREG_NOT_FOUND,
                 "absent");
    RELEASE(&x);
}

START_TEST(a_launch_beyond_a_gpus_limits_names_them) {
    if (!use_backend(_i))
        return;
    const opreg_program *program = NULL;
    assert_ok(opreg_program_build(ctx, SOURCE("scale", scalers[_i], "scale"), &program));
    const opreg_launch launch = {sizeof launch, 0, NULL, {1, 1 << 23, 1}, {1, 512, 1}};
    assert_fails(opreg_program_launch(ctx, program, &launch), OPREG_INVALID_ARGUMENT,
                 _i == CUDA ? "cuda takes up to 65535" : "hip takes up to 8388607");
}

START_TEST(a_chain_of_dependencies_has_a_limit) {
    enum { LONGEST = 200 };
    static char texts[LONGEST + 1][64];
    opreg_source_file files[LONGEST + 1];
    for (int i = 0; i <= LONGEST; i++) {
        (void)snprintf(texts[i], sizeof texts[i],
                       i < LONGEST ? "// @provides n%d\n// @depends n%d" : "// @provides n%d\n// %d", i,
                       i + 1);
        files[i] = (opreg_source_file){"a \"quoted\"\n?\?/", texts[i]};
    }
    assert_ok(opreg_program_assemble(ctx, "n1", OPREG_INT8, files, LONGEST + 1, &text));
    ck_assert_ptr_null(strstr(text, "\"quoted"));
    opreg_program_free_text(ctx, text);
    assert_fails(opreg_program_assemble(ctx, "n0", OPREG_INT8, files, LONGEST + 1, &text),
                 OPREG_INVALID_ARGUMENT, "longer than 200");
}

START_TEST(a_program_runs_only_on_its_own_device) {
    ck_assert(use_backend(PLAIN));
    const opreg_program *program = NULL;
    assert_ok(opreg_program_build(ctx, SOURCE("scale", scalers[PLAIN], "scale"), &program));
    assert_ok(opreg_context_set_device(ctx, "plain:1"));
    opreg_tensor x = ramp(1, 1);
    assert_fails(launch_on(program, &x, 1, 1), OPREG_INVALID_ARGUMENT, "not built for the context's device");
    RELEASE(&x);
}

START_TEST(a_fault_in_a_file_is_shown_with_that_files_line) {
    if (!use_backend(_i))
        return;
    const opreg_program *program = NULL;
    assert_ok(opreg_program_assemble(
        ctx, "mine", OPREG_FLOAT32,
        FILES({"acme/mine.h", "// @provides mine\n// @depends unary\n\n"
                              "FUNCTION number unary(number x) { return x + misspelt; }"}),
        &text));
    assert_fails(opreg_program_build(ctx, SOURCE("mine", text, "opreg_main"), &program), OPREG_COMPILE_FAILED,
                 "acme/mine.h:4");
    ck_assert_ptr_nonnull(strstr(opreg_last_error(), "misspelt"));
    opreg_program_free_text(ctx, text);
    opreg_tensor x = ramp(2, 1), y = sum_on(ctx, &x, &x);
    assert_items(&y, 2, 4);
    RELEASE(&x, &y);
}

/// The stand-ins are worth something only if they fail what a GPU might.
START_TEST(the_stand_ins_notice_a_barrier_that_is_missing_or_not_reached_by_all) {
    if (!use_backend(_i))
        return;
    enum { ITEMS = 256 };
    const char *const reverse = "extern \"C\" __global__ void reverse(float *x, float) {"
                                "__shared__ float all[256]; all[threadIdx.x] = x[threadIdx.x];"
                                "WAIT; x[threadIdx.x] = all[255 - threadIdx.x]; }";
    const char *const waits[] = {"#define WAIT __syncthreads()", "#define WAIT",
                                 "#define WAIT if (threadIdx.x) __syncthreads();"};
    for (int way = 0; way < OPREG_COUNT(waits); way++) {
        const opreg_program *program = NULL;
        assert_ok(opreg_program_build(
            ctx, &(opreg_source){sizeof(opreg_source), 0, "reverse", waits[way], reverse, "reverse"},
            &program));
        opreg_tensor x = ramp(ITEMS, 1);
        assert_ok(launch_on(program, &x, 1, ITEMS));
        ck_assert_int_eq(opreg_context_wait(ctx), way == 2 ? OPREG_DEVICE_LOST : OPREG_OK);
        int wrong = 0;
        for (int i = 0; way < 2 && i < ITEMS; i++)
            wrong += item_of(&x, i) != (float)(ITEMS - i);
        ck_assert_int_eq(wrong > 0, way == 1);
        RELEASE(&x);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_program_has_what_it_needs_once_and_in_order);
    tcase_add_test(tests, several_tags_may_stand_on_one_line);
    tcase_add_test(tests, the_library_gives_a_function_without_the_rest);
    tcase_add_test(tests, cycles_and_unknown_names_show_the_chain);
    tcase_add_test(tests, a_device_without_a_compiler_says_so);
    tcase_add_loop_test(tests, a_kernel_in_the_devices_own_language_is_built_once_and_runs, 0, BACKENDS);
    tcase_add_loop_test(tests, a_launch_beyond_a_gpus_limits_names_them, CUDA, HIP + 1);
    tcase_add_test(tests, a_chain_of_dependencies_has_a_limit);
    tcase_add_test(tests, a_program_runs_only_on_its_own_device);
    tcase_add_loop_test(tests, a_fault_in_a_file_is_shown_with_that_files_line, 0, BACKENDS);
    tcase_add_loop_test(tests, the_stand_ins_notice_a_barrier_that_is_missing_or_not_reached_by_all, CUDA,
                        CUDA + 1);
}
