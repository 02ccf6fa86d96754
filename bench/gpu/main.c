// opreg-bench-gpu [--quick]: the tuned kernels of the cuda device beside a copy within the device, and beside
// cuBLAS.
//
// A table goes to stderr, and JSON like opreg-bench's to stdout. It needs none of that program's peers.
#include "base/json.h"
#include "inputs.h"

#include <opreg/kit/close.h>
#include <opreg/opreg.h>

#include <stdlib.h>

enum { ROUNDS = 15, CALLS = 10, QUICK_SHRINK = 64 };
static const double bandwidth_goal = 0.9, matmul_goal = 0.85;

/// The dense inputs are all `rows` by `columns`. After a matrix they are vectors of as many elements.
typedef struct bench_case {
    const char *op;
    int32_t inputs;
    opreg_dtype dtype;
    int64_t rows, columns;
    bool by_rows; ///< For a reduction, which otherwise takes every element.
    matrix_kind matrix;
} bench_case;

static const char *const matrix_names[] = {[NO_MATRIX] = "",
                                           [CSR_STENCIL] = "/csr-stencil",
                                           [BANDED_STENCIL] = "/banded-stencil",
                                           [CSR_POWER_LAW] = "/csr-power-law"};

/// The tensors are several times as large as any GPU's cache.
static const bench_case cases[] = {
    {"add", 2, OPREG_FLOAT32, 8192, 8192, false, NO_MATRIX},
    {"add", 2, OPREG_FLOAT16, 16384, 8192, false, NO_MATRIX},
    {"multiply", 2, OPREG_FLOAT64, 4096, 8192, false, NO_MATRIX},
    {"divide", 2, OPREG_FLOAT32, 8192, 8192, false, NO_MATRIX},
    {"scaled_sum", 2, OPREG_FLOAT32, 8192, 8192, false, NO_MATRIX},
    {"exp", 1, OPREG_FLOAT32, 8192, 8192, false, NO_MATRIX},
    {"sum", 1, OPREG_FLOAT32, 8192, 8192, false, NO_MATRIX},
    {"sum", 1, OPREG_FLOAT32, 65536, 1024, true, NO_MATRIX},
    {"sum", 1, OPREG_BFLOAT16, 16384, 8192, true, NO_MATRIX},
    {"max", 1, OPREG_FLOAT32, 8192, 8192, false, NO_MATRIX},
    {"vecdot", 2, OPREG_FLOAT32, 8192, 8192, false, NO_MATRIX},
    {"softmax", 1, OPREG_FLOAT32, 65536, 1024, false, NO_MATRIX},
    {"log_softmax", 1, OPREG_FLOAT32, 65536, 1024, false, NO_MATRIX},
    {"rms_norm", 1, OPREG_BFLOAT16, 32768, 4096, false, NO_MATRIX},
    {"layer_norm", 1, OPREG_FLOAT32, 65536, 1024, false, NO_MATRIX},
    {"spmv", 1, OPREG_FLOAT64, 2048, 2048, false, CSR_STENCIL},
    {"spmv", 1, OPREG_FLOAT64, 2048, 4096, false, CSR_POWER_LAW},
    {"scaled_product_sum_norm", 2, OPREG_FLOAT64, 2048, 2048, false, BANDED_STENCIL},
    {"scaled_product_sum_norm", 2, OPREG_FLOAT64, 2048, 2048, false, CSR_STENCIL},
    {"matmul", 2, OPREG_FLOAT32, 2048, 2048, false, NO_MATRIX},
    {"matmul", 2, OPREG_FLOAT32, 4096, 4096, false, NO_MATRIX},
    {"matmul", 2, OPREG_FLOAT32, 8192, 8192, false, NO_MATRIX},
};

/// One call, of one provider's kernel.
typedef struct side {
    const char *op, *provider;
    opreg_value args[5];
    int32_t arg_count;
    opreg_tensor out;
    double times[ROUNDS];
} side;

typedef struct race {
    opreg_context *gpu, *host;
    opreg_sparse matrix;
    opreg_tensor inputs[2], copied;
    side ours, peer, yardstick;
} race;

static opreg_status call(opreg_context *ctx, side *s, int count) {
    const opreg_value out = opreg_value_tensor(&s->out);
    OPREG_TRY(opreg_context_pin(ctx, s->provider));
    while (count-- > 0)
        OPREG_TRY(opreg_call(ctx, s->op, s->args, s->arg_count, &out, 1));
    return OPREG_OK;
}

