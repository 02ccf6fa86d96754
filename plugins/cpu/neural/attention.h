// attention, a block of keys and a strip of queries at a time, so that the scores stay in the first cache.
//
// Each query keeps its largest score so far, the total of its weights and the weighted sum of values, and
// scales the last two when the first grows: Milakov and Gimelshein, "Online normalizer calculation for
// softmax", and Dao et al., "FlashAttention". Both products are matmul's block kernels.
#ifndef CPU_NEURAL_ATTENTION_H
#define CPU_NEURAL_ATTENTION_H

#include "linalg/block.h"

/// The most queries in a strip: a multiple of every tile's height.
enum { STRIP_QUERIES = 12 };

/// Some queries and their scores for some keys. All numbers are of the accumulators' type.
typedef struct attention_strip {
    int64_t rows, keys;
    int64_t diagonal; ///< Row i sees no more than the first i + diagonal keys, which may be none.
    bool first;       ///< These are the first keys, so `largest`, `totals` and `sums` hold nothing yet.
    double scale;
    matrix scores; ///< Its rows start on whole vectors.
    matrix mask;   ///< Its `data` is NULL where there is none. The rows of one that is added are adjacent.
    bool bool_mask;
    char *largest; ///< A number for each row.
    char *totals;  ///< A vector for each row, which is summed at the end.
    matrix sums;   ///< Its rows are adjacent.
    int64_t width; ///< Its columns.
} attention_strip;

/// What a tier supplies for a dtype.
typedef struct attention_kernels {
    const block_kernels *blocks;
    const block_copies *copies;
    const block_copies *wide_copies; ///< Of the accumulators' type, which a mask may have.
    /// Turns the scores into weights, and brings all else but the weighted values up to date.
    void (*weigh)(const attention_strip *strip);
    /// Divides the sums by the totals.
    void (*normalise)(const attention_strip *strip);
} attention_kernels;

enum { ATTENTION_OUT, ATTENTION_QUERY, ATTENTION_KEY, ATTENTION_VALUE, ATTENTION_MASK, ATTENTION_OPERANDS };

/// A call, and how it is carried out.
typedef struct attention_job {
    attention_kernels kernels;
    const opreg_tensor *tensors[ATTENTION_OPERANDS]; ///< The mask may be NULL.
    double scale;
    bool causal;

    matrix first[ATTENTION_OPERANDS]; ///< Of the batch.
    int64_t size;                     ///< Bytes in an element.
    int64_t count, queries, keys, depth, width;
    int64_t chunk_queries; ///< Meet each block of keys while it is packed.
    int64_t block_keys;
    bool dots; ///< Scores come from that kernel, and not from `tiles`.
    bool packs[ATTENTION_OPERANDS];
    int64_t parts;
} attention_job;

/// Sets all that follows `causal`.
void cpu_attention_plan(const opreg_context *ctx, attention_job *job);
/// Where a thread's share begins, among the queries of the whole batch.
int64_t cpu_attention_share(const attention_job *job, int64_t part);
/// Plans the job and runs it.
opreg_status cpu_attention_run(opreg_context *ctx, attention_job *job);

#endif
