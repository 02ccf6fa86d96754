// Gives each word of `opreg run` to its argument, and reads it as a literal or a file.
#include "run.h"

#include "base/spelling.h"
#include "tools/formats/mtx.h"
#include "tools/formats/npy.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

/// A word's value, and the index of the argument that it is for.
typedef struct binding {
    int32_t index;
    const char *text;
} binding;

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

/// For text that is neither a literal nor a file: which of the two the user will have meant.
static bool looks_like_path(const char *text) {
    const char *dot = strrchr(text, '.');
    if (!*text || *text == '[' || *text == '(')
        return false;
    bool has_extension = dot && isalpha((unsigned char)dot[1]) && isalpha((unsigned char)dot[2]);
    return has_extension || (strchr(text, '/') && !isdigit((unsigned char)*text));
}

static bool read_file(const run_job *job, run_input *input, opr_problem *problem) {
    opr_source source;
    if (!opr_source_open(&source, input->text, problem))
        return false;
    const char *dot = strrchr(input->text, '.');
    bool named_npy = dot && opr_same_letters(dot, ".npy") && !opr_source_starts_with(&source, "%");
    input->origin = named_npy || opr_npy_is_next(&source) ? RUN_NPY : RUN_MTX;
    bool read = input->origin == RUN_NPY ? opr_npy_read(&source, &input->array, problem)
                                         : opr_mtx_read(job->ctx, &source, &input->matrix, problem);
    opr_source_close(&source);
    return read;
}

static bool read_input(run_job *job, run_input *input, opr_problem *problem) {
    if (opr_literal_read(input->text, &job->arena, &input->literal, problem))
        return true;
    if (looks_like_path(input->text) || exists(input->text))
        return read_file(job, input, problem);
    if (isalpha((unsigned char)*input->text))
        return opr_refuse(problem, "there is no file of this name, and %s", problem->text);
    return false;
}

static bool read_attribute(run_job *job, const opreg_param *param, const char *text, opr_problem *problem) {
    opreg_value *value = &job->args[job->arg_count++];
    if (opr_attribute_read(param, text, &job->arena, value, problem))
        return true;
    if (!opr_attribute_is_numeric(param->kind) || !looks_like_path(text))
        return false;
    run_input file = {.text = text};
    bool read = read_file(job, &file, problem);
    if (read && file.origin == RUN_MTX) {
        file.matrix.is_vector = file.matrix.shape[1] == 1;
        read = opr_matrix_to_dense(&file.matrix, file.matrix.dtype, &file.array, problem);
    }
    if (read && !opr_attribute_of_tensor(param, &file.array, &job->arena, value, problem))
        read = opr_refuse(problem, "%s: %s", text, problem->text);
    opr_matrix_free(&file.matrix);
    opreg_tensor_release(&file.array);
    return read;
}

static int show_usage(const run_job *job) {
    const char *text = job->schema->text, *results = strstr(text, "->");
    int length = (int)(results ? (size_t)(results - text) : strlen(text));
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    fprintf(stderr, "  %.*s\n  see: opreg show %s\n", length, text, job->schema->signature->op);
    return EXIT_FAILED;
}

/// Reads NAME=VALUE, or leaves the index at -1 for a bare value.
static int bind_named(run_job *job, const char *word, binding *bound) {
    *bound = (binding){-1, word};
    size_t length = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_')
        length++;
    if (length == 0 || word[length] != '=')
        return EXIT_DONE;
    char name[80];
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    opr_nearest nearest = {.wanted = name};
    const opreg_schema *schema = job->schema;
    for (int32_t i = 0; i < schema->input_count + schema->attribute_count; i++) {
        if (strcmp(schema->params[i]->name, name) == 0) {
            *bound = (binding){i, word + length + 1};
            return EXIT_DONE;
        }
        opr_nearest_offer(&nearest, schema->params[i]->name);
    }
    if (exists(word))
        return EXIT_DONE;
    for (int32_t i = 0; i < schema->output_count; i++)
        if (strcmp(run_output_param(job, i)->name, name) == 0)
            return cli_fail("%s is an output of %s; write it to a file with -o", name, schema->signature->op);
    bool is_flag = !strcmp(name, "dtype") || !strcmp(name, "device") || !strcmp(name, "format") ||
                   !strcmp(name, "provider");
    if (is_flag)
        cli_fail("%s has no input or attribute '%s'; did you mean the flag --%s?", schema->signature->op,
                 name, name);
    else
        cli_fail("%s has no input or attribute '%s'%s", schema->signature->op, name,
                 opr_nearest_hint(&nearest));
    return show_usage(job);
}

