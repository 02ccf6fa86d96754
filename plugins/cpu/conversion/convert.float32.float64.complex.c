// Stores a canonical list of entries in each sparse format. The size of a result is found with scratch memory
// that depends only on the entries, so one that would not fit is refused first.
#include "list.h"

/// A list has the index dtype of its result, unless that is refused for its shape.
static void copy_indices(cpu_indices to, int64_t at, cpu_indices from, int64_t begin, int64_t count) {
    const int64_t size = cpu_index_bytes(to);
    memcpy((char *)to.data + at * size, (const char *)from.data + begin * size, (size_t)(count * size));
}

static void copy_entries(const entry_list *to, int64_t at, const entry_list *from, int64_t begin,
                         int64_t count) {
    if (count == 0)
        return;
    memcpy(to->values + at, from->values + begin, (size_t)count * sizeof(item));
    copy_indices(to->columns, at, from->columns, begin, count);
}

/// The rows of a list that is not compressed, and is in order, as starts.
static void compress_rows(const entry_list *list, cpu_indices starts) {
    const cpu_indices rows = list->rows;
    const int64_t count = list->count, height = list->shape[0];
    cpu_indices_fill(starts, 0, height + 1, 0);
    for (int64_t i = 0; i < count; i++) // No branch depends on the length of a row.
        cpu_set_index(starts, cpu_index(rows, i) + 1, i + 1);
    for (int64_t row = 1, start = 0; row <= height; row++) {
        start = cpu_max(start, cpu_index(starts, row));
        cpu_set_index(starts, row, start);
    }
}

/// As csr or coo.
static opreg_status store_list(opreg_context *ctx, entry_list list, opreg_sparse *out) {
    OPREG_TRY(opreg_sparse_allocate(ctx, 0, list.count, out));
    const entry_list to = list_in(out);
    copy_entries(&to, 0, &list, 0, list.count);
    if (to.is_compressed && !list.is_compressed)
        compress_rows(&list, to.rows);
    else if (to.is_compressed)
        copy_indices(to.rows, 0, list.rows, 0, list.shape[0] + 1);
    else if (!list.is_compressed && list.count > 0)
        copy_indices(to.rows, 0, list.rows, 0, list.count);
    else
        for (run r = FIRST_RUN; next_run(&list, &r);)
            cpu_indices_fill(to.rows, r.begin, r.end, r.row);
    return OPREG_OK;
}

// ell and hybrid --------------------------------------------------------------------------------------------

static int64_t longest_row(entry_list list) {
    int64_t longest = 0;
    for (run r = FIRST_RUN; next_run(&list, &r);)
        longest = cpu_max(longest, r.end - r.begin);
    return longest;
}

/// Narrows `width` from that of the longest row, and counts the entries that are then left over.
static opreg_status narrow(opreg_context *ctx, entry_list list, int64_t *width, int64_t *left_over) {
    int64_t *rows_of_length = opreg_scratch(ctx, *width + 1, sizeof *rows_of_length);
    if (!rows_of_length)
        return OPREG_OUT_OF_MEMORY;
    memset(rows_of_length, 0, (size_t)(*width + 1) * sizeof *rows_of_length);
    for (run r = FIRST_RUN; next_run(&list, &r);)
        rows_of_length[r.end - r.begin]++;
    for (int64_t filling = 0; *width > 0; --*width) {
        filling += rows_of_length[*width];
        if (filling * OPREG_HYBRID_ROW_SHARE >= list.shape[0])
            break;
        *left_over += filling;
    }
    return OPREG_OK;
}

static opreg_status store_padded(opreg_context *ctx, entry_list list, bool is_hybrid, opreg_sparse *out) {
    int64_t longest = longest_row(list), left_over = 0;
    if (is_hybrid)
        OPREG_TRY(narrow(ctx, list, &longest, &left_over));
    const int64_t width = longest;
    OPREG_TRY(opreg_sparse_allocate(ctx, width, left_over, out));
    const entry_list rest = is_hybrid ? list_in(out) : (entry_list){0};
    item *values = opreg_tensor_data(&out->parts[OPREG_ELL_VALUES]);
    const cpu_indices columns = cpu_indices_of(&out->parts[OPREG_ELL_COLUMNS]);
    int64_t slot = 0, listed = 0;
    for (run r = FIRST_RUN;;) {
        const bool has_more = next_run(&list, &r);
        for (const int64_t start = (has_more ? r.row : list.shape[0]) * width; slot < start; slot++) {
            values[slot] = (item){{0}};
            cpu_set_index(columns, slot, -1);
        }
        if (!has_more)
            return OPREG_OK;
        const int64_t fitting = cpu_min(r.end, r.begin + width);
        for (int64_t i = r.begin; i < fitting; i++) {
            values[slot] = list.values[i];
            cpu_set_index(columns, slot++, cpu_index(list.columns, i));
        }
        if (!is_hybrid)
            continue;
        copy_entries(&rest, listed, &list, fitting, r.end - fitting);
        cpu_indices_fill(rest.rows, listed, listed + r.end - fitting, r.row);
        listed += r.end - fitting;
    }
}

