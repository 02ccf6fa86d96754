// The group of processes that a context's collective calls span. docs/mpi.md describes the protocol.
//
// Experimental: only the mpi plugin makes communicators. A second library may call for a new version of the
// service, beside this one.
#ifndef OPREG_COMMUNICATOR_H
#define OPREG_COMMUNICATOR_H

#include <opreg/plugin.h>

#include <math.h>

/// What one rank has sent since the communicator was set. Bytes are payload.
typedef struct opreg_traffic {
    uint32_t struct_size;
    uint32_t reserved;
    int64_t rounds, round_messages, round_bytes;          ///< For `sum`, `agree` and `conclude`.
    int64_t exchanges, exchange_messages, exchange_bytes; ///< To neighbours.
} opreg_traffic;

/// A plugin makes it for opreg_context_set_communicator.
///
/// Each of `sum`, `agree` and `conclude` is a round, in which all ranks meet. If they have come for different
/// things, or one has failed, all get the same failure, as they do from every later round of that call. So an
/// OPREG_COLLECTIVE kernel may return a failure at any point, and leaves no rank waiting.
struct opreg_communicator {
    uint32_t struct_size;
    int32_t rank, size;
    int32_t reserved;
    /// Replaces `count` numbers, which may be none, with their sums over the ranks, the same bits on each. If
    /// any rank's `status` is a failure, every rank fails, with that rank's message.
    opreg_status (*sum)(opreg_context *ctx, opreg_status status, double *numbers, int32_t count);
    /// Fails unless every rank gives the same `terms`, such as "cg(float64, rtol = 1e-08)".
    opreg_status (*agree)(opreg_context *ctx, const char *terms);
    const opreg_traffic *traffic;

    // For the registry.

    /// It sets this to the operation of the outermost collective call, while that lasts.
    const char *operation;
    /// Ends that call, even one that failed before its kernel, and gives the status that every rank returns.
    opreg_status (*conclude)(opreg_context *ctx, opreg_status status);
    void (*destroy)(opreg_communicator *communicator);
};

/// opreg_context_set_communicator uses the service whose name is this and then the library's.
#define OPREG_COMMUNICATORS "communicators."
enum { OPREG_COMMUNICATORS_VERSION = 1 };

typedef struct opreg_communicators {
    uint32_t struct_size;
    uint32_t reserved;
    /// Every rank calls it together. It fails through opreg_fail.
    opreg_status (*create)(opreg_context *ctx, const void *handle, opreg_communicator **communicator);
} opreg_communicators;

/// 0 without a communicator.
static inline int32_t opreg_own_rank(const opreg_context *ctx) {
    return ctx->communicator ? ctx->communicator->rank : 0;
}

/// 1 without a communicator.
static inline int32_t opreg_rank_count(const opreg_context *ctx) {
    return ctx->communicator ? ctx->communicator->size : 1;
}

/// The communicator's `agree`, on a formatted text. It succeeds without a communicator.
OPREG_PRINTF(2, 3)
static inline opreg_status opreg_agree(opreg_context *ctx, const char *format, ...) {
    if (!ctx->communicator)
        return OPREG_OK;
    char terms[512];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(terms, sizeof terms, format, values);
    va_end(values);
    return ctx->communicator->agree(ctx, terms);
}

/// Replaces each rank's 2-norm with that of all the ranks' elements. The squares are summed at three scales,
/// of which one is in range (Blue, "A portable Fortran program to find the Euclidean norm of a vector",
/// 1978).
static inline opreg_status opreg_join_norms(opreg_context *ctx, double *norm) {
    enum { SCALES = 3, SHIFT = 600 };
    if (!ctx->communicator)
        return OPREG_OK;
    double squares[SCALES];
    for (int i = 0; i < SCALES; i++)
        squares[i] = pow(ldexp(*norm, (1 - i) * SHIFT), 2);
    OPREG_TRY(ctx->communicator->sum(ctx, OPREG_OK, squares, SCALES));
    int scale = 0;
    while (scale < SCALES - 1 && isinf(squares[scale]))
        scale++;
    *norm = ldexp(sqrt(squares[scale]), (scale - 1) * SHIFT);
    return OPREG_OK;
}

#endif