static int64_t bytes_of(const opreg_tensor *tensor) {
    return opreg_tensor_count(tensor) * opreg_dtype_size(tensor->dtype);
}

/// Errors are relative to each element, or to `least` where that is larger.
static opreg_status count_differences(race *r, double tolerance, double least, int64_t *count) {
    opreg_tensor *got = &r->ours.out, *expected = &r->yardstick.out;
    OPREG_TRY(opreg_tensor_unmanage(r->gpu, got));
    OPREG_TRY(opreg_tensor_unmanage(r->gpu, expected));
    for (int64_t i = 0; i < opreg_tensor_count(expected); i++) {
        const opreg_scalar right = opreg_element_get(expected->dtype, opreg_tensor_data(expected), i);
        *count += !opreg_close((opreg_closeness){.tolerance = tolerance},
                               opreg_element_get(got->dtype, opreg_tensor_data(got), i), right,
                               fmax(fabs(right.real), least));
    }
    return OPREG_OK;
}

static opreg_status make_our_side(race *r, const bench_case *c) {
    // The fused norm is portable text, which NVRTC compiles.
    const bool is_fused = strcmp(c->op, "scaled_product_sum_norm") == 0;
    side *s = &r->ours;
    *s = (side){.op = c->op, .provider = is_fused ? "portable" : "cuda"};
    if (c->matrix) {
        OPREG_TRY(draw_matrix(c->matrix, c->dtype, c->rows, c->columns, &r->matrix));
        s->args[s->arg_count++] = opreg_value_sparse(&r->matrix);
    }
    const int64_t shape[] = {c->matrix ? c->rows * c->columns : c->rows, c->columns};
    for (int32_t i = 0; i < c->inputs; i++) {
        OPREG_TRY(draw_tensor(c->dtype, c->matrix ? 1 : 2, shape, &r->inputs[i]));
        s->args[s->arg_count++] = opreg_value_tensor(&r->inputs[i]);
    }
    if (c->by_rows)
        s->args[s->arg_count++] = opreg_named("axis", opreg_value_int(1));
    if (is_fused || strcmp(c->op, "scaled_sum") == 0)
        s->args[s->arg_count++] = opreg_value_real(0.375);
    if (is_fused)
        s->args[s->arg_count++] = opreg_value_real(1.25);
    return OPREG_OK;
}

/// Makes the sides, and compares our result with cuBLAS's, or else with the reference's.
static opreg_status set_up(race *r, const bench_case *c, int64_t *differences) {
    const bool is_product = strcmp(c->op, "matmul") == 0;
    OPREG_TRY(make_our_side(r, c));
    r->yardstick = r->ours;
    r->yardstick.provider = is_product ? "cublas" : "reference";
    r->peer = r->yardstick;
    const opreg_op *op;
    OPREG_TRY(opreg_op_find(opreg_context_registry(r->gpu), c->op, &op));
    OPREG_TRY(call(r->gpu, &r->ours, 1));
    OPREG_TRY(call(is_product ? r->gpu : r->host, &r->yardstick, 1));
    // Each side of a product adds its terms one after another. In layer_norm, x - mean cancels.
    OPREG_TRY(count_differences(r,
                                opreg_op_schema(op)->tolerance + (is_product ? sqrt((double)c->columns) : 0),
                                strcmp(c->op, "layer_norm") == 0 ? 1 : 0, differences));
    // A copy both reads and writes each byte.
    int64_t moved = c->inputs * bytes_of(&r->inputs[0]) + bytes_of(&r->ours.out);
    for (int part = 0; part < OPREG_MAX_PARTS && r->matrix.parts[part].dtype; part++)
        moved += bytes_of(&r->matrix.parts[part]);
    opreg_tensor_release(&r->ours.out);
    if (is_product)
        return OPREG_OK;
    r->peer = (side){
        .op = "copy", .provider = "composite", .args = {opreg_value_tensor(&r->copied)}, .arg_count = 1};
    return draw_tensor(OPREG_FLOAT32, 1, (int64_t[]){moved / 2 / (int64_t)sizeof(float)}, &r->copied);
}

