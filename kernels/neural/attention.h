// attention, in the work-group form: a group takes a query, and meets the keys a tile at a time.
//
// The softmax is kept up to date as in Milakov and Gimelshein, "Online normalizer calculation for softmax".
// @kernel attention launch_attention floating
// @provides attention
// @depends total axes group scalar_at strided_dot attention_values

/// The keys in a tile, and the columns of the result that are summed at once.
enum { TILE = 256 };
enum { LARGER, SUM };

FUNCTION total combine(total a, total b, int way) {
    return way == SUM ? a + b : fmax(a, b);
}

FUNCTION number score_of(place row, const launch_values *v, int64_t key) {
    const place at = along(row, v, KEYS_AXIS, key);
    const launch_axis features = v->axes[FEATURES_AXIS];
    if (v->numbers[MASK_KIND] == BOOL_MASK && AT(uint8_t, at, ATTENTION_MASK) == 0)
        return -INFINITY;
    const number score = scalar_at(v, ATTENTION_SCALE) *
                         strided_dot(at.in[ATTENTION_QUERY], features.steps[ATTENTION_QUERY],
                                     at.in[ATTENTION_KEY], features.steps[ATTENTION_KEY], features.size);
    if (v->numbers[MASK_KIND] == WIDE_MASK)
        return score + AT(float, at, ATTENTION_MASK);
    return v->numbers[MASK_KIND] == ADDED_MASK ? score + to_number(AT(element, at, ATTENTION_MASK)) : score;
}

/// `row` is at the first key of the tile.
FUNCTION number weighted_sum(place row, const launch_values *v, LOCAL number *weights, int keys, int column) {
    GLOBAL char *values = row.in[ATTENTION_VALUE] + column * v->numbers[VALUE_COLUMN_STEP];
    const int64_t step = v->axes[KEYS_AXIS].steps[ATTENTION_VALUE];
    number sum = 0;
    for (int j = 0; j < keys; j++)
        if (weights[j] != 0)
            sum += weights[j] * to_number(*(GLOBAL element *)(values + j * step));
    return sum;
}

/// Writes `columns` results of one query. Each of `sums` belongs to one work-item.
FUNCTION void attend(place row, const launch_values *v, int64_t visible, int columns, LOCAL total *pool,
                     LOCAL number *weights, LOCAL number *sums) {
    const int item = (int)LOCAL_ID;
    number largest = -INFINITY, all = 0;
    for (int column = item; column < columns; column += BLOCK)
        sums[column] = 0;
    for (int64_t first = 0; first < visible; first += TILE) {
        const place tile = along(row, v, KEYS_AXIS, first);
        const int keys = (int)lesser(visible - first, TILE);
        number next = largest, added = 0;
        for (int j = item; j < keys; j += BLOCK) {
            weights[j] = score_of(tile, v, j);
            next = fmax(next, weights[j]);
        }
        next = combine_group(pool, next, LARGER);
        const number base = next == -INFINITY ? 0 : next, decay = exp(largest - base);
        for (int j = item; j < keys; j += BLOCK) {
            weights[j] = exp(weights[j] - base);
            added += weights[j];
        }
        all = all * decay + combine_group(pool, added, SUM); // Its barriers also publish the weights.
        largest = next;
        for (int column = item; column < columns; column += BLOCK)
            sums[column] = sums[column] * decay + weighted_sum(tile, v, weights, keys, column);
        BARRIER();
    }
    for (int column = item; column < columns; column += BLOCK)
        *(GLOBAL element *)(row.in[ATTENTION_OUT] + column * v->numbers[OUT_COLUMN_STEP]) =
            to_element(all == 0 ? 0 : sums[column] / all);
}

/// Groups take turns, since a causal query's work grows with its place.
ENTRY {
    SHARED total pool[BLOCK];
    SHARED number weights[TILE];
    SHARED number sums[TILE];
    const launch_values *v = VALUES;
    const place origin = ORIGIN;
    const int64_t keys = v->axes[KEYS_AXIS].size, queries = v->numbers[CAUSAL_QUERIES];
    const int64_t width = v->numbers[VALUE_COLUMNS], pieces = (width + TILE - 1) / TILE;
    for (int64_t job = GROUP_ID; job < v->count * pieces; job += GROUP_COUNT) {
        const int64_t query = job / pieces, column = job % pieces * TILE;
        place row = locate(origin, v, 0, v->outer_axes, query);
        row.in[ATTENTION_OUT] += column * v->numbers[OUT_COLUMN_STEP];
        row.in[ATTENTION_VALUE] += column * v->numbers[VALUE_COLUMN_STEP];
        attend(row, v, queries > 0 ? lesser(query % queries + 1, keys) : keys,
               (int)lesser(width - column, TILE), pool, weights, sums);
    }
}
