// Forks a child, and watches it.
#include "isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/// Patience is counted in ticks, not by the clock, so that a run may be suspended.
enum { TICK_MILLISECONDS = 100 };

void *check_share(size_t size) {
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return shared == MAP_FAILED ? NULL : shared;
}

void check_unshare(void *shared, size_t size) {
    munmap(shared, size);
}

static _Noreturn void be_child(void (*work)(void *shared), check_pulse *pulse, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(STDERR_FILENO, STDOUT_FILENO);
    work(pulse);
    fflush(stdout);
    pulse->finished = true;
    _exit(0);
}

/// Waits for the child, whose end closes the pipe `ended`. Returns false if it had to be killed.
static bool watch(pid_t child, int ended, const check_pulse *pulse, int64_t seconds, int *status) {
    uint32_t beats = pulse->beats;
    bool closed = false;
    for (int64_t waited = 0; waited < seconds * 1000;) {
        // A process closes its files a moment before it can be waited for.
        int tick = closed ? 1 : TICK_MILLISECONDS;
        closed = poll(&(struct pollfd){closed ? -1 : ended, POLLIN, 0}, 1, tick) > 0 || closed;
        if (waitpid(child, status, closed && pulse->finished ? 0 : WNOHANG) == child)
            return true;
        waited = beats == pulse->beats ? waited + tick : 0;
        beats = pulse->beats;
    }
    kill(child, SIGKILL);
    waitpid(child, status, 0);
    return false;
}

check_fault check_isolate(void (*work)(void *shared), void *shared, int64_t seconds, check_text *detail) {
    check_pulse *pulse = shared;
    pulse->finished = false;
    int ends[2] = {-1, -1}, status = 0;
    // A caller that ignores SIGCHLD would have children vanish without their status.
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    pid_t parent = getpid(), child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0)
        be_child(work, pulse, parent);
    int error = errno;
    close(ends[1]);
    bool ended = child > 0 && watch(child, ends[0], pulse, seconds, &status);
    close(ends[0]);
    if (pulse->finished)
        return FAULT_NONE;
    if (child < 0)
        check_append(detail, "could not be given a process: %s", strerror(error));
    else if (!ended)
        check_append(detail, "did not return within %" PRId64 " s; --timeout sets the limit", seconds);
    else if (WIFSIGNALED(status))
        check_append(detail, "was killed by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        check_append(detail, "ended its process, with status %d", WEXITSTATUS(status));
    return child > 0 && !ended ? FAULT_HANG : FAULT_CRASH;
}
