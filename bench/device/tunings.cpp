// Puts CLBlast at its best.
#include "tunings.h"

#include "frame/timing.h"

#include <clblast.h>

#include <cmath>
#include <map>
#include <sstream>
#include <fstream>

namespace bench {
namespace {

using Parameters = std::unordered_map<std::string, size_t>;
/// By the name of a kernel.
using Tuning = std::map<std::string, Parameters>;

/// The fastest that searches on PoCL found, at some size. A word without `=` names the kernel of those after it.
std::multimap<std::string, std::string> candidates = {
};

Tuning parse(const std::string &kernel, const std::string &text) {
    Tuning tuning;
    std::istringstream words(text);
    for (std::string word, owner = kernel; words >> word;)
        if (size_t equals = word.find('='); equals == std::string::npos)
            owner = word;
        else
            tuning[owner][word.substr(0, equals)] = std::stoul(word.substr(equals + 1));
    return tuning;
}

/// What CLBlast had, before anything took its place.
const Parameters &own_parameters(cl_device_id device, const std::string &kernel) {
    static Tuning own;
    if (!own.count(kernel))
        check_opencl(static_cast<int>(clblast::RetrieveParameters(device, kernel, clblast::Precision::kSingle, own[kernel])), "RetrieveParameters");
    return own[kernel];
}

/// Parameters that the tuning lacks are CLBlast's own.
void apply(cl_device_id device, const Tuning &tuning) {
    for (const char *kernel : {"Xaxpy", "Xdot", "Xgemm", "XgemmDirect", "GemmRoutine", "Copy", "Pad", "Transpose", "Padtranspose"}) {
        Parameters all = tuning.count(kernel) ? tuning.at(kernel) : Parameters();
        const Parameters &own = own_parameters(device, kernel);
        all.insert(own.begin(), own.end());
        check_opencl(static_cast<int>(clblast::OverrideParameters(device, kernel, clblast::Precision::kSingle, all)), "OverrideParameters");
    }
}

} // namespace

void tune_clblast(cl_device_id device, const std::string &kernel, const std::function<void(int64_t)> &loop) {
    candidates.clear(); { std::ifstream f("/tmp/cands"); for (std::string k, l; f >> k && std::getline(f, l);) candidates.emplace(k, l); } //TMP
    std::vector<Tuning> tunings = {{}};
    std::vector<std::string> names = {"own"}; //TMP
    for (auto [each, end] = candidates.equal_range(kernel); each != end; ++each)
        tunings.push_back(parse(kernel, each->second))
        , names.push_back(each->second) //TMP
        ;
    const Tuning *best = tunings.data();
    double least = HUGE_VAL;
    for (const Tuning &tuning : tunings) {
        apply(device, tuning);
        try {
            loop(1); // It compiles.
        } catch (const std::runtime_error &) {
            continue; // The device cannot take these sizes.
        }
        double ns = time_sides({{kernel, loop}}, true).front();
        fprintf(stderr, "   %12.1f %s\n", ns / 1e3, names[&tuning - tunings.data()].c_str()); //TMP
        if (ns < least) {
            least = ns;
            best = &tuning;
        }
    }
    apply(device, *best);
}

} // namespace bench
