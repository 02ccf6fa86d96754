// Sums and products of numbers of any dtype. Integers wrap.
// @provides zero plus minus times complex_of
// @depends number

#if IS_COMPLEX
FUNCTION number complex_of(real re, real im) {
    number x = {re, im};
    return x;
}

FUNCTION number zero(void) {
    return complex_of(0, 0);
}

FUNCTION number plus(number a, number b) {
    return complex_of(a.re + b.re, a.im + b.im);
}

FUNCTION number minus(number a, number b) {
    return complex_of(a.re - b.re, a.im - b.im);
}

FUNCTION number times(number a, number b) {
    return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}
#else
// Signed integers may not overflow, and narrower ones become signed in C's arithmetic.
#if DTYPE == DTYPE_INT64 || DTYPE == DTYPE_UINT64
typedef uint64_t wrapping;
#elif IS_INTEGER
typedef uint32_t wrapping;
#else
typedef number wrapping;
#endif

FUNCTION number zero(void) {
    return 0;
}

FUNCTION number plus(number a, number b) {
    return (number)((wrapping)a + (wrapping)b);
}

FUNCTION number minus(number a, number b) {
    return (number)((wrapping)a - (wrapping)b);
}

FUNCTION number times(number a, number b) {
    return (number)((wrapping)a * (wrapping)b);
}
#endif
