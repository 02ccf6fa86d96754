// Prints the outputs of `opreg run`, as literals or as JSON.
#include "run.h"

#include "tools/formats/print.h"

#include <opreg/kit/shape.h>

typedef struct part_name {
    char text[32];
} part_name;

/// The parts of a plugin's own format have numbers for names.
static part_name name_part(const opreg_sparse *sparse, int index) {
    const char *const *names = opr_sparse_part_names(sparse->format);
    part_name name;
    if (names && names[index])
        snprintf(name.text, sizeof name.text, "%s", names[index]);
    else
        snprintf(name.text, sizeof name.text, "part%d", index);
    return name;
}

static void print_plain(const run_result *result, bool labelled) {
    int indent = 0;
    if (result->item >= 0)
        indent = printf("%s[%" PRId64 "] = ", result->name, result->item);
    else if (labelled)
        indent = printf("%s = ", result->name);
    if (result->dense) {
        opr_print_tensor(stdout, result->dense, indent);
        putchar('\n');
        return;
    }
    const opreg_sparse *sparse = result->sparse;
    printf("%s %s\n", sparse->format, opreg_sizes_text(2, sparse->shape).text);
    for (int i = 0; i < OPREG_MAX_PARTS && sparse->parts[i].dtype; i++) {
        opr_print_tensor(stdout, &sparse->parts[i], printf("  %s = ", name_part(sparse, i).text));
        putchar('\n');
    }
}

static void print_sparse_json(opr_json *json, const opreg_sparse *sparse, bool with_parts) {
    opr_print_tensor_json(json,
                          &(opreg_tensor){.dtype = sparse->parts[0].dtype,
                                          .rank = 2,
                                          .shape = {sparse->shape[0], sparse->shape[1]}},
                          false);
    if (!with_parts)
        return;
    opr_json_open(json, "parts", '{');
    for (int i = 0; i < OPREG_MAX_PARTS && sparse->parts[i].dtype; i++) {
        opr_json_open(json, name_part(sparse, i).text, '{');
        opr_print_tensor_json(json, &sparse->parts[i], true);
        opr_json_close(json, '}');
    }
    opr_json_close(json, '}');
}

static void print_result_json(opr_json *json, const run_result *result) {
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "name", result->name);
    if (result->item >= 0)
        opr_json_int(json, "item", result->item);
    opr_json_text(json, "format", result->sparse ? result->sparse->format : "dense");
    if (result->sparse)
        print_sparse_json(json, result->sparse, !result->path);
    else
        opr_print_tensor_json(json, result->dense, !result->path);
    if (result->path)
        opr_json_text(json, "file", result->path);
    opr_json_close(json, '}');
}

static int print_json(const run_job *job, const run_result *results, int64_t count) {
    opreg_list *kernels;
    if (opreg_explain_call(job->ctx, job->op, job->args, job->arg_count, job->results,
                           job->schema->output_count, &kernels) != OPREG_OK)
        return cli_fail_library();
    opreg_kernel_info chosen = {0};
    for (int64_t i = 0; i < opreg_list_count(kernels); i++) {
        const opreg_kernel_info *kernel = opreg_list_item(kernels, i);
        if (kernel->chosen)
            chosen = *kernel;
    }
    opr_json json = {.stream = cli_results()};
    opr_json_open(&json, NULL, '{');
    opr_json_text(&json, "op", job->schema->signature->op);
    opr_json_text(&json, "device", chosen.device);
    opr_json_text(&json, "provider", chosen.provider);
    opr_json_open(&json, "outputs", '[');
    for (int64_t i = 0; i < count; i++)
        print_result_json(&json, &results[i]);
    opr_json_close(&json, ']');
    opr_json_close(&json, '}');
    opreg_list_destroy(kernels);
    return EXIT_DONE;
}

int run_print(const run_job *job, const run_result *results, int64_t count) {
    if (cli_flag_value(job->arguments, "--json"))
        return print_json(job, results, count);
    for (int64_t i = 0; i < count; i++)
        if (!results[i].path)
            print_plain(&results[i], count > 1);
    return EXIT_DONE;
}
