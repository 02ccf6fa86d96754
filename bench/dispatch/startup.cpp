// The case of a whole process: how long `opreg run add [1] [2]` takes, and how much memory.
#include "frame/machine.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>
#include <system_error>

namespace bench {
namespace {

constexpr double slowest_allowed = 8, peak_goal_mib = 10;

using File = std::unique_ptr<FILE, int (*)(FILE *)>;

File checked(FILE *file) {
    if (!file)
        throw std::system_error(errno, std::generic_category(), "cannot open a file for a program's output");
    return {file, fclose};
}

/// Runs a program to its end, away from the user's settings and plugins.
void spawn(std::vector<std::string> words, FILE *output) {
    static char config[] = "XDG_CONFIG_HOME=/nonexistent", data[] = "XDG_DATA_HOME=/nonexistent";
    char *environment[] = {config, data, nullptr};
    std::vector<char *> argv(words.size() + 1);
    for (size_t i = 0; i < words.size(); i++)
        argv[i] = words[i].data();

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    pid_t child = 0;
    int error = posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environment);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        throw std::system_error(error, std::generic_category(), "cannot run " + words[0]);
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0)
        throw std::runtime_error(words[0] + " failed");
}

/// Checks the sum that `command` prints, and gives its peak memory.
double checked_peak_mib(std::vector<std::string> command) {
    File output = checked(tmpfile());
    command.insert(command.begin(),
                   std::filesystem::read_symlink("/proc/self/exe").replace_filename("opreg-bench-peak"));
    spawn(command, output.get());
    rewind(output.get());
    std::string text(BUFSIZ, '\0');
    text.resize(fread(text.data(), 1, text.size(), output.get()));
    if (text.find("[3]") == std::string::npos && text.find("[3.0]") == std::string::npos)
        throw std::runtime_error("opreg run add [1] [2] did not print [3], but:\n" + text);
    return std::stod(text.substr(text.rfind('\n', text.size() - 2) + 1)) / 1024;
}

void startup(Case &c) {
    std::vector<std::string> command = {library_folder().parent_path() / "bin" / "opreg", "run", "add", "[1]",
                                        "[2]"};
    c.result.peak_mib = checked_peak_mib(command);
    c.result.peak_goal_mib = peak_goal_mib;
    File nowhere = checked(fopen("/dev/null", "we"));
    c.ours([&] {
        spawn(command, nowhere.get());
        return OPREG_OK;
    });
    c.peer("/bin/true", [&] { spawn({"/bin/true"}, nowhere.get()); });
    c.result.goal = 1 / slowest_allowed;
    c.run({});
}

const Family family(dispatch_suite, [](Cases &cases) { cases.add("startup", startup); });

} // namespace
} // namespace bench
