// Makes arrays with libtorch, so that the files of cases need not include its tensor class.
#include "array.h"

#include <ATen/ops/from_blob.h>
#include <ATen/ops/sparse_csr_tensor.h>

#include <cstdlib>
#include <cstring>

namespace bench {
namespace {

uint32_t draws;

/// A float in [0, 1) that depends on every bit of `counter`.
float uniform(uint32_t counter) {
    uint32_t bits = counter * 0x9e3779b1U;
    bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
    return static_cast<float>(static_cast<int32_t>(bits >> 8)) * 0x1p-24F;
}

at::ScalarType torch_dtype(opreg_dtype dtype) {
    static const at::ScalarType types[OPREG_DTYPE_END] = {at::ScalarType::Undefined,
                                                          at::kBool,
                                                          at::kChar,
                                                          at::kShort,
                                                          at::kInt,
                                                          at::kLong,
                                                          at::kByte,
                                                          at::kUInt16,
                                                          at::kUInt32,
                                                          at::kUInt64,
                                                          at::kHalf,
                                                          at::kBFloat16,
                                                          at::kFloat,
                                                          at::kDouble,
                                                          at::kComplexFloat,
                                                          at::kComplexDouble,
                                                          at::kFloat8_e4m3fn,
                                                          at::kFloat8_e5m2};
    return types[dtype];
}

at::Tensor allocate(const Shape &shape, opreg_dtype dtype) {
    constexpr size_t page = 4096;
    auto bytes = static_cast<size_t>(c10::multiply_integers(shape) * opreg_dtype_size(dtype));
    void *memory = std::aligned_alloc(page, (bytes / page + 1) * page);
    if (!memory)
        throw std::bad_alloc();
    return at::from_blob(memory, shape, std::free, torch_dtype(dtype));
}

} // namespace

Array::Array(const at::Tensor &tensor, opreg_dtype dtype)
    : torch_(std::make_shared<at::Tensor>(tensor)),
      descriptor_(std::make_shared<opreg_tensor>(opreg_tensor_wrap(
          tensor.data_ptr(), dtype, static_cast<int32_t>(tensor.dim()), tensor.sizes().data()))) {
    std::copy(tensor.strides().begin(), tensor.strides().end(), descriptor_->strides);
}

Array::Array(const Shape &shape, opreg_dtype dtype) : Array(allocate(shape, dtype), dtype) {}

Array Array::random(const Shape &shape, opreg_dtype dtype, float low, float high) {
    bool is_complex = opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX);
    Array array(shape, is_complex ? OPREG_COMPLEX64 : OPREG_FLOAT32);
    float *numbers = array.data();
    uint32_t first = draws, count = array.bytes() / sizeof(float);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = low + (high - low) * uniform(first + i);
    draws += count;
    return array.converted(dtype);
}

void Array::restart_random() {
    draws = 1;
}

Array Array::copy_of(const opreg_tensor &tensor) {
    Array array(Shape(tensor.shape, tensor.shape + tensor.rank), tensor.dtype);
    if (array.bytes() > 0)
        std::memcpy(array.data<void>(), opreg_tensor_data(&tensor), array.bytes());
    return array;
}

Array Array::transposed() const {
    return {torch_->transpose(-2, -1), descriptor_->dtype};
}

Array Array::permuted(const Shape &axes) const {
    return {torch_->permute(axes), descriptor_->dtype};
}

Array Array::converted(opreg_dtype dtype) const {
    if (dtype == descriptor_->dtype)
        return *this;
    Array copy(torch_->sizes().vec(), dtype);
    copy.torch_->copy_(*torch_);
    return copy;
}

std::shared_ptr<at::Tensor> torch_csr(const Array &values, const Array &columns, const Array &starts,
                                      const Shape &shape) {
    // libtorch says once, on stderr, that its sparse tensors are new.
    struct Silent : c10::WarningHandler {
        void process(const c10::Warning &) override {}
    } silent;
    c10::WarningUtils::WarningHandlerGuard guard(&silent);
    at::TensorOptions options = at::TensorOptions(torch_dtype(values->dtype)).layout(at::kSparseCsr);
    return std::make_shared<at::Tensor>(at::sparse_csr_tensor(starts, columns, values, shape, options));
}

} // namespace bench
