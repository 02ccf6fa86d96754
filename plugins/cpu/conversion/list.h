// A matrix of any format as a list of entries, which is where every conversion starts.
#ifndef CPU_CONVERSION_LIST_H
#define CPU_CONVERSION_LIST_H

#include "element.h"
#include "indices.h"
#include "sparse/total.h"

#include <opreg/kit/sparse.h>

/// A whole element, complex or not.
typedef struct item {
    element parts[ITEM_PARTS];
} item;

/// It starts as zeros.
typedef struct item_total {
    total parts[ITEM_PARTS];
} item_total;

static inline void item_add(item_total *to, item term) {
    for (int part = 0; part < ITEM_PARTS; part++)
        add(&to->parts[part], to_number(term.parts[part]));
}

static inline item item_of(item_total whole) {
    item rounded;
    for (int part = 0; part < ITEM_PARTS; part++)
        rounded.parts[part] = to_element((number)value_of(whole.parts[part]));
    return rounded;
}

/// The parts of csr or of coo, in a tensor or in scratch memory. All have one index dtype.
typedef struct entry_list {
    int64_t shape[2], count;
    item *values;
    cpu_indices columns;
    cpu_indices rows; ///< Each entry's, or in a compressed list, where each row starts.
    bool is_compressed;
} entry_list;

/// Of a csr or coo matrix, or of the coo half of a hybrid one.
static inline entry_list list_in(const opreg_sparse *a) {
    const opreg_format format = opreg_format_of(a);
    const opreg_tensor *parts = a->parts + (format == OPREG_FORMAT_HYBRID ? OPREG_HYBRID_COO : 0);
    return (entry_list){{a->shape[0], a->shape[1]}, parts[0].shape[0],         opreg_tensor_data(&parts[0]),
                        cpu_indices_of(&parts[1]),  cpu_indices_of(&parts[2]), format == OPREG_FORMAT_CSR};
}

/// Neighbouring entries that share a row.
typedef struct run {
    int64_t row, begin, end;
} run;

/// `for (run r = FIRST_RUN; next_run(&list, &r);)` passes every entry. Only a compressed list has empty runs.
#define FIRST_RUN ((run){-1, 0, 0})

static inline bool next_run(const entry_list *list, run *r) {
    if (r->end == list->count)
        return false;
    r->begin = r->end;
    if (list->is_compressed) {
        r->end = cpu_index(list->rows, ++r->row + 1);
        return true;
    }
    r->row = cpu_index(list->rows, r->end++);
    while (r->end < list->count && cpu_index(list->rows, r->end) == r->row)
        r->end++;
    return true;
}

/// The entries of `a` by row and then column, with repeats added. A csr or coo matrix that is so already is
/// not copied.
#define list_canonical CPU_NAME(cpu_list_canonical)
opreg_status list_canonical(opreg_context *ctx, const opreg_sparse *a, entry_list *list);

/// The same for the transpose. If that is compressed and `csr` is not NULL, it may be made there.
#define list_transposed CPU_NAME(cpu_list_transposed)
opreg_status list_transposed(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *csr, entry_list *list);

#endif
