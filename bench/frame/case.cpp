// Keeps the list of cases, and runs one.
#include "case.h"
#include "compare.h"
#include "limit.h"
#include "timing.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace bench {
namespace {

std::vector<std::pair<const Suite *, void (*)(Cases &)>> &families() {
    static std::vector<std::pair<const Suite *, void (*)(Cases &)>> all;
    return all;
}

bool is_libtorch(const Side &side) {
    return side.name.rfind("libtorch", 0) == 0;
}

void check_headline(const Headline &headline, const std::vector<Side> &sides,
                    const std::vector<Array> &outputs) {
    if (std::none_of(sides.begin(), sides.end(), is_libtorch))
        throw std::logic_error("a headline case needs a peer whose name starts with libtorch");
    if (outputs.empty() || outputs.front().count() != headline.written)
        throw std::logic_error("its output has another size than frame/headline.cpp says");
}

} // namespace

Family::Family(const Suite &suite, void (*list)(Cases &)) {
    families().emplace_back(&suite, list);
}

void Cases::add_sizes(const std::string &name, const std::function<void(Case &, Size)> &body) {
    add(name + "/1e3", [body](Case &c) { body(c, {25, 40}); });
    add(name + "/1e5", [body](Case &c) { body(c, {250, 400}); });
    add(name + "/1.6e7", [body](Case &c) { body(c, {4000, 4000}); });
}

Cases cases_of(const Suite &suite) {
    Cases cases;
    for (auto [owner, list] : families())
        if (owner == &suite)
            list(cases);
    return cases;
}

void Case::run(const std::vector<Array> &outputs, Tolerance tolerance, const Staging &staging) {
    if (!sides_.front().loop || sides_.size() < 2)
        throw std::logic_error("a case needs both our side and a peer");
    auto left_out = [&](const Side &side) { return !takes(side.name); };
    sides_.erase(std::remove_if(sides_.begin() + 1, sides_.end(), left_out), sides_.end());
    if (sides_.size() < 2)
        return;
    compare(sides_, outputs, tolerance, staging);
    // A run beside another of MKL's paths has MKL's peers alone.
    const Headline *headline = *peers_ ? nullptr : headline_of(result.suite, result.name);
    if (headline)
        check_headline(*headline, sides_, outputs);
    result.peer = sides_[1].name;
    if (timing_ == Timing::none)
        return;
    std::vector<double> ns = time_sides(sides_, timing_ == Timing::quick, headline ? is_libtorch : nullptr);
    auto best = std::min_element(ns.begin() + 1, ns.end());
    result.ours_ns = ns.front();
    result.peer_ns = *best;
    result.peer = sides_[best - ns.begin()].name;
    if (!headline)
        return;
    result.libtorch_ratio = HUGE_VAL;
    for (size_t i = 1; i < sides_.size(); i++)
        if (is_libtorch(sides_[i]))
            result.libtorch_ratio = std::min(result.libtorch_ratio, ns[i] / ns.front());
    result.limit = measure_limit(*headline, result.threads, timing_ == Timing::quick);
}

void throw_last_error() {
    throw std::runtime_error(opreg_last_error());
}

Registry make_registry(const char *plugins) {
    const char *paths[] = {plugins, nullptr};
    opreg_options options = {};
    options.struct_size = sizeof options;
    options.flags = OPREG_NO_INSTALLED_PLUGINS;
    options.plugin_paths = paths;
    opreg_registry *registry = nullptr;
    check(opreg_registry_create(&options, &registry));
    return {registry, opreg_registry_destroy};
}

Context make_context(opreg_registry *registry, int threads) {
    opreg_context *ctx = nullptr;
    check(opreg_context_create(registry, &ctx));
    Context owned(ctx, opreg_context_destroy);
    check(opreg_context_set_threads(ctx, threads));
    return owned;
}

const opreg_op *find(opreg_context *ctx, const char *name) {
    const opreg_op *op = nullptr;
    check(opreg_op_find(opreg_context_registry(ctx), name, &op));
    return op;
}

Prepared prepare(opreg_context *ctx, const char *name, const std::vector<opreg_value> &args,
                 const Array &out) {
    return prepare(ctx, name, args, {opreg_value_tensor(out)});
}

Prepared prepare(opreg_context *ctx, const char *name, const std::vector<opreg_value> &args,
                 const std::vector<opreg_value> &outputs) {
    opreg_prepared *prepared = nullptr;
    check(opreg_prepare(ctx, find(ctx, name), args.data(), static_cast<int32_t>(args.size()), outputs.data(),
                        static_cast<int32_t>(outputs.size()), &prepared));
    return {prepared, opreg_prepared_destroy};
}

} // namespace bench
