// Tries plugins' code in child processes.
#include "probe.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 10 };
/// Exit statuses that a plugin which calls exit is unlikely to pick.
enum { CHILD_PASSED = 113, CHILD_FAILED = 114 };

static char outcome[160];

static pid_t start_child(void) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(STDERR_FILENO, STDOUT_FILENO);
        alarm(PATIENCE_SECONDS);
    }
    return child;
}

static const char *await_child(pid_t child, const char *when) {
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        snprintf(outcome, sizeof outcome, "no child process could try it: %s", strerror(errno));
    else if (WIFEXITED(status) && WEXITSTATUS(status) == CHILD_PASSED)
        return NULL;
    else if (WIFEXITED(status) && WEXITSTATUS(status) == CHILD_FAILED)
        snprintf(outcome, sizeof outcome, "it fails");
    else if (WIFEXITED(status))
        snprintf(outcome, sizeof outcome, "it ends the process%s, with the status %d", when,
                 WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGALRM)
        snprintf(outcome, sizeof outcome, "it hangs%s: stopped after %d seconds", when, PATIENCE_SECONDS);
    else
        snprintf(outcome, sizeof outcome, "it crashes%s: %s%s", when, strsignal(WTERMSIG(status)),
                 WTERMSIG(status) == SIGBUS ? ", as when a library that it needs is truncated" : "");
    return outcome;
}

/// The child goes on to load the library just as its parent would. It has survived once it reaches the next
/// one, or the end of the search.
static const char *vet(void *is_child, const char *path) {
    (void)path;
    if (*(bool *)is_child)
        _exit(CHILD_PASSED);
    pid_t child = start_child();
    *(bool *)is_child = child == 0;
    return child == 0 ? NULL : await_child(child, " while it loads");
}

opreg_status probe_start_registry(const char *const *paths, opreg_registry **registry) {
    bool is_child = false;
    opreg_options options = {
        .struct_size = sizeof options, .plugin_paths = paths, .vet = vet, .user = &is_child};
    opreg_status status = opreg_registry_global(&options, registry);
    if (is_child)
        _exit(CHILD_PASSED);
    return status;
}

const char *probe_run(bool (*task)(void *argument), void *argument) {
    pid_t child = start_child();
    if (child == 0)
        _exit(task(argument) ? CHILD_PASSED : CHILD_FAILED);
    return await_child(child, "");
}
