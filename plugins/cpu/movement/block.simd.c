// Copies blocks of items between any strides, transposing in registers where it can.
#include "movement/block.h"

#include <opreg/kit/vector.h>

enum {
    /// Below this many items, a row costs more to start than to copy.
    SHORT_ROW = 8,
    /// Short rows are copied a column at a time, in groups that stay in the first-level cache.
    ROWS_TOGETHER = 128,
    /// Up to this size, a loop of vectors beats the call of memcpy.
    INLINE_BYTES = OPREG_VECTOR_BYTES < 32 ? 1024 : 8192,
    /// From this size, aligning the stores saves more than it costs.
    ALIGNED_BYTES = 8 * OPREG_VECTOR_BYTES,
};

OPREG_INLINE opreg_vf32 load_bytes(const char *from) {
    opreg_vf32 v;
    memcpy(&v, from, sizeof v);
    return v;
}

/// Copies from `width` to twice `width` bytes.
OPREG_INLINE void copy_ends(char *to, const char *from, int64_t bytes, size_t width) {
    memcpy(to, from, width);
    memcpy(to + bytes - width, from + bytes - width, width);
}

OPREG_INLINE void copy_vectors(char *to, const char *from, int count) {
    OPREG_UNROLL
    for (int i = 0; i < count; i++) {
        opreg_vf32 v = load_bytes(from + i * sizeof v);
        memcpy(to + i * sizeof v, &v, sizeof v);
    }
}

OPREG_INLINE void copy_cached(char *to, const char *from, int64_t bytes) {
    const int64_t width = OPREG_VECTOR_BYTES;
    if (bytes >= width && bytes <= INLINE_BYTES) {
        if (bytes >= ALIGNED_BYTES) {
            int64_t head = width - (int64_t)((uintptr_t)to % width);
            copy_vectors(to, from, 1);
            for (to += head, from += head, bytes -= head; bytes > 4 * width; bytes -= 4 * width) {
                copy_vectors(to, from, 4);
                to += 4 * width;
                from += 4 * width;
            }
        }
        for (; bytes > width; bytes -= width, to += width, from += width)
            copy_vectors(to, from, 1);
        // The end overlaps what came before. A store that crosses a cache line takes twice as long.
        if (bytes <= width / 2)
            memcpy(to + bytes - width / 2, from + bytes - width / 2, OPREG_VECTOR_BYTES / 2);
        else
            copy_vectors(to + bytes - width, from + bytes - width, 1);
    } else if (bytes > 32 || bytes < 4) {
        memcpy(to, from, (size_t)bytes);
    } else if (bytes >= 16) {
        copy_ends(to, from, bytes, 16);
    } else if (bytes >= 8) {
        copy_ends(to, from, bytes, 8);
    } else {
        copy_ends(to, from, bytes, 4);
    }
}

/// Out of line, so that a short copy saves no registers.
__attribute__((noinline)) static void copy_streamed(char *to, const char *from, int64_t bytes) {
    int64_t at = (int64_t)(-(uintptr_t)to % CPU_CACHE_LINE);
    int64_t end = at + (bytes - at) / CPU_CACHE_LINE * CPU_CACHE_LINE;
    if (at > 0)
        memcpy(to, from, (size_t)at);
    for (; at < end; at += OPREG_VECTOR_BYTES)
        opreg_vf32_stream((float *)(void *)(to + at), load_bytes(from + at));
    if (end < bytes)
        memcpy(to + end, from + end, (size_t)(bytes - end));
}

void cpu_copy_bytes(char *to, const char *from, int64_t bytes, bool stream) {
    if (stream && bytes >= CPU_CACHE_LINE)
        copy_streamed(to, from, bytes);
    else
        copy_cached(to, from, bytes);
}

static cpu_block moved(cpu_block block, int64_t rows, int64_t items) {
    block.data += rows * block.row_step + items * block.step;
    return block;
}

static cpu_block turned(cpu_block block) {
    return (cpu_block){block.data, block.step, block.row_step};
}

