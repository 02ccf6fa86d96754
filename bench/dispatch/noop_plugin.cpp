// Gives a registry the operation bench.noop, and any number of kernels beside it.
#include "noop_plugin.h"

#include "noop.h"
#include "noop_rules.h"

#include <deque>
#include <stdexcept>

namespace bench {
namespace {

constexpr opreg_dtype served[] = {OPREG_INT8,   OPREG_INT16,  OPREG_INT32,  OPREG_INT64,   OPREG_UINT8,
                                  OPREG_UINT16, OPREG_UINT32, OPREG_UINT64, OPREG_FLOAT32, OPREG_FLOAT64};

opreg_status noop(opreg_context *, const opreg_tensor *, opreg_tensor *) {
    return OPREG_OK;
}

opreg_status add_kernels(const opreg_host *host, opreg_plugin *plugin, const opreg_signature *signature) {
    std::vector<opreg_kernel> rows;
    for (opreg_dtype dtype : served) {
        rows.push_back(OPREG_KERNEL(bench_noop, "cpu", dtype, noop));
        rows.back().signature = signature;
    }
    return host->add_kernels(plugin, rows.data(), static_cast<int64_t>(rows.size()));
}

opreg_status noop_entry(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_plugin_header header = {sizeof header, OPREG_ABI, "bench"};
    OPREG_TRY(host->introduce(plugin, &header));
    OPREG_TRY(opreg_declare_noop(host, plugin));
    return add_kernels(host, plugin, &opreg_signature_bench_noop);
}

/// bench.noop under another name.
struct Twin {
    std::string name;
    opreg_signature signature;
    opreg_schema schema;
};

// An entry function takes no argument of its caller's, so these are what `twins_entry` adds.
std::deque<Twin> twins;
size_t wanted_twins;

opreg_status twins_entry(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_plugin_header header = {sizeof header, OPREG_ABI, "twins"};
    OPREG_TRY(host->introduce(plugin, &header));
    for (size_t i = 0; i < wanted_twins; i++) {
        const opreg_schema *schema = &twins[i].schema;
        OPREG_TRY(host->add_operations(plugin, &schema, 1));
        OPREG_TRY(add_kernels(host, plugin, schema->signature));
    }
    return OPREG_OK;
}

void make_twins(const opreg_schema &original, size_t count) {
    while (twins.size() < count) {
        Twin &twin = twins.emplace_back();
        twin = {"bench.noop" + std::to_string(twins.size()), *original.signature, original};
        twin.signature.op = twin.name.c_str();
        twin.signature.hash = std::hash<std::string>()(twin.name);
        twin.schema.signature = &twin.signature;
    }
    wanted_twins = count;
}

} // namespace

void add_noop(opreg_registry *registry) {
    const opreg_op *op = nullptr;
    if (opreg_op_find(registry, "bench.noop", &op) != OPREG_OK)
        check(opreg_plugin_add(registry, noop_entry));
}

Registry make_noop_registry(int kernel_count) {
    Registry registry = make_registry(nullptr);
    add_noop(registry.get());
    const opreg_op *op = nullptr;
    check(opreg_op_find(registry.get(), "bench.noop", &op));
    make_twins(*opreg_op_schema(op), kernel_count / std::size(served) - 1);
    check(opreg_plugin_add(registry.get(), twins_entry));

    opreg_list *list = nullptr;
    check(opreg_list_kernels(registry.get(), &list));
    int64_t listed = opreg_list_count(list);
    opreg_list_destroy(list);
    if (listed != kernel_count)
        throw std::runtime_error("the registry has " + std::to_string(listed) + " kernels, not " +
                                 std::to_string(kernel_count));
    return registry;
}

} // namespace bench
