// sort, argsort and top_k of every dtype. Threads take whole lines, or share each of a few long ones.
// @replaces sort argsort top_k: bool integer floating
#include "parallel.h"
#include "sorting/line.h"

#include <opreg/kit/iterate.h>

enum {
    /// The fewest elements that pay for waking a thread: to sort them, and to select among them.
    SORT_GRAIN = 2 << 10,
    SELECT_GRAIN = 16 << 10,
    /// The shortest line whose best elements are selected as it is read.
    SELECT_LENGTH = 1024,
    /// A line is shared only if each thread gets this many times as much.
    SHARED_GRAINS = 4,
    /// Threads take whole lines if each gets this many.
    LINES_PER_PART = 4,
    /// The elements that are sampled for each part of a shared line.
    SAMPLES_PER_PART = 256,
};

typedef struct sort_job {
    sort_line line;
    opreg_walk walk; ///< Over the first element of each line: in `x`, the values and the indices.
    int64_t parts;
    bool selects;
    int64_t room; ///< The words of each part, or of a shared line that is sorted whole.
    uint64_t *words, *spare;
    /// For that shared line: each part's last key, and how many words each part has for each. Then those
    /// counts become where the next such word goes.
    uint64_t *splitters;
    int64_t *next;
    int64_t next_step;
} sort_job;

static void find_line(sort_line *line, const opreg_run *run, int64_t position) {
    line->x = run->data[0] + position * run->steps[0];
    line->values = line->values ? run->data[1] + position * run->steps[1] : NULL;
    line->indices = line->indices ? run->data[2] + position * run->steps[2] : NULL;
}

static void run_lines(void *argument, int64_t part) {
    const sort_job *job = argument;
    uint64_t *words = job->words + part * job->room, *spare = job->spare + part * job->room;
    sort_line line = job->line;
    opreg_run run = opreg_walk_range(&job->walk, cpu_part_begin(job->walk.count, job->parts, part),
                                     cpu_part_begin(job->walk.count, job->parts, part + 1));
    while (opreg_walk_next(&job->walk, &run)) {
        for (int64_t i = 0; i < run.length; i++) {
            find_line(&line, &run, i);
            if (job->selects)
                select_range(&line, 0, line.length, words, spare);
            else if (line.wanted <= line.length / SIFT_RATIO)
                sift_line(&line, words, spare);
            else
                order_range(&line, 0, line.length, words, spare);
            write_range(&line, words, 0, line.wanted);
        }
    }
}

static void select_part(void *argument, int64_t part) {
    const sort_job *job = argument;
    select_range(&job->line, cpu_part_begin(job->line.length, job->parts, part),
                 cpu_part_begin(job->line.length, job->parts, part + 1), job->words + part * job->room,
                 job->spare + part * job->room);
}

/// Each thread selects from a range of the line, and their choices are sorted together.
static void share_selection(const opreg_context *ctx, sort_job *job) {
    const int64_t wanted = job->line.wanted;
    cpu_parallel(ctx, job->parts, select_part, job);
    for (int64_t part = 1; part < job->parts; part++)
        memcpy(job->words + part * wanted, job->words + part * job->room,
               (size_t)wanted * sizeof *job->words);
    order_words(&job->line, job->words, job->spare, job->parts * wanted, 0);
    write_range(&job->line, job->words, 0, wanted);
}

/// The first part whose last key is not below `key`.
static inline int64_t part_for(const uint64_t *splitters, int64_t parts, uint64_t key) {
    int64_t part = 0;
    for (; parts > 1; parts -= parts / 2)
        part += splitters[part + parts / 2 - 1] < key ? parts / 2 : 0;
    return part;
}

/// Reads a range's keys into the spare words, and counts those for each part.
static void count_part(void *argument, int64_t part) {
    const sort_job *job = argument;
    const int64_t parts = job->parts, begin = cpu_part_begin(job->line.length, parts, part),
                  end = cpu_part_begin(job->line.length, parts, part + 1);
    int64_t *restrict counts = memset(job->next + part * job->next_step, 0, (size_t)parts * sizeof *counts);
    read_keys(&job->line, begin, end - begin, job->spare + begin);
    for (int64_t i = begin; i < end; i++)
        counts[part_for(job->splitters, parts, job->spare[i])]++;
}

static void deal_part(void *argument, int64_t part) {
    const sort_job *job = argument;
    const sort_line line = job->line;
    const int64_t parts = job->parts, end = cpu_part_begin(line.length, parts, part + 1);
    int64_t *restrict next = job->next + part * job->next_step;
    for (int64_t i = cpu_part_begin(line.length, parts, part); i < end; i++)
        job->words[next[part_for(job->splitters, parts, job->spare[i])]++] =
            word_of(&line, job->spare[i], 0, i);
}

static void finish_part(void *argument, int64_t part) {
    const sort_job *job = argument;
    const int64_t *ends = job->next + (job->parts - 1) * job->next_step,
                  begin = part > 0 ? ends[part - 1] : 0;
    if (begin >= job->line.wanted)
        return;
    order_words(&job->line, job->words + begin, job->spare + begin, ends[part] - begin, 0);
    write_range(&job->line, job->words, begin, cpu_min(ends[part], job->line.wanted));
}

