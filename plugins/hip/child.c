// Compiles programs by running opreg-hiprtc.
#include "helper.h"
#include "vendor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define HELPER "opreg-hiprtc"

enum { SOURCE, LOG, IMAGE, FILES };

/// It is in the folder above the plugin. A program that links the plugin statically has it on PATH.
static void find_helper(char path[PATH_MAX]) {
    Dl_info library;
    const char *slash = dladdr(&hip_vendor, &library) ? strrchr(library.dli_fname, '/') : NULL;
    if (!slash ||
        snprintf(path, PATH_MAX, "%.*s/../" HELPER, (int)(slash - library.dli_fname), library.dli_fname) >=
            PATH_MAX ||
        access(path, X_OK) != 0)
        (void)snprintf(path, PATH_MAX, HELPER);
}

/// Its descriptor is above those that the child's are moved to.
static int create_file(void) {
    int low = memfd_create(HELPER, MFD_CLOEXEC),
        file = low < 0 ? low : fcntl(low, F_DUPFD_CLOEXEC, HIP_IMAGE_FILE + 1);
    if (low >= 0)
        close(low);
    return file;
}

/// Returns an errno. `ending` is left as it is where the application reaps children itself.
static int run_helper(const int files[FILES], const char *architecture, int *ending) {
    const int moves[][2] = {{files[SOURCE], STDIN_FILENO},
                            {files[LOG], STDOUT_FILENO},
                            {files[LOG], STDERR_FILENO},
                            {files[IMAGE], HIP_IMAGE_FILE}};
    char path[PATH_MAX];
    find_helper(path);
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    for (int i = 0; !error && i < OPREG_COUNT(moves); i++)
        error = posix_spawn_file_actions_adddup2(&actions, moves[i][0], moves[i][1]);
    pid_t child = 0;
    error = error ? error
                  : posix_spawnp(&child, path, &actions, NULL, (char *[]){path, (char *)architecture, NULL},
                                 environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!error && waitpid(child, ending, 0) < 0 && errno == EINTR)
        continue;
    return error;
}

static opreg_status collect(const int files[FILES], int ending, void **image, int64_t *bytes,
                            opreg_sink *log) {
    if (ending == 0 && (*image = hip_read_file(files[IMAGE], bytes)) && *bytes > 0)
        return OPREG_OK;
    int64_t length;
    char *text = hip_read_file(files[LOG], &length);
    gpu_say(log, text ? text : "");
    gpu_say(log, WIFSIGNALED(ending) ? "hiprtc crashed" : "");
    free(text);
    return WIFEXITED(ending) && WEXITSTATUS(ending) == HIP_EXIT_UNAVAILABLE ? OPREG_UNAVAILABLE
                                                                            : OPREG_COMPILE_FAILED;
}

opreg_status hip_compile(const gpu_device *device, const char *source, void **image, int64_t *bytes,
                         opreg_sink *log) {
    int files[FILES], error = 0, ending = 0;
    for (int i = 0; i < FILES; i++)
        if ((files[i] = create_file()) < 0)
            error = errno;
    if (!error && dprintf(files[SOURCE], "%s", source) < 0)
        error = errno;
    error = error ? error : run_helper(files, device->architecture, &ending);
    opreg_status status = error ? OPREG_UNAVAILABLE : collect(files, ending, image, bytes, log);
    if (error) {
        gpu_say(log, "cannot run " HELPER ", which belongs in lib/opreg or on PATH: ");
        gpu_say(log, strerror(error));
    }
    for (int i = 0; i < FILES; i++)
        if (files[i] >= 0)
            close(files[i]);
    return status;
}
