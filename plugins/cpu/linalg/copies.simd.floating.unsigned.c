// Packs blocks of an operand and stores blocks of the result, converting the half types.
#include "block.h"
#include "lanes.h"

static void load_rows(const element *from, int64_t from_down, int64_t rows, int64_t columns, number *to,
                      int64_t to_down) {
    for (int64_t i = 0; i < rows; i++, from += from_down, to += to_down) {
        int64_t j = 0;
        for (; j + LANES <= columns; j += LANES) {
            prefetch(from + j, PACK_ROWS * from_down * (int64_t)sizeof *from);
            vec_store(to + j, vec_read(from + j));
        }
        if (j < columns)
            vec_store_part(to + j, columns - j, vec_read_part(from + j, columns - j, (vec){0}));
    }
}

#ifndef CPU_FOR_INTEGER
/// Copies up to LANES x LANES elements whose columns are adjacent.
OPREG_INLINE void load_square(const element *from, int64_t across, int64_t rows, int64_t columns, number *to,
                              int64_t to_down) {
    vec square[LANES];
    OPREG_UNROLL
    for (int j = 0; j < LANES; j++) {
        const element *column = from + cpu_min(j, columns - 1) * across;
        prefetch(column, LANES * across * (int64_t)sizeof *from);
        square[j] = rows == LANES ? vec_read(column) : vec_read_part(column, rows, (vec){0});
    }
    vec_transpose(square);
    OPREG_UNROLL
    for (int i = 0; i < LANES; i++)
        if (i < rows)
            vec_store(to + i * to_down, square[i]);
}

/// Writes whole vectors, for which the rows of packed operands have room.
static void load_columns(const element *from, int64_t across, int64_t rows, int64_t columns, number *to,
                         int64_t to_down) {
    for (int64_t j = 0; j < columns; j += LANES, from += LANES * across, to += LANES) {
        int64_t i = 0, width = cpu_min(columns - j, LANES);
        for (; width == LANES && i + LANES <= rows; i += LANES)
            load_square(from + i, across, LANES, LANES, to + i * to_down, to_down);
        for (; i < rows; i += LANES)
            load_square(from + i, across, cpu_min(rows - i, LANES), width, to + i * to_down, to_down);
    }
}
#endif

static void load(const matrix *from, int64_t rows, int64_t columns, const matrix *to) {
    const element *source = (const element *)from->data;
    number *target = (number *)to->data;
    const int64_t down = from->down, across = from->across, to_down = to->down;
    if (across == 1) {
        load_rows(source, down, rows, columns, target, to_down);
        return;
    }
#ifndef CPU_FOR_INTEGER
    if (down == 1 && rows > 1) {
        load_columns(source, across, rows, columns, target, to_down);
        return;
    }
#endif
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            target[i * to_down + j] = to_number(source[i * down + j * across]);
}

static void store(const matrix *from, int64_t rows, int64_t columns, const matrix *to) {
    const int64_t across = to->across;
    for (int64_t i = 0; i < rows; i++) {
        const number *source = (const number *)from->data + i * from->down;
        element *target = (element *)to->data + i * to->down;
        int64_t j = 0;
        if (across == 1) {
#ifdef CPU_FOR_BFLOAT16
            for (; j + 4 * LANES <= columns; j += 4 * LANES) {
                vec four[4];
                OPREG_UNROLL
                for (int part = 0; part < 4; part++)
                    four[part] = vec_load(source + j + part * LANES);
                opreg_vf32_store_bfloat16(target + j, four);
            }
#endif
            for (; j + LANES <= columns; j += LANES)
                vec_write(target + j, vec_load(source + j));
            if (j < columns)
                vec_write_part(target + j, columns - j, vec_load_part(source + j, columns - j, (vec){0}));
            continue;
        }
        for (; j < columns; j++)
            target[j * across] = to_element(source[j]);
    }
}

block_kernel CPU_NAME(cpu_block_dots), CPU_NAME(cpu_block_sweep);

#ifdef CPU_FOR_INTEGER
const block_copies CPU_NAME(cpu_block_copies) = {load, store, CPU_NAME(cpu_block_dots), NULL};
#else
const block_copies CPU_NAME(cpu_block_copies) = {load, store, CPU_NAME(cpu_block_dots),
                                                 CPU_NAME(cpu_block_sweep)};
#endif

CPU_NO_KERNELS
