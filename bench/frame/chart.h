// Draws the headline cases as an SVG chart.
#ifndef OPREG_BENCH_CHART_H
#define OPREG_BENCH_CHART_H

#include "headline.h"

namespace bench {

/// A panel for each summary. `caption` names the machine.
std::string draw_chart(const std::vector<Summary> &summaries, const std::string &caption);

} // namespace bench

#endif
