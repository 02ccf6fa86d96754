// Rounds, in which the ranks add up a few numbers and learn whether they are all well and at the same point.
//
// Every round is the same pattern of messages, so any rank's round meets any other's. It is recursive
// doubling (Thakur, Rabenseifner and Gropp, "Optimization of collective communication operations in MPICH",
// 2005).
#include "group.h"

enum { MOST_NUMBERS = 31, TROUBLE = 0 };

typedef struct record {
    uint64_t point; ///< A hash of what the ranks have come for, or TROUBLE.
    double numbers[MOST_NUMBERS];
} record;

static uint64_t mix_text(uint64_t hash, const char *text) {
    for (size_t left = strlen(text) + 1, step; left > 0; left -= step, text += step) {
        uint64_t word = 0;
        step = left < sizeof word ? left : sizeof word;
        memcpy(&word, text, step);
        hash = group_mix(hash, word);
    }
    return hash;
}

/// Receives into `theirs` and sends `ours`. Either may be NULL.
static int swap(group *g, int32_t peer, record *ours, record *theirs, int32_t count) {
    const int64_t bytes = (int64_t)sizeof(uint64_t) + count * (int64_t)sizeof(double);
    transport_message messages[2];
    transport_handle requests[2];
    int32_t posted = 0;
    if (theirs) {
        memset(theirs, 0, (size_t)bytes);
        messages[posted++] = (transport_message){theirs, sizeof *theirs, peer, true};
    }
    if (ours) {
        messages[posted++] = (transport_message){ours, bytes, peer, false};
        g->traffic.round_messages++;
        g->traffic.round_bytes += bytes;
    }
    OPREG_TRY(g->mpi->start(&g->link, messages, posted, GROUP_ROUND_TAG, requests));
    return g->mpi->finish(&g->link, requests, posted, group_exchange_tag(g));
}

/// Both ranks of a pair add in the order of rank, and so get the same bits even of a NaN.
static int merge(group *g, int32_t peer, bool sends, record *ours, int32_t count) {
    record theirs;
    OPREG_TRY(swap(g, peer, sends ? ours : NULL, &theirs, count));
    const record *low = peer < g->link.rank ? &theirs : ours, *high = low == ours ? &theirs : ours;
    ours->point = ours->point == theirs.point ? ours->point : TROUBLE;
    for (int32_t i = 0; i < count; i++)
        ours->numbers[i] = low->numbers[i] + high->numbers[i];
    return 0;
}

static int combine(group *g, record *ours, int32_t count) {
    const int32_t rank = g->link.rank, power = 1 << (31 - __builtin_clz((uint32_t)g->link.size));
    if (rank >= power) {
        record sent = *ours;
        return swap(g, rank - power, &sent, ours, count);
    }
    const bool has_guest = rank < g->link.size - power;
    if (has_guest)
        OPREG_TRY(merge(g, rank + power, false, ours, count));
    for (int32_t bit = 1; bit < power; bit *= 2)
        OPREG_TRY(merge(g, rank ^ bit, true, ours, count));
    return has_guest ? swap(g, rank + power, ours, NULL, count) : 0;
}

/// One rank's account of a round that met trouble.
typedef struct account {
    uint64_t point;
    opreg_status status;
    char text[GROUP_MESSAGE_BYTES / 2 - 128];
} account;

/// Gives every rank the account of the first one that `speaks`, and that rank, which is the size if none
/// does.
static int hear_first(const group *g, bool speaks, const account *own, int32_t *rank, account *heard) {
    *rank = speaks ? g->link.rank : g->link.size;
    *heard = *own;
    OPREG_TRY(g->mpi->all_reduce(&g->link, rank, rank, 1, OPREG_INT32, FOLD_MIN));
    return *rank < g->link.size ? g->mpi->broadcast(&g->link, heard, sizeof *heard, *rank) : 0;
}

/// Sets the group's failure. Every rank is known to be here, so MPI's own collectives are safe.
static int inquire(group *g, const account *own) {
    account first, other;
    int32_t rank;
    OPREG_TRY(hear_first(g, own->status != OPREG_OK, own, &rank, &first));
    if (rank < g->link.size) {
        (void)snprintf(g->message, sizeof g->message, "rank %d: %s", rank, first.text);
        g->failure = first.status;
        return 0;
    }
    OPREG_TRY(hear_first(g, true, own, &rank, &first));
    OPREG_TRY(hear_first(g, own->point != first.point, own, &rank, &other));
    (void)snprintf(g->message, sizeof g->message, "the ranks disagree: rank 0 is at %s, and rank %d at %s",
                   first.text, rank, other.text);
    g->failure = OPREG_INVALID_ARGUMENT;
    return 0;
}

/// `text` without the name of the operation before it.
static const char *after_subject(const char *text, const char *operation) {
    const size_t length = strlen(operation);
    return strncmp(text, operation, length) == 0 && strncmp(text + length, ": ", 2) == 0 ? text + length + 2
                                                                                         : text;
}

