// The random numbers that cases are drawn with: SplitMix64 (Steele, Lea and Flood, 2014).
#ifndef OPREG_CHECK_RANDOM_H
#define OPREG_CHECK_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct check_random {
    uint64_t state;
} check_random;

static inline uint64_t check_bits(check_random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/// Makes all later numbers depend on `text`.
static inline void check_stir(check_random *random, const char *text) {
    for (; *text; text++)
        random->state = check_bits(random) ^ (unsigned char)*text;
}

/// From 0 up to `count` - 1, or 0 where there is nothing to choose from.
static inline int64_t check_below(check_random *random, int64_t count) {
    return count > 0 ? (int64_t)(check_bits(random) % (uint64_t)count) : 0;
}

static inline bool check_one_in(check_random *random, int64_t count) {
    return check_below(random, count) == 0;
}

static inline double check_between(check_random *random, double low, double high) {
    double fraction = (double)(check_bits(random) >> 11) * 0x1p-53;
    return low * (1 - fraction) + high * fraction;
}

/// Fills `order` with the numbers below `count`, shuffled.
static inline void check_shuffle(check_random *random, int32_t count, int32_t *order) {
    for (int32_t i = 0; i < count; i++) {
        int64_t place = check_below(random, i + 1);
        order[i] = i;
        order[i] = order[place];
        order[place] = i;
    }
}

#endif
