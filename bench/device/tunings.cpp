// Puts CLBlast at its best.
#include "tunings.h"

#include "frame/timing.h"

#include <clblast.h>

#include <cmath>
#include <map>
#include <sstream>

namespace bench {
namespace {

using Parameters = std::unordered_map<std::string, size_t>;
/// By the name of a kernel.
using Tuning = std::map<std::string, Parameters>;

const std::string indirect = " SA=0 SB=0 STRM=0 STRN=0 GemmRoutine XGEMM_MIN_INDIRECT_SIZE=1";
/// The fastest that searches on PoCL found, at some size. A word without `=` names the kernel of those after
/// it.
const std::multimap<std::string, std::string> candidates = {
    {"Xaxpy", "VW=16 WGS=64 WPT=4"},
    {"Xaxpy", "VW=8 WGS=256 WPT=1"},
    {"Xaxpy", "VW=16 WGS=512 WPT=1"},
    {"Xdot", "WGS1=1 WGS2=1"},
    {"Xdot", "WGS1=64 WGS2=256"},
    {"Xgemm",
     "GEMMK=0 KREG=1 MWG=16 NWG=4 KWG=16 MDIMC=1 NDIMC=1 MDIMA=1 NDIMB=1 VWM=16 VWN=4 KWI=8" + indirect},
    {"Xgemm",
     "GEMMK=0 KREG=1 MWG=64 NWG=64 KWG=32 MDIMC=8 NDIMC=8 MDIMA=8 NDIMB=8 VWM=8 VWN=8 KWI=2" + indirect},
    {"Xgemm",
     "GEMMK=1 KREG=4 MWG=64 NWG=64 KWG=1 MDIMC=4 NDIMC=16 MDIMA=4 NDIMB=16 VWM=8 VWN=4 KWI=1" + indirect},
    {"Xgemm", "XgemmDirect WGD=32 MDIMCD=4 NDIMCD=4 MDIMAD=4 NDIMBD=4 KWID=2 VWMD=8 VWND=8 PADA=0 PADB=0 "
              "GemmRoutine XGEMM_MIN_INDIRECT_SIZE=4096"},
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
        check_opencl(static_cast<int>(clblast::RetrieveParameters(device, kernel, clblast::Precision::kSingle,
                                                                  own[kernel])),
                     "RetrieveParameters");
    return own[kernel];
}

/// Parameters that the tuning lacks are CLBlast's own.
void apply(cl_device_id device, const Tuning &tuning) {
    for (const char *kernel : {"Xaxpy", "Xdot", "Xgemm", "XgemmDirect", "GemmRoutine", "Copy", "Pad",
                               "Transpose", "Padtranspose"}) {
        Parameters all = tuning.count(kernel) ? tuning.at(kernel) : Parameters();
        const Parameters &own = own_parameters(device, kernel);
        all.insert(own.begin(), own.end());
        check_opencl(
            static_cast<int>(clblast::OverrideParameters(device, kernel, clblast::Precision::kSingle, all)),
            "OverrideParameters");
    }
}

} // namespace

void tune_clblast(cl_device_id device, const std::string &kernel, const std::function<void(int64_t)> &loop) {
    std::vector<Tuning> tunings = {{}};
    for (auto [each, end] = candidates.equal_range(kernel); each != end; ++each)
        tunings.push_back(parse(kernel, each->second));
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
        if (ns < least) {
            least = ns;
            best = &tuning;
        }
    }
    apply(device, *best);
}

} // namespace bench
