// Sets the process up so that the comparison is fair, and describes it.
#include "machine.h"

#include <ATen/Parallel.h>
#include <dnnl.h>
#include <mkl_cblas.h>
#include <mkl_service.h>
#include <torch/headeronly/version.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <dlfcn.h>
#include <fstream>
#include <link.h>
#include <malloc.h>
#include <omp.h>
#include <stdexcept>
#include <system_error>
#include <unistd.h>

namespace bench {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](std::string_view prefix) { return text.substr(0, prefix.size()) == prefix; });
}

/// The file names of the loaded libraries that start with one of `prefixes`.
std::vector<std::string> loaded_libraries(std::initializer_list<std::string_view> prefixes) {
    std::vector<std::string> names;
    for (const link_map *library = _r_debug.r_map; library; library = library->l_next)
        if (std::string name = std::filesystem::path(library->l_name).filename();
            starts_with_any(name, prefixes))
            names.push_back(name);
    return names;
}

std::vector<std::string> openmp_runtimes() {
    return loaded_libraries({"libgomp", "libomp.", "libiomp"});
}

std::string joined(const std::vector<std::string> &words) {
    std::string text;
    for (const std::string &word : words)
        text += (text.empty() ? "" : ", ") + word;
    return text;
}

std::vector<opreg_plugin_info> plugins_of(opreg_registry *registry) {
    opreg_list *list = nullptr;
    check(opreg_list_plugins(registry, &list));
    std::vector<opreg_plugin_info> plugins;
    for (int64_t i = 0; i < opreg_list_count(list); i++)
        plugins.push_back(*static_cast<const opreg_plugin_info *>(opreg_list_item(list, i)));
    opreg_list_destroy(list);
    return plugins;
}

std::string cpu_fact(const std::string &key) {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);)
        if (size_t colon = line.find(": "); line.rfind(key + '\t', 0) == 0 && colon != std::string::npos)
            return line.substr(colon + 2);
    return "unknown";
}

std::string describe_mkl() {
    MKLVersion version;
    mkl_get_version(&version);
    float number = 1;
    cblas_sscal(1, 2, &number, 1); // A first call loads the code that MKL chooses.
    return "MKL " + std::to_string(version.MajorVersion) + "." + std::to_string(version.UpdateVersion) +
           " (" + joined(loaded_libraries({"libmkl_avx", "libmkl_def", "libmkl_mc"})) + ")";
}

} // namespace

void restart_in_clean_environment(char **argv) {
    std::vector<char *> kept;
    bool clean = true;
    for (char **variable = environ; *variable; variable++) {
        if (starts_with_any(*variable, {"OMP_", "GOMP_", "KMP_", "MKL_", "DNNL_", "ONEDNN_", "OPENBLAS_",
                                        "ATEN_", "THP_MEM_", "OPREG_"}))
            clean = false;
        else
            kept.push_back(*variable);
    }
    if (clean)
        return;
    kept.push_back(nullptr);
    execve(std::filesystem::read_symlink("/proc/self/exe").c_str(), argv, kept.data());
    throw std::system_error(errno, std::generic_category(), "cannot restart without the tuning variables");
}

void keep_freed_memory() {
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

int processor_count() {
    return omp_get_num_procs();
}

void set_peer_threads(int threads) {
    at::set_num_threads(threads);
    // libtorch repeats its own set-up on first use, so that must be over before the lines below.
    if (at::get_num_threads() != threads)
        throw std::runtime_error("libtorch refuses to use " + std::to_string(threads) + " threads");
    omp_set_num_threads(threads);
    mkl_set_num_threads(threads);
    mkl_set_dynamic(1); // MKL's default, which libtorch turns off: fewer threads for small work.
}

std::filesystem::path library_folder() {
    Dl_info library;
    if (!dladdr(opreg_version(), &library))
        throw std::runtime_error("cannot tell which libopreg is loaded");
    return std::filesystem::canonical(library.dli_fname).parent_path();
}

void check_process(opreg_registry *registry) {
    for (const opreg_plugin_info &plugin : plugins_of(registry))
        if (plugin.reason)
            throw std::runtime_error(std::string("the plugin ") + plugin.name +
                                     " did not load: " + plugin.reason);
    if (std::vector<std::string> runtimes = openmp_runtimes(); runtimes.size() > 1)
        throw std::runtime_error("several OpenMP runtimes are loaded (" + joined(runtimes) +
                                 "), and the idle threads of each would slow the other's side; "
                                 "take the folder with libgomp.so.1 off LD_LIBRARY_PATH");
}

std::vector<std::string> describe_machine(opreg_registry *registry) {
    std::vector<std::string> plugins;
    for (const opreg_plugin_info &plugin : plugins_of(registry))
        plugins.emplace_back(plugin.name);
    const dnnl_version_t *onednn = dnnl_version();
    return {
        cpu_fact("model name") + " (family " + cpu_fact("cpu family") + ", model " + cpu_fact("model") +
            "), " + std::to_string(processor_count()) + " processors",
        std::string("opreg ") + opreg_version() + " with the plugins " + joined(plugins) +
            "; compiler " __VERSION__,
        "libtorch " TORCH_VERSION ", " + describe_mkl() + ", oneDNN " + std::to_string(onednn->major) + "." +
            std::to_string(onednn->minor) + ", OpenMP from " + joined(openmp_runtimes()),
    };
}

} // namespace bench
