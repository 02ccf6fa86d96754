// Constants of the type `real`. A device without float64 may refuse a literal of that type.
// @provides real_constants
// @depends real

#if IS_DOUBLE
#define REAL_LITERAL(digits) digits
#define REAL_EPSILON 0x1p-52
#define REAL_LEAST 0x1p-1022
#else
#define REAL_LITERAL(digits) digits##f
#define REAL_EPSILON 0x1p-23f
#define REAL_LEAST 0x1p-126f
#endif
#define REAL_LN2 REAL_LITERAL(0.69314718055994530942)
#define REAL_HALF_PI REAL_LITERAL(1.57079632679489661923)
