// Chooses among MKL's code paths, none of which is the fastest for every case.
#include "mkl_path.h"

#include <mkl_service.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>
#include <system_error>

namespace {
bool counts_as_intel = true;
}

// MKL keeps most of its AVX2 and AVX-512 code for Intel's processors. These take the place of its vendor test
// (the first before release 2025, the second since), so that it chooses by the processor's features alone.
extern "C" int mkl_serv_intel_cpu_true() {
    return counts_as_intel;
}

extern "C" decltype(&mkl_serv_intel_cpu_true) mkl_serv_get_cpu_true() {
    return mkl_serv_intel_cpu_true;
}

namespace bench {
namespace {

struct Path {
    const char *name;
    void (*choose)();
};

std::vector<Path> other_paths() {
    std::vector<Path> paths;
    if (__builtin_cpu_supports("avx512f"))
        paths.push_back({"AVX2", [] {
                             if (!mkl_enable_instructions(MKL_ENABLE_AVX2))
                                 throw std::runtime_error("MKL refuses to keep to AVX2");
                         }});
    if (!__builtin_cpu_is("intel"))
        paths.push_back({"stock", [] { counts_as_intel = false; }});
    return paths;
}

/// A result as a child writes it.
struct Record {
    char suite[32], name[256], peer[64];
    int threads;
    double ours_ns, peer_ns;
};

/// Gives the child's exit status.
int measure_in_child(const Path &path, const std::function<int(std::vector<Result> &)> &measure, FILE *file) {
    try {
        path.choose();
        std::vector<Result> results;
        int failures = measure(results);
        for (const Result &result : results) {
            Record record = {{}, {}, {}, result.threads, result.ours_ns, result.peer_ns};
            result.suite.copy(record.suite, sizeof record.suite - 1);
            result.name.copy(record.name, sizeof record.name - 1);
            (result.peer + " (" + path.name + ")").copy(record.peer, sizeof record.peer - 1);
            failures += fwrite(&record, sizeof record, 1, file) != 1;
        }
        return fflush(file) != 0 || failures > 0;
    } catch (const std::exception &error) {
        (void)fprintf(stderr, "opreg-bench: %s\n", error.what());
        return 1;
    }
}

} // namespace

int measure_on_other_mkl_paths(const char *title, const std::function<int(std::vector<Result> &)> &measure,
                               std::vector<Result> &results) {
    int failures = 0;
    for (const Path &path : other_paths()) {
        (void)fprintf(stderr, "%s: measuring beside MKL's %s path\n", title, path.name);
        (void)fflush(stdout);
        std::unique_ptr<FILE, int (*)(FILE *)> file(tmpfile(), fclose);
        pid_t child = file ? fork() : -1;
        if (child == 0)
            _exit(measure_in_child(path, measure, file.get()));
        int status = 0;
        if (child < 0 || waitpid(child, &status, 0) != child)
            throw std::system_error(errno, std::generic_category(), "cannot run a child process");
        if (status != 0) {
            (void)fprintf(stderr, "opreg-bench: the run beside MKL's %s path %s\n", path.name,
                          WIFSIGNALED(status) ? "crashed" : "failed");
            failures++;
        }
        rewind(file.get());
        for (Record r; fread(&r, sizeof r, 1, file.get()) == 1;)
            results.push_back({r.suite, r.name, r.threads, r.peer, r.ours_ns, r.peer_ns, 0, {}, 0});
    }
    return failures;
}

} // namespace bench
