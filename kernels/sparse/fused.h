// What the fused kernels of scaled_product_sum_norm share: an element of alpha y + beta a x, and the way from
// each work-item's squares to the norm, in a fixed order.
// @provides fused
// @depends fused_values fused_squares group scalar_at scaled plus

FUNCTION total combine(total a, total b, int way) {
    (void)way;
    return join_totals(a, b);
}

typedef struct fused_vector {
    const GLOBAL char *y;
    number alpha, beta;
} fused_vector;

FUNCTION fused_vector fused_vector_of(place at, const launch_values *v) {
    const fused_vector made = {at.in[FUSED_Y], scalar_at(v, FUSED_ALPHA), scalar_at(v, FUSED_BETA)};
    return made;
}

/// `y_offset` is the row's, in bytes.
FUNCTION number fused_element(fused_vector vector, int64_t y_offset, number product) {
    return plus(scaled(vector.alpha, *(const GLOBAL number *)(vector.y + y_offset)),
                scaled(vector.beta, product));
}

/// The whole group calls this last. It stores the group's total, or else the result.
FUNCTION void finish_norm(LOCAL total *pool, place at, const launch_values *v, int64_t group, squares mine) {
    for (int64_t part = LOCAL_ID; v->flags & FUSED_READS_TOTALS && part < v->parts; part += BLOCK)
        add_total(&mine, (&AT(total, at, FUSED_VALUES))[part]);
    const total all = combine_group(pool, join_totals(mine.all, mine.latest), 0);
    if (LOCAL_ID == 0 && v->flags & FUSED_WRITES_TOTALS)
        (&AT(total, at, FUSED_OUT))[group] = all;
    else if (LOCAL_ID == 0)
        AT(real, at, FUSED_OUT) = value_of_total(all, v->flags & FUSED_ROOT);
}
