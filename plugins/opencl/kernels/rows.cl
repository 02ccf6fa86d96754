// Folds contiguous rows, or the products of two sets of them, a vector at a time. A group takes one part of a
// row. VARIANT is 0 for the sum and 1 for the largest.
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
typedef JOIN(REAL, LANES) vector;
#define load_vector JOIN(vload, LANES)
#define store_vector JOIN(vstore, LANES)

#if VARIANT == 0
#define START 0
#define FOLD(a, b) ((a) + (b))
#else
#define START (-INFINITY)
// NaN exceeds all, and the sum of two zeros is the larger.
#define FOLD(a, b) ((a) == 0 && (b) == 0 ? (a) + (b) : (a) > (b) || isnan(a) ? (a) : (b))
#endif

/// No sum has more terms than this, and they are nested three deep.
enum { CHAIN = 16 };

typedef struct values {
    long rows, length, parts;
    long starts[3];
    long multiplies;
} values;

/// Folds every BLOCKth vector from `next` up to `end`. `y` may be null.
static inline vector fold_vectors(const __global REAL *x, const __global REAL *y, long next, long end) {
    vector high = START;
    while (next < end) {
        vector middle = START;
        for (int j = 0; j < CHAIN && next < end; j++) {
            vector low = START;
            const long stop = min(end, next + CHAIN * BLOCK);
            for (; y && next < stop; next += BLOCK)
                low += load_vector(next, x) * load_vector(next, y);
            for (; next < stop; next += BLOCK) {
                const vector term = load_vector(next, x);
                low = FOLD(low, term);
            }
            middle = FOLD(middle, low);
        }
        high = FOLD(high, middle);
    }
    return high;
}

__kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void
fold_rows(__global REAL *out, const __global REAL *first, const __global REAL *second, const values v) {
    const int item = get_local_id(0);
    const long vectors = v.length / LANES, each = (vectors + v.parts - 1) / v.parts;
    const long jobs = v.rows * v.parts, group = get_group_id(0), groups = get_num_groups(0);
#if BLOCK > 1
    __local REAL pool[BLOCK];
#endif
    for (long job = jobs * group / groups; job < jobs * (group + 1) / groups; job++) {
        const long row = job / v.parts, part = job % v.parts;
        const __global REAL *x = first + v.starts[1] + row * v.length;
        const __global REAL *y = v.multiplies ? second + v.starts[2] + row * v.length : 0;
        REAL lanes[LANES], rest = START;
        store_vector(fold_vectors(x, y, part * each + item, min(vectors, part * each + each)), 0, lanes);
        for (int width = LANES / 2; width > 0; width /= 2)
            for (int lane = 0; lane < width; lane++)
                lanes[lane] = FOLD(lanes[lane], lanes[lane + width]);
        for (long i = vectors * LANES + item; part == 0 && i < v.length; i += BLOCK) {
            const REAL term = y ? x[i] * y[i] : x[i];
            rest = FOLD(rest, term);
        }
        REAL all = FOLD(lanes[0], rest);
#if BLOCK > 1
        for (int left = BLOCK; left > 1; left = (left + 1) / 2) {
            if (item >= (left + 1) / 2 && item < left)
                pool[item] = all;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (item < left / 2)
                all = FOLD(all, pool[item + (left + 1) / 2]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        if (item == 0)
            out[v.starts[0] + job] = all;
    }
}
