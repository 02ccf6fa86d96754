// Feeds a cpu_row. Half types, and inputs that repeat, reach it through buffers, a chunk at a time.
#include "elementwise/rows.h"

#include <opreg/kit/vector.h>

enum { CHUNK = 512, LANES = OPREG_VF32_LANES };

typedef union chunk {
    _Alignas(CPU_CACHE_LINE) float floats[CHUNK];
    uint64_t words[CHUNK];
} chunk;

static bool is_converted(const cpu_row_job *job, int32_t operand) {
    opreg_dtype dtype = job->tensors[operand]->dtype;
    return (dtype == OPREG_FLOAT16 || dtype == OPREG_BFLOAT16) && !job->keeps_bits;
}

OPREG_INLINE opreg_vf32 widened(opreg_vu16 bits, opreg_dtype dtype) {
    return dtype == OPREG_FLOAT16 ? opreg_vf32_from_float16(bits) : opreg_vf32_from_bfloat16(bits);
}

OPREG_INLINE opreg_vu16 narrowed(opreg_vf32 v, opreg_dtype dtype) {
    return dtype == OPREG_FLOAT16 ? opreg_vf32_to_float16(v) : opreg_vf32_to_bfloat16(v);
}

static void widen(chunk *to, const uint16_t *from, int64_t count, opreg_dtype dtype) {
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        opreg_vf32_store(to->floats + i, widened(opreg_vu16_load(from + i), dtype));
    if (i < count)
        opreg_vf32_store(to->floats + i,
                         widened(opreg_vu16_load_part(from + i, count - i, (opreg_vu16){0}), dtype));
}

static void narrow(uint16_t *to, const chunk *from, int64_t count, opreg_dtype dtype, bool stream) {
    int64_t i = 0;
    if (stream && (uintptr_t)to % sizeof(opreg_vu16) == 0)
        for (; i + LANES <= count; i += LANES)
            opreg_vu16_stream(to + i, narrowed(opreg_vf32_load(from->floats + i), dtype));
    for (; i + LANES <= count; i += LANES)
        opreg_vu16_store(to + i, narrowed(opreg_vf32_load(from->floats + i), dtype));
    if (i < count) {
        opreg_vf32 rest = opreg_vf32_load_part(from->floats + i, count - i, (opreg_vf32){0});
        opreg_vu16_store_part(to + i, count - i, narrowed(rest, dtype));
    }
}

/// Fills the chunk with at least `count` copies of an item, as the row wants it.
static void repeat(chunk *to, const char *item, int64_t count, const cpu_row_job *job, int32_t operand) {
    int64_t size = cpu_item_size(job->tensors[operand]);
    if (is_converted(job, operand)) {
        widen(to, (const uint16_t *)item, 1, job->tensors[operand]->dtype);
        item = (const char *)to->floats;
        size = sizeof(float);
    }
    char bytes[sizeof(uint64_t)];
    for (int64_t i = 0; i < (int64_t)sizeof bytes; i++)
        bytes[i] = item[i & (size - 1)];
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    for (int64_t i = 0, words = cpu_groups(count * size, sizeof word); i < words; i++)
        to->words[i] = word;
}

/// `first` has each operand's first item of the row. The inputs that repeat are in `buffers` already.
static void run_chunks(const cpu_tile *tile, char *const *first, chunk *buffers) {
    const cpu_row_job *job = tile->argument;
    // Chunks end where the output's cache lines do, so that a streamed line is written whole.
    int64_t step = tile->operands[0].step,
            end = CHUNK - (int64_t)((uintptr_t)first[0] % CPU_CACHE_LINE) / step;
    for (int64_t done = 0; done < tile->length; done = end, end += CHUNK) {
        int64_t count = cpu_min(end, tile->length) - done;
        const void *x[CPU_MAP_OPERANDS - 1];
        for (int32_t i = 1; i <= job->inputs; i++) {
            const char *from = first[i] + done * tile->operands[i].step;
            bool repeats = tile->operands[i].step == 0, converted = is_converted(job, i);
            if (converted && !repeats)
                widen(&buffers[i], (const uint16_t *)from, count, job->tensors[i]->dtype);
            x[i - 1] = converted || repeats ? (const void *)&buffers[i] : from;
        }
        char *out = first[0] + done * step;
        if (is_converted(job, 0)) {
            job->row(&buffers[0], x, count, false);
            narrow((uint16_t *)out, &buffers[0], count, job->tensors[0]->dtype, tile->stream);
        } else {
            job->row(out, x, count, tile->stream);
        }
    }
}

static void rows_loop(const cpu_tile *tile) {
    const cpu_row_job *job = tile->argument;
    chunk buffers[CPU_MAP_OPERANDS];
    for (int64_t index = 0; index < tile->rows; index++) {
        char *first[CPU_MAP_OPERANDS] = {tile->operands[0].data + index * tile->operands[0].row_step};
        bool direct = !is_converted(job, 0);
        for (int32_t i = 1; i <= job->inputs; i++) {
            const cpu_block *input = &tile->operands[i];
            first[i] = input->data + index * input->row_step;
            if (input->step == 0 && (index == 0 || input->row_step != 0))
                repeat(&buffers[i], first[i], cpu_min(tile->length, CHUNK), job, i);
            direct = direct && input->step != 0 && !is_converted(job, i);
        }
        if (direct)
            job->row(first[0], (const void *[]){first[1], first[2], first[3]}, tile->length, tile->stream);
        else
            run_chunks(tile, first, buffers);
    }
}

void cpu_map_rows(const opreg_context *ctx, int64_t flat, const cpu_row_job *job) {
    const opreg_tensor *const *tensors = job->tensors;
    int64_t bytes = flat * cpu_item_size(tensors[1]) * (job->inputs + 1);
    if (bytes == 0 || bytes >= 2 * CPU_GRAIN_BYTES || bytes * job->cost >= 2 * CPU_GRAIN_BYTES ||
        is_converted(job, 1)) {
        cpu_map(
            ctx,
            &(cpu_mapping){
                rows_loop, job, job->inputs, job->cost, {tensors[0], tensors[1], tensors[2], tensors[3]}});
        return;
    }
    const void *x[CPU_MAP_OPERANDS - 1] = {opreg_tensor_data(tensors[1])};
    for (int32_t i = 1; i < job->inputs; i++)
        x[i] = opreg_tensor_data(tensors[i + 1]);
    job->row(opreg_tensor_data(tensors[0]), x, flat, false);
}

CPU_NO_KERNELS
