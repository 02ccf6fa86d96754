// What the Check suites share. A suite's file defines add_tests, and support/main.c runs it.
#ifndef OPREG_TESTING_H
#define OPREG_TESTING_H

#include <opreg/kit/shape.h>
#include <opreg/opreg.h>
#include <opreg/ops.h>

#include <check.h>
#include <string.h>

void add_tests(TCase *tests);

/// Fresh for each test, which runs in a process of its own: a private registry with the built plugins, and a
/// context of it.
extern opreg_registry *registry;
extern opreg_context *ctx;

/// The path of the test plugin called `name`, a string literal.
#define TEST_PLUGIN(name) TEST_PLUGIN_DIR "/" name ".so"

#define assert_ok(call) assert_status_at(__FILE__, __LINE__, (call), OPREG_OK, "")
/// Asserts that `call` fails with `status`, and that its message contains `words`.
#define assert_fails(call, status, words) assert_status_at(__FILE__, __LINE__, (call), (status), (words))
void assert_status_at(const char *file, int line, opreg_status got, opreg_status wanted, const char *words);

/// A descriptor of the caller's memory: `TENSOR(data, OPREG_FLOAT32, 2, 3)`.
#define TENSOR(data, dtype, ...)                                                                             \
    opreg_tensor_wrap((data), (dtype), (int32_t)OPREG_COUNT(((int64_t[]){__VA_ARGS__})),                     \
                      (int64_t[]){__VA_ARGS__})

/// The pointer and count of some opreg_value: `opreg_call(ctx, "add", VALUES(a, b), VALUES(out))`.
#define VALUES(...) (opreg_value[]){__VA_ARGS__}, (int32_t)OPREG_COUNT(((opreg_value[]){__VA_ARGS__}))

#endif
