// Runs the tests of one suite.
#include "support/testing.h"

#include <stdlib.h>

enum { TIMEOUT_SECONDS = 300 };

opreg_registry *registry;
opreg_context *ctx;

void assert_status_at(const char *file, int line, opreg_status got, opreg_status wanted, const char *words) {
    ck_assert_msg(got == wanted, "%s:%d: got '%s', not '%s': %.1500s", file, line, opreg_status_name(got),
                  opreg_status_name(wanted), got == OPREG_OK ? "" : opreg_last_error());
    ck_assert_msg(strstr(opreg_last_error(), words), "%s:%d: '%s' is not in: %.1500s", file, line, words,
                  opreg_last_error());
}

static void set_up(void) {
    assert_ok(opreg_registry_create(NULL, &registry));
    assert_ok(opreg_context_create(registry, &ctx));
}

static void tear_down(void) {
    opreg_context_destroy(ctx);
    opreg_registry_destroy(registry);
}

int main(int argc, char **argv) {
    Suite *suite = suite_create(argc > 0 ? basename(argv[0]) : "suite");
    TCase *tests = tcase_create("tests");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
