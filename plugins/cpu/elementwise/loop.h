// Makes an elementwise kernel from a function of vectors, where inputs and output have the file's dtype.
#ifndef CPU_ELEMENTWISE_LOOP_H
#define CPU_ELEMENTWISE_LOOP_H

#include "elementwise/map.h"
#include "vec.h"

/// Whether map_dense is worth the time that it takes to compile.
#if defined(CPU_FOR_FLOAT32) || defined(CPU_FOR_FLOAT64)
enum { MAP_HAS_DENSE = true };
#else
enum { MAP_HAS_DENSE = false };
#endif

/// Computes a vector of results from one vector of each input. A complex item takes two lanes.
typedef vec map_lanes(const vec *x);

/// The inputs of one row. One that repeats is read again and again from `copies`.
typedef struct map_row {
    const element *at[CPU_MAP_OPERANDS - 1];
    int64_t moves[CPU_MAP_OPERANDS - 1]; ///< 1, or 0 where it repeats.
} map_row;

/// Computes the next `count` elements, which are at most LANES.
OPREG_INLINE vec map_next(map_row *row, int inputs, map_lanes *lanes, int64_t count, bool whole) {
    vec x[CPU_MAP_OPERANDS - 1];
    OPREG_UNROLL
    for (int i = 0; i < inputs; i++) {
        x[i] = whole ? vec_read(row->at[i]) : vec_read_part(row->at[i], count, vec_broadcast(0));
        row->at[i] += count * row->moves[i];
    }
    return lanes(x);
}

/// For two inputs, neither of which repeats: one index serves all three. Returns how many elements are done.
OPREG_INLINE int64_t map_dense(element *out, int64_t count, const element *x1, const element *x2,
                               map_lanes *lanes) {
    enum { VECTORS = 4 };
    const int64_t whole = count - count % (VECTORS * LANES);
    for (int64_t done = 0; done < whole; done += VECTORS * LANES) {
        vec results[VECTORS];
        OPREG_UNROLL
        for (int i = 0; i < VECTORS; i++)
            results[i] = lanes((vec[]){vec_read(x1 + done + i * LANES), vec_read(x2 + done + i * LANES)});
        OPREG_UNROLL
        for (int i = 0; i < VECTORS; i++)
            vec_write(out + done + i * LANES, results[i]);
    }
    return whole;
}

OPREG_INLINE void map_one_row(element *out, int64_t count, map_row row, int inputs, map_lanes *lanes,
                              bool stream) {
    // Aligning the stores of a shorter row would cost more than it saves.
    const int64_t aligned_from = 16 * LANES, width = LANES * sizeof(element);
    const element *end = out + count;
    int64_t head = (int64_t)(-(uintptr_t)out % width / sizeof(element));
    if (head > 0 && head % ITEM_PARTS == 0 && count >= aligned_from) {
        vec_write_part(out, head, map_next(&row, inputs, lanes, head, false));
        out += head;
    }
    if (stream && (uintptr_t)out % width == 0)
        for (; end - out >= LANES; out += LANES)
            vec_stream(out, map_next(&row, inputs, lanes, LANES, true));
    if (MAP_HAS_DENSE && inputs == 2 && row.moves[0] && row.moves[1]) {
        int64_t done = map_dense(out, end - out, row.at[0], row.at[1], lanes);
        out += done;
        row.at[0] += done;
        row.at[1] += done;
    }
    if (inputs == 2 && row.moves[0] && !row.moves[1]) { // The commonest broadcast stays in a register.
        const vec same = vec_read(row.at[1]);
        for (; end - out >= 2 * LANES; out += 2 * LANES, row.at[0] += 2 * LANES) {
            vec first = lanes((vec[]){vec_read(row.at[0]), same});
            vec second = lanes((vec[]){vec_read(row.at[0] + LANES), same});
            vec_write(out, first);
            vec_write(out + LANES, second);
        }
    }
    for (; end - out >= 2 * LANES; out += 2 * LANES) {
        vec first = map_next(&row, inputs, lanes, LANES, true);
        vec second = map_next(&row, inputs, lanes, LANES, true);
        vec_write(out, first);
        vec_write(out + LANES, second);
    }
    if (end - out >= LANES) {
        vec_write(out, map_next(&row, inputs, lanes, LANES, true));
        out += LANES;
    }
    if (out < end)
        vec_write_part(out, end - out, map_next(&row, inputs, lanes, end - out, false));
}

