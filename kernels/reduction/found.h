// The total of all and any: whether some term was what they look for.
// @provides found

typedef int32_t total;
