// Cases of the statistical functions, beside R's maths library and SciPy.
#include "frame/case.h"
#include "frame/python.h"

#include <array>
#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <unistd.h>

#define MATHLIB_STANDALONE
#include <Rmath.h>

namespace bench {
namespace {

/// A timed call is long beside the cost of asking Python for it.
constexpr int64_t timed_length = 200000, untimed_length = 10000;
/// The peers are this accurate on ordinary arguments.
constexpr double agreement = 1e-9;

struct Range {
    float low, high;
};

constexpr Range normal = {-5, 5}, level = {0, 1}, point = {0, 20}, shape = {0.5F, 10}, freedom = {1, 30};

using Arguments = std::array<const double *, 3>;

struct Function {
    const char *op;
    std::vector<Range> inputs;
    /// Of R, for a range of elements.
    void (*of_r)(const Arguments &in, double *out, int64_t begin, int64_t end);
    /// A Python statement that sets `out` from `x`, `a` and `b`, or from `random`.
    const char *of_scipy;
};

#define EACH(expression)                                                                                     \
    [](const Arguments &in, double *out, int64_t begin, int64_t end) {                                       \
        [[maybe_unused]] const auto [x, a, b] = in;                                                          \
        [[maybe_unused]] double work[16];                                                                    \
        for (int64_t i = begin; i < end; i++)                                                                \
            out[i] = expression;                                                                             \
    }

// SciPy has no ufunc for a density, so `_pdf` stands in: it is `pdf` without the checks of its arguments.
const Function functions[] = {
    {"dnorm", {normal}, EACH(dnorm4(x[i], 0, 1, 0)), "out = stats.norm._pdf(x)"},
    {"pnorm", {normal}, EACH(pnorm5(x[i], 0, 1, 1, 0)), "special.ndtr(x, out=out)"},
    {"qnorm", {level}, EACH(qnorm5(x[i], 0, 1, 1, 0)), "special.ndtri(x, out=out)"},
    {"dgamma", {point, shape}, EACH(dgamma(x[i], a[i], 1, 0)), "out = stats.gamma._pdf(x, a)"},
    {"pgamma", {point, shape}, EACH(pgamma(x[i], a[i], 1, 1, 0)), "special.gammainc(a, x, out=out)"},
    {"qgamma", {level, shape}, EACH(qgamma(x[i], a[i], 1, 1, 0)), "special.gammaincinv(a, x, out=out)"},
    {"pbeta",
     {level, shape, shape},
     EACH(pbeta(x[i], a[i], b[i], 1, 0)),
     "special.betainc(a, b, x, out=out)"},
    {"qbeta",
     {level, shape, shape},
     EACH(qbeta(x[i], a[i], b[i], 1, 0)),
     "special.betaincinv(a, b, x, out=out)"},
    {"pt", {normal, freedom}, EACH(pt(x[i], a[i], 1, 0)), "special.stdtr(a, x, out=out)"},
    {"qt", {level, freedom}, EACH(qt(x[i], a[i], 1, 0)), "special.stdtrit(a, x, out=out)"},
    {"lgammafn", {point}, EACH(lgammafn(x[i])), "special.gammaln(x, out=out)"},
    {"digamma", {point}, EACH(digamma(x[i])), "special.psi(x, out=out)"},
    {"bessel_i", {point, {0, 10}}, EACH(bessel_i_ex(x[i], a[i], 1, work)), "special.iv(a, x, out=out)"},
    {"rnorm", {}, EACH(rnorm(0, 1)), "random.standard_normal(out=out)"},
    {"rgamma", {shape}, EACH(rgamma(x[i], 1)), "random.standard_gamma(x, out=out)"},
};

/// A file that Python and this process pass arrays through.
class Passage {
  public:
    Passage() : file_(tmpfile(), fclose) {
        if (!file_)
            throw std::runtime_error("cannot make a temporary file");
        path_ = "'/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(fileno(file_.get())) + "'";
    }

    void send(const Python &python, const std::string &name, const Array &array) const {
        if (pwrite(fileno(file_.get()), array.data(), array.bytes(), 0) !=
            static_cast<ssize_t>(array.bytes()))
            throw std::runtime_error("cannot write a temporary file");
        python.run(name + " = numpy.fromfile(" + path_ + ")");
    }

    void fetch(const Python &python, const std::string &expression, const Array &array) const {
        python.run(expression + ".tofile(" + path_ + ")");
        if (pread(fileno(file_.get()), array.data(), array.bytes(), 0) != static_cast<ssize_t>(array.bytes()))
            throw std::runtime_error("cannot read a temporary file");
    }