// banded ----------------------------------------------------------------------------------------------------

/// Lists the diagonals that have entries, in order and each once, as words that are their offsets plus the
/// number of rows. Those that were seen lately are not listed again, so a matrix of few bands sorts little.
static opreg_status find_diagonals(opreg_context *ctx, entry_list list, opreg_entries *found) {
    enum { REMEMBERED = 509 }; // A prime, since grids often have powers of two as their sides.
    uint64_t seen[REMEMBERED] = {0};
    *found = opreg_entries_for(1, 1, 0);
    found->greatest[0] = (uint64_t)list.shape[0] + (uint64_t)list.shape[1];
    OPREG_TRY(cpu_entries_allocate(ctx, list.count, found));
    uint64_t *words = found->words;
    int64_t count = 0;
    for (run r = FIRST_RUN; next_run(&list, &r);)
        for (int64_t i = r.begin; i < r.end; i++) {
            const uint64_t word = (uint64_t)cpu_index(list.columns, i) + (uint64_t)(list.shape[0] - r.row);
            if (seen[word % REMEMBERED] != word)
                words[count++] = seen[word % REMEMBERED] = word;
        }
    found->count = count;
    OPREG_TRY(cpu_entries_sort(ctx, found));
    found->count = 0;
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || words[i] != words[i - 1])
            words[found->count++] = words[i];
    return OPREG_OK;
}

static opreg_status store_banded(opreg_context *ctx, entry_list list, opreg_sparse *out) {
    opreg_entries diagonals;
    OPREG_TRY(find_diagonals(ctx, list, &diagonals));
    const int64_t bands = diagonals.count, height = list.shape[0];
    OPREG_TRY(opreg_sparse_allocate(ctx, bands, 0, out));
    if (bands == 0)
        return OPREG_OK;
    item *values = opreg_tensor_data(&out->parts[OPREG_BANDED_VALUES]);
    const cpu_indices offsets = cpu_indices_of(&out->parts[OPREG_BANDED_OFFSETS]);
    for (int64_t band = 0; band < bands; band++)
        cpu_set_index(offsets, band, (int64_t)(diagonals.words[band] - (uint64_t)height));
    memset(values, 0, (size_t)(bands * height) * sizeof *values);
    // A row passes each band at most once, which costs no more than the zeros did.
    for (run r = FIRST_RUN; next_run(&list, &r);)
        for (int64_t i = r.begin, band = 0; i < r.end; i++) {
            while (cpu_index(offsets, band) != cpu_index(list.columns, i) - r.row)
                band++;
            values[band++ * height + r.row] = list.values[i];
        }
    return OPREG_OK;
}

// Kernels ---------------------------------------------------------------------------------------------------

static opreg_status store(opreg_context *ctx, entry_list list, opreg_sparse *out) {
    const opreg_format format = opreg_format_of(out);
    if (format == OPREG_FORMAT_CSR || format == OPREG_FORMAT_COO)
        return store_list(ctx, list, out);
    return format == OPREG_FORMAT_BANDED ? store_banded(ctx, list, out)
                                         : store_padded(ctx, list, format == OPREG_FORMAT_HYBRID, out);
}

static opreg_status convert(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *out) {
    entry_list list;
    OPREG_TRY(list_canonical(ctx, a, &list));
    return store(ctx, list, out);
}

static opreg_status sparse_transpose(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *out) {
    const bool is_csr = opreg_format_of(out) == OPREG_FORMAT_CSR;
    entry_list list;
    OPREG_TRY(list_transposed(ctx, a, is_csr ? out : NULL, &list));
    return is_csr && list.is_compressed ? OPREG_OK : store(ctx, list, out);
}

#define CONVERSION(op) CPU_KERNEL(op, CPU_DTYPES, convert, .format = OPREG_MATRIX_FORMATS " rows dense")

CPU_KERNELS(CONVERSION(to_csr), CONVERSION(to_coo), CONVERSION(to_ell), CONVERSION(to_hybrid),
            CONVERSION(to_banded),
            CPU_KERNEL(sparse_transpose, CPU_DTYPES, sparse_transpose, .format = OPREG_MATRIX_FORMATS))