/// A sample sort: each thread gets the keys between two splitters, and sorts them.
static void share_sort(const opreg_context *ctx, sort_job *job) {
    const sort_line *line = &job->line;
    const int64_t parts = job->parts, samples = parts * SAMPLES_PER_PART, gap = line->length / samples;
    for (int64_t i = 0; i < samples; i++) {
        const int64_t index = i * gap + i * i % gap; // Uneven steps, for lines that have a period.
        job->words[i] = word_of(line, key_at(line, index), 0, index);
    }
    order_words(line, job->words, job->spare, samples, 0);
    for (int64_t part = 0; part < parts; part++)
        job->splitters[part] =
            key_at(line, (int64_t)(job->words[(part + 1) * SAMPLES_PER_PART - 1] & line->index_mask));
    cpu_parallel(ctx, parts, count_part, job);
    for (int64_t to = 0, begin = 0; to < parts; to++) {
        for (int64_t *next = job->next + to; next < job->next + parts * job->next_step;
             next += job->next_step) {
            const int64_t count = *next;
            *next = begin;
            begin += count;
        }
    }
    cpu_parallel(ctx, parts, deal_part, job);
    cpu_parallel(ctx, parts, finish_part, job);
}

static opreg_status share_lines(opreg_context *ctx, sort_job *job) {
    job->next_step = job->parts + CPU_CACHE_LINE / (int64_t)sizeof *job->next;
    job->splitters = opreg_scratch(ctx, job->parts, sizeof *job->splitters);
    job->next = opreg_scratch(ctx, job->parts * job->next_step, sizeof *job->next);
    if (!job->splitters || !job->next)
        return OPREG_OUT_OF_MEMORY;
    for (opreg_run run = opreg_walk_range(&job->walk, 0, job->walk.count);
         opreg_walk_next(&job->walk, &run);) {
        for (int64_t i = 0; i < run.length; i++) {
            find_line(&job->line, &run, i);
            (job->selects ? share_selection : share_sort)(ctx, job);
        }
    }
    return OPREG_OK;
}

enum { VALUES = 1, INDICES = 2 };

static void describe(sort_job *job, const opreg_tensor *x, int32_t axis, bool descending, int gives,
                     const opreg_tensor *values, const opreg_tensor *indices) {
    opreg_tensor starts[3] = {*x, *values, *indices};
    const int32_t back = x->rank - 1 - axis;
    const int64_t length = x->rank > 0 ? x->shape[axis] : 1;
    job->line = (sort_line){.values = gives & VALUES ? opreg_tensor_data(values) : NULL,
                            .indices = gives & INDICES ? opreg_tensor_data(indices) : NULL,
                            .size = cpu_item_size(x),
                            .length = length,
                            .wanted = 1,
                            .order = opreg_order_of(x->dtype, descending),
                            .index_mask = UINT64_MAX >> __builtin_clzll((uint64_t)length)};
    if (x->rank > 0) {
        job->line.step = opreg_walk_step(x, back);
        job->line.values_step = opreg_walk_step(&starts[1], back);
        job->line.indices_step = opreg_walk_step(&starts[2], back);
        job->line.wanted = starts[1].shape[axis];
    }
    starts[0].shape[axis] = starts[1].shape[axis] = starts[2].shape[axis] = 1;
    opreg_walk_init(&job->walk, 3, (const opreg_tensor *[]){&starts[0], &starts[1], &starts[2]});
}

/// Each output that it `gives` gets as many of a line's first elements as it has room for. One that it does
/// not give is the other again.
static opreg_status arrange(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool descending,
                            int gives, const opreg_tensor *values, const opreg_tensor *indices) {
    if (opreg_tensor_count(values) == 0)
        return OPREG_OK;
    sort_job job;
    describe(&job, x, axis, descending, gives, values, indices);
    const int64_t lines = job.walk.count, length = job.line.length;
    job.selects = length >= SELECT_LENGTH && job.line.wanted < length / 5;
    job.room = job.selects ? selection_room(&job.line) : length;
    const int64_t grain = job.selects ? SELECT_GRAIN : SORT_GRAIN;
    const int64_t sharers =
        cpu_parts(ctx, length, cpu_max(SHARED_GRAINS * grain, job.selects ? job.room : 0));
    job.parts = cpu_parts(ctx, lines * length, grain);
    const bool shares = sharers > lines || (sharers == job.parts && lines % job.parts != 0 &&
                                            lines < LINES_PER_PART * job.parts);
    job.parts = shares ? sharers : cpu_min(job.parts, lines);
    job.room += CPU_CACHE_LINE / (int64_t)sizeof *job.words; // So that no two parts write to one line.
    const int64_t words = shares && !job.selects ? length : job.parts * job.room;
    job.words = opreg_scratch(ctx, words, 2 * sizeof *job.words);
    if (!job.words)
        return OPREG_OUT_OF_MEMORY;
    job.spare = job.words + words;
    if (shares)
        return share_lines(ctx, &job);
    cpu_parallel(ctx, job.parts, run_lines, &job);
    return OPREG_OK;
}

static opreg_status sort(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool descending,
                         opreg_tensor *out) {
    return arrange(ctx, x, axis, descending, VALUES, out, out);
}

static opreg_status argsort(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool descending,
                            opreg_tensor *out) {
    return arrange(ctx, x, axis, descending, INDICES, out, out);
}

static opreg_status top_k(opreg_context *ctx, const opreg_tensor *x, int64_t k, int32_t axis, bool largest,
                          opreg_tensor *values, opreg_tensor *indices) {
    (void)k; // It is the outputs' length.
    return arrange(ctx, x, axis, largest, VALUES | INDICES, values, indices);
}

CPU_KERNELS(CPU_KERNEL(sort, OPREG_DECLARED(sort), sort, .flags = OPREG_STRIDED),
            CPU_KERNEL(argsort, OPREG_DECLARED(argsort), argsort, .flags = OPREG_STRIDED),
            CPU_KERNEL(top_k, OPREG_DECLARED(top_k), top_k, .flags = OPREG_STRIDED))
