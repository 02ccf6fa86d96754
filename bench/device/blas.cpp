// scaled_sum, vecdot and matmul on OpenCL, beside CLBlast. Both sides use the same buffers.
#include "tunings.h"

#include <clblast.h>
#include <opreg/ops.h>

#include <cmath>

namespace bench {
namespace {

/// Compares what the sides leave in `out`, which starts as `first`, and times them.
template <class Ours, class Theirs>
void race(Case &c, opreg_opencl_context opencl, const std::string &kernel, Ours ours, Theirs theirs,
          const Buffer &out, const Array &first, const Array &result, Tolerance tolerance) {
    const auto peer = queued(opencl.queue, [&] { check_opencl(static_cast<int>(theirs()), "CLBlast"); });
    tune_clblast(opencl.device->id, kernel, peer);
    c.ours_loop(queued(opencl.queue, [&] { check(ours()); }));
    c.peer_loop("CLBlast " + kernel, peer);
    c.run({result}, tolerance, {[&] { out.upload(first); }, [&] { out.download(result); }});
}

/// In place, since BLAS has no other.
void scaled_sum(Case &c, int n) {
    opreg_opencl_context opencl = use_opencl(c);
    const float alpha = 0.375F;
    const Array first = Array::random({n});
    Buffer x(c, opencl, first), y(c, opencl, Array::random({n}));
    race(
        c, opencl, "Xaxpy",
        [&] {
            return opreg_ops_scaled_sum(c.ctx, x, y, {OPREG_FLOAT32, 0, alpha, 0}, x);
        },
        [&] { return clblast::Axpy(n, alpha, y, 0, 1, x, 0, 1, &opencl.queue); }, x, first, Array({n}), {4});
}

/// Of -1, 0 and 1, whose sums are exact in any order: CLBlast's fastest way is two very long chains.
Array small_integers(int n) {
    return Array::random({n}, OPREG_FLOAT32, -2, 2).converted(OPREG_INT8).converted(OPREG_FLOAT32);
}

void vecdot(Case &c, int n) {
    opreg_opencl_context opencl = use_opencl(c);
    const Array result(Shape{});
    Buffer x(c, opencl, small_integers(n)), y(c, opencl, small_integers(n)), out(c, opencl, result);
    race(
        c, opencl, "Xdot", [&] { return opreg_ops_vecdot(c.ctx, x, y, -1, out); },
        [&] { return clblast::Dot<float>(n, out, 0, x, 0, 1, y, 0, 1, &opencl.queue); }, out, result, result,
        {});
}

void matmul(Case &c, int m, int k, int n) {
    opreg_opencl_context opencl = use_opencl(c);
    const Array result({m, n});
    Buffer a(c, opencl, Array::random({m, k})), b(c, opencl, Array::random({k, n})), out(c, opencl, result);
    // Room for padded copies of all three, so that CLBlast allocates nothing.
    constexpr int padding = 128;
    const Buffer room(c, opencl,
                      Array({(m + padding) * (k + padding) + (k + m + 2 * padding) * (n + padding)}));
    race(
        c, opencl, "Xgemm", [&] { return opreg_ops_matmul(c.ctx, a, b, out); },
        [&] {
            return clblast::Gemm(clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo,
                                 m, n, k, 1.0F, a, 0, k, b, 0, n, 0.0F, out, 0, n, &opencl.queue, nullptr,
                                 room);
        },
        out, result, result, {16 + std::sqrt(k)});
}

const Family family(device_suite, [](Cases &cases) {
    // CLBlast is at its fastest on powers of two.
    for (int power : {12, 18, 24})
        cases.add("scaled_sum/" + std::to_string(1 << power),
                  [power](Case &c) { scaled_sum(c, 1 << power); });
    for (int power : {12, 18, 24})
        cases.add("vecdot/" + std::to_string(1 << power), [power](Case &c) { vecdot(c, 1 << power); });
    for (int n : {64, 256, 1024})
        cases.add("matmul/" + std::to_string(n), [n](Case &c) { matmul(c, n, n, n); });
});

} // namespace
} // namespace bench
