// The norm of alpha y + beta a x for a banded matrix, in one pass.
//
// A group takes a strip of rows at a time, and each work-item every BLOCKth of those. Their elements stay in
// the item's own memory until they are squared.
// @kernel scaled_product_sum_norm launch_fused_banded float32 float64 complex
// @format banded
// @provides fused_banded
// @depends fused scaling times

enum {
    ITEM_ROWS = FUSED_STRIP(BLOCK),
    STRIP_ROWS = ITEM_ROWS * BLOCK,
    ITEM_LANES = BLOCK == 1 ? LANES : 1,
    STENCIL_BANDS = 9,
    /// No plain sum has more bands.
    MOST_BANDS = 4 * STENCIL_BANDS,
};

typedef struct band_strip {
    const GLOBAL number *values;
    const GLOBAL char *offsets, *x;
    bool has_int32;
    int64_t x_step, rows, columns;
    int64_t first; ///< The strip's first row.
} band_strip;

FUNCTION int64_t offset_of(const band_strip *s, int64_t band) {
    return s->has_int32 ? ((const GLOBAL int32_t *)s->offsets)[band]
                        : ((const GLOBAL int64_t *)s->offsets)[band];
}

/// Whether these bands have an element in every row of the strip, and x is contiguous.
FUNCTION bool is_inside(const band_strip *s, int64_t band, int count) {
    bool inside = s->first + STRIP_ROWS <= s->rows && s->x_step == sizeof(number);
    for (int j = 0; j < count; j++) {
        const int64_t column = s->first + offset_of(s, band + j);
        inside &= column >= 0 && column + STRIP_ROWS <= s->columns;
    }
    return inside;
}

/// `count` is a constant, so a row's loads are all in flight at once, and its sum stays in a register.
FUNCTION void add_inner_bands(const band_strip *s, int64_t band, int count, number *sums) {
    const GLOBAL number *values[STENCIL_BANDS], *x[STENCIL_BANDS];
    UNROLLED
    for (int j = 0; j < count; j++) {
        values[j] = j > 0 ? values[j - 1] + s->rows : s->values + band * s->rows + s->first + LOCAL_ID;
        x[j] = (const GLOBAL number *)s->x + (s->first + LOCAL_ID + offset_of(s, band + j));
    }
    INDEPENDENT
    for (int i = 0; i < ITEM_ROWS; i++) {
        number sum = sums[i];
        UNROLLED
        for (int j = 0; j < count; j++)
            sum = plus(sum, times(values[j][i * BLOCK], x[j][i * BLOCK]));
        sums[i] = sum;
    }
}

FUNCTION void add_edge_band(const band_strip *s, int64_t band, number *sums) {
    const int64_t offset = offset_of(s, band);
    for (int i = 0; i < ITEM_ROWS; i++) {
        const int64_t row = s->first + LOCAL_ID + i * BLOCK, column = row + offset;
        if (row >= s->rows || column >= s->columns)
            break;
        if (column >= 0)
            sums[i] = plus(sums[i], times(s->values[band * s->rows + row],
                                          *(const GLOBAL number *)(s->x + column * s->x_step)));
    }
}

FUNCTION void sum_bands(const band_strip *s, int64_t band, int64_t end, number *sums) {
    for (int i = 0; i < ITEM_ROWS; i++)
        sums[i] = zero();
    for (; band + STENCIL_BANDS <= end && is_inside(s, band, STENCIL_BANDS); band += STENCIL_BANDS)
        add_inner_bands(s, band, STENCIL_BANDS, sums);
    for (; band < end; band++) {
        if (is_inside(s, band, 1))
            add_inner_bands(s, band, 1, sums);
        else
            add_edge_band(s, band, sums);
    }
}

FUNCTION void multiply_strip(const band_strip *s, int64_t bands, number *products) {
    if (bands <= MOST_BANDS) {
        sum_bands(s, 0, bands, products);
        return;
    }
    number sums[ITEM_ROWS], excesses[ITEM_ROWS];
    for (int i = 0; i < ITEM_ROWS; i++)
        sums[i] = excesses[i] = zero();
    for (int64_t band = 0; band < bands; band += MOST_BANDS) {
        sum_bands(s, band, lesser(band + MOST_BANDS, bands), products);
        for (int i = 0; i < ITEM_ROWS; i++)
            sums[i] = add_compensated(sums[i], products[i], &excesses[i]);
    }
    for (int i = 0; i < ITEM_ROWS; i++)
        products[i] = sums[i];
}

/// Tries the plain sum first, which compilers make vectors of.
FUNCTION void add_squares(squares *sum, const number *elements) {
    real lanes[ITEM_LANES] = {0}, plain = 0;
    for (int i = 0; i < ITEM_ROWS; i += ITEM_LANES) {
        UNROLLED
        for (int lane = 0; lane < ITEM_LANES; lane++)
            lanes[lane] += squared_size(elements[i + lane]);
    }
    UNROLLED
    for (int lane = 0; lane < ITEM_LANES; lane++)
        plain += lanes[lane];
    if (is_medium(plain)) {
        add_total(sum, total_of(0, plain, 0));
        return;
    }
    for (int i = 0; i < ITEM_ROWS; i++)
        add_square(sum, elements[i]);
}

FUNCTION void add_strip(squares *sum, const band_strip *s, fused_vector vector, const launch_values *v) {
    const int64_t first = s->first + LOCAL_ID, y_step = v->numbers[FUSED_Y_STEP];
    number elements[ITEM_ROWS];
    multiply_strip(s, v->numbers[FUSED_SIZE], elements);
    if (s->first + STRIP_ROWS <= s->rows && y_step == sizeof(number)) {
        INDEPENDENT
        for (int i = 0; i < ITEM_ROWS; i++)
            elements[i] = fused_element(vector, (first + i * BLOCK) * (int64_t)sizeof(number), elements[i]);
    } else {
        for (int i = 0; i < ITEM_ROWS && first + i * BLOCK < s->rows; i++)
            elements[i] = fused_element(vector, (first + i * BLOCK) * y_step, elements[i]);
    }
    add_squares(sum, elements);
}

ENTRY {
    SHARED total pool[BLOCK];
    const launch_values *v = VALUES;
    const place at = ORIGIN;
    band_strip s = {&AT(number, at, FUSED_VALUES),
                    at.in[FUSED_INDICES],
                    at.in[FUSED_X],
                    (v->flags & FUSED_INT32) != 0,
                    v->numbers[FUSED_X_STEP],
                    v->count,
                    v->length,
                    0};
    const int64_t strips = v->flags & FUSED_READS_TOTALS ? 0 : (s.rows + STRIP_ROWS - 1) / STRIP_ROWS;
    squares sum = no_squares();
    for (span mine = share_of(strips, GROUP_ID, GROUP_COUNT); mine.begin < mine.end; mine.begin++) {
        s.first = mine.begin * STRIP_ROWS;
        add_strip(&sum, &s, fused_vector_of(at, v), v);
    }
    finish_norm(pool, at, v, GROUP_ID, sum);
}
