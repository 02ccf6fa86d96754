// The OpenCL device that both sides of a case run on, and its buffers.
#ifndef OPREG_BENCH_DEVICE_BUFFERS_H
#define OPREG_BENCH_DEVICE_BUFFERS_H

#include "frame/case.h"

#include <opreg/opencl.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

namespace bench {

/// Throws unless `error` is CL_SUCCESS.
void check_opencl(int error, const char *function);

/// Moves the case's context to the first OpenCL device. Both sides use that context's queue.
opreg_opencl_context use_opencl(Case &c);

/// A side that queues its calls, and then waits for them all.
template <class Call>
std::function<void(int64_t)> queued(cl_command_queue queue, Call call) {
    return [=](int64_t count) {
        for (int64_t i = 0; i < count; i++)
            call();
        check_opencl(clFinish(queue), "clFinish");
    };
}

/// Device memory that is shaped like an array, and starts as a copy of it.
class Buffer {
  public:
    Buffer(const Case &c, opreg_opencl_context opencl, const Array &array);

    void upload(const Array &from) const;
    void download(const Array &to) const;

    operator cl_mem() const {
        return memory_.get();
    }
    operator opreg_tensor *() {
        return &descriptor_;
    }

  private:
    cl_command_queue queue_;
    std::shared_ptr<_cl_mem> memory_;
    opreg_tensor descriptor_;
};

} // namespace bench

#endif
