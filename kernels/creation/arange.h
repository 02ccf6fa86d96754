// start + i step. `numbers` has start and step as 64-bit integers, as doubles and as floats, and then the
// bytes between elements.
// @kernel arange launch_arange integer floating
// @as_unsigned signed
// @provides arange
// @depends index element

#if IS_INTEGER
typedef uint64_t progression;
enum { START = 0 };
#elif HAS_FLOAT64
typedef double progression;
enum { START = 2 };
#else
typedef float progression;
enum { START = 4 };
#endif

FUNCTION void index_item(place at, const launch_values *v, int64_t i, int64_t j) {
    (void)j;
    const union {
        int64_t bits[2];
        progression terms[2];
    } given = {{v->numbers[START], v->numbers[START + 1]}};
    at.in[0] += i * v->numbers[6];
    AT(element, at, 0) = to_element((number)(given.terms[0] + (progression)i * given.terms[1]));
}
