// Starts the peers' Python, and sends it lines to run.
#include "python.h"

#include <array>
#include <omp.h>
#include <spawn.h>
#include <stdexcept>
#include <sys/socket.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace bench {
namespace {

constexpr char server[] = "import os, sys\n"
                          "for line in sys.stdin:\n"
                          "    exec(line)\n"
                          "    os.write(0, b'.')\n";

} // namespace

Python::Python() {
    std::array<int, 2> ends = {};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot make a channel to Python");
    const char *arguments[] = {BENCH_PYTHON, "-I", "-c", server, nullptr};
    // It keeps freed memory, as this process does.
    const char *variables[] = {"MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=2147483647", nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    const int cause = posix_spawn(&child_, BENCH_PYTHON, &actions, nullptr, const_cast<char **>(arguments),
                                  const_cast<char **>(variables));
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    channel_ = ends[0];
    if (cause == 0)
        return;
    close(channel_);
    throw std::system_error(cause, std::generic_category(), "cannot start " BENCH_PYTHON);
}

Python::~Python() {
    shutdown(channel_, SHUT_RDWR);
    close(channel_);
    waitpid(child_, nullptr, 0);
}

void Python::run(const std::string &line) const {
    omp_pause_resource_all(omp_pause_soft); // Idle threads would spin on the processors that it needs.
    const std::string text = line + '\n';
    char done = 0;
    if (send(channel_, text.data(), text.size(), MSG_NOSIGNAL) < 0 || read(channel_, &done, 1) != 1)
        throw std::runtime_error("Python failed on: " + line);
}

} // namespace bench
