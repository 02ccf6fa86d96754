// Makes communicators, for which it opens the transport.
#include "group.h"

#include <opreg/kit/library.h>

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

#define TRANSPORT "opreg-mpi.so"

static _Atomic int32_t most_count_of_links;

/// It is in the folder above the plugin. A program that links the plugin statically has it on its library
/// path.
static opreg_status open_transport(const transport **mpi, opreg_reason *reason) {
#ifndef HAS_TRANSPORT
    (void)mpi;
    return opreg_because(reason, OPREG_NOT_COMPILED,
                         "opreg was built without MPI; configure with -DOPREG_MPI=ON, which needs an MPI "
                         "library (Debian's libopenmpi-dev)");
#else
    Dl_info plugin;
    char path[PATH_MAX] = TRANSPORT;
    const char *slash = dladdr(&most_count_of_links, &plugin) ? strrchr(plugin.dli_fname, '/') : NULL;
    if (slash)
        (void)snprintf(path, sizeof path, "%.*s/../" TRANSPORT, (int)(slash - plugin.dli_fname),
                       plugin.dli_fname);
    const transport *(*entry)(void) = NULL;
    OPREG_TRY(opreg_open_library((const char *[]){path, TRANSPORT, NULL},
                                 &(opreg_symbol)OPREG_SYMBOL(opreg_mpi_transport_1, &entry), 1, reason));
    *mpi = entry(); // NOLINT(clang-analyzer-core.CallAndMessage): it does not follow the copy of an address.
    return OPREG_OK;
#endif
}

static void destroy(opreg_communicator *communicator) {
    group *g = (group *)communicator;
    g->mpi->close(&g->link);
    free(g);
}

static opreg_status create(opreg_context *ctx, const void *handle, opreg_communicator **communicator) {
    const transport *mpi = NULL;
    transport_link link = {.most_count = most_count_of_links};
    opreg_reason reason = {""};
    opreg_status status = open_transport(&mpi, &reason);
    if (status != OPREG_OK || (status = mpi->open(handle, &link, &reason)) != OPREG_OK)
        return opreg_fail(ctx, status, "cannot use the MPI communicator: %s", reason.text);
    group *g = malloc(sizeof *g);
    // Pieces must be alike on all ranks.
    int32_t least[] = {g != NULL, link.most_count};
    const int error = mpi->all_reduce(&link, &least[0], &least[0], 1, OPREG_INT32, FOLD_MIN) |
                      mpi->all_reduce(&link, &least[1], &least[1], 1, OPREG_INT32, FOLD_MIN);
    if (error || !g || !least[0]) {
        mpi->close(&link);
        free(g);
        return opreg_fail(ctx, error ? OPREG_FAILED : OPREG_OUT_OF_MEMORY,
                          "cannot use the MPI communicator: %s",
                          error ? "MPI_Allreduce fails on it" : "a rank is out of memory");
    }
    link.most_count = least[1];
    *g = (group){.visible = {.struct_size = sizeof(opreg_communicator),
                             .rank = link.rank,
                             .size = link.size,
                             .sum = group_sum,
                             .agree = group_agree,
                             .traffic = &g->traffic,
                             .conclude = group_conclude,
                             .destroy = destroy},
                 .mpi = mpi,
                 .link = link,
                 .traffic.struct_size = sizeof(opreg_traffic)};
    *communicator = &g->visible;
    return OPREG_OK;
}

const opreg_communicators *group_service(int32_t most_count) {
    static const opreg_communicators table = {.struct_size = sizeof table, .create = create};
    most_count_of_links = most_count;
    return &table;
}

opreg_status group_of(opreg_context *ctx, group **g) {
    *g = (group *)ctx->communicator;
    if (!*g || (*g)->visible.destroy == destroy)
        return OPREG_OK;
    return opreg_fail(ctx, OPREG_INCOMPATIBLE, "the context's communicator was made by another plugin");
}

opreg_status group_check(opreg_context *ctx, int error) {
    if (!error)
        return OPREG_OK;
    group *g = (group *)ctx->communicator;
    opreg_reason reason;
    g->mpi->describe(error, &reason);
    // MPI promises nothing after an error, so this call asks no more of it.
    (void)snprintf(g->message, sizeof g->message, "%s", reason.text);
    g->failure = g->visible.operation ? OPREG_FAILED : OPREG_OK;
    return opreg_fail(ctx, OPREG_FAILED, "%s", reason.text);
}
