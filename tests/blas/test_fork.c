// A fork while another thread is loading the CBLAS.
#include "registry/folder.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>

static opreg_status multiply(void) {
    float items[4] = {0}, product[4];
    opreg_tensor x = TENSOR(items, OPREG_FLOAT32, 2, 2), out = TENSOR(product, OPREG_FLOAT32, 2, 2);
    opreg_context *context;
    OPREG_TRY(opreg_context_create(NULL, &context));
    OPREG_TRY(opreg_context_pin(context, "blas"));
    const opreg_status status = opreg_ops_matmul(context, &x, &x, &out);
    opreg_context_destroy(context);
    return status;
}

static void *multiply_on_a_thread(void *status) {
    *(opreg_status *)status = multiply();
    return NULL;
}

/// The library is a pipe, so loading it lasts until the other end closes.
START_TEST(the_child_gets_an_error_and_does_not_hang) {
    enter_folder();
    ck_assert_int_eq(mkfifo("slow.so", 0600), 0);
    setenv("OPREG_CONFIG", "/dev/null", true);
    setenv("OPREG_BLAS_LIBRARY", "./slow.so", true);
    pthread_t thread;
    opreg_status first = OPREG_OK;
    ck_assert_int_eq(pthread_create(&thread, NULL, multiply_on_a_thread, &first), 0);
    const int end = open("slow.so", O_WRONLY);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(multiply() != OPREG_UNAVAILABLE || !strstr(opreg_last_error(), "half loaded"));
    }
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(close(end) == 0 && pthread_join(thread, NULL) == 0);
    ck_assert_int_eq(status, 0);
    ck_assert_int_eq(first, OPREG_UNAVAILABLE);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_child_gets_an_error_and_does_not_hang);
}
