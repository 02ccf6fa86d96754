// Checks that all sides of a case compute the same thing.
#include "compare.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

// The sides share their outputs. Two fillers make an element that either leaves unwritten a mismatch.
constexpr int our_filler = 0xff, peer_filler = 0x7f;

void run_once(const Side &side, const std::vector<Array> &outputs, int filler, const Staging &staging) {
    for (const Array &output : outputs)
        std::memset(output.data<void>(), filler, output.bytes());
    staging.send();
    side.loop(1);
    staging.fetch();
}

/// Like `unequal_numbers`, this gives the first difference in words, or nothing.
std::string unequal_bits(const Array &ours, const Array &theirs) {
    const char *first = ours.data<char>(), *other = theirs.data<char>();
    if (std::memcmp(first, other, ours.bytes()) == 0)
        return "";
    int64_t byte = std::mismatch(first, first + ours.bytes(), other).first - first;
    return "the bits of element " + std::to_string(byte / opreg_dtype_size(ours->dtype)) +
           " are not the same";
}

template <class Real>
std::string unequal_numbers(const Array &ours, const Array &theirs, Tolerance tolerance) {
    const Real *a = ours.data<Real>(), *b = theirs.data<Real>();
    const Real *scale = tolerance.magnitude ? tolerance.magnitude->data<Real>() : a;
    Real allowed = static_cast<Real>(tolerance.epsilons) * std::numeric_limits<Real>::epsilon();
    size_t count = ours.bytes() / sizeof(Real), parts = opreg_dtype_size(ours->dtype) / sizeof(Real);
    for (size_t i = 0; i < count; i++) {
        if (std::isfinite(a[i]) && std::abs(a[i] - b[i]) <= allowed * std::abs(scale[i]))
            continue;
        std::ostringstream text;
        text.precision(std::numeric_limits<Real>::max_digits10);
        text << "element " << i / parts << " is " << a[i] << " against " << b[i] << ", which is over "
             << tolerance.epsilons << " epsilons";
        return text.str();
    }
    return "";
}

std::string difference(const Array &ours, const Array &theirs, Tolerance tolerance) {
    if (tolerance.epsilons == 0)
        return unequal_bits(ours, theirs);
    if (opreg_dtype_real(ours->dtype) == OPREG_FLOAT32)
        return unequal_numbers<float>(ours, theirs, tolerance);
    if (opreg_dtype_real(ours->dtype) == OPREG_FLOAT64)
        return unequal_numbers<double>(ours, theirs, tolerance);
    if (!opreg_dtype_in(ours->dtype, OPREG_DTYPES_FLOATING))
        return unequal_bits(ours, theirs);
    double ratio = ours->dtype == OPREG_FLOAT16 ? 0x1p13 : 0x1p16; // Its epsilon over float32's.
    std::optional<Array> magnitude;
    if (tolerance.magnitude)
        magnitude = tolerance.magnitude->converted(OPREG_FLOAT32);
    return unequal_numbers<float>(ours.converted(OPREG_FLOAT32), theirs.converted(OPREG_FLOAT32),
                                  {tolerance.epsilons * ratio, magnitude ? &*magnitude : nullptr});
}

} // namespace

void compare(const std::vector<Side> &sides, const std::vector<Array> &outputs, Tolerance tolerance,
             const Staging &staging) {
    run_once(sides.front(), outputs, our_filler, staging);
    std::vector<Array> ours;
    ours.reserve(outputs.size());
    for (const Array &output : outputs)
        ours.push_back(Array::copy_of(output.descriptor()));
    for (auto peer = sides.begin() + 1; peer != sides.end(); ++peer) {
        run_once(*peer, outputs, peer_filler, staging);
        for (size_t i = 0; i < outputs.size(); i++)
            if (std::string text = difference(ours[i], outputs[i], tolerance); !text.empty())
                throw std::runtime_error("opreg and " + peer->name + " disagree on output " +
                                         std::to_string(i) + ": " + text);
    }
}

} // namespace bench
