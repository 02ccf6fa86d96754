// opreg-bench-peak PROGRAM [ARGUMENT...]: runs it, and then prints its peak resident memory in KiB.
//
// Linux starts a child's peak at its parent's, so the benchmark, with libtorch loaded, cannot ask for itself.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc < 2) {
        (void)fputs("usage: opreg-bench-peak PROGRAM [ARGUMENT...]\n", stderr);
        return 2;
    }
    pid_t child = fork();
    if (child == 0) {
        execv(argv[1], argv + 1);
        perror(argv[1]);
        _exit(1);
    }
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) {
        perror("opreg-bench-peak");
        return 1;
    }
    printf("%ld\n", usage.ru_maxrss);
    return status != 0;
}
