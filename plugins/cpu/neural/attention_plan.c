// Chooses attention's blocks, what it packs, and how threads share it.
#include "attention.h"

#include "linalg/product.h"
#include "parallel.h"

#include <opreg/kit/product.h>

enum {
    /// Packed, with values of 128, they fill a quarter of a second-level cache of 1 MiB.
    BLOCK_KEYS = 256,
    /// Packing a key takes as long as meeting three queries.
    CHUNK_QUERIES = 86 * STRIP_QUERIES,
    /// The sums of a chunk are cut down to this many numbers, so that they stay in cache too.
    CHUNK_SUMS = 1 << 16,
    /// Up to this many queries do not repay transposing the keys.
    DOT_QUERIES = 4,
    /// Longer keys are not padded to whole panels, nor summed in one chain.
    PANEL_DEPTH = 512,
    /// From this many queries on, values are worth packing where their rows have gaps, and where they have
    /// none.
    GATHERING_QUERIES = 48,
    PACKING_QUERIES = 256,
    /// What a query costs whatever it sees, in keys, and a score besides its two products, in features.
    QUERY_COST = 16,
    SCORE_COST = 16,
    /// The multiplications of vectors that repay waking a thread.
    THREAD_COST = 10000,
};

/// The keys that the first `queries` of a matrix meet between them.
static double cost_of(const attention_job *job, int64_t queries) {
    const double rising = job->causal ? (double)cpu_min(queries, job->keys) : 0;
    return rising * rising / 2 + ((double)queries - rising) * (double)job->keys +
           QUERY_COST * (double)queries;
}

int64_t cpu_attention_share(const attention_job *job, int64_t part) {
    const int64_t rest = job->count % job->parts * part;
    const int64_t item = job->count / job->parts * part + rest / job->parts;
    const double wanted = cost_of(job, job->queries) * (double)(rest % job->parts) / (double)job->parts;
    int64_t low = 0, high = wanted > 0 ? cpu_groups(job->queries, STRIP_QUERIES) : 0;
    while (low < high) { // The first strip whose middle lies beyond that cost.
        const int64_t middle = (low + high) / 2;
        if (cost_of(job, cpu_min(middle * STRIP_QUERIES + STRIP_QUERIES / 2, job->queries)) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return item * job->queries + cpu_min(low * STRIP_QUERIES, job->queries);
}

static void describe(attention_job *job) {
    const opreg_tensor *out = job->tensors[ATTENTION_OUT], *key = job->tensors[ATTENTION_KEY];
    job->size = cpu_item_size(out);
    job->queries = out->shape[out->rank - 2];
    job->width = out->shape[out->rank - 1];
    job->keys = key->shape[key->rank - 2];
    job->depth = key->shape[key->rank - 1];
    job->count = opreg_tensor_count(out) / (job->queries * job->width);
    if (job->depth == 0) // The default scale is infinite then, and the scores are 0 all the same.
        job->scale = 1;
    for (int operand = 0; operand < ATTENTION_OPERANDS; operand++) {
        const opreg_tensor *x = job->tensors[operand];
        if (!x || opreg_tensor_count(x) == 0) { // It has no memory to point into.
            job->first[operand] = (matrix){x ? opreg_tensor_data(out) : NULL, 0, 0};
            continue;
        }
        job->first[operand] =
            (matrix){opreg_tensor_data(x), opreg_product_stride(x, 1), opreg_product_stride(x, 0)};
        if (operand != ATTENTION_MASK && x->shape[x->rank - 1] == 1)
            job->first[operand].across = 1;
    }
}

static void choose_copies(attention_job *job) {
    const block_kernels *blocks = job->kernels.blocks;
    const opreg_tensor *mask = job->tensors[ATTENTION_MASK];
    const matrix *keys = &job->first[ATTENTION_KEY], *values = &job->first[ATTENTION_VALUE];
    const bool converts = job->size != blocks->size;
    job->dots = job->depth > PANEL_DEPTH || (job->queries <= DOT_QUERIES && keys->down != 1);
    for (int operand = 0; operand < ATTENTION_OPERANDS; operand++)
        job->packs[operand] = converts || job->first[operand].across != 1;
    job->packs[ATTENTION_MASK] =
        mask && mask->dtype != OPREG_BOOL &&
        (cpu_item_size(mask) != blocks->size || job->first[ATTENTION_MASK].across != 1);
    job->packs[ATTENTION_KEY] = !job->dots || keys->across != 1;
    const int64_t repaying = values->down == job->width ? PACKING_QUERIES : GATHERING_QUERIES;
    job->packs[ATTENTION_VALUE] |= job->queries >= repaying && values->down != blocks->panel_width;
}

void cpu_attention_plan(const opreg_context *ctx, attention_job *job) {
    describe(job);
    choose_copies(job);
    job->block_keys = cpu_min(job->keys, BLOCK_KEYS);
    job->chunk_queries = cpu_min(round_up(cpu_groups(CHUNK_SUMS, job->width), STRIP_QUERIES), CHUNK_QUERIES);
    job->chunk_queries = cpu_min(job->chunk_queries, job->queries);
    // Reading a key and its value from memory costs as much as a few queries do.
    const double keys = (cost_of(job, job->queries) + DOT_QUERIES * (double)job->keys) * (double)job->count;
    const double worth = keys * (double)(job->depth + job->width + SCORE_COST) /
                         (double)(job->kernels.blocks->lanes * THREAD_COST);
    const int64_t most = cpu_min(ctx->threads, job->count * cpu_groups(job->queries, STRIP_QUERIES));
    job->parts = worth < (double)most ? cpu_max((int64_t)worth, 1) : most;
}

CPU_NO_KERNELS