OPREG_INLINE void copy_sized(cpu_block to, cpu_block from, int64_t rows, int64_t length, size_t size) {
    for (int64_t row = 0; row < rows; row++) {
        char *target = to.data + row * to.row_step;
        const char *source = from.data + row * from.row_step;
        if (from.step == 0 && to.step == (int64_t)size) {
            char item[16];
            memcpy(item, source, size);
            for (int64_t i = 0; i < length; i++)
                memcpy(target + i * size, item, size);
            continue;
        }
#pragma GCC unroll 4
        for (int64_t i = 0; i < length; i++)
            memcpy(target + i * to.step, source + i * from.step, size);
    }
}

static void copy_items(cpu_block to, cpu_block from, int64_t rows, int64_t length, int64_t size) {
    if (size == 1)
        copy_sized(to, from, rows, length, 1);
    else if (size == 2)
        copy_sized(to, from, rows, length, 2);
    else if (size == 4)
        copy_sized(to, from, rows, length, 4);
    else if (size == 8)
        copy_sized(to, from, rows, length, 8);
    else
        copy_sized(to, from, rows, length, 16);
}

static void copy_one_by_one(cpu_block to, cpu_block from, int64_t rows, int64_t length, int64_t size) {
    if (length >= SHORT_ROW || length >= rows) {
        copy_items(to, from, rows, length, size);
        return;
    }
    for (int64_t row = 0; row < rows; row += ROWS_TOGETHER)
        copy_items(turned(moved(to, row, 0)), turned(moved(from, row, 0)), length,
                   cpu_min(ROWS_TOGETHER, rows - row), size);
}

/// The rows of `to` and the columns of `from` are contiguous.
OPREG_INLINE void transpose_square(cpu_block to, cpu_block from, int size) {
    union {
        opreg_vf32 of4[OPREG_VF32_LANES];
        opreg_vf64 of8[OPREG_VF32_LANES];
    } square;
    OPREG_UNROLL
    for (int i = 0; i < OPREG_VECTOR_BYTES / size; i++)
        square.of4[i] = load_bytes(from.data + i * from.step);
    if (size == 4)
        opreg_vf32_transpose(square.of4);
    else
        opreg_vf64_transpose(square.of8);
    OPREG_UNROLL
    for (int i = 0; i < OPREG_VECTOR_BYTES / size; i++) {
        opreg_vf32 row = square.of4[i];
        memcpy(to.data + i * to.row_step, &row, sizeof row);
    }
}

/// The last square of each direction overlaps the one before, so no edge is left.
OPREG_INLINE void transpose(cpu_block to, cpu_block from, int64_t rows, int64_t length, int size) {
    const int64_t side = OPREG_VECTOR_BYTES / size;
    for (int64_t item = 0; item < length; item += side) {
        for (int64_t row = 0; row < rows; row += side) {
            int64_t top = cpu_min(row, rows - side), left = cpu_min(item, length - side);
            transpose_square(moved(to, top, left), moved(from, top, left), size);
        }
    }
}

void cpu_copy_block(const cpu_block *to, const cpu_block *from, int64_t rows, int64_t length, int64_t size) {
    cpu_block target = *to, source = *from;
    if (target.step != size && target.row_step == size) {
        int64_t columns = length;
        target = turned(target);
        source = turned(source);
        length = rows;
        rows = columns;
    }
    bool crossed =
        target.step == size && source.row_step == size && cpu_min(rows, length) * size >= OPREG_VECTOR_BYTES;
    if (target.step == size && source.step == size && length * size >= 4) {
        for (int64_t row = 0; row < rows; row++)
            copy_cached(target.data + row * target.row_step, source.data + row * source.row_step,
                        length * size);
    } else if (crossed && size == 4) {
        transpose(target, source, rows, length, 4);
    } else if (crossed && size == 8) {
        transpose(target, source, rows, length, 8);
    } else {
        copy_one_by_one(target, source, rows, length, size);
    }
}

CPU_NO_KERNELS
