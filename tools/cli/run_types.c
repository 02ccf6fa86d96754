// Chooses the dtype and the format of each input of `opreg run`. docs/files.md gives the rules.
#include "run.h"

#include "tools/formats/number.h"

#include <inttypes.h>
#include <string.h>

/// What the inputs that share a type variable are written in.
typedef struct evidence {
    const run_input *array; ///< The first .npy file.
    opreg_dtypes matrices;  ///< The dtypes of the Matrix Market files.
    opreg_dtypes literals;  ///< The kinds of the literals.
} evidence;

static evidence gather(const run_job *job, int32_t variable) {
    evidence seen = {0};
    for (const run_input *input = job->inputs; input < job->inputs + job->input_count; input++) {
        if (input->param->variable != variable)
            continue;
        if (input->origin == RUN_LITERAL)
            seen.literals |= OPREG_DTYPE_BIT(input->literal.kind);
        else if (input->origin == RUN_MTX)
            seen.matrices |= OPREG_DTYPE_BIT(input->matrix.dtype);
        else if (!seen.array)
            seen.array = input;
    }
    return seen;
}

static bool is_key(const opreg_schema *schema, int32_t variable) {
    return schema->dtype_param >= 0 && schema->params[schema->dtype_param]->variable == variable;
}

static bool is_index(const opreg_schema *schema, int32_t variable) {
    return !is_key(schema, variable) && !(schema->variables[variable]->dtypes & ~OPREG_DTYPES_INTEGER);
}

/// Whether --dtype is meant for this argument. A plugin may serve dtypes of the key that are not declared.
static bool obeys_flag(const run_job *job, const opreg_param *param) {
    const opreg_schema *schema = job->schema;
    if (param->variable < 0)
        return job->dtype == param->dtype && !opreg_dtype_in(job->dtype, OPREG_DTYPES_INTEGER);
    return job->dtype && !is_index(schema, param->variable) &&
           (is_key(schema, param->variable) ||
            opreg_dtype_in(job->dtype, schema->variables[param->variable]->dtypes));
}

/// The first that the declaration allows of the dtypes that lose least.
static opreg_dtype default_dtype(opreg_dtypes allowed) {
    static const opreg_dtype order[] = {OPREG_FLOAT64, OPREG_FLOAT32, OPREG_COMPLEX128,
                                        OPREG_INT64,   OPREG_INT32,   OPREG_UINT64};
    for (int64_t i = 0; i < OPREG_COUNT(order); i++)
        if (opreg_dtype_in(order[i], allowed))
            return order[i];
    return allowed ? __builtin_ctzll(allowed) : OPREG_FLOAT64;
}

static opreg_dtype variable_dtype(const run_job *job, int32_t variable) {
    opreg_dtypes allowed = job->schema->variables[variable]->dtypes;
    const opreg_device_properties *device = opreg_context_properties(job->ctx);
    if (device && (allowed & device->dtypes))
        allowed &= device->dtypes;
    evidence seen = gather(job, variable);
    if (seen.array) {
        bool widens = seen.array->array.dtype == OPREG_FLOAT64 && (seen.matrices & OPREG_DTYPES_COMPLEX);
        return widens ? OPREG_COMPLEX128 : seen.array->array.dtype;
    }
    opreg_dtypes kinds = seen.matrices | seen.literals;
    if ((kinds & OPREG_DTYPES_COMPLEX) && (allowed & OPREG_DTYPES_COMPLEX))
        return default_dtype(allowed & OPREG_DTYPES_COMPLEX);
    if (!(kinds & ~OPREG_DTYPES_INTEGER) && seen.matrices & allowed)
        return seen.matrices & allowed & OPREG_DTYPE_BIT(OPREG_UINT64) ? OPREG_UINT64 : OPREG_INT64;
    // Without a file of its own, a second type variable follows the file of the key's.
    const int32_t key =
        job->schema->dtype_param < 0 ? -1 : job->schema->params[job->schema->dtype_param]->variable;
    const run_input *leader = key < 0 || is_index(job->schema, variable) ? NULL : gather(job, key).array;
    return leader && opreg_dtype_in(leader->array.dtype, allowed & OPREG_DTYPES_FLOATING)
               ? leader->array.dtype
               : default_dtype(allowed);
}

