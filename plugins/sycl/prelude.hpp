// The portable language in SYCL. Each program lies in a namespace of its own, inside `portable`.
#include <sycl/builtins.hpp>
#include <sycl/ext/oneapi/free_function_queries.hpp>
#include <sycl/ext/oneapi/group_local_memory.hpp>
#include <sycl/ext/oneapi/kernel_properties/properties.hpp>
#include <sycl/group_barrier.hpp>

#include <cmath>
#include <cstdint>

// An entry is a kernel by itself, found by its name, so the host's compiler instantiates nothing for it.
#define KERNEL                                                                                               \
    extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((sycl::ext::oneapi::experimental::nd_range_kernel<1>)) void
#define FUNCTION static inline
#define ROUTINE static __attribute__((noinline))
#define CONSTANT static const
#define GLOBAL
#define LOCAL
#define BARRIER() wait_for_group()
#define GROUP_ID group_id()
#define GROUP_COUNT group_count()
#define LOCAL_ID local_id()
#define UNROLLED _Pragma("unroll")
/// SYCL has no qualifier for a group's memory, so programs.cmake puts this for each declaration with SHARED.
#define SHARED_AS(type) *sycl::ext::oneapi::group_local_memory_for_overwrite<type>(this_group())

namespace portable {

FUNCTION sycl::group<1> this_group() {
    return sycl::ext::oneapi::this_work_item::get_work_group<1>();
}

FUNCTION void wait_for_group() {
    sycl::group_barrier(this_group());
}

FUNCTION int64_t group_id() {
    return static_cast<int64_t>(this_group().get_group_id(0));
}

FUNCTION int64_t group_count() {
    return static_cast<int64_t>(this_group().get_group_range(0));
}

FUNCTION int64_t local_id() {
    return static_cast<int64_t>(this_group().get_local_id(0));
}

FUNCTION auto private_pointer(int *pointer) {
    return sycl::address_space_cast<sycl::access::address_space::private_space, sycl::access::decorated::no>(
        pointer);
}

// C's maths functions. SYCL's own are templates for some, which would not convert an argument.
// clang-format off
#define OF_ONE(type, name) FUNCTION auto name(type x) { return sycl::name(x); }
#define OF_TWO(type, name) FUNCTION type name(type x, type y) { return sycl::name(x, y); }
#define MATHS(type)                                                                                          \
    OF_ONE(type, acos) OF_ONE(type, acosh) OF_ONE(type, asin) OF_ONE(type, asinh) OF_ONE(type, atan)         \
    OF_ONE(type, atanh) OF_ONE(type, ceil) OF_ONE(type, cos) OF_ONE(type, cosh) OF_ONE(type, erf)            \
    OF_ONE(type, erfc) OF_ONE(type, exp) OF_ONE(type, expm1) OF_ONE(type, fabs) OF_ONE(type, floor)          \
    OF_ONE(type, ilogb) OF_ONE(type, isfinite) OF_ONE(type, isinf) OF_ONE(type, isnan) OF_ONE(type, log)     \
    OF_ONE(type, log10) OF_ONE(type, log1p) OF_ONE(type, log2) OF_ONE(type, rint) OF_ONE(type, signbit)      \
    OF_ONE(type, sin) OF_ONE(type, sinh) OF_ONE(type, sqrt) OF_ONE(type, tan) OF_ONE(type, tanh)             \
    OF_ONE(type, trunc)                                                                                      \
    OF_TWO(type, atan2) OF_TWO(type, copysign) OF_TWO(type, fmax) OF_TWO(type, fmin) OF_TWO(type, fmod)      \
    OF_TWO(type, hypot) OF_TWO(type, pow)                                                                    \
    FUNCTION type fma(type x, type y, type z) { return sycl::fma(x, y, z); }                                 \
    FUNCTION type ldexp(type x, int power) { return sycl::ldexp(x, power); }                                 \
    FUNCTION type frexp(type x, int *power) { return sycl::frexp(x, private_pointer(power)); }
// clang-format on
MATHS(float)
MATHS(double)

} // namespace portable
