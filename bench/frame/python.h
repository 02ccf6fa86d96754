// The peers' Python in a child process, for a peer that is a Python library.
#ifndef OPREG_BENCH_PYTHON_H
#define OPREG_BENCH_PYTHON_H

#include <string>
#include <sys/types.h>

namespace bench {

class Python {
  public:
    Python();
    ~Python();
    Python(const Python &) = delete;
    Python &operator=(const Python &) = delete;

    /// Returns when the statements of one line have run. Names last from call to call. If they raise, Python
    /// prints why and this throws.
    void run(const std::string &line) const;

  private:
    int channel_ = -1;
    pid_t child_ = 0;
};

} // namespace bench

#endif