static opreg_dtype file_dtype(const run_input *input) {
    return input->origin == RUN_NPY ? input->array.dtype : input->matrix.dtype;
}

/// Refuses to pass a file as `input->dtype` without being asked.
static int refuse_mismatch(const run_job *job, const run_input *input, const char *detail) {
    const opreg_param *param = input->param;
    const run_input *other = param->variable >= 0 ? gather(job, param->variable).array : NULL;
    opreg_dtype own = file_dtype(input);
    if (other)
        cli_fail("%s (%s) is %s, but %s (%s) is %s%s", param->name, input->text, opreg_dtype_name(own),
                 other->param->name, other->text, opreg_dtype_name(other->array.dtype), detail);
    else
        cli_fail("%s (%s) is %s, but must be %s%s", param->name, input->text, opreg_dtype_name(own),
                 opreg_dtype_name(input->dtype), detail);
    opreg_dtypes both = OPREG_DTYPE_BIT(own) | OPREG_DTYPE_BIT(input->dtype);
    opreg_dtype wide = both & OPREG_DTYPES_FLOATING ? OPREG_FLOAT64 : OPREG_INT64;
    run_job advised = *job;
    advised.dtype = other ? (both & OPREG_DTYPES_COMPLEX ? OPREG_COMPLEX128 : wide) : input->dtype;
    if (obeys_flag(&advised, param))
        fprintf(stderr, "  files are converted only when asked: add --dtype %s\n",
                opreg_dtype_name(advised.dtype));
    else
        fprintf(stderr, "  --dtype never converts indices; save the file as %s\n",
                opreg_dtype_name(input->dtype));
    return EXIT_FAILED;
}

static int check_matrix_is_held(const run_job *job, const run_input *input) {
    const opr_matrix *matrix = &input->matrix;
    bool is_whole = matrix->is_pattern || opreg_dtype_in(matrix->dtype, OPREG_DTYPES_INTEGER);
    int32_t variable = input->param->variable;
    if (!is_whole && !opreg_dtype_in(input->dtype, OPREG_DTYPES_FLOATING | OPREG_DTYPES_COMPLEX) &&
        variable >= 0 && !is_index(job->schema, variable))
        return refuse_mismatch(job, input, "");
    for (int64_t i = 0; i < matrix->entries.count; i++) {
        opreg_scalar value = opr_matrix_value(matrix, i);
        if (opr_number_is_held(value, input->dtype))
            continue;
        char detail[256];
        snprintf(detail, sizeof detail,
                 ", which cannot hold the %s in row %" PRId64 ", column %" PRId64 " exactly",
                 opr_number_text(value).text, opr_matrix_row(matrix, i) + 1,
                 opr_matrix_column(matrix, i) + 1);
        return refuse_mismatch(job, input, detail);
    }
    return EXIT_DONE;
}

/// The user did not name the dtype that a file gives to a literal, so a refusal says where it came from.
static int check_literal_suits_file(const run_job *job, const run_input *input) {
    int32_t variable = input->param->variable;
    const run_input *file =
        variable >= 0 && !is_index(job->schema, variable) ? gather(job, variable).array : NULL;
    opr_problem problem;
    if (!file || opr_literal_check(&input->literal, input->dtype, &problem))
        return EXIT_DONE;
    return cli_fail("%s: %s\n  it takes its dtype from %s (%s); --dtype chooses another for both",
                    input->param->name, problem.text, file->param->name, file->text);
}

static bool holds_bools(const run_input *input) {
    if (input->origin != RUN_LITERAL)
        return input->origin == RUN_NPY ? input->array.dtype == OPREG_BOOL : input->matrix.is_pattern;
    for (int64_t i = 0; i < input->literal.count; i++)
        if (input->literal.numbers[i].dtype != OPREG_BOOL)
            return false;
    return input->literal.count > 0;
}

/// Whether a type variable other than the key's is bool. That has a meaning of its own, as in a mask.
static bool stays_bool(const run_job *job, int32_t variable) {
    if (variable < 0 || is_key(job->schema, variable) ||
        !opreg_dtype_in(OPREG_BOOL, job->schema->variables[variable]->dtypes))
        return false;
    for (const run_input *input = job->inputs; input < job->inputs + job->input_count; input++)
        if (input->param->variable == variable && !holds_bools(input))
            return false;
    return true;
}

