// A dot product that one work-item sums alone.
// @provides strided_dot
// @depends entry element

/// The steps are in bytes. Short chains are nested, so that the error grows slowly with `count`.
FUNCTION number strided_dot(GLOBAL char *a, int64_t a_step, GLOBAL char *b, int64_t b_step, int64_t count) {
    number high = 0;
    for (int64_t i = 0; i < count;) {
        number middle = 0;
        for (int chains = 0; chains < CHAIN * CHAIN && i < count; chains++) {
            number low = 0;
            for (const int64_t end = lesser(i + CHAIN, count); i < end; i++)
                low += to_number(*(GLOBAL element *)(a + i * a_step)) *
                       to_number(*(GLOBAL element *)(b + i * b_step));
            middle += low;
        }
        high += middle;
    }
    return high;
}