  private:
    std::unique_ptr<FILE, int (*)(FILE *)> file_;
    std::string path_;
};

/// Draws cannot be compared one by one, so their first two moments are: within five standard errors.
bool draws_agree(const double *ours, const double *theirs, int64_t length) {
    for (int power : {1, 2}) {
        double sum = 0, squares = 0;
        for (int64_t i = 0; i < length; i++) {
            const double difference = std::pow(ours[i], power) - std::pow(theirs[i], power);
            sum += difference;
            squares += difference * difference;
        }
        if (!(std::fabs(sum) < 5 * std::sqrt(squares)))
            return false;
    }
    return true;
}

void require_agreement(bool is_random, const Array &ours, const Array &theirs, const std::string &peer) {
    const double *a = ours.data<double>(), *b = theirs.data<double>();
    const int64_t length = ours.count();
    if (is_random && !draws_agree(a, b, length))
        throw std::runtime_error("the moments of opreg's draws and of " + peer + "'s differ");
    for (int64_t i = 0; !is_random && i < length; i++)
        if (a[i] != b[i] && !(std::fabs(a[i] - b[i]) <= agreement * std::fabs(a[i])))
            throw std::runtime_error("opreg and " + peer + " differ at element " + std::to_string(i));
}

/// Each thread has its own part of the arrays and its own generator, and waits for no other between calls.
void define_scipy_loop(const Python &python, const Function &function, int64_t length, int threads) {
    python.run("import numpy, threading; from scipy import special, stats; x = a = b = numpy.zeros(" +
               std::to_string(length) + "); threads = " + std::to_string(threads));
    python.run(std::string("exec('def work(count, part, x, a, b, out, random):\\n for _ in range(count): ") +
               function.of_scipy + "\\n results[part] = out')");
    python.run("results = [numpy.empty(len(part)) for part in numpy.array_split(x, threads)]");
    python.run("generators = numpy.random.default_rng(1).spawn(threads)");
    python.run("exec('def loop(count):\\n"
               " parts = list(zip(range(threads), *inputs, results, generators))\\n"
               " others = [threading.Thread(target=work, args=(count, *part)) for part in parts[1:]]\\n"
               " for other in others: other.start()\\n"
               " work(count, *parts[0])\\n"
               " for other in others: other.join()')");
}

void run(Case &c, const Function &function) {
    const bool is_random = function.op[0] == 'r';
    const int64_t length = c.is_timed() ? timed_length : untimed_length;
    static const Python python; // SciPy takes a second to import.
    const Passage passage;
    define_scipy_loop(python, function, length, c.result.threads);
    std::vector<Array> inputs;
    std::vector<opreg_value> args;
    Arguments in = {};
    for (const Range &range : function.inputs) {
        const size_t number = inputs.size();
        inputs.push_back(Array::random({length}, OPREG_FLOAT64, range.low, range.high));
        args.push_back(opreg_value_tensor(inputs.back()));
        in.at(number) = inputs.back().data<double>();
        passage.send(python, std::string(1, "xab"[number]), inputs.back());
    }
    python.run("inputs = [numpy.array_split(each, threads) for each in (x, a, b)]");
    if (is_random)
        args.push_back(opreg_named("n", opreg_value_list(OPREG_TAG_INT_LIST, &length, 1)));
    const Array ours({length}, OPREG_FLOAT64), theirs({length}, OPREG_FLOAT64);
    opreg_value out = opreg_value_tensor(ours);
    const auto call = [&] {
        return opreg_call(c.ctx, function.op, args.data(), static_cast<int32_t>(args.size()), &out, 1);
    };
    // R's generator has one state for the whole process.
    const int threads = is_random ? 1 : c.result.threads;
    const auto call_r = [&] {
#pragma omp parallel for num_threads(threads)
        for (int part = 0; part < threads; part++)
            function.of_r(in, theirs.data<double>(), length * part / threads, length * (part + 1) / threads);
    };
    const auto loop_scipy = [&](int64_t count) { python.run("loop(" + std::to_string(count) + ")"); };
    check(call());
    call_r();
    require_agreement(is_random, ours, theirs, "R");
    loop_scipy(1);
    passage.fetch(python, "numpy.concatenate(results)", theirs);
    require_agreement(is_random, ours, theirs, "SciPy");
    c.ours(call);
    c.peer("r-mathlib", call_r);
    c.peer_loop(is_random ? "NumPy" : "SciPy", loop_scipy);
    c.run({});
}

const Family family(stats_suite, [](Cases &cases) {
    for (const Function &function : functions)
        cases.add(function.op, [&function](Case &c) { run(c, function); });
});

} // namespace
} // namespace bench
