// A peer that is one of libtorch's operators with no form that writes straight to a given output.
#ifndef OPREG_BENCH_ALLOCATING_H
#define OPREG_BENCH_ALLOCATING_H

#include "case.h"

#include <ATen/core/TensorBody.h>

#include <utility>

namespace bench {

/// `call` allocates its result. Only the first, which is compared and not timed, is copied to `out`.
template <class Call>
void add_libtorch(Case &c, const std::string &name, const Array &out, Call call) {
    c.peer(name, [out, call, compared = std::make_shared<bool>()] {
        at::Tensor result = call();
        if (!std::exchange(*compared, true))
            static_cast<at::Tensor &>(out).copy_(result);
    });
}

} // namespace bench

#endif
