// A sum of squares that neither overflows nor underflows, in one pass and with no division: numbers that are
// very small or large are scaled by a power of two and added apart (Blue, "A portable Fortran program to find
// the Euclidean norm of a vector", 1978).
// @provides fused_squares
// @depends add_compensated

// Scaled or not, no number that is squared is above SQUARES_HIGH, so 2^47 squares can be added. And none but
// 0 has a square that underflows.
#if IS_DOUBLE
#define SQUARES_LOW 0x1p-480
#define SQUARES_HIGH 0x1p480
#define SQUARES_UP 0x1p564
#define SQUARES_DOWN 0x1p-564
#else
#define SQUARES_LOW 0x1p-48f
#define SQUARES_HIGH 0x1p40f
#define SQUARES_UP 0x1p88f
#define SQUARES_DOWN 0x1p-88f
#endif

typedef struct total {
    real small, medium, large;
} total;

/// A work-item's total. Its latest terms are a short plain sum, and the rest a compensated one.
typedef struct squares {
    total latest, all, excess;
    int count;
} squares;

enum { SQUARES_CHAIN = 16 };

FUNCTION total total_of(real small, real medium, real large) {
    const total made = {small, medium, large};
    return made;
}

FUNCTION total join_totals(total a, total b) {
    return total_of(a.small + b.small, a.medium + b.medium, a.large + b.large);
}

FUNCTION squares no_squares(void) {
    const squares none = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, 0};
    return none;
}

FUNCTION void add_real(real *sum, real term, real *excess) {
    const real before = *sum, corrected = term - *excess;
    *sum = before + corrected;
    *excess = rounding_of(before, corrected, *sum);
}

FUNCTION void add_total(squares *sum, total term) {
    add_real(&sum->all.small, term.small, &sum->excess.small);
    add_real(&sum->all.medium, term.medium, &sum->excess.medium);
    add_real(&sum->all.large, term.large, &sum->excess.large);
}

/// NaN counts as medium. With branches, a compiler picks the sum by its address, and keeps none in a
/// register.
FUNCTION void add_square_of_real(total *sum, real x) {
    const bool is_large = fabs(x) > SQUARES_HIGH, is_small = fabs(x) < SQUARES_LOW;
    const real sized = x * (is_large ? SQUARES_DOWN : is_small ? SQUARES_UP : 1), square = sized * sized;
    *sum = join_totals(
        *sum, total_of(is_small ? square : 0, is_small || is_large ? 0 : square, is_large ? square : 0));
}

FUNCTION void add_square(squares *sum, number x) {
#if IS_COMPLEX
    add_square_of_real(&sum->latest, x.re);
    add_square_of_real(&sum->latest, x.im);
#else
    add_square_of_real(&sum->latest, x);
#endif
    if (++sum->count == SQUARES_CHAIN) {
        add_total(sum, sum->latest);
        sum->latest = total_of(0, 0, 0);
        sum->count = 0;
    }
}

/// Whether squares that were added unscaled to give this lost nothing that counts, and may join the medium
/// ones.
FUNCTION bool is_medium(real sum) {
    return sum >= SQUARES_LOW * SQUARES_LOW && sum <= SQUARES_HIGH * SQUARES_HIGH;
}

/// The sum of the squares, or its root. Beside large ones, small ones do not count.
FUNCTION real value_of_total(total all, bool root) {
    real unit = SQUARES_DOWN, sum = all.small;
    if (all.large != 0) {
        unit = SQUARES_UP;
        sum = all.large + all.medium * SQUARES_DOWN * SQUARES_DOWN;
    } else if (all.medium != 0) {
        unit = 1;
        sum = all.medium + all.small * SQUARES_DOWN * SQUARES_DOWN;
    }
    return root ? sqrt(sum) * unit : sum * unit * unit;
}
