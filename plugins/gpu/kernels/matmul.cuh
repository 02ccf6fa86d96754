// C = A B in square tiles. Slices of A and B go through two buffers of shared memory, so the next is fetched
// while one is multiplied. A work-item keeps quads of 4 by 4 elements of C, 64 apart, in registers.
#pragma once

#include "platform.cuh"

enum { QUAD_SPACING = 64, ITEMS_ACROSS = QUAD_SPACING / QUAD };

template <class T>
struct tiling {
    static constexpr int SIDE = MATMUL_SIDE(sizeof(T)), PACK = MATMUL_PACK(sizeof(T)),
                         OWN = SIDE / ITEMS_ACROSS;
    /// The padding spreads a transposing store over the banks.
    typedef wide<T> slice[MATMUL_DEPTH][SIDE + QUAD];
};

/// A work-item's one pack of each slice of A or of B. It lies along the matrix's faster stride.
template <class T>
struct fetcher {
    static constexpr int SIDE = tiling<T>::SIDE, PACK = tiling<T>::PACK;
    const T *next;
    int outer_left;
    pack<T, PACK> held;

    DEVICE int outer_of(const matmul_matrix &m) {
        return m.inner_is_faster ? threadIdx.x / (MATMUL_DEPTH / PACK) : threadIdx.x % (SIDE / PACK) * PACK;
    }

    DEVICE int inner_of(const matmul_matrix &m) {
        return m.inner_is_faster ? threadIdx.x % (MATMUL_DEPTH / PACK) * PACK : threadIdx.x / (SIDE / PACK);
    }

    __device__ __forceinline__ fetcher(const matmul_matrix &m, int batch, int first, int size)
        : next((const T *)m.data + batch * m.batch + (first + outer_of(m)) * m.outer + inner_of(m) * m.inner),
          outer_left(size - first - outer_of(m)) {}

    /// Elements beyond the matrix are zeros.
    __device__ __forceinline__ void fetch(const matmul_matrix &m, int k_left) {
        const int inner_left = k_left - inner_of(m);
        const int count =
            m.inner_is_faster ? (outer_left > 0 ? inner_left : 0) : (inner_left > 0 ? outer_left : 0);
        if (m.has_packs && count >= PACK) {
            held = *(const pack<T, PACK> *)next;
        } else {
#pragma unroll
            for (int i = 0; i < PACK; i++)
                held.at[i] = i < count ? next[i * (m.inner_is_faster ? m.inner : m.outer)] : T();
        }
        next += MATMUL_DEPTH * m.inner;
    }

    __device__ __forceinline__ void share(const matmul_matrix &m, typename tiling<T>::slice &to) const {
        pack<wide<T>, PACK> values;
#pragma unroll
        for (int i = 0; i < PACK; i++) {
            values.at[i] = widen(held.at[i]);
            if (m.inner_is_faster)
                to[inner_of(m) + i][outer_of(m)] = values.at[i];
        }
        if (!m.inner_is_faster)
            *(pack<wide<T>, PACK> *)&to[inner_of(m)][outer_of(m)] = values;
    }
};

/// Where the `own`th of a work-item's rows or columns is in the tile.
DEVICE int spread(int item, int own) {
    return own / QUAD * QUAD_SPACING + item * QUAD + own % QUAD;
}

template <class T, int OWN>
DEVICE void read_own(const wide<T> *line, int item, wide<T> (&values)[OWN]) {
    constexpr int PACK = tiling<T>::PACK;
#pragma unroll
    for (int own = 0; own < OWN; own += PACK) {
        const pack<wide<T>, PACK> some = *(const pack<wide<T>, PACK> *)&line[spread(item, own)];
#pragma unroll
        for (int i = 0; i < PACK; i++)
            values[own + i] = some.at[i];
    }
}

template <class T, int OWN>
DEVICE void write_row(T *row, const matmul_matrix &c, int item, int columns_left,
                      const wide<T> (&sums)[OWN]) {
    constexpr int PACK = tiling<T>::PACK;
#pragma unroll
    for (int own = 0; own < OWN; own += PACK) {
        const int column = spread(item, own);
        const bool at_once = c.has_packs && c.inner_is_faster && column + PACK <= columns_left;
        pack<T, PACK> some;
#pragma unroll
        for (int i = 0; i < PACK; i++) {
            put(some.at[i], sums[own + i]);
            if (!at_once && column + i < columns_left)
                row[(column + i) * c.inner] = some.at[i];
        }
        if (at_once)
            *(pack<T, PACK> *)&row[column] = some;
    }
}

struct corner {
    int batch, top, left;
};

template <int SIDE>
DEVICE corner corner_of(const matmul_arguments &p, int tile) {
    return {tile / p.across / p.down, tile / p.across % p.down * SIDE, tile % p.across * SIDE};
}

template <class T>
DEVICE void multiply_tiles(const matmul_arguments &p) {
    constexpr int SIDE = tiling<T>::SIDE, OWN = tiling<T>::OWN;
    __shared__ __attribute__((aligned(PACK_BYTES))) typename tiling<T>::slice of_a[2], of_b[2];
    const int y = threadIdx.x / ITEMS_ACROSS, x = threadIdx.x % ITEMS_ACROSS;
    __shared__ int current;
    for (int tile = blockIdx.x; tile < p.tiles; tile += gridDim.x) {
        const corner start = corner_of<SIDE>(p, tile);
        fetcher<T> a(p.a, start.batch, start.top, p.m), b(p.b, start.batch, start.left, p.n);
        wide<T> sums[OWN][OWN] = {};
        a.fetch(p.a, p.k);
        b.fetch(p.b, p.k);
        __syncthreads(); // The last tile's slices have been read.
        if (threadIdx.x == 0)
            current = tile;
        for (int k_left = p.k, turn = 0; k_left > 0; turn ^= 1) {
            a.share(p.a, of_a[turn]);
            b.share(p.b, of_b[turn]);
            __syncthreads();
            k_left -= MATMUL_DEPTH;
            a.fetch(p.a, k_left);
            b.fetch(p.b, k_left);
#ifdef __HIP__ // Unrolled further, all the reads come first, and spill on RDNA.
#pragma unroll 2
#else
#pragma unroll
#endif
            for (int depth = 0; depth < MATMUL_DEPTH; depth++) {
                wide<T> column[OWN], row[OWN];
                read_own<T>(of_a[turn][depth], y, column);
                read_own<T>(of_b[turn][depth], x, row);
#pragma unroll
                for (int i = 0; i < OWN; i++)
#pragma unroll
                    for (int j = 0; j < OWN; j++)
                        sums[i][j] = fma(column[i], row[j], sums[i][j]);
            }
        }
        // Finding the place again is cheaper than keeping it in registers.
        const corner end = corner_of<SIDE>(p, *(volatile int *)&current);
#pragma unroll
        for (int i = 0; i < OWN; i++)
            if (end.top + spread(y, i) < p.m)
                write_row((T *)p.c.data + end.batch * p.c.batch + (end.top + spread(y, i)) * p.c.outer +
                              end.left * p.c.inner,
                          p.c, x, p.n - end.left, sums[i]);
    }
}

/// Two groups on a processor hide each other's barriers.
#define DEFINE_MATMUL(T)                                                                                     \
    KERNEL(MATMUL_BLOCK, 2) matmul_##T(const matmul_arguments p) {                                           \
        multiply_tiles<T>(p);                                                                                \
    }

FOR_FLOATING(DEFINE_MATMUL)
