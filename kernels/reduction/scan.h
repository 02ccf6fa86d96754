// One stage of running sums. An item takes a chunk of one line, and gives either its sum, or its running sums
// after those of the chunks before. The inner axis is the line, and `parts` is its length.
// @kernel cumulative_sum launch_cumulative_sum bool numeric
// @provides scan
// @depends index axes addition terms

FUNCTION void index_item(place at, const launch_values *v, int64_t i, int64_t j) {
    const int axis = v->outer_axes;
    const int64_t chunk = v->flags & BY_ROWS ? j : i, begin = chunk * SCAN_CHUNK;
    const int64_t count = lesser(v->parts - begin, SCAN_CHUNK);
    const int64_t in_step = v->axes[axis].steps[SCAN_IN], out_step = v->axes[axis].steps[SCAN_OUT];
    const int64_t sum_step = v->axes[axis].steps[SCAN_SUMS];
    const int stage = v->flags & (READS_TOTALS | WRITES_TOTALS);
    at = locate(at, v, 0, axis, v->flags & BY_ROWS ? i : j);
    at.in[SCAN_IN] += begin * in_step;
    at.in[SCAN_OUT] += begin * out_step;
    total before = zero(), sum = zero();
    if (chunk > 0 && !(stage & WRITES_TOTALS))
        before = *(GLOBAL total *)(at.in[SCAN_SUMS] + (chunk - 1) * sum_step);
    for (int64_t k = 0; k < count; k++, at.in[SCAN_IN] += in_step, at.in[SCAN_OUT] += out_step) {
        sum = add_totals(sum, stage & READS_TOTALS ? AT(total, at, SCAN_IN) : term_at(at));
        if (stage == READS_TOTALS)
            AT(total, at, SCAN_IN) = add_totals(before, sum);
        else if (stage == 0)
            store_total(at, add_totals(before, sum));
    }
    if (stage & WRITES_TOTALS)
        *(GLOBAL total *)(at.in[SCAN_SUMS] + chunk * sum_step) = sum;
}
