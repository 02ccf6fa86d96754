// Launches the stages that order, search and select a sparse matrix's indices.
#include "kernels/host/sparse.h"

static opreg_status begin(opreg_context *ctx, int32_t stage, const launch_order *order,
                          const opreg_tensor *to, launch_job *job) {
    const opreg_tensor *buffers[LAUNCH_BUFFERS] = {[KEYS_TO] = to,
                                                   [KEYS_MAJOR] = &order->major,
                                                   [KEYS_MINOR] = &order->minor,
                                                   [KEYS_ORDER] = &order->positions};
    OPREG_TRY(launch_begin_stage(ctx, "sparse_keys", OPREG_INT64, stage, buffers, job));
    job->values.numbers[KEYS_COUNT] = order->major.shape[0];
    return OPREG_OK;
}

static void set_stage(launch_job *job, int32_t stage) {
    job->values.flags = (job->values.flags & ~SPARSE_STAGE) | stage;
}

/// The host does not learn whether the keys were in order. If so, the passes find that and do nothing.
opreg_status launch_sort_keys(opreg_context *ctx, const opreg_tensor *major, const opreg_tensor *minor,
                              int64_t room, launch_order *order) {
    const int64_t count = major->shape[0];
    room = launch_max(room, count + 1);
    opreg_tensor memory;
    OPREG_TRY(launch_indices(ctx, count, count + 1 + room, &memory));
    const opreg_tensor unsorted = launch_slice(memory, count, 1);
    *order = (launch_order){*major, minor ? *minor : *major, launch_slice(memory, 0, count),
                            launch_slice(memory, count + 1, room)};
    if (count == 0)
        return OPREG_OK;
    launch_job job;
    OPREG_TRY(begin(ctx, KEYS_RESET, order, &order->positions, &job));
    launch_bind_buffer(&job, KEYS_UNSORTED, &unsorted);
    OPREG_TRY(launch_index(&job, 1, 1, 1));
    set_stage(&job, KEYS_CHECK);
    OPREG_TRY(launch_index(&job, count, 1, count));

    const opreg_tensor *halves[] = {&order->positions, &order->spare};
    int passes = 0; // They take turns at the halves, and the last one writes the positions.
    while ((int64_t)SPARSE_CHUNK << passes < count)
        passes++;
    set_stage(&job, KEYS_RUNS);
    launch_bind_buffer(&job, KEYS_TO, halves[passes % 2]);
    OPREG_TRY(launch_chunks(&job, count));
    set_stage(&job, KEYS_MERGE);
    for (int64_t width = SPARSE_CHUNK; passes > 0; width *= 2) {
        launch_bind_buffer(&job, KEYS_ORDER, halves[passes-- % 2]);
        launch_bind_buffer(&job, KEYS_TO, halves[passes % 2]);
        job.values.numbers[KEYS_DISTANCE] = width;
        OPREG_TRY(launch_chunks(&job, count));
    }
    return OPREG_OK;
}

opreg_status launch_rank(opreg_context *ctx, const launch_order *order, int64_t shift,
                         const opreg_tensor *to) {
    launch_job job;
    OPREG_TRY(begin(ctx, KEYS_RANK, order, to, &job));
    job.values.numbers[KEYS_DISTANCE] = shift;
    job.values.numbers[KEYS_WANTED] = to->shape[0];
    return launch_chunks(&job, to->shape[0]);
}

opreg_status launch_select(opreg_context *ctx, const launch_order *order, int64_t distance, bool repeats,
                           opreg_tensor *ranks) {
    const int64_t count = order->major.shape[0];
    launch_job job;
    OPREG_TRY(begin(ctx, KEYS_SELECT, order, NULL, &job));
    job.values.numbers[KEYS_DISTANCE] = distance;
    job.values.numbers[KEYS_WANTED] = repeats;
    int64_t found;
    OPREG_TRY(launch_count(&job, KEYS_PLACES, count, &found));
    opreg_tensor room = order->spare;
    if (room.dtype == OPREG_NO_DTYPE)
        OPREG_TRY(launch_indices(ctx, count, found + 1, &room));
    *ranks = launch_slice(room, 0, found);
    launch_bind_buffer(&job, KEYS_TO, ranks);
    return found > 0 ? launch_chunks(&job, count) : OPREG_OK;
}

opreg_status launch_pick(opreg_context *ctx, const opreg_tensor *from, const opreg_tensor *positions,
                         const opreg_tensor *ranks, const opreg_tensor *to) {
    const opreg_tensor *of_indices[LAUNCH_BUFFERS] = {
        [KEYS_TO] = to, [KEYS_MAJOR] = from, [KEYS_ORDER] = positions, [KEYS_PLACES] = ranks};
    const opreg_tensor *of_values[LAUNCH_BUFFERS] = {
        [ENTRIES_TO] = to, [ENTRIES_FROM] = from, [ENTRIES_INDICES] = positions, [ENTRIES_PLACES] = ranks};
    launch_job job;
    OPREG_TRY(opreg_dtype_in(to->dtype, OPREG_DTYPES_INDEX)
                  ? launch_begin_stage(ctx, "sparse_keys", OPREG_INT64, KEYS_PICK, of_indices, &job)
                  : launch_begin_stage(ctx, "sparse_entries", to->dtype, ENTRIES_PICK, of_values, &job));
    return launch_index(&job, to->shape[0], 1, to->shape[0]);
}

opreg_status launch_differences(opreg_context *ctx, const opreg_tensor *a, const opreg_tensor *b,
                                int64_t largest, opreg_tensor *differences) {
    launch_job job;
    OPREG_TRY(launch_indices(ctx, largest, a->shape[0], differences));
    OPREG_TRY(begin(ctx, KEYS_SUBTRACT, &(launch_order){.major = *a, .minor = *b}, differences, &job));
    return launch_index(&job, a->shape[0], 1, a->shape[0]);
}
