// The collectives on dense tensors give what their definitions say.
#include "ranks.h"

enum { WIDTH = 5, MOST = 4 * 4 * WIDTH };

static double complex sent[2 * MOST], got[2 * MOST];

/// What rank `of` has at place `i`. Integers are large, so that they wrap and have either top bit.
static opreg_scalar item(opreg_dtype dtype, int of, int64_t i) {
    const int64_t small = (of * 3 + i * 5) % 7 - 3;
    double complex cell = 0;
    opreg_element_set(dtype, &cell, 0,
                      opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER)
                          ? opreg_scalar_int((int64_t)((uint64_t)(of * 64 + i + 1) * 0x9e3779b97f4a7c15))
                          : opreg_scalar_complex((double)small, (double)((of + i) % 3)));
    return opreg_element_get(dtype, &cell, 0);
}

/// This rank's items, in rows of WIDTH. Odd ranks have them transposed and with gaps.
static opreg_tensor own_items(opreg_dtype dtype, int64_t rows) {
    opreg_tensor x = *SHAPED(sent, dtype, rows, WIDTH);
    if (rank % 2) {
        x.strides[0] = 2;
        x.strides[1] = 2 * rows;
    }
    for (int64_t i = 0; i < rows * WIDTH; i++)
        opreg_tensor_set(&x, i, item(dtype, rank, i));
    return x;
}

/// The last rank's runs backwards.
static opreg_tensor room_for(opreg_dtype dtype, int64_t rows) {
    opreg_tensor out = *SHAPED(memset(got, 0x55, sizeof got), dtype, rows, WIDTH);
    if (is_last() && rows > 0) {
        out.offset = (rows * WIDTH - 1) * opreg_dtype_size(dtype);
        out.strides[0] = -WIDTH;
        out.strides[1] = -1;
    }
    return out;
}

static void expect_item(const opreg_tensor *out, int64_t i, opreg_scalar wanted) {
    double complex cell = 0;
    opreg_element_set(out->dtype, &cell, 0, wanted);
    const opreg_scalar found = opreg_tensor_get(out, i), held = opreg_element_get(out->dtype, &cell, 0);
    expect(found.integer == held.integer && found.real == held.real && found.imag == held.imag);
}

static opreg_scalar folded(opreg_dtype dtype, const char *op, int64_t i) {
    const bool adds = strcmp(op, "sum") == 0;
    opreg_scalar result = item(dtype, 0, i);
    for (int of = 1; of < size; of++) {
        const opreg_scalar next = item(dtype, of, i);
        const uint64_t a = (uint64_t)result.integer, b = (uint64_t)next.integer;
        const double complex x = result.real + I * result.imag, y = next.real + I * next.imag,
                             z = adds ? x + y : x * y;
        if (op[0] == 'm')
            result = (next.real > result.real) == (strcmp(op, "max") == 0) ? next : result;
        else if (opreg_scalar_is_integer(next))
            result = opreg_scalar_int((int64_t)(adds ? a + b : a * b));
        else
            result = opreg_scalar_complex(creal(z), cimag(z));
    }
    return result;
}

static void reductions_of_every_dtype(void) {
    static const char *const ops[] = {"sum", "prod", "max", "min"};
    for (opreg_dtype dtype = OPREG_INT8; dtype <= OPREG_COMPLEX128; dtype++) {
        for (int op = 0; op < (dtype < OPREG_COMPLEX64 ? 4 : 2); op++) {
            const opreg_tensor x = own_items(dtype, 2 * size);
            opreg_tensor out = room_for(dtype, 2 * size);
            expect_ok(opreg_ops_all_reduce(ctx, &x, ops[op], &out));
            for (int64_t i = 0; i < 2 * size * WIDTH; i++)
                expect_item(&out, i, folded(dtype, ops[op], i));
            out = room_for(dtype, 2);
            expect_ok(opreg_ops_reduce_scatter(ctx, &x, ops[op], &out));
            for (int64_t i = 0; i < 2 * WIDTH; i++)
                expect_item(&out, i, folded(dtype, ops[op], rank * 2 * WIDTH + i));
        }
    }
}

static void a_nan_wins_and_zeros_have_an_order(void) {
    for (opreg_dtype dtype = OPREG_FLOAT16; dtype <= OPREG_FLOAT64; dtype++) {
        for (int is_max = 0; is_max < 2; is_max++) {
            const double own[] = {rank == 0 ? NAN : INFINITY, is_last() ? -NAN : -INFINITY,
                                  rank == 1 ? -0.0 : 0.0, rank == 0 ? -INFINITY : INFINITY};
            opreg_tensor *x = SHAPED(sent, dtype, 4);
            for (int i = 0; i < 4; i++)
                opreg_tensor_set(x, i, opreg_scalar_real(own[i]));
            expect_ok(opreg_ops_all_reduce(ctx, x, is_max ? "max" : "min", x));
            expect(isnan(opreg_tensor_get(x, 0).real) && isnan(opreg_tensor_get(x, 1).real));
            expect(opreg_tensor_get(x, 2).real == 0 && (signbit(opreg_tensor_get(x, 2).real) == 0) == is_max);
            expect(opreg_tensor_get(x, 3).real == (is_max ? INFINITY : -INFINITY));
        }
    }
}

