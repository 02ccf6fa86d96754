// nonzero: one pass makes a bit of each element and counts them, and a second turns the bits into indices.
// @replaces nonzero: all
#include "movement/convert.h"
#include "parallel.h"

#include <string.h>

enum {
    WORD = 64,
    /// Elements that are converted to bool at once, in the first-level cache.
    CHUNK = 32 * WORD,
    /// The fewest elements that pay for waking a thread.
    GRAIN = 16 << 10,
};

typedef struct nonzero_job {
    const opreg_tensor *x, *out;
    const char *data; ///< The elements of `x`, or their truth, in row-major order.
    cpu_route to_bool;
    int64_t count, words, parts;
    uint64_t *bits;
    int64_t *found; ///< For each part: how many it has, and later how many those before it have.
} nonzero_job;

/// A bit for each of WORD bytes that are 0 or 1.
static uint64_t gather_bits(const uint8_t *truth) {
    // The product has each byte's bit in its top byte, and no two of its terms meet to carry.
    const uint64_t gather =
        __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0x0102040810204080 : 0x8040201008040201;
    uint64_t bits = 0;
    for (int i = 0; i < WORD; i += 8) {
        uint64_t eight;
        memcpy(&eight, truth + i, sizeof eight);
        bits |= eight * gather >> 56 << i;
    }
    return bits;
}

static void find_bits(void *argument, int64_t part) {
    const nonzero_job *job = argument;
    _Alignas(CPU_CACHE_LINE) uint8_t truth[CHUNK + WORD];
    int64_t end = cpu_min(cpu_part_begin(job->words, job->parts, part + 1) * WORD, job->count), found = 0;
    for (int64_t at = cpu_part_begin(job->words, job->parts, part) * WORD; at < end; at += CHUNK) {
        int64_t count = cpu_min(CHUNK, end - at);
        cpu_follow_route(&job->to_bool, (char *)truth, job->data + at * job->to_bool.from_size, count);
        memset(truth + count, 0, WORD);
        for (int64_t i = 0; i < count; i += WORD) {
            uint64_t bits = gather_bits(truth + i);
            job->bits[(at + i) / WORD] = bits;
            found += __builtin_popcountll(bits);
        }
    }
    job->found[part] = found;
}

/// Sets `index` for all axes but the last, to those of the row that holds `position`; returns its start.
static int64_t find_row(const opreg_tensor *x, int64_t position, int64_t *index) {
    int64_t length = x->shape[x->rank - 1], row = position / length, start = row * length;
    for (int32_t axis = x->rank - 2; axis > 0; axis--) {
        index[axis] = row % x->shape[axis];
        row /= x->shape[axis];
    }
    index[0] = row;
    return start;
}

/// `last` is the last axis, and a constant where it is small.
static inline __attribute__((always_inline)) void write_rows(const nonzero_job *job, int64_t part,
                                                             int32_t last) {
    const int64_t length = job->x->shape[last], row_step = job->out->strides[0], step = job->out->strides[1];
    const int64_t end = cpu_part_begin(job->words, job->parts, part + 1);
    int64_t *out = opreg_tensor_data(job->out), at = job->found[part] * row_step;
    int64_t index[OPREG_MAX_RANK] = {0}, start = 0;
    for (int64_t word = cpu_part_begin(job->words, job->parts, part); word < end; word++) {
        for (uint64_t bits = job->bits[word]; bits; bits &= bits - 1, at += row_step) {
            int64_t position = word * WORD + __builtin_ctzll(bits);
            if (last > 0 && position - start >= length)
                start = find_row(job->x, position, index);
            for (int32_t axis = 0; axis < last; axis++)
                out[at + axis * step] = index[axis];
            out[at + last * step] = position - start;
        }
    }
}

static void write_indices(void *argument, int64_t part) {
    const nonzero_job *job = argument;
    if (job->x->rank == 1)
        write_rows(job, part, 0);
    else if (job->x->rank == 2)
        write_rows(job, part, 1);
    else
        write_rows(job, part, job->x->rank - 1);
}

static opreg_status nonzero(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    nonzero_job job = {.x = x, .out = out, .data = opreg_tensor_data(x), .count = opreg_tensor_count(x)};
    job.words = cpu_groups(job.count, WORD);
    job.parts = cpu_parts(ctx, job.count, GRAIN);
    job.bits = opreg_scratch(ctx, job.words + job.parts, sizeof *job.bits);
    if (!job.bits)
        return OPREG_OUT_OF_MEMORY;
    job.found = (int64_t *)job.bits + job.words;
    opreg_dtype dtype = x->dtype;
    if (!opreg_tensor_is_contiguous(x)) {
        opreg_tensor truth =
            opreg_tensor_wrap(opreg_scratch(ctx, job.count, 1), OPREG_BOOL, x->rank, x->shape);
        if (!truth.memory)
            return OPREG_OUT_OF_MEMORY;
        cpu_convert(ctx, &truth, x);
        job.data = truth.memory;
        dtype = OPREG_BOOL;
    }
    // Read as integers, so that a bool which is neither 0 nor 1 sets no bit but its own.
    cpu_find_route(OPREG_BOOL, dtype == OPREG_BOOL ? OPREG_UINT8 : dtype, &job.to_bool);
    cpu_parallel(ctx, job.parts, find_bits, &job);

    int64_t total = 0;
    for (int64_t part = 0; part < job.parts; part++) {
        total += job.found[part];
        job.found[part] = total - job.found[part];
    }
    OPREG_TRY(opreg_allocate_output(ctx, OPREG_INT64, 2, (int64_t[]){total, x->rank}, out));
    if (total > 0)
        cpu_parallel(ctx, job.parts, write_indices, &job);
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(nonzero, OPREG_DECLARED(nonzero), nonzero, .flags = OPREG_STRIDED))
