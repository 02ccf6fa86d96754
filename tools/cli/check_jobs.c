// Shares the kernels of `opreg check` among worker processes, and hands their results back in order.
#include "check_outcome.h"

#include "tools/check/isolate.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t shared_bytes(const cli_jobs *jobs) {
    return (size_t)jobs->count * sizeof *jobs->checked + ((size_t)jobs->count + 1) * sizeof *jobs->marks;
}

/// Writes a byte to `news` after each kernel.
static _Noreturn void be_worker(const cli_jobs *jobs, int news, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int64_t index; getppid() == parent && (index = jobs->marks[jobs->count]++) < jobs->count;) {
        jobs->check(jobs->user, index, &jobs->checked[index]);
        jobs->marks[index] = 1;
        if (write(news, "", 1) != 1)
            break;
    }
    _exit(0);
}

bool cli_jobs_start(cli_jobs *jobs, int64_t workers) {
    jobs->news = -1;
    jobs->checked = check_share(shared_bytes(jobs));
    if (!jobs->checked)
        return false;
    jobs->marks = (_Atomic int64_t *)(jobs->checked + jobs->count);
    int ends[2];
    if (workers == 1 || pipe2(ends, O_CLOEXEC) != 0)
        return true;
    fflush(NULL);
    const pid_t parent = getpid();
    for (int64_t i = 0; i < workers && i < jobs->count; i++)
        if (fork() == 0)
            be_worker(jobs, ends[1], parent);
    close(ends[1]);
    jobs->news = ends[0];
    return true;
}

void cli_jobs_await(cli_jobs *jobs, int64_t index) {
    char byte;
    while (!jobs->marks[index] && jobs->news >= 0 && read(jobs->news, &byte, 1) != 0) {
    }
    if (jobs->marks[index])
        return;
    // There are no workers, or none is left.
    jobs->checked[index] = (cli_checked){0};
    jobs->check(jobs->user, index, &jobs->checked[index]);
}

void cli_jobs_end(cli_jobs *jobs) {
    if (jobs->news >= 0) {
        while (wait(NULL) > 0) {
        }
        close(jobs->news);
    }
    check_unshare(jobs->checked, shared_bytes(jobs));
}
