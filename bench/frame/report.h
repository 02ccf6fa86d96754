// Prints results: a table as they come, or JSON or Markdown at the end.
#ifndef OPREG_BENCH_REPORT_H
#define OPREG_BENCH_REPORT_H

#include "case.h"

namespace bench {

void print_table_heading(FILE *stream, const char *suite);
void print_table_row(FILE *stream, const Result &result);
/// The headline cases among the results, with their ratios to libtorch and their shares of the limits.
void print_headline(FILE *stream, const std::vector<Result> &results);
void print_goal_count(FILE *stream, const std::vector<Result> &results);

void print_json(const std::vector<Result> &results);
void print_markdown(const std::vector<std::string> &machine, const std::vector<Result> &results);

} // namespace bench

#endif
