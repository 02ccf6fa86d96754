// |x|, of a real number.
// @kernel abs launch_unary signed floating
// @provides abs
// @depends unary minus

FUNCTION number unary(number x) {
#if IS_INTEGER
    return x < 0 ? minus(0, x) : x;
#else
    return fabs(x);
#endif
}
