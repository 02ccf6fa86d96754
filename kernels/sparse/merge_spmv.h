// alpha a x + beta y for CSR, by merge path: the tuned spmv of opencl, cuda and hip. It needs one buffer more
// than a portable kernel has, so it has an entry of its own, which kernels/host/merge.h launches.
// @provides merge_spmv
// @depends merge_path scaled

struct row_sink {
    GLOBAL char *out;
    const GLOBAL char *y;
    int64_t out_step, y_step;
    bool reads_y;
    number alpha, beta;
};

FUNCTION void take_row(row_sink *sink, int64_t row, number product) {
    number sum = scaled(sink->alpha, product);
    if (sink->reads_y)
        sum = plus(sum, scaled(sink->beta, *(const GLOBAL number *)(sink->y + row * sink->y_step)));
    *(GLOBAL number *)(sink->out + row * sink->out_step) = sum;
}

FUNCTION number number_of_bits(int64_t first, int64_t second) {
    union {
        int64_t bits[2];
        number value;
    } scalar = {{first, second}};
    return scalar.value;
}

KERNEL ENTRY_NAME(GLOBAL char *out, const GLOBAL char *values, const GLOBAL char *columns,
                  const GLOBAL char *starts, const GLOBAL char *x, const GLOBAL char *y,
                  GLOBAL merge_piece *pieces, const merge_spmv_values v) {
    SHARED merge_room room;
    const merge_job job = {v.plan,
                           (const GLOBAL number *)(values + v.offsets[MERGE_VALUES]),
                           (const GLOBAL sparse_index *)(columns + v.offsets[MERGE_COLUMNS]),
                           (const GLOBAL sparse_index *)(starts + v.offsets[MERGE_STARTS]),
                           x + v.offsets[MERGE_X],
                           v.x_step,
                           pieces};
    row_sink sink = {out + v.offsets[MERGE_OUT],
                     y + v.offsets[MERGE_Y],
                     v.out_step,
                     v.y_step,
                     v.reads_y != 0,
                     number_of_bits(v.alpha[0], v.alpha[1]),
                     number_of_bits(v.beta[0], v.beta[1])};
    merge_rows(&room, &job, GROUP_ID, &sink);
}
