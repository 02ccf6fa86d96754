// alpha a x + beta y for CSR, with a row for each work-item. VARIANT is the bytes of an index.
// numbers has alpha, beta, and the steps of out, x and y. `flags` says whether y is read.
// @kernel spmv launch_spmv float32 float64 complex
// @variants 4 8
// @provides spmv
// @depends index scalar_at plus times

#if VARIANT == 4
typedef int32_t sparse_index;
#else
typedef int64_t sparse_index;
#endif

enum { OUT, ENTRIES, COLUMNS, STARTS, X, Y };
/// A row is summed in stretches of this many terms, which keeps the error of a long one small.
enum { STRETCH = 64 };

/// A real coefficient scales each part alone, so 1 changes nothing even where a part is infinite.
FUNCTION number scaled(number coefficient, number x) {
#if IS_COMPLEX
    if (coefficient.im == 0)
        return complex_of(coefficient.re * x.re, coefficient.re * x.im);
#endif
    return times(coefficient, x);
}

FUNCTION void index_item(place at, const launch_values *v, int64_t i, int64_t j) {
    (void)j;
    const GLOBAL sparse_index *columns = &AT(sparse_index, at, COLUMNS),
                              *starts = &AT(sparse_index, at, STARTS);
    number sum = zero();
    for (int64_t next = starts[i], end = starts[i + 1]; next < end;) {
        number part = zero();
        for (const int64_t stop = lesser(next + STRETCH, end); next < stop; next++)
            part = plus(part, times((&AT(number, at, ENTRIES))[next],
                                    *(const GLOBAL number *)(at.in[X] + columns[next] * v->numbers[5])));
        sum = plus(sum, part);
    }
    sum = scaled(scalar_at(v, 0), sum);
    if (v->flags)
        sum = plus(sum, scaled(scalar_at(v, 2), *(const GLOBAL number *)(at.in[Y] + i * v->numbers[6])));
    *(GLOBAL number *)(at.in[OUT] + i * v->numbers[4]) = sum;
}
