// A plugin in C++17. Its kernels are templates that may throw, and no exception reaches opreg, which is C.
#include "stats.h"
#include "stats_rules.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <stdexcept>
#include <vector>

namespace {

template <class T>
std::vector<T> elements_of(const opreg_tensor *x) {
    const T *first = static_cast<const T *>(opreg_tensor_data(x));
    std::vector<T> elements(first, first + opreg_tensor_count(x));
    if (std::any_of(elements.begin(), elements.end(), [](T each) { return std::isnan(each); }))
        throw std::invalid_argument("x holds a NaN, which has no place in an order");
    return elements;
}

template <class T>
void median_by_sorting(const opreg_tensor *x, opreg_tensor *out) {
    std::vector<T> elements = elements_of<T>(x);
    std::sort(elements.begin(), elements.end());
    *static_cast<T *>(opreg_tensor_data(out)) = elements[(elements.size() - 1) / 2];
}

template <class T>
void median_by_selection(const opreg_tensor *x, opreg_tensor *out) {
    std::vector<T> elements = elements_of<T>(x);
    const auto middle = elements.begin() + (opreg_tensor_count(x) - 1) / 2;
    std::nth_element(elements.begin(), middle, elements.end());
    *static_cast<T *>(opreg_tensor_data(out)) = *middle;
}

/// Makes a kernel of a function that throws. `Args` are deduced from the operation's prototype.
template <auto function, class... Args>
opreg_status guarded(opreg_context *ctx, Args... args) noexcept {
    try {
        function(args...);
        return OPREG_OK;
    } catch (const std::bad_alloc &) {
        return opreg_fail(ctx, OPREG_OUT_OF_MEMORY, "out of memory");
    } catch (const std::invalid_argument &error) {
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "%s", error.what());
    } catch (const std::exception &error) {
        return opreg_fail(ctx, OPREG_FAILED, "%s", error.what());
    } catch (...) {
        return opreg_fail(ctx, OPREG_FAILED, "an unknown exception");
    }
}

template <class T>
opreg_status add_medians(const opreg_host *host, opreg_plugin *plugin, opreg_dtype dtype) noexcept {
    opreg_kernel rows[] = {
        OPREG_KERNEL(stats_median, "cpu", dtype, guarded<median_by_sorting<T>>),
        OPREG_KERNEL(stats_median, "cpu", dtype, guarded<median_by_selection<T>>),
    };
    rows[0].flags = OPREG_REFERENCE; // C++17 has no designated initialisers.
    return host->add_kernels(plugin, rows, OPREG_COUNT(rows));
}

opreg_status load(const opreg_host *host, opreg_plugin *plugin) noexcept {
    OPREG_TRY(opreg_declare_stats(host, plugin));
    OPREG_TRY(add_medians<int32_t>(host, plugin, OPREG_INT32));
    OPREG_TRY(add_medians<float>(host, plugin, OPREG_FLOAT32));
    return add_medians<double>(host, plugin, OPREG_FLOAT64);
}

} // namespace

OPREG_PLUGIN(stats, load)