/// The sides take turns. An untimed call keeps the device busy while the first timed one is queued.
static opreg_status time_sides(race *r, int rounds, int calls) {
    for (int turn = 0; turn < 2 * rounds; turn++) {
        side *s = turn % 2 ? &r->peer : &r->ours;
        OPREG_TRY(call(r->gpu, s, 1));
        OPREG_TRY(opreg_context_start_timer(r->gpu));
        OPREG_TRY(call(r->gpu, s, calls));
        OPREG_TRY(opreg_context_stop_timer(r->gpu, &s->times[turn / 2]));
        s->times[turn / 2] /= calls;
    }
    return OPREG_OK;
}

static int shortest_first(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(side *s, int rounds) {
    qsort(s->times, (size_t)rounds, sizeof *s->times, shortest_first);
    return s->times[rounds / 2];
}

static void report(opr_json *json, const char *name, race *r, int rounds) {
    const bool copies = strcmp(r->peer.op, "copy") == 0;
    const char *peer = copies ? "device-to-device copy" : "cuBLAS";
    const double ours = median(&r->ours, rounds), theirs = median(&r->peer, rounds),
                 goal = copies ? bandwidth_goal : matmul_goal;
    (void)fprintf(stderr, "%-56s %9.1f us %9.1f us %5.2f of %s", name, ours / 1e3, theirs / 1e3,
                  theirs / ours, peer);
    if (!r->matrix.format)
        (void)fprintf(stderr, "; the goal of %.2f is %s", goal, theirs / ours >= goal ? "met" : "MISSED");
    (void)fputc('\n', stderr);
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "suite", "gpu");
    opr_json_text(json, "case", name);
    opr_json_int(json, "threads", 1);
    opr_json_text(json, "peer", peer);
    opr_json_real(json, "ours_ns", ours);
    opr_json_real(json, "peer_ns", theirs);
    opr_json_close(json, '}');
}

static bool run_case(opreg_context *gpu, opreg_context *host, bench_case c, bool quick, opr_json *json) {
    const int rounds = quick ? 1 : ROUNDS;
    c.rows /= quick ? QUICK_SHRINK : 1;
    c.columns /= quick ? QUICK_SHRINK : 1;
    char name[96];
    (void)snprintf(name, sizeof name, "%s%s/%.16s/%lldx%lld", c.op,
                   c.by_rows ? "/rows" : matrix_names[c.matrix], opreg_dtype_name(c.dtype), (long long)c.rows,
                   (long long)c.columns);
    race r = {.gpu = gpu, .host = host};
    int64_t differences = 0;
    const bool timed = set_up(&r, &c, &differences) == OPREG_OK && differences == 0 &&
                       time_sides(&r, rounds, quick ? 1 : CALLS) == OPREG_OK;
    if (timed)
        report(json, name, &r, rounds);
    else if (differences > 0)
        (void)fprintf(stderr, "%s: %lld elements differ from those of %s\n", name, (long long)differences,
                      r.yardstick.provider);
    else
        (void)fprintf(stderr, "%s: %s\n", name, opreg_last_error());
    opreg_tensor *tensors[] = {&r.inputs[0], &r.inputs[1], &r.copied,
                               &r.ours.out,  &r.peer.out,  &r.yardstick.out};
    for (int64_t i = 0; i < OPREG_COUNT(tensors); i++)
        opreg_tensor_release(tensors[i]);
    opreg_sparse_release(&r.matrix);
    return timed;
}

int main(int argc, char **argv) {
    const bool quick = argc == 2 && strcmp(argv[1], "--quick") == 0;
    if (argc > 1 && !quick) {
        (void)fputs("usage: opreg-bench-gpu [--quick]\n", stderr);
        return 2;
    }
    opreg_context *gpu = NULL, *host = NULL;
    bool ready = opreg_context_create(NULL, &host) == OPREG_OK &&
                 opreg_context_create(NULL, &gpu) == OPREG_OK &&
                 opreg_context_set_device(gpu, "cuda") == OPREG_OK,
         passed = ready;
    if (!ready)
        (void)fprintf(stderr, "opreg-bench-gpu: %s\n", opreg_last_error());
    opr_json json = {.stream = stdout};
    opr_json_open(&json, NULL, '[');
    for (int64_t i = 0; ready && i < OPREG_COUNT(cases); i++)
        passed = run_case(gpu, host, cases[i], quick, &json) && passed;
    opr_json_close(&json, ']');
    opreg_context_destroy(gpu);
    opreg_context_destroy(host);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
