// Writes the outcome of `opreg check` as JUnit XML: a suite for each device's callbacks, and one for its
// kernels.
#include "check_outcome.h"

#include "base/memstream.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/// XML 1.0 cannot hold most control characters, U+FFFE or U+FFFF, even as references. They become U+FFFD.
static void write_escaped(FILE *stream, const char *text, bool is_attribute) {
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const int length = *at < 0x80 ? 1 : opr_utf8_length(at);
        const bool is_space = *at == '\n' || *at == '\t' || *at == '\r';
        if (length == 0 || (*at < ' ' && !is_space) ||
            (length == 3 && at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe))
            fputs("\xef\xbf\xbd", stream);
        else if (strchr("<>&\"\r", *at) || (is_space && is_attribute))
            fprintf(stream, "&#%d;", *at);
        else
            fwrite(at, 1, (size_t)length, stream);
        at += length ? length : 1;
    }
}

static void write_attribute(FILE *stream, const char *name, const char *value) {
    fprintf(stream, " %s=\"", name);
    write_escaped(stream, value, true);
    fputc('"', stream);
}

typedef enum ending { ENDING_PASS, ENDING_FAILURE, ENDING_ERROR, ENDING_SKIP, ENDING_END } ending;

typedef struct testcase {
    const char *name;
    ending ending;
    const char *type, *message, *body; ///< Any may be NULL.
    double seconds;
} testcase;

/// A suite's tag has its counts, so its cases are gone through twice: first with no stream.
typedef struct suite {
    FILE *stream;
    const cli_outcome *outcome;
    const cli_visit *visit;
    check_text name;
    int64_t endings[ENDING_END];
    double seconds;
} suite;

static void add_case(suite *s, testcase c) {
    static const char *const tags[ENDING_END] = {NULL, "failure", "error", "skipped"};
    FILE *stream = s->stream;
    if (!stream) {
        s->endings[c.ending]++;
        s->seconds += c.seconds;
        return;
    }
    fputs("    <testcase", stream);
    write_attribute(stream, "classname", s->name.text);
    write_attribute(stream, "name", c.name);
    fprintf(stream, " time=\"%.3f\"", c.seconds);
    if (c.ending == ENDING_PASS) {
        fputs("/>\n", stream);
        return;
    }
    fprintf(stream, "><%s", tags[c.ending]);
    if (c.type)
        write_attribute(stream, "type", c.type);
    write_attribute(stream, "message", c.message ? c.message : "");
    fputc('>', stream);
    write_escaped(stream, c.body ? c.body : "", false);
    fprintf(stream, "</%s></testcase>\n", tags[c.ending]);
}

static void add_errors(suite *s) {
    const char *errors = s->outcome->selection->errors.text;
    if (*errors)
        add_case(s, (testcase){"start", ENDING_ERROR, .message = errors, .body = errors});
}

static void add_tests(suite *s) {
    const cli_visit *visit = s->visit;
    if (*visit->device->obstacle.text)
        add_case(s, (testcase){"available", visit->device->is_needed ? ENDING_ERROR : ENDING_SKIP,
                               .message = visit->device->obstacle.text});
    for (const check_tested *each = visit->tested; each < visit->tested + visit->tested_count; each++) {
        testcase c = {each->test->name, .seconds = each->seconds};
        const check_text message = cli_describe_test(each);
        opr_memstream text = {0};
        if (each->result == TEST_FAILED && opr_memstream_open(&text))
            cli_write_test_failure(text.file, s->outcome, visit, each);
        char *body = opr_memstream_close(&text);
        c.ending = each->result == TEST_FAILED    ? ENDING_FAILURE
                   : each->result == TEST_SKIPPED ? ENDING_SKIP
                                                  : ENDING_PASS;
        c.type = each->result == TEST_FAILED ? check_fault_name(each->finding.fault) : NULL;
        c.message = message.text;
        c.body = body;
        add_case(s, c);
        free(body);
    }
}

/// A kernel that is unchecked and fails the run is an error, and not a skip.
static void add_kernel(suite *s, const opreg_kernel_info *kernel, const cli_checked *checked) {
    check_text name = {""};
    check_append(&name, "%s %s %s %s", kernel->op, opreg_dtype_name(kernel->dtype), kernel->format,
                 kernel->provider);
    testcase c = {name.text, ENDING_SKIP, .message = s->visit->reason.text};
    char *body = NULL;
    if (checked) {
        c.ending = (ending[]){ENDING_PASS, ENDING_FAILURE, ENDING_ERROR}[checked->result];
        c.ending = cli_may_be_absent(s->outcome, checked) ? ENDING_SKIP : c.ending;
        c.seconds = checked->seconds;
        c.message = checked->reason.text;
    }
    if (checked && checked->result == RESULT_FAILED) {
        c.type = check_fault_name(checked->verdict.failures->finding.fault);
        c.message = checked->verdict.failures->finding.detail.text;
        opr_memstream text;
        if (opr_memstream_open(&text))
            cli_write_troubles(text.file, s->outcome, s->visit, checked);
        body = opr_memstream_close(&text);
    }
    c.body = body;
    add_case(s, c);
    free(body);
}

static void add_kernels(suite *s) {
    const cli_visit *visit = s->visit;
    for (int64_t i = 0; i < visit->checked_count; i++)
        add_kernel(s, visit->checked[i].kernel, &visit->checked[i]);
    for (int64_t i = 0; i < visit->skipped; i++)
        add_kernel(s, s->outcome->selection->kernels[visit->device->first + i], NULL);
}

static void write_suite(FILE *stream, const cli_outcome *outcome, const cli_visit *visit, const char *part,
                        void (*add_cases)(suite *s)) {
    suite s = {.outcome = outcome, .visit = visit};
    check_append(&s.name, "%s.%s", visit ? visit->device->name : "opreg", part);
    add_cases(&s);
    const int64_t *n = s.endings,
                  count = n[ENDING_PASS] + n[ENDING_FAILURE] + n[ENDING_ERROR] + n[ENDING_SKIP];
    if (count == 0)
        return;
    fputs("  <testsuite", stream);
    write_attribute(stream, "name", s.name.text);
    fprintf(stream,
            " tests=\"%" PRId64 "\" failures=\"%" PRId64 "\" errors=\"%" PRId64 "\" skipped=\"%" PRId64
            "\" time=\"%.3f\">\n",
            count, n[ENDING_FAILURE], n[ENDING_ERROR], n[ENDING_SKIP], s.seconds);
    s.stream = stream;
    add_cases(&s);
    fputs("  </testsuite>\n", stream);
}

void cli_write_junit(FILE *stream, const cli_outcome *outcome) {
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"opreg check\">\n", stream);
    write_suite(stream, outcome, NULL, "check", add_errors);
    for (const cli_visit *visit = outcome->visits; visit < outcome->visits + outcome->visit_count; visit++) {
        write_suite(stream, outcome, visit, "callbacks", add_tests);
        write_suite(stream, outcome, visit, "kernels", add_kernels);
    }
    fputs("</testsuites>\n", stream);
}
