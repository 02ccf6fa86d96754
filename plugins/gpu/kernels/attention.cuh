// attention that stores no more scores than a tile has, after Dao et al., "FlashAttention".
//
// A group takes a strip of queries, and meets the keys a tile at a time. A team of work-items has a quad of
// the queries. Each member keeps, in registers, their scores for a quad of keys and their results in a quad
// of columns of each panel. A result is at all times the weighted mean of the values so far, so it cannot
// overflow.
#pragma once

#include "platform.cuh"

typedef pack<float, QUAD> quad;
/// The padding spreads the rows over the banks.
typedef quad attention_tile[ATTENTION_TILE][ATTENTION_TEAM + 1];

/// A group's shared memory.
struct attention_room {
    attention_tile near, far; ///< Queries and keys, and then weights and values.
    /// The arguments, with the matrices of this head. Read from here, they do not wait in scalar registers,
    /// of which AMD's processors have too few.
    attention_arguments job;
};

/// The softmax of one query, over the keys so far.
struct running_softmax {
    float largest, total;
};

DEVICE int team_id() {
    return threadIdx.x / ATTENTION_TEAM;
}

DEVICE int team_rank() {
    return threadIdx.x % ATTENTION_TEAM;
}

DEVICE int strip_height() {
    return blockDim.x / ATTENTION_TEAM * QUAD;
}

DEVICE int lesser(int a, int b) {
    return a < b ? a : b;
}

template <class T>
DEVICE T *element_of(const attention_arguments &a, int operand, int row, int column) {
    return (T *)a.operands[operand].data + (index64)row * a.operands[operand].row +
           (index64)column * a.operands[operand].column;
}

/// A part of a matrix: where it starts, how many rows a tile needs of it, and the whole matrix's sizes.
struct window {
    int top, left, height, rows, columns;
};

/// Elements beyond the matrix are zeros.
template <class T>
DEVICE void fetch_tile(attention_tile &to, const attention_arguments &a, int operand, window w) {
    const int column = w.left + team_rank() * QUAD;
#pragma unroll 2
    for (int row = team_id(); row < w.height; row += blockDim.x / ATTENTION_TEAM) {
        const T *from = element_of<T>(a, operand, w.top + row, column);
        const int count = w.top + row < w.rows ? w.columns - column : 0;
        pack<T, QUAD> held;
        if (a.has_quads && count >= QUAD) {
            held = *(const pack<T, QUAD> *)from;
        } else {
#pragma unroll
            for (int i = 0; i < QUAD; i++)
                held.at[i] = i < count ? from[(index64)i * a.operands[operand].column] : T();
        }
        to[row][team_rank()] = {{widen(held.at[0]), widen(held.at[1]), widen(held.at[2]), widen(held.at[3])}};
    }
}

/// Adds `count` features to the dot products of the team's queries with the member's keys, which are a team
/// apart.
DEVICE void add_scores(const attention_room &room, int count, float (&scores)[QUAD][QUAD]) {
#pragma unroll 1
    for (int step = 0; step * QUAD < count; step++) {
        quad queries[QUAD];
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            queries[i] = room.near[team_id() * QUAD + i][step];
#pragma unroll
        for (int j = 0; j < QUAD; j++) {
            const quad key = room.far[team_rank() + j * ATTENTION_TEAM][step];
#pragma unroll
            for (int i = 0; i < QUAD * QUAD; i++)
                scores[i % QUAD][j] =
                    fma(queries[i % QUAD].at[i / QUAD], key.at[i / QUAD], scores[i % QUAD][j]);
        }
    }
}

/// results = results * kept + the weights of `count` keys times their values.
DEVICE void add_values(const attention_room &room, int count, const float (&kept)[QUAD],
                       float (&results)[QUAD][QUAD]) {
    float sums[QUAD][QUAD] = {};
#pragma unroll 1
    for (int step = 0; step * QUAD < count; step++) {
        quad weights[QUAD];
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            weights[i] = room.near[team_id() * QUAD + i][step];
#pragma unroll
        for (int j = 0; j < QUAD; j++) {
            const quad value = room.far[step * QUAD + j][team_rank()];
#pragma unroll
            for (int i = 0; i < QUAD * QUAD; i++)
                sums[i / QUAD][i % QUAD] =
                    fma(weights[i / QUAD].at[j], value.at[i % QUAD], sums[i / QUAD][i % QUAD]);
        }
    }
#pragma unroll
    for (int i = 0; i < QUAD * QUAD; i++)
        results[i / QUAD][i % QUAD] =
            fma(results[i / QUAD][i % QUAD], kept[i / QUAD], sums[i / QUAD][i % QUAD]);
}

/// The score of a hidden key is -inf, whatever the key holds.
template <class T>
DEVICE float masked_score(const attention_arguments &a, int query, int key, float dot) {
    if (query >= a.queries || key >= a.keys || (a.causal && key > query))
        return fold_largest::start();
    if (a.mask_kind == BOOL_MASK && *element_of<char>(a, ATTENTION_MASK, query, key) == 0)
        return fold_largest::start();
    return fma(dot, a.scale,
               a.mask_kind == ADDED_MASK  ? widen(*element_of<T>(a, ATTENTION_MASK, query, key))
               : a.mask_kind == WIDE_MASK ? *element_of<float>(a, ATTENTION_MASK, query, key)
                                          : 0.0f);
}

/// Passes over NaN, which reaches the result by way of the total.
struct fold_fmax {
    DEVICE float join(float a, float b) {
        return fmax(a, b);
    }
};

