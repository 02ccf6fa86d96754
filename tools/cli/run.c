// opreg run: calls one operation on files and literals.
#include "run.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

static int call(run_job *job) {
    run_watch(job->ctx);
    const opreg_status status =
        opreg_op_call(job->ctx, job->op, job->args, job->arg_count, job->results, job->schema->output_count);
    run_stop_watching();
    return status == OPREG_OK ? EXIT_DONE : run_fail_call(job);
}

static int run_operation(run_job *job) {
    if (opreg_op_find(opreg_context_registry(job->ctx), job->arguments->words[0], &job->op) != OPREG_OK)
        return cli_fail_library();
    job->schema = opreg_op_schema(job->op);
    job->inputs = opr_arena_array(&job->arena, (size_t)job->arguments->word_count, sizeof *job->inputs);
    job->outputs = opr_arena_array(&job->arena, (size_t)job->schema->output_count, sizeof *job->outputs);
    if (!job->inputs || !job->outputs)
        return cli_fail("out of memory");
    run_blank_outputs(job);
    int status = run_check_path_count(job);
    int (*const steps[])(run_job *) = {run_read_words, run_choose_types, run_make_inputs, call, run_deliver};
    for (int64_t i = 0; i < OPREG_COUNT(steps) && status == EXIT_DONE; i++)
        status = steps[i](job);
    run_blank_outputs(job);
    run_free_inputs(job);
    return status;
}

/// Formats are named in lower case, and read in any.
static int read_format(run_job *job) {
    const char *given = cli_flag_value(job->arguments, "--format");
    char *format = given ? opr_arena_text(&job->arena, given) : NULL;
    for (char *at = format; at && *at && !strchr(given, '.'); at++)
        *at = (char)tolower((unsigned char)*at);
    job->format = format;
    return given && !format ? cli_fail("out of memory") : EXIT_DONE;
}

static int run(const cli_arguments *arguments) {
    run_job job = {.arguments = arguments};
    int status = cli_flag_dtype(arguments, &job.dtype);
    if (status == EXIT_DONE)
        status = run_check_paths(arguments);
    if (status == EXIT_DONE)
        status = read_format(&job);
    if (status == EXIT_DONE)
        status = cli_open_context(arguments, &job.ctx);
    if (status == EXIT_DONE) {
        status = run_operation(&job);
        opreg_context_destroy(job.ctx);
    }
    opr_arena_free(&job.arena);
    return status;
}

const cli_command run_command = {
    .name = "run",
    .words = "OP [VALUE...] [NAME=VALUE...]",
    .fewest_words = 1,
    .most_words = INT_MAX,
    .summary = "Runs an operation on files and literals.",
    .details =
        "Bare values fill the inputs in order, and a list input takes all that remain. NAME=VALUE sets any\n"
        "input or attribute; 'opreg show OP' lists them. A value is a .npy file, a Matrix Market file "
        "(either\n"
        "may be gzipped), or a literal such as -3, true, 1+2j or '[[1,2],[nan,-inf]]'.\n"
        "\n"
        "A literal takes the dtype that the declaration fixes, else --dtype, else that of a file beside it,\n"
        "else float64; indices are int64. Outputs with no -o are printed. A failed run changes no file.\n"
        "\n"
        "  opreg run add '[1,2]' 10\n"
        "  opreg run softmax x.npy axis=0 --dtype f32 -o y.npy\n"
        "  opreg run spmv matrix.mtx x.npy alpha=2 -o y.mtx\n"
        "  opreg run cg matrix.mtx b.npy rtol=1e-10 -o x.npy\n"
        "  opreg run split x.npy 'sizes=[1,3]' -o head.npy -o tail.npy\n",
    .flags =
        (const cli_flag[]){
            {"--device", "D", "Where to run; cpu by default.", false},
            {"--provider", "P", "Use only this plugin's kernels.", false},
            {"--dtype", "T", "The dtype of literals; converts files too, but never indices.", false},
            {"--format", "F", "For sparse arguments: csr (the default), coo, ell, hybrid, banded or rows.",
             false},
            {"-o", "FILE", "Write the next output to a .npy or .mtx file.", true},
            {"--json", NULL, "Print the outputs, and who computed them, as JSON.", false},
            {0},
        },
    .run = run,
};
