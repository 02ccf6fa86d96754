// What a file of cases uses: the suites, and the case that compares and times opreg and its peers.
#ifndef OPREG_BENCH_CASE_H
#define OPREG_BENCH_CASE_H

#include "array.h"
#include "timing.h"

#include <opreg/opreg.h>

#include <functional>
#include <optional>

namespace bench {

/// Throws opreg's last error.
[[noreturn]] void throw_last_error();

inline void check(opreg_status status) {
    if (status != OPREG_OK)
        throw_last_error();
}

using Registry = std::unique_ptr<opreg_registry, decltype(&opreg_registry_destroy)>;
using Context = std::unique_ptr<opreg_context, decltype(&opreg_context_destroy)>;
using Prepared = std::unique_ptr<opreg_prepared, decltype(&opreg_prepared_destroy)>;

/// A private registry with the plugins in the folder `plugins`, or with none if that is NULL.
Registry make_registry(const char *plugins);
Context make_context(opreg_registry *registry, int threads);
const opreg_op *find(opreg_context *ctx, const char *name);
Prepared prepare(opreg_context *ctx, const char *name, const std::vector<opreg_value> &args,
                 const Array &out);
Prepared prepare(opreg_context *ctx, const char *name, const std::vector<opreg_value> &args,
                 const std::vector<opreg_value> &outputs);

/// How far a peer's result may be from ours. The default asks for the same bits.
struct Tolerance {
    double epsilons = 0; ///< Of the output's dtype, relative to each element.
    /// Where terms may cancel: what the error is relative to instead. It is like the output.
    const Array *magnitude = nullptr;
};

/// Where the sides compute on a device: how outputs get there before they are compared, and come back.
struct Staging {
    std::function<void()> send = [] {}, fetch = [] {};
};

/// The best that the machine could do with a case's work: see limit.h.
struct Limit {
    double ns = 0, rate = 0;
    const char *unit = "";
};

enum class Timing { none, quick, full };

struct Result {
    std::string suite, name;
    int threads;
    std::string peer;
    double ours_ns, peer_ns;
    double goal; ///< The least peer_ns / ours_ns that is wanted; 0 for none.
    std::optional<double> peak_mib;
    double peak_goal_mib; ///< What `peak_mib` should stay under.
    // Headline cases have these too.
    double libtorch_ratio = 0;
    Limit limit = {};

    double ratio() const {
        return peer_ns / ours_ns;
    }
    double share() const {
        return limit.ns / ours_ns;
    }
};

/// A case makes its arrays, names `ours` and each `peer`, all with the same outputs, and ends with `run`.
class Case {
  public:
    /// Only peers whose names start with `peers` take part. Where none does, `result` gets no peer.
    Case(opreg_context *context, Result &result, Timing timing, const char *peers)
        : ctx(context), result(result), timing_(timing), peers_(peers) {}

    /// For a case that is costly to set up: whether a peer of this name takes part, and whether it is timed.
    bool takes(const std::string &peer) const {
        return peer.rfind(peers_, 0) == 0;
    }
    bool is_timed() const {
        return timing_ != Timing::none;
    }

    /// `call` returns an opreg_status.
    template <class Call>
    void ours(Call call) {
        ours_loop([call](int64_t count) {
            // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a copy's captures stay in
            // registers.
            const Call local = call;
            for (int64_t i = 0; i < count; i++)
                check(local());
        });
    }

    template <class Call>
    void peer(const std::string &name, Call call) {
        peer_loop(name, [call](int64_t count) {
            // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): as in `ours`.
            const Call local = call;
            for (int64_t i = 0; i < count; i++)
                local();
        });
    }

    /// For a side that makes its own loop, as in Side.
    void ours_loop(std::function<void(int64_t)> loop) {
        sides_.front().loop = std::move(loop);
    }
    void peer_loop(const std::string &name, std::function<void(int64_t)> loop) {
        sides_.push_back({name, std::move(loop)});
    }

    /// Throws if a peer's outputs differ from ours. Otherwise times all sides, and fills `result`.
    void run(const std::vector<Array> &outputs, Tolerance tolerance = {}, const Staging &staging = {});

    opreg_context *const ctx;
    Result &result;

  private:
    Timing timing_;
    const char *peers_;
    std::vector<Side> sides_ = {{"opreg", nullptr}};
};

struct Suite {
    const char *name;
    bool threaded;           ///< Runs on one thread and again on all.
    double goal;             ///< That of its cases, unless they set their own.
    bool every_mkl_path;     ///< Peers named "MKL ..." run on each of MKL's code paths: see mkl_path.h.
    double mean_goal = 0;    ///< For the geometric mean of its ratios on each number of threads; 0 for none.
    bool only_named = false; ///< It runs only when it is named.
};

inline constexpr Suite dispatch_suite = {"dispatch", false, 0, false};
inline constexpr Suite dense_suite = {"dense", true, 0.9, true};
inline constexpr Suite sparse_suite = {"sparse", true, 0.9, true};
inline constexpr Suite device_suite = {"device", false, 0.8, false, 1};
inline constexpr Suite stats_suite = {"stats", true, 1, false, 2};
inline constexpr Suite webgpu_suite = {"webgpu", false, 0, false, 0, true};
inline constexpr const Suite *suites[] = {&dispatch_suite, &dense_suite,  &sparse_suite,
                                          &stats_suite,    &device_suite, &webgpu_suite};

struct Size {
    int rows, columns;
    int count() const {
        return rows * columns;
    }
    Shape shape() const {
        return {rows, columns};
    }
};

struct Cases {
    using Body = std::function<void(Case &)>;
    void add(const std::string &name, Body body) {
        items.emplace_back(name, std::move(body));
    }
    /// Adds name/1e3, name/1e5 and name/1.6e7: float32 arrays that fit the first cache, the second, and none.
    void add_sizes(const std::string &name, const std::function<void(Case &, Size)> &body);

    std::vector<std::pair<std::string, Body>> items;
};

/// A file's one static Family adds its cases to a suite.
struct Family {
    Family(const Suite &suite, void (*list)(Cases &));
};

Cases cases_of(const Suite &suite);

} // namespace bench

#endif
