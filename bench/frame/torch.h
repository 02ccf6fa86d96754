// libtorch's operators without its tensor class, which takes seconds to compile.
//
// After this, include <ATen/ops/NAME_ops.h>. aten::add_out::call is the function that at::add_out inlines to.
#ifndef OPREG_BENCH_TORCH_H
#define OPREG_BENCH_TORCH_H

#include <c10/core/DispatchKeySet.h>
#include <c10/core/Scalar.h>
#include <c10/util/OptionalArrayRef.h>

namespace at::_ops {}
namespace aten = at::_ops;

#endif
