// The ranks behind a context's communicator, and how they talk.
//
// No rank may be left waiting for one that has failed. So whatever needs all ranks comes straight after a
// round, with nothing between that can fail; and a rank that fails goes to a round, from which it answers its
// neighbours' exchanges until they are there too.
#ifndef OPREG_MPI_GROUP_H
#define OPREG_MPI_GROUP_H

#include "transport.h"

#include <opreg/communicator.h>

#include <inttypes.h>

enum { GROUP_MESSAGE_BYTES = 2048 };

typedef struct group {
    opreg_communicator visible;
    const transport *mpi;
    transport_link link;
    opreg_traffic traffic;

    // Of the outermost call that is running.
    uint64_t agreed_stamp; ///< That of the matrix which all ranks are known to multiply, or 0.
    int64_t exchanges;     ///< Since the last round.
    opreg_status failure;  ///< One that every rank knows of.
    char message[GROUP_MESSAGE_BYTES];
} group;

/// The kernel tables of collective.c, partition.c, matrix.c and spmv.c.
typedef struct group_kernels {
    const opreg_kernel *rows;
    int64_t count;
} group_kernels;

extern const group_kernels group_collectives, group_partitions, group_matrices, group_products;

/// Mixes a word into a hash, with SplitMix64's finaliser.
static inline uint64_t group_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) + 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
    return hash ^ hash >> 31;
}

// group.c

/// `most_count` is for the links. The table lasts as long as the process.
const opreg_communicators *group_service(int32_t most_count);
/// Gives NULL where the context has no communicator, and fails for one of another plugin's.
opreg_status group_of(opreg_context *ctx, group **g);
/// Turns an error code of the transport's into a status.
opreg_status group_check(opreg_context *ctx, int error);

// rounds.c

/// The communicator's.
opreg_status group_sum(opreg_context *ctx, opreg_status status, double *numbers, int32_t count);
opreg_status group_agree(opreg_context *ctx, const char *terms);
opreg_status group_conclude(opreg_context *ctx, opreg_status status);

// These take a context that has a group, or none.

/// A round that only makes sure that no rank has failed.
opreg_status group_meet(opreg_context *ctx);
/// A round that replaces `hash` with the ranks' sum, modulo 2^64.
opreg_status group_sum_hashes(opreg_context *ctx, uint64_t *hash);

/// Messages to and from neighbours, in the context's scratch.
typedef struct group_exchange {
    transport_message *messages;
    transport_handle *requests;
    int32_t count;
} group_exchange;

// bulk.c

/// Makes room for `most` messages.
opreg_status group_exchange_make(opreg_context *ctx, int64_t most, group_exchange *exchange);
/// Adds a message. Those that come in go first, so that none is posted before there is room for its answer.
static inline void group_exchange_add(group_exchange *exchange, bool incoming, int64_t peer, void *data,
                                      int64_t bytes) {
    exchange->messages[exchange->count++] = (transport_message){data, bytes, (int32_t)peer, incoming};
}
/// Unless it comes straight after a round, it has one message each way for each neighbour, and the ones that
/// come in are short if that neighbour has failed. One that has started must be finished.
opreg_status group_exchange_start(opreg_context *ctx, const group_exchange *exchange);
opreg_status group_exchange_finish(opreg_context *ctx, const group_exchange *exchange);

/// Each is a round, and then the transport's function.
opreg_status group_all_gather(opreg_context *ctx, const void *from, void *to, int64_t bytes);
opreg_status group_all_to_all(opreg_context *ctx, const void *from, void *to, int64_t bytes);

/// The messages of an exchange have one of two tags, by the number of rounds before it. So a rank that is
/// still in a round can tell those that it has missed from those that come after.
enum { GROUP_ROUND_TAG = 2 };
static inline int32_t group_exchange_tag(const group *g) {
    return (int32_t)(g->traffic.rounds % 2);
}

#endif
