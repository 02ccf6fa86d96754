// Adds totals, and stores one in the output. Integers stay widened, and wrap.
// @provides addition
// @depends total plus entry

#if IS_INTEGER
FUNCTION total add_totals(total a, total b) {
    return (total)((uint64_t)a + (uint64_t)b);
}

FUNCTION void store_total(place at, total all) {
    AT(total, at, 0) = all;
}
#else
FUNCTION total add_totals(total a, total b) {
    return plus(a, b);
}

FUNCTION void store_total(place at, total all) {
    AT(element, at, 0) = to_element(all);
}
#endif