static int refuse_extra(const run_job *job, const char *word) {
    const opreg_schema *schema = job->schema;
    const char *advice = schema->attribute_count ? "; give an attribute as NAME=VALUE" : "";
    for (const char **other = job->arguments->words; *other; other++)
        if (strchr(*other, '[') && !strchr(*other, ']'))
            advice = "; quote a literal that has spaces";
    cli_fail("%s has no input left for '%s'%s", schema->signature->op, word, advice);
    return show_usage(job);
}

/// Bare values pass over the inputs that are given by name. `given` counts each argument's words.
static int bind_words(run_job *job, binding *bindings, int count, int *given) {
    const opreg_schema *schema = job->schema;
    for (int i = 0; i < count; i++) {
        if (bind_named(job, job->arguments->words[i + 1], &bindings[i]) != EXIT_DONE)
            return EXIT_FAILED;
        int32_t index = bindings[i].index;
        if (index >= 0 && given[index]++ && !run_is_list(schema->params[index]))
            return cli_fail("%s is given twice", schema->params[index]->name);
    }
    int32_t next = 0;
    bool in_list = false;
    for (int i = 0; i < count; i++) {
        if (bindings[i].index >= 0)
            continue;
        while (!in_list && next < schema->input_count && given[next])
            next++;
        if (next == schema->input_count)
            return refuse_extra(job, bindings[i].text);
        in_list = run_is_list(schema->params[next]);
        bindings[i].index = next;
        given[next]++;
    }
    return EXIT_DONE;
}

/// Where an attribute chooses the kernel's dtype, --dtype stands for it.
static int check_complete(run_job *job, const int *given) {
    const opreg_schema *schema = job->schema;
    for (int32_t i = 0; i < schema->input_count + schema->attribute_count; i++) {
        const opreg_param *param = schema->params[i];
        if (given[i])
            continue;
        if (job->dtype && i == schema->dtype_param && param->kind == OPREG_KIND_DTYPE) {
            job->args[job->arg_count++] =
                opreg_named(param->name, opreg_value_integer(OPREG_TAG_DTYPE, job->dtype));
        } else if (!(param->flags & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_DEFAULT | OPREG_PARAM_COMPUTED))) {
            cli_fail("%s needs the %s %s; give it as %s=VALUE", schema->signature->op,
                     i < schema->input_count ? "input" : "attribute", param->name, param->name);
            return show_usage(job);
        }
    }
    return EXIT_DONE;
}

int run_read_words(run_job *job) {
    int count = job->arguments->word_count - 1, given[OPREG_MAX_PARAMS] = {0};
    binding *bindings = opr_arena_array(&job->arena, (size_t)count, sizeof *bindings);
    if (!bindings)
        return cli_fail("out of memory");
    if (bind_words(job, bindings, count, given) != EXIT_DONE || check_complete(job, given) != EXIT_DONE)
        return EXIT_FAILED;
    opr_problem problem;
    for (int i = 0; i < count; i++) {
        const opreg_param *param = job->schema->params[bindings[i].index];
        if (bindings[i].index < job->schema->input_count)
            job->inputs[job->input_count++] = (run_input){.param = param, .text = bindings[i].text};
        else if (!read_attribute(job, param, bindings[i].text, &problem))
            return cli_fail("%s: %s", param->name, problem.text);
    }
    for (int i = 0; i < job->input_count; i++)
        if (!read_input(job, &job->inputs[i], &problem))
            return cli_fail("%s: %s", job->inputs[i].param->name, problem.text);
    return EXIT_DONE;
}
