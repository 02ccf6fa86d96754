// One stage of moving a matrix's values between a table and a list of entries.
// @kernel to_dense launch_to_dense floating complex
// @kernel to_csr launch_convert float32 float64 complex
// @kernel to_coo launch_convert float32 float64 complex
// @kernel to_ell launch_convert float32 float64 complex
// @kernel to_hybrid launch_convert float32 float64 complex
// @kernel to_banded launch_convert float32 float64 complex
// @kernel sparse_transpose launch_sparse_transpose float32 float64 complex
// @kernel merge_rows launch_merge_rows floating complex
// @format csr coo ell hybrid banded rows dense
// @format to_dense: csr coo ell hybrid banded rows
// @format sparse_transpose: csr coo ell hybrid banded
// @format merge_rows: rows
// @only devices
// @provides sparse_entries
// @depends index axes sparse_indices is_nonzero zero

/// Moves to a slot of a table's row.
FUNCTION place in_table(place at, const launch_values *v, int64_t row, int64_t slot) {
    return along(along(at, v, ROW_AXIS, row), v, ENTRY_AXIS, slot);
}

/// The column of the entry in a slot, or -1 where that has none.
FUNCTION int64_t column_of(place at, const launch_values *v, int64_t row, int64_t slot) {
    const int64_t layout = v->numbers[ENTRIES_LAYOUT];
    if (layout == LAYOUT_ELL)
        return index_in(at, v, ENTRIES_INDICES, row * v->numbers[ENTRIES_WIDTH] + slot);
    const uint64_t column = layout == LAYOUT_BANDED
                                ? (uint64_t)index_in(at, v, ENTRIES_INDICES, slot) + (uint64_t)row
                                : (uint64_t)slot;
    return column < (uint64_t)v->axes[ENTRY_AXIS].size &&
                   is_nonzero(to_number(AT(element, in_table(at, v, row, slot), ENTRIES_FROM)))
               ? (int64_t)column
               : -1;
}

/// Counts, or else lists, the entries in a chunk of a table's slots. They go row by row, so that a matrix
/// whose rows are in order needs no sort.
FUNCTION void list_chunk(place at, const launch_values *v, int64_t chunk) {
    const bool lists = is_bound(v, ENTRIES_TO);
    const int64_t width = v->numbers[ENTRIES_WIDTH];
    const span slots = chunk_of(v->axes[ROW_AXIS].size * width, chunk);
    int64_t found = lists ? found_before(at, ENTRIES_PLACES, chunk) : 0;
    int64_t row = slots.begin / width, slot = slots.begin - row * width;
    for (int64_t next = slots.begin; next < slots.end; next++) {
        const int64_t column = column_of(at, v, row, slot);
        if (column >= 0 && lists) {
            (&AT(element, at, ENTRIES_TO))[found] = AT(element, in_table(at, v, row, slot), ENTRIES_FROM);
            set_index(at, v, ENTRIES_COLUMNS, found, column);
            set_index(at, v, ENTRIES_ROWS, found,
                      v->numbers[ENTRIES_LAYOUT] == LAYOUT_ROWS ? index_in(at, v, ENTRIES_INDICES, row)
                                                                : row);
        }
        found += column >= 0;
        if (++slot == width)
            slot = 0, row++;
    }
    if (!lists)
        (&AT(int64_t, at, ENTRIES_PLACES))[chunk] = found;
}

/// Fills one slot of ell from csr.
FUNCTION void pad_row(place at, const launch_values *v, int64_t row, int64_t slot) {
    const int64_t from = index_in(at, v, ENTRIES_PLACES, row) + slot, to = row * v->length + slot;
    const bool is_used = from < index_in(at, v, ENTRIES_PLACES, row + 1);
    (&AT(element, at, ENTRIES_TO))[to] =
        is_used ? (&AT(element, at, ENTRIES_FROM))[from] : to_element(zero());
    set_index(at, v, ENTRIES_INDICES, to, is_used ? index_in(at, v, ENTRIES_COLUMNS, from) : -1);
}

/// Puts an entry in a dense matrix, or in the band that has its offset.
FUNCTION void place_entry(place at, const launch_values *v, int64_t i) {
    const int64_t row = index_in(at, v, ENTRIES_ROWS, i);
    const span bands = {0, v->numbers[ENTRIES_WIDTH]};
    int64_t slot = index_in(at, v, ENTRIES_COLUMNS, i);
    if (v->numbers[ENTRIES_LAYOUT] == LAYOUT_BANDED)
        slot = first_reaching(at, v, ENTRIES_INDICES, ENTRIES_PLACES, bands, slot - row);
    AT(element, in_table(at, v, row, slot), ENTRIES_TO) = (&AT(element, at, ENTRIES_FROM))[i];
}

FUNCTION void index_item(place at, const launch_values *v, int64_t i, int64_t j) {
    const int stage = v->flags & SPARSE_STAGE;
    if (stage == ENTRIES_LIST)
        list_chunk(at, v, i);
    else if (stage == ENTRIES_PICK)
        (&AT(element, at, ENTRIES_TO))[i] = (&AT(
            element, at, ENTRIES_FROM))[through(at, v, ENTRIES_INDICES, through(at, v, ENTRIES_PLACES, i))];
    else if (stage == ENTRIES_PAD)
        pad_row(at, v, i, j);
    else if (stage == ENTRIES_CLEAR)
        AT(element, in_table(at, v, i, j), ENTRIES_TO) = to_element(zero());
    else
        place_entry(at, v, i);
}
