// The streams that generators draw from: Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random
// numbers: as easy as 1, 2, 3", 2011).
// @provides philox_words philox
// @depends same_bits

/// Words 0 and 1 are the low and high halves of `first`, and words 2 and 3 those of `second`.
typedef struct philox_words {
    uint64_t first, second;
} philox_words;

/// Each word is in the low half of 64 bits, as a vector unit multiplies them.
FUNCTION philox_words philox(philox_words counter, uint64_t key) {
    const uint64_t low = 0xffffffffU;
    uint64_t a = counter.first & low, b = counter.first >> 32, c = counter.second & low,
             d = counter.second >> 32;
    uint32_t key0 = (uint32_t)key, key1 = (uint32_t)(key >> 32);
    for (int turn = 0; turn < 10; turn++) {
        const uint64_t of_a = a * 0xD2511F53U, of_c = c * 0xCD9E8D57U;
        a = (of_c >> 32) ^ b ^ key0;
        c = (of_a >> 32) ^ d ^ key1;
        b = of_c & low;
        d = of_a & low;
        key0 += 0x9E3779B9U;
        key1 += 0xBB67AE85U;
    }
    const philox_words result = {a | b << 32, c | d << 32};
    return result;
}

// Each element has a stream of its own. The key is the seed, and the counter is the element's number and then
// the number of the block in its stream.
// @provides draws draws_of
// @depends same_bits

typedef struct draws {
    uint64_t seed, element;
    uint64_t taken, spare; ///< How many 64-bit halves of blocks were taken, and the second half of the last.
} draws;

FUNCTION draws draws_of(uint64_t seed, uint64_t element_number) {
    const draws stream = {seed, element_number, 0, 0};
    return stream;
}

// @provides next_bits
// @depends draws philox

FUNCTION uint64_t next_bits(draws *stream) {
    if (stream->taken++ % 2)
        return stream->spare;
    const philox_words counter = {stream->element, stream->taken / 2}, block = philox(counter, stream->seed);
    stream->spare = block.second;
    return block.first;
}

// @operation unif_rand
// @provides unif_rand uniform_of_bits
// @depends bits_of draws next_bits

/// (k + 1 / 2) / 2^52 for the leading 52 bits k: never 0 or 1, and as likely as its complement.
FUNCTION double uniform_of_bits(uint64_t bits) {
    return double_of(bits >> 12 | bits_of(1)) - (1 - 0x1p-53);
}

FUNCTION double unif_rand(draws *stream) {
    return uniform_of_bits(next_bits(stream));
}

// @operation exp_rand
// @provides exp_rand
// @depends draws own_log unif_rand

FUNCTION double exp_rand(draws *stream) {
    return -own_log(unif_rand(stream));
}
