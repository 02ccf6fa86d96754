// Every call of MPI that the plugin makes.
#include "transport.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(MPI_Comm) <= sizeof(transport_handle) &&
                   sizeof(MPI_Request) <= sizeof(transport_handle) && MPI_SUCCESS == 0,
               "this MPI does not suit transport.h");

/// A wait looks for messages to refuse once in so many polls.
enum { POLLS_PER_PROBE = 16 };

static MPI_Comm comm_of(const transport_link *link) {
    MPI_Comm comm;
    memcpy(&comm, &link->comm, sizeof(MPI_Comm));
    return comm;
}

static void describe(int error, opreg_reason *reason) {
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(error, text, &length);
    opreg_because(reason, OPREG_FAILED, "MPI failed: %s", text);
}

static opreg_status is_usable(opreg_reason *reason) {
    int started = 0, ended = 0, level = MPI_THREAD_SINGLE, is_main = 1;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return opreg_because(reason, OPREG_UNAVAILABLE, "%s",
                             ended ? "MPI_Finalize has been called"
                                   : "MPI is not initialised; call MPI_Init first");
    MPI_Query_thread(&level);
    if (level < MPI_THREAD_SERIALIZED)
        MPI_Is_thread_main(&is_main);
    if (!is_main)
        return opreg_because(reason, OPREG_UNAVAILABLE,
                             "only the thread that initialised MPI may call it; ask MPI_Init_thread for "
                             "MPI_THREAD_SERIALIZED or more");
    return OPREG_OK;
}

/// The handles of Open MPI are pointers and those of MPICH's family integers, so neither takes the other's.
static opreg_status check_library(opreg_reason *reason) {
#ifdef OPEN_MPI
    const bool built_for_open_mpi = true;
#else
    const bool built_for_open_mpi = false;
#endif
    static _Thread_local char version[8192]; // MPICH's MPI_MAX_LIBRARY_VERSION_STRING, which is the greatest.
    int length;
    MPI_Get_library_version(version, &length);
    if (built_for_open_mpi == (strstr(version, "Open MPI") != NULL))
        return OPREG_OK;
    return opreg_because(
        reason, OPREG_INCOMPATIBLE,
        "the program runs on %.*s, and opreg was built for another MPI; build it with this one",
        (int)strcspn(version, ",\n"), version);
}

static opreg_status open_link(const void *handle, transport_link *link, opreg_reason *reason) {
    OPREG_TRY(check_library(reason));
    OPREG_TRY(is_usable(reason));
    MPI_Comm lent = *(const MPI_Comm *)handle, own;
    if (lent == MPI_COMM_NULL)
        return opreg_because(reason, OPREG_INVALID_ARGUMENT, "the communicator is MPI_COMM_NULL");
    int joins_two_groups = 0, rank, size;
    int error = MPI_Comm_test_inter(lent, &joins_two_groups);
    if (joins_two_groups)
        return opreg_because(reason, OPREG_INVALID_ARGUMENT,
                             "it is an intercommunicator; join its groups with MPI_Intercomm_merge");
    if (error || (error = MPI_Comm_dup(lent, &own))) {
        describe(error, reason);
        return OPREG_FAILED;
    }
    MPI_Comm_set_errhandler(own, MPI_ERRORS_RETURN);
    MPI_Comm_rank(own, &rank);
    MPI_Comm_size(own, &size);
    link->rank = rank;
    link->size = size;
    memcpy(&link->comm, &own, sizeof(MPI_Comm));
    return OPREG_OK;
}

/// Where MPI may not be called, MPI_Finalize frees the duplicate.
static void close_link(transport_link *link) {
    MPI_Comm own = comm_of(link);
    if (is_usable(&(opreg_reason){""}) == OPREG_OK)
        MPI_Comm_free(&own);
}

/// Any number of bytes, as MPI counts them.
typedef struct span {
    int count;
    MPI_Datatype type;
} span;

static int span_make(const transport_link *link, int64_t bytes, span *made) {
    *made = (span){(int)bytes, MPI_BYTE};
    if (bytes <= link->most_count)
        return MPI_SUCCESS;
    const int rest = (int)(bytes % link->most_count);
    MPI_Datatype piece, whole;
    OPREG_TRY(MPI_Type_contiguous(link->most_count, MPI_BYTE, &piece));
    int error = MPI_Type_create_struct(2, (const int[]){(int)(bytes / link->most_count), rest},
                                       (const MPI_Aint[]){0, (MPI_Aint)(bytes - rest)},
                                       (const MPI_Datatype[]){piece, MPI_BYTE}, &whole);
    MPI_Type_free(&piece);
    OPREG_TRY(error);
    error = MPI_Type_commit(&whole);
    *made = (span){1, whole};
    return error;
}

/// Returns `error`. MPI keeps the type for as long as a message needs it.
static int span_free(span *made, int error) {
    if (made->type != MPI_BYTE)
        MPI_Type_free(&made->type);
    return error;
}

static int start(const transport_link *link, const transport_message *messages, int32_t count, int32_t tag,
                 transport_handle *requests) {
    for (int32_t i = 0; i < count; i++) {
        const transport_message *m = &messages[i];
        MPI_Request *request = (MPI_Request *)requests + i;
        span s;
        OPREG_TRY(span_make(link, m->bytes, &s));
        OPREG_TRY(span_free(
            &s, m->incoming ? MPI_Irecv(m->data, s.count, s.type, m->peer, tag, comm_of(link), request)
                            : MPI_Isend(m->data, s.count, s.type, m->peer, tag, comm_of(link), request)));
    }
    return MPI_SUCCESS;
}

