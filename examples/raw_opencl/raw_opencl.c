// A kernel in plain OpenCL C that calls two of R's functions. Its program holds just those, and what they
// need.
#include <opreg/opreg.h>
#include <opreg/program.h>

enum { COUNT = 4 };

static const char kernel_text[] = "// @provides both\n"
                                  "// @depends dnorm4 pgamma\n"
                                  "__kernel void both(__global double *rows) {\n"
                                  "    __global double *row = rows + 3 * get_global_id(0);\n"
                                  "    row[1] = dnorm4(row[0], 0.0, 1.0, false);\n"
                                  "    row[2] = pgamma(row[0], 2.5, 1.0, true, false);\n"
                                  "}\n";

static opreg_status build(opreg_context *ctx, const opreg_program **program) {
    char *text;
    OPREG_TRY(opreg_program_assemble(ctx, "both", OPREG_FLOAT64, &(opreg_source_file){"both.cl", kernel_text},
                                     1, &text));
    printf("The program has %zu bytes.\n", strlen(text));
    const opreg_source source = {sizeof source, 0, "both.cl", NULL, text, "both"};
    const opreg_status status = opreg_program_build(ctx, &source, program);
    opreg_program_free_text(ctx, text);
    return status;
}

static opreg_status launch(opreg_context *ctx, const opreg_program *program, const opreg_tensor *rows) {
    opreg_tensor view;
    OPREG_TRY(opreg_tensor_lock(ctx, rows, ctx->device, OPREG_READ_WRITE, &view));
    const opreg_launch_arg args[] = {{.memory = view.memory}};
    const opreg_status status = opreg_program_launch(
        ctx, program, &(opreg_launch){sizeof(opreg_launch), 1, args, {COUNT, 1, 1}, {1, 1, 1}});
    opreg_tensor_unlock(&view);
    return status;
}

static opreg_status fill(opreg_context *ctx, const opreg_tensor *rows) {
    opreg_tensor view;
    OPREG_TRY(opreg_tensor_lock(ctx, rows, OPREG_HOST, OPREG_WRITE, &view));
    double(*row)[3] = opreg_tensor_data(&view);
    for (int i = 0; i < COUNT; i++)
        row[i][0] = 0.5 + i * i;
    opreg_tensor_unlock(&view);
    return OPREG_OK;
}

static opreg_status print(opreg_context *ctx, const opreg_tensor *rows) {
    opreg_tensor view;
    OPREG_TRY(opreg_tensor_lock(ctx, rows, OPREG_HOST, OPREG_READ, &view));
    double(*row)[3] = opreg_tensor_data(&view);
    for (int i = 0; i < COUNT; i++)
        printf("x %g dnorm4 %.17g pgamma %.17g\n", row[i][0], row[i][1], row[i][2]);
    opreg_tensor_unlock(&view);
    return OPREG_OK;
}

static opreg_status demonstrate(opreg_context *ctx, opreg_tensor *rows) {
    const opreg_program *program;
    OPREG_TRY(opreg_context_set_device(ctx, "opencl"));
    OPREG_TRY(build(ctx, &program));
    OPREG_TRY(opreg_tensor_create_managed(OPREG_FLOAT64, 2, (const int64_t[]){COUNT, 3}, rows));
    OPREG_TRY(fill(ctx, rows));
    OPREG_TRY(launch(ctx, program, rows));
    return print(ctx, rows);
}

int main(void) {
    opreg_context *ctx;
    opreg_tensor rows = {0};
    const bool failed = opreg_context_create(NULL, &ctx) != OPREG_OK || demonstrate(ctx, &rows) != OPREG_OK;
    if (failed)
        fprintf(stderr, "%s\n", opreg_last_error());
    opreg_tensor_release(&rows);
    opreg_context_destroy(ctx);
    return failed;
}
