// The system's CBLAS as a provider of kernels for the CPU.
#ifndef OPREG_PLUGIN_BLAS_WRAPPER_H
#define OPREG_PLUGIN_BLAS_WRAPPER_H

#include <opreg/plugin.h>

/// The values of CBLAS's enumerations.
enum { BLAS_ROW_MAJOR = 101, BLAS_COLUMN_MAJOR = 102, BLAS_AS_IS = 111, BLAS_TRANSPOSED = 112 };

typedef void blas_complex_gemm(int order, int a_way, int b_way, int m, int n, int k, const void *alpha,
                               const void *a, int a_leading, const void *b, int b_leading, const void *beta,
                               void *c, int c_leading);

/// Those of a library with 32-bit sizes.
typedef struct blas_functions {
    void (*sgemm)(int order, int a_way, int b_way, int m, int n, int k, float alpha, const float *a,
                  int a_leading, const float *b, int b_leading, float beta, float *c, int c_leading);
    void (*dgemm)(int order, int a_way, int b_way, int m, int n, int k, double alpha, const double *a,
                  int a_leading, const double *b, int b_leading, double beta, double *c, int c_leading);
    blas_complex_gemm *cgemm, *zgemm;
} blas_functions;

typedef struct blas_library blas_library;

/// Opens nothing yet. An empty `name` stands for the usual libraries. The result lasts as long as the
/// process, and is NULL where memory ran out.
blas_library *blas_library_named(const char *name);
/// Opens the running kernel's library, the first time. Fails with OPREG_UNAVAILABLE and the reason.
opreg_status blas_open(opreg_context *ctx, const blas_functions **functions);

opreg_status blas_add_matmul(const opreg_host *host, opreg_plugin *plugin);

#endif