static int refuse(const transport_link *link, int32_t tag) {
    int found;
    MPI_Status status;
    OPREG_TRY(MPI_Iprobe(MPI_ANY_SOURCE, tag, comm_of(link), &found, &status));
    if (!found)
        return MPI_SUCCESS;
    MPI_Count bytes;
    OPREG_TRY(MPI_Get_elements_x(&status, MPI_BYTE, &bytes));
    // Without memory it is truncated, which is an error that drops it too.
    void *bin = malloc((size_t)bytes + 1);
    span s;
    if (span_make(link, bin ? bytes : 0, &s) == MPI_SUCCESS)
        span_free(&s,
                  MPI_Recv(bin, s.count, s.type, status.MPI_SOURCE, tag, comm_of(link), MPI_STATUS_IGNORE));
    free(bin);
    return MPI_Send(NULL, 0, MPI_BYTE, status.MPI_SOURCE, tag, comm_of(link));
}

static int finish(const transport_link *link, transport_handle *requests, int32_t count,
                  int32_t refused_tag) {
    if (refused_tag == TRANSPORT_NO_TAG)
        return MPI_Waitall(count, (MPI_Request *)requests, MPI_STATUSES_IGNORE);
    for (;;) {
        for (int poll = 0; poll < POLLS_PER_PROBE; poll++) {
            int done;
            OPREG_TRY(MPI_Testall(count, (MPI_Request *)requests, &done, MPI_STATUSES_IGNORE));
            if (done)
                return MPI_SUCCESS;
        }
        OPREG_TRY(refuse(link, refused_tag));
    }
}

static int piece_of(const transport_link *link, int64_t left) {
    return left < link->most_count ? (int)left : link->most_count;
}

static int broadcast(const transport_link *link, void *data, int64_t bytes, int32_t root) {
    for (int64_t done = 0; done < bytes; done += link->most_count)
        OPREG_TRY(
            MPI_Bcast((char *)data + done, piece_of(link, bytes - done), MPI_BYTE, root, comm_of(link)));
    return MPI_SUCCESS;
}

static MPI_Datatype type_of(opreg_dtype dtype) {
    // clang-format off
    switch (dtype) {
    case OPREG_INT32:     return MPI_INT32_T;
    case OPREG_INT64:     return MPI_INT64_T;
    case OPREG_UINT32:    return MPI_UINT32_T;
    case OPREG_UINT64:    return MPI_UINT64_T;
    case OPREG_FLOAT32:   return MPI_FLOAT;
    case OPREG_FLOAT64:   return MPI_DOUBLE;
    case OPREG_COMPLEX64: return MPI_C_FLOAT_COMPLEX;
    default:              return MPI_C_DOUBLE_COMPLEX;
    }
    // clang-format on
}

static MPI_Op op_of(transport_fold fold) {
    return (const MPI_Op[]){MPI_SUM, MPI_PROD, MPI_MAX, MPI_MIN}[fold];
}

static int all_reduce(const transport_link *link, const void *from, void *to, int64_t count,
                      opreg_dtype dtype, transport_fold fold) {
    const int64_t size = opreg_dtype_size(dtype);
    for (int64_t done = 0; done < count; done += link->most_count)
        OPREG_TRY(MPI_Allreduce(from == to ? MPI_IN_PLACE : (const char *)from + done * size,
                                (char *)to + done * size, piece_of(link, count - done), type_of(dtype),
                                op_of(fold), comm_of(link)));
    return MPI_SUCCESS;
}

static int reduce_scatter(const transport_link *link, const void *from, void *to, int64_t count,
                          opreg_dtype dtype, transport_fold fold) {
    if (count * link->size <= link->most_count)
        return MPI_Reduce_scatter_block(from, to, (int)count, type_of(dtype), op_of(fold), comm_of(link));
    const int64_t size = opreg_dtype_size(dtype);
    for (int32_t root = 0; root < link->size; root++)
        for (int64_t done = 0; done < count; done += link->most_count)
            OPREG_TRY(MPI_Reduce((const char *)from + (root * count + done) * size, (char *)to + done * size,
                                 piece_of(link, count - done), type_of(dtype), op_of(fold), root,
                                 comm_of(link)));
    return MPI_SUCCESS;
}

static int all_gather(const transport_link *link, const void *from, void *to, int64_t bytes) {
    span s;
    OPREG_TRY(span_make(link, bytes, &s));
    return span_free(&s, MPI_Allgather(from, s.count, s.type, to, s.count, s.type, comm_of(link)));
}

static int all_to_all(const transport_link *link, const void *from, void *to, int64_t bytes) {
    span s;
    OPREG_TRY(span_make(link, bytes, &s));
    return span_free(&s, MPI_Alltoall(from, s.count, s.type, to, s.count, s.type, comm_of(link)));
}

static int all_gather_uneven(const transport_link *link, const void *from, void *to, const int64_t *bytes,
                             int *room) {
    int *counts = room, *starts = room + link->size;
    int64_t total = 0;
    for (int32_t rank = 0; rank < link->size; total += bytes[rank++]) {
        counts[rank] = (int)bytes[rank];
        starts[rank] = (int)total;
    }
    if (total <= link->most_count)
        return MPI_Allgatherv(from, counts[link->rank], MPI_BYTE, to, counts, starts, MPI_BYTE,
                              comm_of(link));
    char *block = to;
    for (int32_t root = 0; root < link->size; block += bytes[root++]) {
        if (root == link->rank && bytes[root] > 0)
            memcpy(block, from, (size_t)bytes[root]);
        OPREG_TRY(broadcast(link, block, bytes[root], root));
    }
    return MPI_SUCCESS;
}

const transport *opreg_mpi_transport_1(void) {
    static const transport table = {is_usable,      open_link,  close_link, describe,
                                    start,          finish,     broadcast,  all_reduce,
                                    reduce_scatter, all_gather, all_to_all, all_gather_uneven};
    return &table;
}
