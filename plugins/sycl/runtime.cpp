// SYCL's devices, memory, queues, events and kernels, as C callbacks that no exception leaves.
#include "runtime.h"

#include "kernels/forms/values.h"

#include <opreg/sycl.h>

#include <sycl/sycl.hpp>

#include <algorithm>
#include <cinttypes>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

namespace {

namespace experimental = sycl::ext::oneapi::experimental;
namespace info = sycl::info::device;

opreg_status status_of(const sycl::exception &error) {
    // SYCL has no code for a lost device, so DPC++ only names its backend's.
    if (strstr(error.what(), "DEVICE_LOST"))
        return OPREG_DEVICE_LOST;
    if (error.code() == sycl::errc::memory_allocation)
        return OPREG_OUT_OF_DEVICE_MEMORY;
    if (error.code() == sycl::errc::build)
        return OPREG_COMPILE_FAILED;
    if (error.code() == sycl::errc::kernel_not_supported || error.code() == sycl::errc::feature_not_supported)
        return OPREG_UNSUPPORTED;
    return OPREG_FAILED;
}

/// Gives the status of `work`, which may return one, or else that of what it throws.
template <class Work>
opreg_status attempt(opreg_reason *reason, Work work) {
    try {
        if constexpr (std::is_void_v<decltype(work())>) {
            work();
            return OPREG_OK;
        } else {
            return work();
        }
    } catch (const sycl::exception &error) {
        return opreg_because(reason, status_of(error), "%s", error.what());
    } catch (const std::bad_alloc &) {
        return opreg_because(reason, OPREG_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception &error) {
        return opreg_because(reason, OPREG_FAILED, "%s", error.what());
    }
}

// Devices.

struct Found {
    std::vector<sycl::device> devices; ///< GPUs first.
    std::string absence =
        "SYCL's runtime finds none. Where the opencl plugin has started the system's OpenCL first, "
        "that hides SYCL's own: set OPREG_DISABLE=opencl";
};

/// What keeps the programs from the device, or NULL.
const char *obstacle_of(const sycl::device &device) {
    if (!device.has(sycl::aspect::usm_device_allocations))
        return "has no unified shared memory; PoCL is one such, which OPREG_DISABLE=opencl keeps out";
    if (HAS_FLOAT64 && !device.has(sycl::aspect::fp64))
        return "lacks float64; configure with -DOPREG_SYCL_FLOAT64=OFF";
    if (device.get_info<info::max_work_group_size>() < BLOCK)
        return "has smaller work-groups than the programs; configure with a lower OPREG_SYCL_BLOCK";
    return nullptr;
}

/// It is never destroyed, since SYCL's runtime may end first.
const Found &found() {
    static const Found *const all = [] {
        Found some;
        for (const sycl::device &device : sycl::device::get_devices()) {
            if (const char *obstacle = obstacle_of(device))
                some.absence = device.get_info<info::name>() + " " + obstacle;
            else
                some.devices.push_back(device);
        }
        std::stable_partition(some.devices.begin(), some.devices.end(),
                              [](auto &each) { return each.is_gpu(); });
        return new Found(std::move(some));
    }();
    return *all;
}

void describe(const sycl::device &device, opreg_device_properties *properties) {
    const std::string name = device.get_info<info::name>(),
                      platform = device.get_platform().get_info<sycl::info::platform::name>();
    (void)snprintf(properties->description, sizeof properties->description, "%.*s, on %s",
                   static_cast<int>(name.find_last_not_of(' ') + 1), name.c_str(), platform.c_str());
    if (!HAS_FLOAT64)
        properties->dtypes &= ~(OPREG_DTYPE_BIT(OPREG_FLOAT64) | OPREG_DTYPE_BIT(OPREG_COMPLEX128));
    const auto single = device.get_info<info::single_fp_config>();
    properties->keeps_subnormals =
        std::count(single.begin(), single.end(), sycl::info::fp_config::denorm) > 0;
    properties->memory_bytes = static_cast<int64_t>(device.get_info<info::global_mem_size>());
    properties->largest_allocation = static_cast<int64_t>(device.get_info<info::max_mem_alloc_size>());
    properties->processors = static_cast<int32_t>(device.get_info<info::max_compute_units>());
    properties->usual_block = BLOCK;
    properties->largest_block = static_cast<int32_t>(device.get_info<info::max_work_group_size>());
    properties->has_addresses = true;
    properties->private_bytes = INT64_C(16) * 1024; // SYCL has no query for it, so this is a cautious figure.
}

opreg_status enumerate(void *, int32_t index, opreg_device_properties *properties, opreg_reason *reason) {
    return attempt(reason, [&]() -> opreg_status {
        if (found().devices.empty())
            return opreg_because(reason, OPREG_UNAVAILABLE, "no device: %s", found().absence.c_str());
        if (static_cast<size_t>(index) >= found().devices.size())
            return OPREG_NOT_FOUND;
        describe(found().devices[index], properties);
        return OPREG_OK;
    });
}

/// Makes wait_and_throw throw the first failure of a queue's work.
void rethrow_first(const sycl::exception_list &errors) {
    for (const std::exception_ptr &error : errors)
        std::rethrow_exception(error);
}

struct Device : opreg_sycl_device {
    explicit Device(const sycl::device &chosen)
        : opreg_sycl_device{sizeof(opreg_sycl_device), 0, &own_device, &own_context}, own_device(chosen),
          timed(chosen, rethrow_first,
                {sycl::property::queue::in_order(), sycl::property::queue::enable_profiling()}),
          own_context(timed.get_context()),
          memory_bytes(static_cast<int64_t>(chosen.get_info<info::global_mem_size>())) {}

    sycl::device own_device;
    sycl::queue timed; ///< For marks. Streams need not pay for profiling.
    sycl::context own_context;

    const int64_t memory_bytes;
    std::mutex counting;
    int64_t allocated_bytes = 0;
    std::unordered_map<void *, int64_t> sizes;

    std::shared_mutex loading;
    std::map<std::tuple<uintptr_t, opreg_dtype, int32_t>, sycl::kernel> kernels;
};

Device &device_at(void *opened) {
    return *static_cast<Device *>(static_cast<opreg_sycl_device *>(opened));
}

sycl::queue &queue_at(void *stream) {
    return *static_cast<sycl::queue *>(stream);
}

sycl::event &event_at(void *event) {
    return *static_cast<sycl::event *>(event);
}

opreg_status open_device(void *, int32_t index, void **opened, opreg_reason *reason) {
    return attempt(
        reason, [&] { *opened = static_cast<opreg_sycl_device *>(new Device(found().devices.at(index))); });
}

void close_device(void *opened) {
    delete &device_at(opened);
}

// Memory.

/// Some drivers promise more than there is, so the bytes are counted here too.
opreg_status allocate(void *opened, int64_t bytes, void **memory, opreg_reason *reason) {
    return attempt(reason, [&]() -> opreg_status {
        Device &d = device_at(opened);
        const std::lock_guard lock(d.counting);
        *memory = bytes > d.memory_bytes - d.allocated_bytes
                      ? nullptr
                      : sycl::aligned_alloc_device(OPREG_ALIGNMENT, bytes, d.own_device, d.own_context);
        if (!*memory)
            return opreg_because(reason, OPREG_OUT_OF_MEMORY, "%" PRId64 " of its %" PRId64 " are in use",
                                 d.allocated_bytes, d.memory_bytes);
        d.sizes[*memory] = bytes;
        d.allocated_bytes += bytes;
        return OPREG_OK;
    });
}

void release(const Device &d, void *memory) {
    opreg_reason ignored;
    (void)attempt(&ignored, [&] { sycl::free(memory, d.own_context); });
}

void free_memory(void *opened, void *memory) {
    Device &d = device_at(opened);
    const std::lock_guard lock(d.counting);
    if (const auto size = d.sizes.extract(memory))
        d.allocated_bytes -= size.mapped();
    release(d, memory);
}

opreg_status copy(void *, void *stream, opreg_direction direction, opreg_address to, opreg_address from,
                  int64_t bytes, opreg_reason *reason) {
    return attempt(reason, [&] {
        sycl::event copied = queue_at(stream).memcpy(static_cast<char *>(to.memory) + to.offset,
                                                     static_cast<char *>(from.memory) + from.offset, bytes);
        if (direction != OPREG_WITHIN_DEVICE)
            copied.wait_and_throw();
    });
}

opreg_status pin(void *opened, int64_t bytes, void **host, void **handle, opreg_reason *reason) {
    return attempt(reason, [&] {
        *handle = *host = sycl::aligned_alloc_host(OPREG_ALIGNMENT, bytes, device_at(opened).own_context);
        if (!*host)
            throw std::bad_alloc();
    });
}

void unpin(void *opened, void *host, void *) {
    release(device_at(opened), host);
}

// Queues, events and the clock.

opreg_status create_queue(void *opened, void **stream, opreg_reason *reason) {
    const Device &d = device_at(opened);
    return attempt(reason, [&] {
        *stream =
            new sycl::queue(d.own_context, d.own_device, rethrow_first, sycl::property::queue::in_order());
    });
}

void destroy_queue(void *, void *stream) {
    delete &queue_at(stream);
}

opreg_status finish(void *, void *stream, opreg_reason *reason) {
    return attempt(reason, [&] { queue_at(stream).wait_and_throw(); });
}

opreg_status record(void *, void *stream, void **event, opreg_reason *reason) {
    return attempt(reason, [&] { *event = new sycl::event(queue_at(stream).ext_oneapi_submit_barrier()); });
}

opreg_status follow(void *, void *stream, void *event, opreg_reason *reason) {
    return attempt(reason, [&] { queue_at(stream).ext_oneapi_submit_barrier({event_at(event)}); });
}

void forget(void *, void *event) {
    delete &event_at(event);
}

opreg_status mark(void *opened, void *stream, void **made, opreg_reason *reason) {
    return attempt(reason, [&] {
        sycl::queue &queue = queue_at(stream), &timed = device_at(opened).timed;
        timed.ext_oneapi_submit_barrier({queue.ext_oneapi_submit_barrier()});
        const sycl::event tag = experimental::submit_profiling_tag(timed);
        queue.ext_oneapi_submit_barrier({tag}); // Later work starts only once the time has been read.
        *made = new sycl::event(tag);
    });
}

opreg_status between(void *, void *first, void *last, double *nanoseconds, opreg_reason *reason) {
    return attempt(reason, [&] {
        using end = sycl::info::event_profiling::command_end;
        sycl::event::wait({event_at(first), event_at(last)});
        *nanoseconds = static_cast<double>(event_at(last).get_profiling_info<end>() -
                                           event_at(first).get_profiling_info<end>());
    });
}

// Kernels.

/// programs.cmake names the entries. Each has an image of its own, so the driver reads no other.
opreg_status load(const Device &d, sycl_program program, std::optional<sycl::kernel> &kernel,
                  opreg_reason *reason) {
    const std::string name = std::string("__sycl_kernel_opreg_") + program.unit + "_" +
                             opreg_dtype_name(program.dtype) + "_" + std::to_string(program.variant);
    for (const sycl::kernel_id &id : sycl::get_kernel_ids()) {
        if (name == id.get_name()) {
            kernel =
                sycl::get_kernel_bundle<sycl::bundle_state::executable>(d.own_context, {d.own_device}, {id})
                    .get_kernel(id);
            return OPREG_OK;
        }
    }
    return opreg_because(reason, OPREG_FAILED,
                         "its variant %d was not compiled; name that in its file's @programs tag",
                         program.variant);
}

opreg_status find(void *opened, sycl_program program, const void **kernel, bool *is_new,
                  opreg_reason *reason) {
    return attempt(reason, [&]() -> opreg_status {
        Device &d = device_at(opened);
        const std::tuple key(reinterpret_cast<uintptr_t>(program.unit), program.dtype, program.variant);
        {
            const std::shared_lock lock(d.loading);
            if (const auto known = d.kernels.find(key); known != d.kernels.end()) {
                *kernel = &known->second;
                return OPREG_OK;
            }
        }
        std::optional<sycl::kernel> loaded;
        OPREG_TRY(load(d, program, loaded, reason));
        const std::unique_lock lock(d.loading);
        *kernel = &d.kernels.emplace(key, *loaded).first->second;
        *is_new = true;
        return OPREG_OK;
    });
}

opreg_status launch(void *stream, const void *kernel, void *const *buffers, const launch_values *values,
                    int64_t groups, opreg_reason *reason) {
    return attempt(reason, [&] {
        experimental::submit(queue_at(stream), [&](sycl::handler &group) {
            for (int i = 0; i < LAUNCH_BUFFERS; i++)
                group.set_arg(i, static_cast<char *>(buffers[i]));
            group.set_arg(LAUNCH_BUFFERS, *values);
            group.parallel_for(sycl::nd_range<1>(groups * BLOCK, BLOCK),
                               *static_cast<const sycl::kernel *>(kernel));
        });
    });
}

} // namespace

const sycl_runtime *opreg_sycl_runtime_1() {
    static const sycl_runtime runtime = {
        {sizeof(opreg_backend), 0, "sycl", nullptr, enumerate, open_device, close_device, allocate,
         free_memory, copy, nullptr},
        {sizeof(opreg_streams), 0, create_queue, destroy_queue, finish, record, follow, forget},
        {sizeof(opreg_pinning), 0, pin, unpin},
        {sizeof(opreg_timing), 0, mark, between, forget},
        BLOCK,
        find,
        launch};
    return &runtime;
}