static int choose_dtype(const run_job *job, run_input *input) {
    const opreg_param *param = input->param;
    if (stays_bool(job, param->variable)) {
        input->dtype = OPREG_BOOL;
        return EXIT_DONE;
    }
    bool asked = obeys_flag(job, param);
    if (asked)
        input->dtype = job->dtype;
    else
        input->dtype = param->variable < 0 ? param->dtype : variable_dtype(job, param->variable);
    if (input->origin == RUN_LITERAL)
        return asked ? EXIT_DONE : check_literal_suits_file(job, input);
    if (file_dtype(input) == input->dtype)
        return EXIT_DONE;
    opreg_dtype own = file_dtype(input);
    bool loses_part = opreg_dtype_in(own, OPREG_DTYPES_COMPLEX) && input->dtype != OPREG_BOOL &&
                      !opreg_dtype_in(input->dtype, OPREG_DTYPES_COMPLEX);
    if (loses_part && (asked || param->variable < 0 || !gather(job, param->variable).array))
        return cli_fail("%s (%s) is %s, and as %s would lose its imaginary parts", param->name, input->text,
                        opreg_dtype_name(own), opreg_dtype_name(input->dtype));
    if (asked)
        return EXIT_DONE;
    if (input->origin == RUN_MTX)
        return loses_part ? refuse_mismatch(job, input, "") : check_matrix_is_held(job, input);
    bool widens = own == OPREG_FLOAT64 && input->dtype == OPREG_COMPLEX128 && param->variable >= 0 &&
                  (gather(job, param->variable).matrices & OPREG_DTYPES_COMPLEX);
    return widens ? EXIT_DONE : refuse_mismatch(job, input, "");
}

static bool offers(const opreg_param *param, const char *format) {
    for (const char *const *choice = param->choices; run_is_sparse(param) && choice && *choice; choice++)
        if (strcmp(*choice, format) == 0)
            return true;
    return false;
}

static bool any_offers(const opreg_schema *schema, const char *format) {
    for (int32_t i = 0; i < schema->input_count + schema->attribute_count + schema->output_count; i++)
        if (offers(schema->params[i], format))
            return true;
    return false;
}

const char *run_format_for(const run_job *job, const opreg_param *param) {
    const opreg_schema *schema = job->schema;
    bool is_key_format = schema->format_param >= 0 && param == schema->params[schema->format_param];
    // A plugin may serve a format of the key that is not declared.
    if (job->format && (offers(param, job->format) || (is_key_format && !any_offers(schema, job->format))))
        return job->format;
    return offers(param, "csr") || !param->choices ? "csr" : param->choices[0];
}

/// NULL for a dense tensor. An input that may be either is sparse if --format asks for that, or if it comes
/// from a Matrix Market file of coordinates.
static const char *format_of_input(const run_job *job, const run_input *input) {
    const char *format = run_format_for(job, input->param);
    if ((input->param->flags & OPREG_PARAM_DENSE_TOO) && !(job->format && strcmp(format, job->format) == 0)) {
        if (input->origin != RUN_MTX || input->matrix.is_full)
            return NULL;
        format = strcmp(format, "dense") == 0 ? input->param->choices[1] : format;
    }
    return (input->param->flags & OPREG_PARAM_DENSE_TOO) && strcmp(format, "dense") == 0 ? NULL : format;
}

int run_choose_types(run_job *job) {
    const opreg_schema *schema = job->schema;
    if (job->format && schema->format_param < 0 && !any_offers(schema, job->format) &&
        strcmp(job->format, "dense") != 0)
        return cli_fail("--format %s: %s has no argument in that format; see: opreg show %s", job->format,
                        schema->signature->op, schema->signature->op);
    for (run_input *input = job->inputs; input < job->inputs + job->input_count; input++) {
        if (choose_dtype(job, input) != EXIT_DONE)
            return EXIT_FAILED;
        if (!run_is_sparse(input->param))
            continue;
        input->format = format_of_input(job, input);
        int32_t variable = input->param->index_variable;
        input->index_dtype = variable >= 0 ? variable_dtype(job, variable) : OPREG_INT64;
        if (!opreg_dtype_in(input->index_dtype, OPREG_DTYPES_INDEX)) // The call then names the file at fault.
            input->index_dtype = OPREG_INT64;
    }
    return EXIT_DONE;
}