/// Turns a query's scores into weights, and gives the share that its earlier keys keep. The whole warp calls
/// it.
DEVICE float weigh(running_softmax &softmax, float (&scores)[QUAD]) {
    const float mine = fmax(fmax(scores[0], scores[1]), fmax(scores[2], scores[3]));
    const float largest = fmax(softmax.largest, fold_lanes<fold_fmax>(mine, ATTENTION_TEAM));
    const float shift = largest == fold_largest::start() ? 0 : largest;
    const float earlier = softmax.total * exp(softmax.largest - shift);
#pragma unroll
    for (int j = 0; j < QUAD; j++)
        scores[j] = exp(scores[j] - shift);
    softmax = {largest, earlier + fold_lanes<fold_sum>((scores[0] + scores[1]) + (scores[2] + scores[3]),
                                                       ATTENTION_TEAM)};
    const float share = softmax.total == 0 ? 0 : 1 / softmax.total;
#pragma unroll
    for (int j = 0; j < QUAD; j++)
        scores[j] *= share;
    return earlier * share;
}

/// Leaves in `room.near` the weights that the queries from `top` on give to the keys from `first` on.
template <class T>
DEVICE void weigh_tile(attention_room &room, int top, int first, running_softmax (&softmaxes)[QUAD],
                       float (&kept)[QUAD]) {
    const attention_arguments &a = room.job;
    const int own = team_id() * QUAD;
    float scores[QUAD][QUAD] = {};
#pragma unroll 1
    for (int left = 0; left < a.depth; left += ATTENTION_TILE) {
        fetch_tile<T>(room.near, a, ATTENTION_QUERY, {top, left, strip_height(), a.queries, a.depth});
        fetch_tile<T>(room.far, a, ATTENTION_KEY, {first, left, ATTENTION_TILE, a.keys, a.depth});
        __syncthreads();
        add_scores(room, top + own < a.queries ? lesser(a.depth - left, ATTENTION_TILE) : 0, scores);
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < QUAD; i++) {
#pragma unroll
        for (int j = 0; j < QUAD; j++)
            scores[i][j] =
                masked_score<T>(a, top + own + i, first + team_rank() + j * ATTENTION_TEAM, scores[i][j]);
        kept[i] = weigh(softmaxes[i], scores[i]);
#pragma unroll
        for (int j = 0; j < QUAD; j++)
            ((float *)room.near[own + i])[team_rank() + j * ATTENTION_TEAM] = scores[i][j];
    }
}

template <class T>
DEVICE void attend_strip(attention_room &room, int top) {
    const attention_arguments &a = room.job;
    const int query = top + team_id() * QUAD,
              visible = a.causal ? lesser(a.keys, top + strip_height()) : a.keys;
    float results[ATTENTION_PANELS][QUAD][QUAD] = {};
    running_softmax softmaxes[QUAD];
#pragma unroll
    for (int i = 0; i < QUAD; i++)
        softmaxes[i] = {fold_largest::start(), 0};
#pragma unroll 1
    for (int first = 0; first < visible; first += ATTENTION_TILE) {
        float kept[QUAD];
        weigh_tile<T>(room, top, first, softmaxes, kept);
#pragma unroll
        for (int panel = 0; panel < ATTENTION_PANELS; panel++) {
            if (panel * ATTENTION_TILE >= a.width)
                continue;
            fetch_tile<T>(room.far, a, ATTENTION_VALUE,
                          {first, panel * ATTENTION_TILE, ATTENTION_TILE, a.keys, a.width});
            __syncthreads();
            add_values(room, query < a.queries ? lesser(visible - first, ATTENTION_TILE) : 0, kept,
                       results[panel]);
            __syncthreads();
        }
    }
#pragma unroll
    for (int i = 0; i < QUAD; i++) {
#pragma unroll
        for (int j = 0; j < ATTENTION_PANELS * QUAD; j++) {
            const int column = j / QUAD * ATTENTION_TILE + team_rank() * QUAD + j % QUAD;
            if (query + i < a.queries && column < a.width)
                put(*element_of<T>(a, ATTENTION_OUT, query + i, column),
                    softmaxes[i].total == 0 ? 0.0f : results[j / QUAD][i][j % QUAD]);
        }
    }
}

/// It copies field by field, since hipcc copies a whole struct by way of the stack.
DEVICE void choose_matrix(attention_arguments &job, const attention_arguments &a, int matrix) {
    job = {{}, a.queries, a.keys,      a.depth,  a.width,     1,
           1,  a.strips,  a.mask_kind, a.causal, a.has_quads, a.scale};
#pragma unroll
    for (int i = 0; i < ATTENTION_OPERANDS; i++) {
        const attention_operand &x = a.operands[i];
        job.operands[i] = {x.data + matrix % a.heads * x.head + matrix / a.heads * x.batch, 0, 0, x.row,
                           x.column};
    }
}

template <class T>
DEVICE void attend(const attention_arguments &a) {
    __shared__ attention_room room;
#pragma unroll 1
    for (int job = blockIdx.x; job < a.matrices * a.strips; job += gridDim.x) {
        __syncthreads(); // The last strip has been written.
        if (threadIdx.x == 0)
            choose_matrix(room.job, a, job % a.matrices);
        __syncthreads();
        // With `causal` the last strips take longest, so they go first.
        attend_strip<T>(room, (a.strips - 1 - job / a.matrices) * strip_height());
    }
}

/// Two groups on a processor hide each other's barriers.
#define DEFINE_ATTENTION(T)                                                                                  \
    KERNEL(ATTENTION_BLOCK, 2) attention_##T(const attention_arguments a) {                                  \
        attend<T>(a);                                                                                        \
    }

DEFINE_ATTENTION(float16)
DEFINE_ATTENTION(bfloat16)
DEFINE_ATTENTION(float32)
