// Gives elements the keys of <opreg/kit/order.h>. The program's dtype is the unsigned one of their size.
// @provides ranked
// @depends element entry sort_stages

/// Entries go by their keys, and then by their indices.
typedef struct ranked {
    uint64_t key;
    int64_t index;
} ranked;

FUNCTION ranked ranked_at(GLOBAL const char *address, const launch_values *v, int64_t index) {
    const element bits = *(GLOBAL const element *)address;
    const element sign = (element)v->numbers[ORDER_SIGN], infinity = (element)v->numbers[ORDER_INFINITY];
    const element size = bits & (element)(sign - 1);
    const element key = !infinity ? bits ^ sign : bits & sign ? sign - size : bits + sign;
    const ranked entry = {infinity && size > infinity ? (uint64_t)v->numbers[ORDER_NAN]
                                                      : key ^ (uint64_t)v->numbers[ORDER_FLIP],
                          index};
    return entry;
}

FUNCTION bool precedes(ranked a, ranked b) {
    return a.key < b.key || (a.key == b.key && a.index < b.index);
}

/// For the reduce form.
typedef ranked total;
