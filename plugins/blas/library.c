// Finds and opens a CBLAS.
#include "wrapper.h"

#include <opreg/kit/library.h>

#include <fenv.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { WAIT_MICROSECONDS = 200 };

struct blas_library {
    blas_library *next;
    _Atomic pid_t opener;  ///< The process in which a thread began to open it, or 0.
    atomic_bool was_tried; ///< The fields below change no more.
    bool is_open;
    blas_functions functions;
    opreg_reason reason;
    char name[];
};

/// The last may be Netlib's, which is slow, or may have Fortran's functions alone.
static const char *const usual_names[] = {"libopenblas.so.0", "libblis.so.4", "libmkl_rt.so.2",
                                          "libcblas.so.3", "libblas.so.3"};

/// Each registry may name another. There is no lock, which a forked child might inherit held.
static _Atomic(blas_library *) libraries;

blas_library *blas_library_named(const char *name) {
    const size_t bytes = strlen(name) + 1;
    blas_library *library = libraries;
    while (library && strcmp(library->name, name) != 0)
        library = library->next;
    if (!library && (library = calloc(1, sizeof *library + bytes))) {
        memcpy(library->name, name, bytes);
        while (!atomic_compare_exchange_weak(&libraries, &library->next, library))
            continue;
    }
    return library;
}

static bool open_as(blas_library *library, const char *name) {
    blas_functions *found = &library->functions;
    const opreg_symbol symbols[] = {{"cblas_sgemm", &found->sgemm},
                                    {"cblas_dgemm", &found->dgemm},
                                    {"cblas_cgemm", &found->cgemm},
                                    {"cblas_zgemm", &found->zgemm}};
    // A library that was built with -ffast-math turns on flush-to-zero as it loads.
    fenv_t environment;
    (void)fegetenv(&environment);
    const opreg_status status =
        opreg_open_library((const char *[]){name, NULL}, symbols, OPREG_COUNT(symbols), &library->reason);
    (void)fesetenv(&environment);
    return status == OPREG_OK;
}

static bool open_first(blas_library *library) {
    if (*library->name)
        return open_as(library, library->name);
    for (int64_t i = 0; i < OPREG_COUNT(usual_names); i++)
        if (open_as(library, usual_names[i]))
            return true;
    opreg_because(&library->reason, OPREG_UNAVAILABLE, "no CBLAS was found");
    return false;
}

opreg_status blas_open(opreg_context *ctx, const blas_functions **functions) {
    blas_library *library = opreg_user_data(ctx);
    *functions = &library->functions;
    while (!library->was_tried) {
        pid_t opener = 0;
        if (atomic_compare_exchange_strong(&library->opener, &opener, getpid())) {
            library->is_open = open_first(library);
            library->was_tried = true;
        } else if (opener == getpid()) {
            usleep(WAIT_MICROSECONDS);
        } else {
            return opreg_fail(ctx, OPREG_UNAVAILABLE,
                              "its CBLAS was half loaded when this process was forked");
        }
    }
    if (library->is_open)
        return OPREG_OK;
    return opreg_fail(ctx, OPREG_UNAVAILABLE,
                      "%s; install OpenBLAS, or name a CBLAS in the option library (OPREG_BLAS_LIBRARY)",
                      library->reason.text);
}
