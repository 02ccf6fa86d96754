// A sum that one work-item makes of any number of terms, with an error that does not grow with that number.
// @provides tally
// @depends number

/// Terms that are added plainly, between two compensated steps.
enum { TALLY_RUN = 16 };

/// It starts as all zeros.
typedef struct tally {
    number run, sum, lost;
    int count;
} tally;

/// Knuth's two-sum. What an infinity leaves in `lost` is not used.
FUNCTION tally tally_carry(tally t) {
    const number next = t.sum + t.run, taken = next - t.sum;
    tally carried = {0, next, t.lost + ((t.sum - (next - taken)) + (t.run - taken)), 0};
    return carried;
}

FUNCTION tally tally_add(tally t, number term) {
    t.run += term;
    return ++t.count == TALLY_RUN ? tally_carry(t) : t;
}

FUNCTION number tally_total(tally t) {
    t = tally_carry(t);
    return isfinite(t.lost) ? t.sum + t.lost : t.sum;
}