static void give_account(opreg_context *ctx, const group *g, const char *terms, int32_t count, account *own) {
    const char *operation = g->visible.operation ? g->visible.operation : "";
    if (own->status != OPREG_OK) {
        (void)snprintf(own->text, sizeof own->text, "%s", after_subject(ctx->host->last_error(), operation));
        return;
    }
    char numbers[32] = "", exchanges[48] = "";
    if (count > 0)
        (void)snprintf(numbers, sizeof numbers, " of %d number%s", count, count == 1 ? "" : "s");
    if (g->exchanges > 0)
        (void)snprintf(exchanges, sizeof exchanges, ", after %" PRId64 " exchange%s", g->exchanges,
                       g->exchanges == 1 ? "" : "s");
    const bool is_named = strncmp(terms, operation, strlen(operation)) == 0;
    (void)snprintf(own->text, sizeof own->text, "%s%s%s%s%s", terms, numbers, is_named ? "" : " in ",
                   is_named ? "" : operation, exchanges);
}

static opreg_status repeat_failure(opreg_context *ctx, group *g) {
    const opreg_status status = ctx->host->fail(ctx, g->failure, g->message);
    if (!g->visible.operation) // No conclusion follows, which would clear it.
        g->failure = OPREG_OK;
    return status;
}

/// Sums the first MOST_NUMBERS of `count` numbers.
static opreg_status hold_round(opreg_context *ctx, opreg_status status, const char *terms, double *numbers,
                               int32_t count) {
    group *g = (group *)ctx->communicator;
    opreg_reason reason;
    if (g->failure == OPREG_OK && (g->failure = g->mpi->is_usable(&reason)) != OPREG_OK)
        (void)snprintf(g->message, sizeof g->message, "%s", reason.text);
    if (g->failure != OPREG_OK)
        return repeat_failure(ctx, g);
    uint64_t point = mix_text(group_mix((uint64_t)count, (uint64_t)g->exchanges << 32), terms);
    point = mix_text(point, g->visible.operation ? g->visible.operation : "") | 1;
    const int32_t taken = count < MOST_NUMBERS ? count : MOST_NUMBERS;
    record ours;
    ours.point = status == OPREG_OK ? point : TROUBLE;
    for (int32_t i = 0; i < taken; i++)
        ours.numbers[i] = numbers[i];
    int error = combine(g, &ours, taken);
    if (!error && ours.point == TROUBLE) {
        account own = {point, status, ""};
        give_account(ctx, g, terms, count, &own);
        error = inquire(g, &own);
    }
    g->traffic.rounds++;
    g->exchanges = 0;
    OPREG_TRY(group_check(ctx, error));
    for (int32_t i = 0; i < taken; i++)
        numbers[i] = ours.numbers[i];
    return g->failure == OPREG_OK ? OPREG_OK : repeat_failure(ctx, g);
}

opreg_status group_sum(opreg_context *ctx, opreg_status status, double *numbers, int32_t count) {
    if (count < 0 || (count > 0 && !numbers)) {
        status = opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                            "the numbers to sum are NULL, or their count is negative");
        count = 0;
    }
    for (; count > MOST_NUMBERS; count -= MOST_NUMBERS, numbers += MOST_NUMBERS)
        OPREG_TRY(hold_round(ctx, status, "a sum", numbers, count));
    return hold_round(ctx, status, "a sum", numbers, count);
}

opreg_status group_agree(opreg_context *ctx, const char *terms) {
    return hold_round(ctx, OPREG_OK, terms, NULL, 0);
}

opreg_status group_conclude(opreg_context *ctx, opreg_status status) {
    group *g = (group *)ctx->communicator;
    status = hold_round(ctx, status, "the end", NULL, 0);
    g->failure = OPREG_OK;
    g->agreed_stamp = 0;
    if (status == OPREG_OK)
        return OPREG_OK;
    char whole[GROUP_MESSAGE_BYTES + 128];
    (void)snprintf(whole, sizeof whole, "%s: %s", g->visible.operation, g->message);
    return ctx->host->fail(ctx, status, whole);
}

opreg_status group_meet(opreg_context *ctx) {
    return ctx->communicator ? group_agree(ctx, "a meeting") : OPREG_OK;
}

opreg_status group_sum_hashes(opreg_context *ctx, uint64_t *hash) {
    // Quarters add up exactly, for any number of ranks.
    enum { QUARTERS = 4, BITS = 16 };
    double quarters[QUARTERS];
    for (int i = 0; i < QUARTERS; i++)
        quarters[i] = (uint16_t)(*hash >> BITS * i);
    if (ctx->communicator)
        OPREG_TRY(group_sum(ctx, OPREG_OK, quarters, QUARTERS));
    *hash = 0;
    for (int i = 0; i < QUARTERS; i++)
        *hash += (uint64_t)quarters[i] << BITS * i;
    return OPREG_OK;
}