/// In either half type, 1 is lost when it is added to the large number, and 2 is not.
static void halves_add_in_float32(void) {
    for (opreg_dtype dtype = OPREG_FLOAT16; dtype <= OPREG_BFLOAT16; dtype++) {
        const double large = dtype == OPREG_FLOAT16 ? 2048 : 256;
        opreg_tensor *x = SHAPED(sent, dtype, 3);
        for (int i = 0; i < 3; i++)
            opreg_tensor_set(x, i, opreg_scalar_real(rank == i ? large : rank < 3));
        expect_ok(opreg_ops_all_reduce(ctx, x, "sum", x));
        for (int i = 0; i < 3; i++)
            expect(opreg_tensor_get(x, i).real == large + 2);
    }
}

static void sums_that_round_have_the_same_bits_everywhere(void) {
    double results[2][2][MOST], first[2][MOST];
    for (int run = 0; run < 2; run++) {
        for (int i = 0; i < 2 * MOST; i++)
            results[run][i / MOST][i % MOST] = pow(-7.3, rank * 3 % 4) / (i % MOST + 3);
        opreg_tensor *x = SHAPED(results[run][0], OPREG_FLOAT64, MOST);
        expect_ok(opreg_ops_all_reduce(ctx, x, "sum", x));
        expect_ok(ctx->communicator->sum(ctx, OPREG_OK, results[run][1], MOST));
    }
    memcpy(first, results[0], sizeof first);
    MPI_Bcast(first, 2 * MOST, MPI_DOUBLE, 0, comm);
    for (int i = 0; i < MOST; i++) {
        expect(fabs(first[0][i] - first[1][i]) < 1e-12);
        for (int way = 0; way < 2; way++)
            expect(first[way][i] == results[0][way][i] && first[way][i] == results[1][way][i]);
    }
}

static void movements_of_every_dtype(void) {
    for (opreg_dtype dtype = OPREG_BOOL; dtype < OPREG_DTYPE_END; dtype++) {
        const int root = dtype % size;
        const opreg_tensor x = own_items(dtype, size);
        const int64_t count = size * WIDTH;
        opreg_tensor out = room_for(dtype, size);
        expect_ok(opreg_ops_broadcast(ctx, &x, root, &out));
        for (int64_t i = 0; i < count; i++)
            expect_item(&out, i, item(dtype, root, i));
        expect_ok(opreg_ops_all_to_all(ctx, &x, &out));
        for (int64_t i = 0; i < count; i++)
            expect_item(&out, i, item(dtype, (int)(i / WIDTH), rank * WIDTH + i % WIDTH));
        out = room_for(dtype, size * size);
        expect_ok(opreg_ops_all_gather(ctx, &x, false, &out));
        for (int64_t i = 0; i < size * count; i++)
            expect_item(&out, i, item(dtype, (int)(i / count), i % count));
    }
}

/// Rank r has r rows, so the first is empty.
static void gathering_uneven_blocks(void) {
    const opreg_tensor x = own_items(OPREG_INT32, rank);
    opreg_tensor out = {0};
    expect_ok(opreg_ops_all_gather(ctx, &x, true, &out));
    expect_ok(opreg_tensor_unmanage(ctx, &out));
    expect(out.rank == 2 && out.shape[0] == size * (size - 1) / 2 && out.shape[1] == WIDTH);
    for (int64_t of = 0, place = 0; of < size; of++)
        for (int64_t i = 0; i < of * WIDTH; i++)
            expect_item(&out, place++, item(OPREG_INT32, (int)of, i));
    opreg_tensor_release(&out);
}

/// In a ring, rank r sends r rows forward and then one back. With one or two ranks, both go to the same rank.
static void exchanging_with_neighbours(void) {
    const int before = (rank + size - 1) % size, after = (rank + 1) % size;
    const opreg_int64_list ranks = {(int64_t[]){after, before, before, after}, 4},
                           sends = {(int64_t[]){rank, 0, 1, 0}, 4};
    // The k-th mention of a rank is paired with its k-th mention of this one.
    const opreg_int64_list receives = {size > 2 ? (int64_t[]){0, before, 0, 1} : (int64_t[]){before, 0, 1, 0},
                                       4};
    const opreg_tensor x = own_items(OPREG_FLOAT32, rank + 1);
    opreg_tensor out = room_for(OPREG_FLOAT32, before + 1);
    expect_ok(opreg_ops_neighbour_exchange(ctx, &x, ranks, sends, receives, &out));
    for (int64_t i = 0; i < before * WIDTH; i++)
        expect_item(&out, i, item(OPREG_FLOAT32, before, i));
    for (int64_t i = 0; i < WIDTH; i++)
        expect_item(&out, before * WIDTH + i, item(OPREG_FLOAT32, after, after * WIDTH + i));
}

static void empty_tensors_take_part(void) {
    opreg_tensor *none = SHAPED(NULL, OPREG_FLOAT16, 0, 3);
    const opreg_int64_list nobody = {NULL, 0};
    expect_ok(opreg_ops_all_reduce(ctx, none, "max", none));
    expect_ok(opreg_ops_reduce_scatter(ctx, none, "sum", none));
    expect_ok(opreg_ops_broadcast(ctx, none, size - 1, none));
    expect_ok(opreg_ops_all_gather(ctx, none, true, none));
    expect_ok(opreg_ops_all_to_all(ctx, none, none));
    expect_ok(opreg_ops_neighbour_exchange(ctx, none, nobody, nobody, nobody, none));
}

const rank_case collective_cases[] = {
    CASE(reductions_of_every_dtype, 1),
    CASE(a_nan_wins_and_zeros_have_an_order, 2),
    CASE(halves_add_in_float32, 3),
    CASE(sums_that_round_have_the_same_bits_everywhere, 1),
    CASE(movements_of_every_dtype, 1),
    CASE(gathering_uneven_blocks, 1),
    CASE(exchanging_with_neighbours, 1),
    CASE(empty_tensors_take_part, 1),
    {0},
};
