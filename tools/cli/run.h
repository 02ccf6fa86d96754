// The steps of `opreg run`, and what they share. Each returns an exit status, and reports its own failure.
#ifndef OPREG_CLI_RUN_H
#define OPREG_CLI_RUN_H

#include "cli.h"

#include "tools/formats/literal.h"
#include "tools/formats/matrix.h"

typedef enum run_origin { RUN_LITERAL, RUN_NPY, RUN_MTX } run_origin;

/// One tensor that the command line gives: an input, or an item of one that is a list.
typedef struct run_input {
    const opreg_param *param;
    const char *text;

    run_origin origin; ///< Which of the next three was read.
    opr_literal literal;
    opreg_tensor array;
    opr_matrix matrix;

    opreg_dtype dtype, index_dtype; ///< What it is to become.
    const char *format;             ///< NULL for a dense tensor.
    opreg_tensor *dense;            ///< Where the call finds it: one of these is set.
    opreg_sparse *sparse;
} run_input;

/// Where a call leaves an output. Its kind says in which member.
typedef struct run_output {
    opreg_tensor dense;
    opreg_sparse sparse;
    opreg_tensor_list dense_list;
    opreg_sparse_list sparse_list;
} run_output;

typedef struct run_job {
    const cli_arguments *arguments;
    opreg_dtype dtype;  ///< --dtype
    const char *format; ///< --format
    opreg_context *ctx;
    const opreg_op *op;
    const opreg_schema *schema;
    opr_arena arena;

    run_input *inputs; ///< In the order given.
    int input_count;
    opreg_value args[OPREG_MAX_PARAMS]; ///< The inputs and attributes that are given, each by name.
    int32_t arg_count;
    run_output *outputs;
    opreg_value results[OPREG_MAX_PARAMS]; ///< Point into `outputs`.
} run_job;

static inline bool run_is_sparse(const opreg_param *param) {
    return param->kind == OPREG_KIND_SPARSE || param->kind == OPREG_KIND_SPARSE_LIST;
}

static inline bool run_is_list(const opreg_param *param) {
    return param->kind == OPREG_KIND_TENSOR_LIST || param->kind == OPREG_KIND_SPARSE_LIST;
}

static inline const opreg_param *run_output_param(const run_job *job, int32_t index) {
    return job->schema->params[job->schema->input_count + job->schema->attribute_count + index];
}

// run_words.c

/// Gives each word to its argument, and reads the files and literals. Attributes are then in `args`.
int run_read_words(run_job *job);

// run_types.c

/// Chooses each input's dtypes and format.
int run_choose_types(run_job *job);
/// The format that --format asks of a sparse argument, or else its default.
const char *run_format_for(const run_job *job, const opreg_param *param);

// run_inputs.c

/// Makes the tensors, and adds them to `args`.
int run_make_inputs(run_job *job);
/// Reports the library's last error, with the files that the inputs came from.
int run_fail_call(const run_job *job);
void run_free_inputs(run_job *job);

// run_watch.c

/// Follows the context's next call.
void run_watch(opreg_context *ctx);
/// Ends the process as Ctrl-C would, if that was pressed meanwhile.
void run_stop_watching(void);

// run_outputs.c

/// Frees what the outputs hold, and makes `results` ask a call to allocate them.
void run_blank_outputs(run_job *job);
/// Checks the names that -o gives, before any work is done.
int run_check_paths(const cli_arguments *arguments);
int run_check_path_count(const run_job *job);
/// Writes and prints the outputs. Files change only if all of that succeeds.
int run_deliver(run_job *job);

// run_print.c

/// An output, or an item of one that is a list.
typedef struct run_result {
    const char *name;
    int64_t item; ///< -1 where the output is no list.
    const opreg_tensor *dense;
    const opreg_sparse *sparse;
    const char *path; ///< NULL where it is to be printed.
} run_result;

int run_print(const run_job *job, const run_result *results, int64_t count);

#endif
