// Makes the tensors that `opreg run` passes, from what it has read.
//
// A few bytes of a Matrix Market file can describe a vast tensor, so the call is checked on their shapes
// before any is built. That check also tells where a column is wanted as a vector.
#include "run.h"

#include "tools/formats/dense.h"

/// Columns are tried as vectors in every combination; beyond this many, the rest go together.
enum { MOST_FREE_COLUMNS = 8 };
/// The files that a failure lists.
enum { MOST_DESCRIBED = 8 };

/// Gives the inputs of one argument their places, and adds the argument.
static bool add_argument(run_job *job, const opreg_param *param) {
    size_t count = 0;
    bool is_sparse = false;
    for (int i = 0; i < job->input_count; i++) {
        count += job->inputs[i].param == param;
        is_sparse = is_sparse || (job->inputs[i].param == param && job->inputs[i].format);
    }
    if (count == 0)
        return true;
    void *items =
        opr_arena_array(&job->arena, count, is_sparse ? sizeof(opreg_sparse) : sizeof(opreg_tensor));
    opreg_tensor_list dense = {is_sparse ? NULL : items, 0};
    opreg_sparse_list sparse = {is_sparse ? items : NULL, 0};
    for (run_input *input = job->inputs; items && input < job->inputs + job->input_count; input++) {
        if (input->param == param && is_sparse)
            input->sparse = &sparse.items[sparse.count++];
        else if (input->param == param)
            input->dense = &dense.items[dense.count++];
    }
    opreg_value value = is_sparse ? opreg_value_sparse(items) : opreg_value_tensor(items);
    if (param->kind == OPREG_KIND_SPARSE_LIST)
        value = opreg_value_pointer(OPREG_TAG_SPARSE_LIST,
                                    opr_arena_copy(&job->arena, &sparse, 1, sizeof sparse));
    else if (param->kind == OPREG_KIND_TENSOR_LIST)
        value =
            opreg_value_pointer(OPREG_TAG_TENSOR_LIST, opr_arena_copy(&job->arena, &dense, 1, sizeof dense));
    job->args[job->arg_count++] = opreg_named(param->name, value);
    return items && value.as.pointer;
}

/// Makes a literal or a .npy file into its argument.
static bool make_from_array(run_input *input, opr_problem *problem) {
    if (input->origin == RUN_LITERAL &&
        !opr_literal_to_tensor(&input->literal, input->dtype, &input->array, problem))
        return false;
    if (input->sparse)
        return opr_matrix_of_dense(&input->array, &input->matrix, problem) &&
               opr_matrix_to_sparse(&input->matrix, input->format, input->dtype, input->index_dtype,
                                    input->sparse, problem);
    if (input->array.dtype != input->dtype)
        return opr_dense_convert(&input->array, input->dtype, input->dense, problem);
    *input->dense = input->array;
    opreg_tensor_retain(input->dense);
    return true;
}

static bool plan_from_matrix(run_input *input, opr_problem *problem) {
    opr_matrix *matrix = &input->matrix;
    if (input->sparse)
        return opr_matrix_plan_sparse(matrix, input->format, input->dtype, input->index_dtype, input->sparse,
                                      problem);
    *input->dense = opreg_tensor_wrap(NULL, input->dtype, matrix->is_vector ? 1 : 2, matrix->shape);
    return true;
}

static bool make_from_matrix(run_input *input, opr_problem *problem) {
    opr_matrix *matrix = &input->matrix;
    if (input->sparse)
        return opr_matrix_to_sparse(matrix, input->format, input->dtype, input->index_dtype, input->sparse,
                                    problem);
    matrix->is_vector = input->dense->rank == 1;
    return opr_matrix_to_dense(matrix, input->dtype, input->dense, problem);
}

/// Makes vectors of the columns that have their bits in `choice`, and matrices of the others. Returns the
/// choice of all.
static unsigned choose_vectors(run_job *job, unsigned choice) {
    unsigned bit = 0;
    for (run_input *input = job->inputs; input < job->inputs + job->input_count; input++) {
        if (input->origin != RUN_MTX || !input->dense || input->matrix.is_vector ||
            input->matrix.shape[1] != 1)
            continue;
        bit += bit < MOST_FREE_COLUMNS;
        *input->dense =
            opreg_tensor_wrap(NULL, input->dtype, choice >> (bit - 1) & 1 ? 1 : 2, input->matrix.shape);
    }
    return (1U << bit) - 1;
}

static bool call_is_valid(run_job *job) {
    opreg_status status =
        opreg_op_infer(job->ctx, job->op, job->args, job->arg_count, job->results, job->schema->output_count);
    run_blank_outputs(job);
    return status == OPREG_OK;
}

/// Columns stay matrices if they may. A failure is that of the shapes as the files have them.
static bool settle_shapes(run_job *job) {
    if (call_is_valid(job))
        return true;
    for (unsigned choice = choose_vectors(job, 0); choice > 0; choice--) {
        choose_vectors(job, choice);
        if (call_is_valid(job))
            return true;
    }
    choose_vectors(job, 0);
    return call_is_valid(job);
}

static int refuse_input(const run_input *input, const opr_problem *problem) {
    if (input->origin == RUN_LITERAL)
        return cli_fail("%s: %s", input->param->name, problem->text);
    return cli_fail("%s: %s: %s", input->param->name, input->text, problem->text);
}

static void free_source(run_input *input) {
    opreg_tensor_release(&input->array);
    opr_matrix_free(&input->matrix);
}

int run_make_inputs(run_job *job) {
    for (int32_t i = 0; i < job->schema->input_count; i++)
        if (!add_argument(job, job->schema->params[i]))
            return cli_fail("out of memory");
    opr_problem problem;
    bool has_matrix = false;
    for (run_input *input = job->inputs; input < job->inputs + job->input_count; input++) {
        has_matrix = has_matrix || input->origin == RUN_MTX;
        if (!(input->origin == RUN_MTX ? plan_from_matrix : make_from_array)(input, &problem))
            return refuse_input(input, &problem);
    }
    if (has_matrix && !settle_shapes(job))
        return run_fail_call(job);
    for (run_input *input = job->inputs; input < job->inputs + job->input_count; input++) {
        if (input->origin == RUN_MTX && !make_from_matrix(input, &problem))
            return refuse_input(input, &problem);
        free_source(input);
    }
    return EXIT_DONE;
}

int run_fail_call(const run_job *job) {
    cli_fail_library();
    bool dtype_is_undeclared = false;
    for (int i = 0, described = 0; i < job->input_count && described < MOST_DESCRIBED; i++) {
        const run_input *input = &job->inputs[i];
        if (input->origin == RUN_LITERAL)
            continue;
        fprintf(stderr, "  %s is read from %s\n", input->param->name, input->text);
        described++;
        int32_t variable = input->param->variable;
        opreg_dtypes declared = variable >= 0 ? job->schema->variables[variable]->dtypes : 0;
        if (opreg_dtype_in(OPREG_FLOAT64, declared) &&
            !opreg_dtype_in(input->dtype, declared | OPREG_DTYPES_COMPLEX))
            dtype_is_undeclared = true;
    }
    if (dtype_is_undeclared && !job->dtype)
        fputs("  files are converted only when asked: add --dtype float64\n", stderr);
    return EXIT_FAILED;
}

void run_free_inputs(run_job *job) {
    for (run_input *input = job->inputs; input < job->inputs + job->input_count; input++) {
        free_source(input);
        if (input->dense)
            opreg_tensor_release(input->dense);
        if (input->sparse)
            opreg_sparse_release(input->sparse);
    }
}