/// The body of a cpu_loop.
OPREG_INLINE void map_loop(const cpu_tile *tile, int inputs, map_lanes *lanes) {
    _Alignas(CPU_CACHE_LINE) element copies[CPU_MAP_OPERANDS - 1][LANES];
    const cpu_block *operands = tile->operands;
    for (int64_t index = 0; index < tile->rows; index++) {
        map_row row;
        OPREG_UNROLL
        for (int i = 0; i < inputs; i++) {
            const element *first = (const element *)(operands[i + 1].data + index * operands[i + 1].row_step);
            row.moves[i] = operands[i + 1].step != 0;
            row.at[i] = row.moves[i] ? first : copies[i];
            if (!row.moves[i])
                for (int lane = 0; lane < LANES; lane++)
                    copies[i][lane] = first[lane % ITEM_PARTS];
        }
        map_one_row((element *)(operands[0].data + index * operands[0].row_step), tile->length * ITEM_PARTS,
                    row, inputs, lanes, tile->stream);
    }
}

/// Out of line, so that map_kernel needs no stack frame. `x2` is NULL for one input.
__attribute__((noinline, unused)) static opreg_status map_many(opreg_context *ctx, const opreg_tensor *x1,
                                                               const opreg_tensor *x2, opreg_tensor *out,
                                                               cpu_loop *loop, int32_t cost) {
    int32_t inputs = x2 ? 2 : 1;
    int64_t bytes = ctx->flat * ITEM_BYTES * (inputs + 1);
    if (bytes == 0 || bytes >= 2 * CPU_GRAIN_BYTES || bytes * cost >= 2 * CPU_GRAIN_BYTES) {
        cpu_map(ctx, &(cpu_mapping){loop, NULL, inputs, cost, {out, x1, x2}});
        return OPREG_OK;
    }
    cpu_tile tile;
    tile.rows = 1;
    tile.length = ctx->flat;
    tile.stream = false;
    tile.operands[0] = (cpu_block){opreg_tensor_data(out), 0, ITEM_BYTES};
    tile.operands[1] = (cpu_block){opreg_tensor_data(x1), 0, ITEM_BYTES};
    tile.operands[2] = (cpu_block){opreg_tensor_data(x2 ? x2 : x1), 0, ITEM_BYTES};
    loop(&tile);
    return OPREG_OK;
}

OPREG_INLINE vec map_read_item(const opreg_tensor *x) {
    const element *item = opreg_tensor_data(x);
    return (vec){to_number(item[0]), ITEM_PARTS == 2 ? to_number(item[ITEM_PARTS - 1]) : 0};
}

/// The body of a kernel of one input (`x2` is NULL) or two. `loop` is map_loop of the same `lanes`, and
/// `cost` is cpu_mapping's.
OPREG_INLINE opreg_status map_kernel(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                     opreg_tensor *out, int inputs, map_lanes *lanes, cpu_loop *loop,
                                     int32_t cost) {
    if (__builtin_expect(ctx->flat != 1, 0))
        return map_many(ctx, x1, x2, out, loop, cost);
    const vec x[2] = {map_read_item(x1), map_read_item(inputs == 2 ? x2 : x1)};
    vec result = lanes(x);
    element *item = opreg_tensor_data(out);
    for (int part = 0; part < ITEM_PARTS; part++)
        item[part] = to_element(result[part]);
    return OPREG_OK;
}

#endif
