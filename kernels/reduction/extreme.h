// The largest element over some axes, or the smallest, as the largest of their mirror images. NaN exceeds
// all, and +0 exceeds -0.
// @kernel max launch_largest bool integer floating
// @kernel min launch_smallest bool integer floating
// @provides extreme
// @depends total reduce terms

#if IS_INTEGER
FUNCTION total mirrored(total x, const launch_values *v) {
    return v->numbers[REDUCTION_FLAG] ? ~x : x;
}

FUNCTION total fold_start(void) {
    return (total)((uint64_t)IS_SIGNED << 63);
}

FUNCTION total fold_join(total a, total b) {
    return a > b ? a : b;
}
#else
FUNCTION total mirrored(total x, const launch_values *v) {
    return v->numbers[REDUCTION_FLAG] ? -x : x;
}

FUNCTION total fold_start(void) {
    return -INFINITY;
}

FUNCTION total fold_join(total a, total b) {
    if (a == 0 && b == 0)
        return a + b; // The sum of two zeros is the larger.
    return a > b || isnan(a) ? a : b;
}
#endif

FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    (void)position;
    return mirrored(term_at(at), v);
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
    AT(element, at, 0) = to_element((number)mirrored(all, v));
}
