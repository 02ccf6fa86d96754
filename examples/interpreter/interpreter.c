// A small framework: it interprets a list of operations by name, and never learns whose kernels run.
#include <opreg/opreg.h>

enum { X, WEIGHT, BIAS, PRODUCT, SCORES, CHANCES, BEST, REGISTERS, NONE = -1 };

typedef struct step {
    const char *op;
    int inputs[2], output;
    const char *attribute; // With an integer value, or NULL.
    int64_t value;
} step;

// best = max(softmax(x weight + bias)), along each row.
static const step program[] = {
    {"matmul", {X, WEIGHT}, PRODUCT, NULL, 0},
    {"add", {PRODUCT, BIAS}, SCORES, NULL, 0},
    {"softmax", {SCORES, NONE}, CHANCES, "axis", 1},
    {"max", {CHANCES, NONE}, BEST, "axis", 1},
};

static opreg_status run_step(opreg_context *ctx, const step *next, opreg_tensor *registers) {
    opreg_value args[3], out = opreg_value_tensor(&registers[next->output]);
    int32_t count = 0;
    for (; count < 2 && next->inputs[count] != NONE; count++)
        args[count] = opreg_value_tensor(&registers[next->inputs[count]]);
    if (next->attribute)
        args[count++] = opreg_named(next->attribute, opreg_value_int(next->value));
    return opreg_call(ctx, next->op, args, count, &out, 1); // A blank register is allocated.
}

int main(void) {
    float x[2][3] = {{1, 0, 2}, {0, 3, 1}}, weight[3][2] = {{1, 0}, {0, 1}, {0.5F, -0.5F}}, bias[2] = {0, 1};
    opreg_tensor registers[REGISTERS] = {
        [X] = opreg_tensor_wrap(x, OPREG_FLOAT32, 2, (int64_t[]){2, 3}),
        [WEIGHT] = opreg_tensor_wrap(weight, OPREG_FLOAT32, 2, (int64_t[]){3, 2}),
        [BIAS] = opreg_tensor_wrap(bias, OPREG_FLOAT32, 1, (int64_t[]){2}),
    };
    opreg_context *ctx;
    opreg_status status = opreg_context_create(NULL, &ctx);
    for (int64_t i = 0; status == OPREG_OK && i < OPREG_COUNT(program); i++)
        status = run_step(ctx, &program[i], registers);

    if (status != OPREG_OK)
        fprintf(stderr, "%s\n", opreg_last_error());
    for (int64_t row = 0; status == OPREG_OK && row < registers[BEST].shape[0]; row++)
        printf("row %d: %.4f\n", (int)row, ((float *)opreg_tensor_data(&registers[BEST]))[row]);

    for (int i = 0; i < REGISTERS; i++)
        opreg_tensor_release(&registers[i]);
    opreg_context_destroy(ctx);
    return status != OPREG_OK;
}
