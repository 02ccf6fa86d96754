// The OpenCL device that both sides of a case run on, and its buffers.
#include "buffers.h"

#include <stdexcept>

namespace bench {

void check_opencl(int error, const char *function) {
    if (error != CL_SUCCESS)
        throw std::runtime_error(std::string(function) + " gave the error " + std::to_string(error));
}

opreg_opencl_context use_opencl(Case &c) {
    opreg_opencl_context opencl;
    check(opreg_context_set_device(c.ctx, "opencl"));
    check(opreg_opencl_of(c.ctx, &opencl));
    c.result.threads = opreg_context_properties(c.ctx)->processors;
    return opencl;
}

Buffer::Buffer(const Case &c, opreg_opencl_context opencl, const Array &array)
    : queue_(opencl.queue), descriptor_(array.descriptor()) {
    cl_int error = 0;
    cl_mem memory = clCreateBuffer(opencl.device->context, CL_MEM_READ_WRITE, array.bytes(), nullptr, &error);
    check_opencl(error, "clCreateBuffer");
    memory_.reset(memory, clReleaseMemObject);
    descriptor_.device = c.ctx->device;
    descriptor_.memory = memory;
    upload(array);
}

void Buffer::upload(const Array &from) const {
    check_opencl(
        clEnqueueWriteBuffer(queue_, *this, CL_TRUE, 0, from.bytes(), from.data(), 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");
}

void Buffer::download(const Array &to) const {
    check_opencl(clEnqueueReadBuffer(queue_, *this, CL_TRUE, 0, to.bytes(), to.data(), 0, nullptr, nullptr),
                 "clEnqueueReadBuffer");
}

} // namespace bench
