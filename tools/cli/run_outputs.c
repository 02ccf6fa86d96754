// Receives the outputs of `opreg run`, and writes those that have an -o: all of them, or none.
#include "run.h"

#include "base/file.h"
#include "base/spelling.h"
#include "tools/formats/mtx.h"
#include "tools/formats/npy.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void run_blank_outputs(run_job *job) {
    for (int32_t i = 0; i < job->schema->output_count; i++) {
        const opreg_param *param = run_output_param(job, i);
        run_output *output = &job->outputs[i];
        if (param->kind == OPREG_KIND_TENSOR) {
            opreg_tensor_release(&output->dense);
            job->results[i] = opreg_value_tensor(&output->dense);
        } else if (param->kind == OPREG_KIND_SPARSE) {
            opreg_sparse_release(&output->sparse);
            output->sparse.format = run_format_for(job, param);
            job->results[i] = opreg_value_sparse(&output->sparse);
        } else if (param->kind == OPREG_KIND_TENSOR_LIST) {
            opreg_tensor_list_release(&output->dense_list);
            job->results[i] = opreg_value_pointer(OPREG_TAG_TENSOR_LIST, &output->dense_list);
        } else {
            opreg_sparse_list_release(&output->sparse_list);
            job->results[i] = opreg_value_pointer(OPREG_TAG_SPARSE_LIST, &output->sparse_list);
        }
    }
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && opr_same_letters(dot, extension);
}

/// The one name of a file that may not exist yet, or NULL.
static const char *resolve(opr_arena *arena, const char *path) {
    char whole[PATH_MAX];
    if (realpath(path, whole))
        return opr_arena_text(arena, whole);
    const char *name = basename(path), *folder = opr_arena_format(arena, "%.*s.", (int)(name - path), path);
    return folder && realpath(folder, whole) ? opr_arena_format(arena, "%s/%s", whole, name) : path;
}

static int count_paths(const cli_arguments *arguments) {
    int count = 0;
    while (cli_flag_nth(arguments, "-o", count))
        count++;
    return count;
}

int run_check_paths(const cli_arguments *arguments) {
    int count = count_paths(arguments), status = EXIT_DONE;
    opr_arena arena = {0};
    const char **resolved = count > 1 ? opr_arena_array(&arena, (size_t)count, sizeof *resolved) : NULL;
    for (int i = 0; i < count && status == EXIT_DONE; i++) {
        const char *path = cli_flag_nth(arguments, "-o", i);
        if (!has_extension(path, ".npy") && !has_extension(path, ".mtx"))
            status = cli_misuse(arguments->command, "-o %s: the name must end in .npy or .mtx", path);
        if (resolved)
            resolved[i] = resolve(&arena, path);
        for (int j = 0; j < i && resolved && resolved[i] && status == EXIT_DONE; j++)
            if (resolved[j] && strcmp(resolved[i], resolved[j]) == 0)
                status = cli_misuse(arguments->command, "-o %s: two outputs cannot go to one file", path);
    }
    opr_arena_free(&arena);
    return status;
}

static int check_enough_results(const run_job *job, int64_t count) {
    int paths = count_paths(job->arguments);
    if (paths <= count)
        return EXIT_DONE;
    return cli_fail("%s gives %" PRId64 " output%s, but -o is given %d time%s", job->schema->signature->op,
                    count, count == 1 ? "" : "s", paths, paths == 1 ? "" : "s");
}

int run_check_path_count(const run_job *job) {
    for (int32_t i = 0; i < job->schema->output_count; i++)
        if (run_is_list(run_output_param(job, i)))
            return EXIT_DONE;
    return check_enough_results(job, job->schema->output_count);
}

/// Returns how many results there are, and fills `results` unless it is NULL.
static int64_t list_results(const run_job *job, run_result *results) {
    int64_t count = 0;
    for (int32_t i = 0; i < job->schema->output_count; i++) {
        const opreg_param *param = run_output_param(job, i);
        const run_output *output = &job->outputs[i];
        bool is_list = run_is_list(param);
        int64_t items = is_list ? output->dense_list.count + output->sparse_list.count : 1;
        for (int64_t item = 0; results && item < items; item++) {
            run_result *result = &results[count + item];
            *result = (run_result){.name = param->name, .item = is_list ? item : -1};
            if (run_is_sparse(param))
                result->sparse = is_list ? &output->sparse_list.items[item] : &output->sparse;
            else
                result->dense = is_list ? &output->dense_list.items[item] : &output->dense;
        }
        count += items;
    }
    return count;
}

