// Reads, writes and searches arrays of indices. Their size is known at run time, which saves compiling a
// program for each.
// @provides sparse_indices
// @depends entry sparse_stages

FUNCTION bool is_bound(const launch_values *v, int buffer) {
    return (v->flags & (SPARSE_BOUND << buffer)) != 0;
}

FUNCTION int64_t index_in(place at, const launch_values *v, int buffer, int64_t i) {
    return v->flags & (SPARSE_NARROW << buffer) ? (&AT(int32_t, at, buffer))[i]
                                                : (&AT(int64_t, at, buffer))[i];
}

FUNCTION void set_index(place at, const launch_values *v, int buffer, int64_t i, int64_t index) {
    if (v->flags & (SPARSE_NARROW << buffer))
        (&AT(int32_t, at, buffer))[i] = (int32_t)index;
    else
        (&AT(int64_t, at, buffer))[i] = index;
}

/// A buffer that is not bound stands for 0, 1, 2...
FUNCTION int64_t through(place at, const launch_values *v, int buffer, int64_t i) {
    return is_bound(v, buffer) ? index_in(at, v, buffer, i) : i;
}

FUNCTION span chunk_of(int64_t count, int64_t chunk) {
    const span mine = {chunk * SPARSE_CHUNK, lesser(chunk * SPARSE_CHUNK + SPARSE_CHUNK, count)};
    return mine;
}

/// Where a chunk's finds go, once `buffer` has the running sums of how many each chunk finds.
FUNCTION int64_t found_before(place at, int buffer, int64_t chunk) {
    return chunk > 0 ? (&AT(int64_t, at, buffer))[chunk - 1] : 0;
}

/// The first place in `range` whose key, taken through `order`, is at least `wanted`; else its end. The
/// strides double, so the work is the logarithm of how far that is from its beginning.
FUNCTION int64_t first_reaching(place at, const launch_values *v, int keys, int order, span range,
                                int64_t wanted) {
    for (int64_t stride = 1; range.begin < range.end; stride = lesser(2 * stride, range.end)) {
        const int64_t probe = range.begin + lesser(stride - 1, (range.end - range.begin) / 2);
        if (index_in(at, v, keys, through(at, v, order, probe)) < wanted)
            range.begin = probe + 1;
        else
            range.end = probe;
    }
    return range.begin;
}
