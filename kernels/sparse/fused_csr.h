// The norm of alpha y + beta a x for CSR, in one pass along a merge path. VARIANT is the bytes of an index.
// @kernel scaled_product_sum_norm launch_fused_csr float32 float64 complex
// @format csr
// @variants 4 8
// @provides fused_csr
// @depends fused merge_path

struct row_sink {
    fused_vector vector;
    int64_t y_step;
    squares sum;
};

FUNCTION void take_row(row_sink *sink, int64_t row, number product) {
    add_square(&sink->sum, fused_element(sink->vector, row * sink->y_step, product));
}

ENTRY {
    SHARED merge_room room;
    SHARED total pool[BLOCK];
    const launch_values *v = VALUES;
    const place at = ORIGIN;
    const bool is_second = v->flags & FUSED_READS_TOTALS;
    const int stage = is_second                        ? MERGE_JOIN_ROWS
                      : v->flags & FUSED_WRITES_TOTALS ? MERGE_CUT_ROWS
                                                       : MERGE_WHOLE_ROWS;
    // The pieces of rows come after the totals.
    GLOBAL char *totals = is_second ? at.in[FUSED_VALUES] : at.in[FUSED_OUT];
    const merge_job job = {{v->count, v->numbers[FUSED_SIZE], v->parts, v->numbers[FUSED_SHARE], stage},
                           &AT(number, at, FUSED_VALUES),
                           &AT(sparse_index, at, FUSED_INDICES),
                           &AT(sparse_index, at, FUSED_STARTS),
                           at.in[FUSED_X],
                           v->numbers[FUSED_X_STEP],
                           (GLOBAL merge_piece *)(totals + v->parts * FUSED_TOTAL_BYTES)};
    row_sink sink = {fused_vector_of(at, v), v->numbers[FUSED_Y_STEP], no_squares()};
    merge_rows(&room, &job, GROUP_ID, &sink);
    finish_norm(pool, at, v, GROUP_ID, sink.sum);
}