static bool write_result(const opreg_context *ctx, FILE *stream, const run_result *result,
                         opr_problem *problem) {
    if (!has_extension(result->path, ".npy")) {
        const opreg_sparse any = result->sparse ? *result->sparse : opreg_sparse_of_dense(result->dense);
        return opr_mtx_write(ctx, stream, &any, problem);
    }
    if (!result->sparse)
        return opr_npy_write(stream, result->dense, problem);
    opr_matrix matrix;
    opreg_tensor dense = {0};
    bool written = opr_matrix_of_sparse(result->sparse, &matrix, problem) &&
                   opr_matrix_to_dense(&matrix, result->sparse->parts[0].dtype, &dense, problem) &&
                   opr_npy_write(stream, &dense, problem);
    opreg_tensor_release(&dense);
    opr_matrix_free(&matrix);
    return written;
}

// A signal that ends the process while files are half written takes their temporary names with it.

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXFSZ};
static const char *volatile *temporaries;
static volatile sig_atomic_t temporary_count;

static void remove_temporaries(int number) {
    for (sig_atomic_t i = 0; i < temporary_count; i++)
        unlink(temporaries[i]);
    signal(number, SIG_DFL);
    raise(number);
}

static void watch_signals(void) {
    for (int64_t i = 0; i < OPREG_COUNT(fatal_signals); i++)
        if (signal(fatal_signals[i], remove_temporaries) == SIG_IGN)
            signal(fatal_signals[i], SIG_IGN);
}

static int stage(run_job *job, opr_output *file, const run_result *result) {
    opr_problem problem;
    int cause = opr_output_open(file, result->path);
    const char *temporary = file->temporary ? opr_arena_text(&job->arena, file->temporary) : NULL;
    if (temporary) {
        temporaries[temporary_count] = temporary;
        temporary_count++;
    }
    if (!cause && !write_result(job->ctx, file->stream, result, &problem))
        return cli_fail("cannot write %s: %s", result->path, problem.text);
    if (!cause)
        cause = opr_output_finish(file);
    return cause ? cli_fail("cannot write %s: %s", result->path, strerror(cause)) : EXIT_DONE;
}

static int write_and_print(run_job *job, run_result *results, int64_t count, int paths) {
    opr_output *files = opr_arena_array(&job->arena, (size_t)paths, sizeof *files);
    temporaries = opr_arena_array(&job->arena, (size_t)paths, sizeof *temporaries);
    if (!files || !temporaries)
        return cli_fail("out of memory");
    watch_signals();
    int status = EXIT_DONE;
    for (int i = 0; i < paths && status == EXIT_DONE; i++) {
        results[i].path = cli_flag_nth(job->arguments, "-o", i);
        status = stage(job, &files[i], &results[i]);
    }
    if (status == EXIT_DONE)
        status = run_print(job, results, count);
    if (fflush(stdout) != 0 || ferror(stdout)) // main reports it.
        status = EXIT_FAILED;
    for (int i = 0; i < paths; i++) {
        int cause = status == EXIT_DONE ? opr_output_commit(&files[i]) : 0;
        if (cause)
            status = cli_fail("cannot write %s: %s", results[i].path, strerror(cause));
        opr_output_abandon(&files[i]);
    }
    temporary_count = 0;
    return status;
}

/// Brings the results from a device, whose queued work may still fail.
static opreg_status fetch(const run_job *job, const run_result *results, int64_t count) {
    OPREG_TRY(opreg_context_wait(job->ctx));
    for (const run_result *result = results; result < results + count; result++) {
        const opreg_tensor *parts = result->sparse ? result->sparse->parts : result->dense;
        for (int part = 0; part < (result->sparse ? OPREG_MAX_PARTS : 1); part++)
            OPREG_TRY(opreg_tensor_unmanage(job->ctx, (opreg_tensor *)&parts[part]));
    }
    return OPREG_OK;
}

int run_deliver(run_job *job) {
    int64_t count = list_results(job, NULL);
    if (check_enough_results(job, count) != EXIT_DONE)
        return EXIT_FAILED;
    run_result *results = opr_arena_array(&job->arena, (size_t)count, sizeof *results);
    if (!results)
        return cli_fail("out of memory");
    list_results(job, results);
    if (fetch(job, results, count) != OPREG_OK)
        return cli_fail_library();
    int paths = count_paths(job->arguments);
    return paths ? write_and_print(job, results, count, paths) : run_print(job, results, count);
}
