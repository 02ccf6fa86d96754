// One piece of memory, seen as a tensor by both opreg and libtorch.
#ifndef OPREG_BENCH_ARRAY_H
#define OPREG_BENCH_ARRAY_H

#include <ATen/core/ATen_fwd.h>
#include <opreg/tensor.h>

#include <memory>
#include <string>
#include <vector>

namespace bench {

using Shape = std::vector<int64_t>;

/// Converts to what either side's functions take. Copies share the memory.
class Array {
  public:
    /// Contiguous, with undefined contents. It starts a page, so that the heap's history does not decide
    /// which loads and stores alias.
    explicit Array(const Shape &shape, opreg_dtype dtype = OPREG_FLOAT32);

    /// Uniform between `low` and `high`. A case gets the same numbers in every run.
    static Array random(const Shape &shape, opreg_dtype dtype = OPREG_FLOAT32, float low = 0, float high = 1);
    static void restart_random();

    /// A copy of a contiguous tensor.
    static Array copy_of(const opreg_tensor &tensor);

    /// A view with the last two axes swapped.
    Array transposed() const;
    /// A view whose axis i is this one's axes[i].
    Array permuted(const Shape &axes) const;
    Array converted(opreg_dtype dtype) const;

    operator at::Tensor &() const {
        return *torch_;
    }
    operator opreg_tensor *() const {
        return descriptor_.get();
    }
    const opreg_tensor *operator->() const {
        return descriptor_.get();
    }

    const opreg_tensor &descriptor() const {
        return *descriptor_;
    }
    template <class T = float>
    T *data() const {
        return static_cast<T *>(descriptor_->memory);
    }
    int64_t count() const {
        return opreg_tensor_count(descriptor_.get());
    }
    size_t bytes() const {
        return static_cast<size_t>(count() * opreg_dtype_size(descriptor_->dtype));
    }

  private:
    Array(const at::Tensor &tensor, opreg_dtype dtype);

    std::shared_ptr<at::Tensor> torch_;
    std::shared_ptr<opreg_tensor> descriptor_;
};

/// libtorch's view of a CSR matrix's parts.
std::shared_ptr<at::Tensor> torch_csr(const Array &values, const Array &columns, const Array &starts,
                                      const Shape &shape);

} // namespace bench

#endif
