// Draws the headline cases as an SVG chart: a row for each, and bars that start at a ratio of 1.
#include "chart.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace bench {
namespace {

// In pixels.
constexpr double margin = 16, names_width = 140, plot_width = 250, column_width = 44, row_height = 17;
constexpr double panel_width = plot_width + 3 * column_width + margin, rows_top = 132;
/// The ends of the axis, which is logarithmic. A ratio beyond them is drawn at the end, and printed as it is.
constexpr double least_ratio = 0.5, greatest_ratio = 32;

constexpr char style[] =
    "text{font:12px sans-serif;fill:#1f2328}.dim{fill:#656d76}.end{text-anchor:end}.mid{text-anchor:middle}"
    ".bold{font-weight:bold}.title{font-size:16px}.page{fill:#fff}.band{fill:#f3f5f7}.grid{fill:#d8dee4}"
    ".one{fill:#1f2328}.faster{fill:#2a78c8}.slower{fill:#d1512d}circle{fill:#fff;stroke:#1f2328;stroke-"
    "width:1.5}";

std::string fixed(double value, int decimals) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(decimals) << value;
    return text.str();
}

std::string ratio_text(double ratio) {
    return fixed(ratio, ratio < 10 ? 2 : 1);
}

double offset_of(double ratio) {
    return plot_width * std::log(std::clamp(ratio, least_ratio, greatest_ratio) / least_ratio) /
           std::log(greatest_ratio / least_ratio);
}

double top_of(size_t row) {
    return rows_top + row_height * static_cast<double>(row);
}

class Canvas {
  public:
    void box(double x, double y, double width, double height, const char *kind) {
        svg_ << "<rect x='" << x << "' y='" << y << "' width='" << width << "' height='" << height
             << "' class='" << kind << "'/>\n";
    }

    void dot(double x, double y) {
        svg_ << "<circle cx='" << x << "' cy='" << y << "' r='3'/>\n";
    }

    /// `top` is that of the row that it stands in.
    void text(double x, double top, const std::string &words, const char *kind = "") {
        svg_ << "<text x='" << x << "' y='" << top + row_height - 4 << "' class='" << kind << "'>";
        for (char letter : words)
            svg_ << (letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : std::string(1, letter));
        svg_ << "</text>\n";
    }

    std::string document(double width, double height) const {
        const std::string w = fixed(width, 0), h = fixed(height, 0);
        return "<svg xmlns='http://www.w3.org/2000/svg' width='" + w + "' height='" + h + "' viewBox='0 0 " +
               w + " " + h + "'>\n<style>" + style +
               "</style>\n<rect width='100%' height='100%' class='page'/>\n" + svg_.str() + "</svg>\n";
    }

  private:
    std::ostringstream svg_;
};

void draw_ratios(Canvas &canvas, double left, double top, double ratio, double libtorch_ratio, bool bold) {
    const double one = offset_of(1), end = offset_of(ratio);
    canvas.box(left + std::min(one, end), top + 3, std::abs(end - one), row_height - 6,
               ratio < 1 ? "slower" : "faster");
    canvas.dot(left + offset_of(libtorch_ratio), top + row_height / 2);
    const char *kind = bold ? "end bold" : "end";
    canvas.text(left + plot_width + column_width, top, ratio_text(ratio), kind);
    canvas.text(left + plot_width + 2 * column_width, top, ratio_text(libtorch_ratio), kind);
}

void draw_panel(Canvas &canvas, double left, const Summary &summary, const std::vector<std::string> &names) {
    const double heading = rows_top - row_height - 2, right = left + plot_width;
    canvas.text(left + offset_of(1), heading - row_height,
                std::to_string(summary.threads) + (summary.threads == 1 ? " thread" : " threads"), "bold");
    for (int ratio = 1; ratio < greatest_ratio; ratio *= 2) {
        canvas.box(left + offset_of(ratio) - 0.5, rows_top, 1, top_of(names.size() + 1) - rows_top,
                   ratio == 1 ? "one" : "grid");
        canvas.text(left + offset_of(ratio), heading, std::to_string(ratio) + "×", "mid dim");
    }
    canvas.text(right + column_width, heading, "best", "end dim");
    canvas.text(right + 2 * column_width, heading, "torch", "end dim");
    canvas.text(right + 3 * column_width, heading, "limit", "end dim");
    for (const Result *result : summary.results) {
        const double top = top_of(std::find(names.begin(), names.end(), result->name) - names.begin());
        draw_ratios(canvas, left, top, result->ratio(), result->libtorch_ratio, false);
        canvas.text(right + 3 * column_width, top, fixed(100 * result->share(), 0) + "%", "end dim");
    }
    draw_ratios(canvas, left, top_of(names.size()), summary.mean, summary.libtorch_mean, true);
}

void draw_legend(Canvas &canvas, const std::string &caption) {
    canvas.text(margin, 12, "opreg's speed on the CPU, as a multiple of its peers'", "title bold");
    canvas.text(margin, 32, "float32; " + caption, "dim");
    canvas.box(margin, 57, 18, row_height - 6, "faster");
    canvas.text(margin + 24, 54, "best: against the fastest of libtorch, MKL and oneDNN");
    canvas.dot(margin + 400, 54 + row_height / 2);
    canvas.text(margin + 410, 54, "torch: against libtorch");
    canvas.text(margin + 24, 71, "limit: opreg's share of the measured bandwidth or FMA peak", "dim");
}

std::vector<std::string> names_in(const std::vector<Summary> &summaries) {
    std::vector<std::string> names;
    for (const Headline &headline : headlines())
        for (const Summary &summary : summaries)
            for (const Result *result : summary.results)
                if (result->name == headline.name && (names.empty() || names.back() != headline.name))
                    names.push_back(headline.name);
    return names;
}

} // namespace

std::string draw_chart(const std::vector<Summary> &summaries, const std::string &caption) {
    const std::vector<std::string> names = names_in(summaries);
    const double first = margin + names_width;
    const double width = std::max(first + panel_width * static_cast<double>(summaries.size()), 600.0);
    Canvas canvas;
    draw_legend(canvas, caption);
    bool shaded = false;
    std::string op;
    for (size_t row = 0; row < names.size(); row++) {
        shaded ^= op != names[row].substr(0, names[row].find('/'));
        op = names[row].substr(0, names[row].find('/'));
        if (shaded)
            canvas.box(margin / 2, top_of(row), width - margin, row_height, "band");
        canvas.text(margin, top_of(row), names[row]);
    }
    canvas.box(margin / 2, top_of(names.size()), width - margin, 1, "one");
    canvas.text(margin, top_of(names.size()), "geometric mean", "bold");
    for (size_t i = 0; i < summaries.size(); i++)
        draw_panel(canvas, first + panel_width * static_cast<double>(i), summaries[i], names);
    return canvas.document(width, top_of(names.size() + 1) + margin);
}

} // namespace bench
