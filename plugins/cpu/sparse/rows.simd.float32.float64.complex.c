// Multiplies CSR and ELL rows as they lie. Elements of x are loaded one by one: gathers are no faster.
#include "rows.h"

#include <opreg/kit/vector.h>

/// Four lanes where the vectors are that wide. More would cost more shuffles than they save loads.
enum { GROUP_LANES = OPREG_VECTOR_BYTES / sizeof(number) >= 4 ? 4 : 2, GROUP = GROUP_LANES / PARTS };
typedef number group __attribute__((vector_size(GROUP_LANES * sizeof(number))));

enum {
    /// Rows with fewer entries are summed without a loop.
    SHORT_ROW = 8,
    /// Rows with more entries are summed pairwise, so that the error grows as the log of their length.
    LONG_ROW = 256 * GROUP,
};

/// Keeps the code of short rows in one straight line. A longer row can afford the jump.
#define SELDOM(condition) __builtin_expect(condition, 0)

typedef struct total {
    number part[PARTS];
} total;

/// The elements of x for the GROUP entries from `entry` on; with `swap`, their imaginary parts first.
OPREG_INLINE group gather(const csr *a, bool wide, const number *x, int64_t entry, int swap) {
    group v;
    OPREG_UNROLL
    for (int lane = 0; lane < GROUP_LANES; lane++)
        v[lane] = x[index_at(a->columns, wide, entry + lane / PARTS) * PARTS + (lane % PARTS ^ swap)];
    return v;
}

OPREG_INLINE group values_at(const csr *a, int64_t entry) {
    group v;
    memcpy(&v, a->values + entry * PARTS, sizeof v);
    return v;
}

OPREG_INLINE void prefetch_entries(const csr *a, bool wide, bool far, int64_t entry) {
    if (!far)
        return;
    prefetch(a->values, (entry + AHEAD_ENTRIES) * PARTS * (int64_t)sizeof(number));
    prefetch(a->columns, (entry + AHEAD_ENTRIES) * (wide ? 8 : 4));
}

/// The sum of the even lanes, or of the odd ones.
OPREG_INLINE number alternate_sum(group v, int first) {
    return GROUP_LANES == 4 ? v[first] + v[GROUP_LANES - 2 + first] : v[first];
}

#ifdef CPU_FOR_COMPLEX
typedef number pair __attribute__((vector_size(2 * sizeof(number))));

OPREG_INLINE pair pair_at(const number *from, int64_t place) {
    pair v;
    memcpy(&v, from + 2 * place, sizeof v);
    return v;
}

/// `straight` sums the products of like parts, and `crossed` those of real with imaginary ones.
OPREG_INLINE total sum_entries(const csr *a, bool wide, bool far, const number *x, int64_t entry,
                               int64_t end) {
    pair straight = {0}, crossed = {0};
    if (SELDOM(end - entry >= SHORT_ROW)) {
        group like = {0}, unlike = {0};
        do {
            prefetch_entries(a, wide, far, entry);
            like += values_at(a, entry) * gather(a, wide, x, entry, 0);
            unlike += values_at(a, entry) * gather(a, wide, x, entry, 1);
            entry += GROUP;
        } while (entry + GROUP <= end);
        straight = (pair){alternate_sum(like, 0), alternate_sum(like, 1)};
        crossed = (pair){alternate_sum(unlike, 0), alternate_sum(unlike, 1)};
    } else {
        prefetch_entries(a, wide, far, entry);
    }
    OPREG_UNROLL
    for (int i = 0; i < SHORT_ROW - 1; i++) {
        if (end - entry == i)
            break;
        pair value = pair_at(a->values, entry + i), other = pair_at(x, index_at(a->columns, wide, entry + i));
        straight += value * other;
        crossed += value * (pair){other[1], other[0]};
    }
    pair sum = (pair){straight[0], crossed[0]} + (pair){straight[1], crossed[1]} * (pair){-1, 1};
    return (total){{sum[0], sum[1]}};
}
#else
OPREG_INLINE group products(const csr *a, bool wide, const number *x, int64_t entry) {
    return values_at(a, entry) * gather(a, wide, x, entry, 0);
}

OPREG_INLINE total sum_entries(const csr *a, bool wide, bool far, const number *x, int64_t entry,
                               int64_t end) {
    number sum = 0;
    prefetch_entries(a, wide, far, entry);
    if (end - entry >= GROUP) {
        group even = {0}, odd = {0};
        if (SELDOM(end - entry >= SHORT_ROW)) {
            do {
                prefetch_entries(a, wide, far, entry + 2 * GROUP);
                even += products(a, wide, x, entry);
                odd += products(a, wide, x, entry + GROUP);
                entry += 2 * GROUP;
            } while (end - entry >= 2 * GROUP);
            even += odd;
        }
        OPREG_UNROLL
        for (int i = 0; i < (SHORT_ROW - 1) / GROUP; i++) {
            if (end - entry < GROUP)
                break;
            even += products(a, wide, x, entry);
            entry += GROUP;
        }
        sum = alternate_sum(even, 0) + alternate_sum(even, 1);
    }
    OPREG_UNROLL
    for (int i = 0; i < GROUP - 1; i++) {
        if (end - entry == i)
            break;
        sum += a->values[entry + i] * x[index_at(a->columns, wide, entry + i)];
    }
    return (total){{sum}};
}
#endif

