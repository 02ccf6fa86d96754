// Sets the process up so that the comparison is fair, and describes it.
#ifndef OPREG_BENCH_MACHINE_H
#define OPREG_BENCH_MACHINE_H

#include "case.h"

#include <filesystem>

namespace bench {

/// Libraries read their tuning variables as they load. If any is set, this runs the program again without.
void restart_in_clean_environment(char **argv);

/// Keeps freed memory in the process, so that a side with temporaries does not pay for page faults each call.
void keep_freed_memory();

int processor_count();

/// Gives libtorch, MKL and oneDNN this many threads.
void set_peer_threads(int threads);

/// The build tree or installation whose libopreg is loaded, and its plugins.
std::filesystem::path library_folder();

/// Throws if a plugin failed to load, or if the sides have OpenMP runtimes of their own.
void check_process(opreg_registry *registry);

/// The processor, the versions and the plugins, one fact to a line.
std::vector<std::string> describe_machine(opreg_registry *registry);

} // namespace bench

#endif