OPREG_INLINE total plus(total sum, total rest) {
    for (int part = 0; part < PARTS; part++)
        sum.part[part] += rest.part[part];
    return sum;
}

static total sum_long_row(const csr *a, const number *x, int64_t entry, int64_t end) {
    if (end - entry <= LONG_ROW)
        return a->wide ? sum_entries(a, true, true, x, entry, end)
                       : sum_entries(a, false, true, x, entry, end);
    int64_t middle = entry + cpu_groups(end - entry, 2 * LONG_ROW) * LONG_ROW;
    return plus(sum_long_row(a, x, entry, middle), sum_long_row(a, x, middle, end));
}

/// `wide`, and `far`, which asks for prefetching, are constants in each use.
OPREG_INLINE void sum_rows(const csr *a, bool wide, bool far, const number *x, int64_t first, int64_t count,
                           number *sums) {
    const csr own = *a; // Stays in registers across the call below.
    int64_t entry = index_at(own.starts, wide, first);
    for (int64_t i = 0; i < count; i++) {
        int64_t end = index_at(own.starts, wide, first + i + 1);
        total sum = SELDOM(end - entry > LONG_ROW) ? sum_long_row(a, x, entry, end)
                                                   : sum_entries(&own, wide, far, x, entry, end);
        for (int part = 0; part < PARTS; part++)
            sums[i * PARTS + part] = sum.part[part];
        entry = end;
    }
}

void CPU_NAME(cpu_csr_rows)(const csr *a, const number *x, int64_t first, int64_t count, number *sums) {
    bool far = !csr_is_cached(a);
    if (a->wide && far)
        sum_rows(a, true, true, x, first, count, sums);
    else if (a->wide)
        sum_rows(a, true, false, x, first, count, sums);
    else if (far)
        sum_rows(a, false, true, x, first, count, sums);
    else
        sum_rows(a, false, false, x, first, count, sums);
}

/// The slots of an ELL row, of which any may be unused. A group that is all used, or all not, takes one test.
OPREG_INLINE total sum_slots(const csr *a, bool wide, const number *x, int64_t slot, int64_t end) {
    group like = {0}, unlike = {0};
    total rest = {{0}};
    for (; slot + GROUP <= end; slot += GROUP) {
        prefetch_entries(a, wide, true, slot);
        int64_t any = 0, all = -1; // Negative where any slot is unused, or all are.
        OPREG_UNROLL
        for (int i = 0; i < GROUP; i++) {
            any |= index_at(a->columns, wide, slot + i);
            all &= index_at(a->columns, wide, slot + i);
        }
        if (any >= 0) {
            like += values_at(a, slot) * gather(a, wide, x, slot, 0);
            if (PARTS == 2)
                unlike += values_at(a, slot) * gather(a, wide, x, slot, 1);
        } else if (all >= 0) {
            for (int64_t i = slot; i < slot + GROUP; i++)
                if (index_at(a->columns, wide, i) >= 0)
                    rest = plus(rest, sum_entries(a, wide, false, x, i, i + 1));
        }
    }
    OPREG_UNROLL
    for (int i = 0; i < GROUP - 1; i++)
        if (slot + i < end && index_at(a->columns, wide, slot + i) >= 0)
            rest = plus(rest, sum_entries(a, wide, false, x, slot + i, slot + i + 1));
    rest.part[0] += alternate_sum(like, 0) + (PARTS == 2 ? -1 : 1) * alternate_sum(like, 1);
    if (PARTS == 2)
        rest.part[PARTS - 1] += alternate_sum(unlike, 0) + alternate_sum(unlike, 1);
    return rest;
}

static total sum_many_slots(const csr *a, const number *x, int64_t slot, int64_t end) {
    if (end - slot <= MOST_STEPS)
        return sum_slots(a, a->wide, x, slot, end);
    const int64_t middle = slot + (end - slot) / 2;
    return plus(sum_many_slots(a, x, slot, middle), sum_many_slots(a, x, middle, end));
}

OPREG_INLINE void add_ell_rows(const csr *a, bool wide, const number *x, int64_t first, int64_t count,
                               number *sums) {
    const csr own = *a;
    for (int64_t i = 0, slot = first * own.slots; i < count; i++, slot += own.slots) {
        const total sum = SELDOM(own.slots > MOST_STEPS) ? sum_many_slots(a, x, slot, slot + own.slots)
                                                         : sum_slots(&own, wide, x, slot, slot + own.slots);
        for (int part = 0; part < PARTS; part++)
            sums[i * PARTS + part] += sum.part[part];
    }
}

void CPU_NAME(cpu_ell_add_rows)(const csr *a, const number *x, int64_t first, int64_t count, number *sums) {
    if (a->wide)
        add_ell_rows(a, true, x, first, count, sums);
    else
        add_ell_rows(a, false, x, first, count, sums);
}

CPU_NO_KERNELS
