// Cases of reading and writing Matrix Market files, beside SciPy.
#include "frame/case.h"
#include "frame/python.h"

#include <opreg/files.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

constexpr int order = 1000000;
/// A run that only compares results takes files of this share of the size.
constexpr int untimed_divisor = 40;

struct Kind {
    const char *name, *field, *symmetry;
    int values;  ///< On each line.
    int entries; ///< Of a file of 100 MB.
};

constexpr Kind real = {"real", "real", "general", 1, 3000000};
constexpr Kind symmetric = {"symmetric", "real", "symmetric", 1, 3000000};
constexpr Kind complex = {"complex", "complex", "general", 2, 1890000};
constexpr Kind integer = {"integer", "integer", "general", 1, 5230000};
constexpr Kind pattern = {"pattern", "pattern", "general", 0, 7270000};

/// A temporary folder.
class Folder {
  public:
    Folder() : path_(std::filesystem::temp_directory_path() / "opreg-bench-XXXXXX") {
        if (!mkdtemp(path_.data()))
            throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
    }
    ~Folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }
    Folder(const Folder &) = delete;
    Folder &operator=(const Folder &) = delete;

    std::string operator/(const char *name) const {
        return path_ + '/' + name;
    }

  private:
    std::string path_;
};

/// A Python expression for any path.
std::string spelled(const std::string &path) {
    std::string bytes;
    for (unsigned char byte : path)
        bytes += std::to_string(byte) + ',';
    return "os.fsdecode(bytes([" + bytes + "]))";
}

template <class Number>
void append(std::string &text, Number number) {
    char digits[32];
    text.append(digits, std::to_chars(digits, digits + sizeof digits, number).ptr) += ' ';
}

/// Entries at random places, listed by "rows", by "columns" or at "random". Reals have up to 17 digits.
void generate(const std::string &path, const Kind &kind, const std::string &listing, int count) {
    std::mt19937_64 random; // NOLINT(cert-msc32-c,cert-msc51-cpp): the same file in every run.
    std::vector<std::pair<int, int>> places(count);
    for (auto &[row, column] : places) {
        row = static_cast<int>(random() % order) + 1;
        column = static_cast<int>(random() % order) + 1;
        if (&kind == &symmetric && row < column)
            std::swap(row, column);
    }
    if (listing != "random")
        std::sort(places.begin(), places.end(), [by_rows = listing == "rows"](auto a, auto b) {
            return by_rows ? a < b : std::tie(a.second, a.first) < std::tie(b.second, b.first);
        });
    std::string text;
    for (auto [row, column] : places) {
        append(text, row);
        append(text, column);
        for (int i = 0; i < kind.values; i++)
            if (&kind == &integer)
                append(text, static_cast<int>(random() % 19999) - 9999);
            else
                append(text, static_cast<double>(random()) * 0x1p-62 - 2);
        text.back() = '\n';
    }
    std::ofstream file(path);
    file << "%%MatrixMarket matrix coordinate " << kind.field << ' ' << kind.symmetry << '\n'
         << order << ' ' << order << ' ' << count << '\n';
    if (!(file << text << std::flush))
        throw std::runtime_error("cannot write " + path);
}

void require(opreg_status status, const opreg_reason &reason) {
    if (status != OPREG_OK)
        throw std::runtime_error(reason.text);
}

struct Matrix {
    Matrix(opreg_context *ctx, const std::string &path) {
        opreg_reason reason;
        require(opreg_mtx_read(ctx, path.c_str(), "csr", OPREG_NO_DTYPE, OPREG_INT32, &csr, &reason), reason);
    }
    ~Matrix() {
        opreg_sparse_release(&csr);
    }
    Matrix(const Matrix &) = delete;
    Matrix &operator=(const Matrix &) = delete;

    void write(opreg_context *ctx, const std::string &path) const {
        opreg_reason reason;
        require(opreg_mtx_write(ctx, path.c_str(), &csr, &reason), reason);
    }

    opreg_sparse csr = {};
};

/// Throws unless SciPy makes the same parts of the file, bit for bit. It keeps them as `a`.
void compare_parts(const Python &python, const Folder &folder, const std::string &path, const Matrix &ours) {
    python.run("a = io.mmread(" + spelled(path) + ", spmatrix=False).tocsr()");
    const char *names[] = {"data", "indices", "indptr"};
    for (int part = 0; part <= OPREG_CSR_STARTS; part++) {
        opreg_reason reason;
        require(opreg_npy_write(nullptr, (folder / "part.npy").c_str(), &ours.csr.parts[part], &reason),
                reason);
        python.run(std::string("assert a.") + names[part] + ".tobytes() == numpy.load(" +
                   spelled(folder / "part.npy") + ").tobytes(), 'opreg and SciPy disagree'");
    }
}

void run(Case &c, const Kind &kind, const std::string &listing, bool writes) {
    if (!c.takes("SciPy"))
        return;
    const Folder folder;
    const std::string path = folder / "a.mtx", sink = folder / "null.mtx";
    generate(path, kind, listing, c.is_timed() ? kind.entries : kind.entries / untimed_divisor);
    const Python python;
    python.run("import numpy; from scipy import io; io._fast_matrix_market.PARALLELISM = " +
               std::to_string(c.result.threads));
    const Matrix matrix(c.ctx, path);
    if (writes) {
        matrix.write(c.ctx, path);
        std::filesystem::create_symlink("/dev/null", sink);
        c.ours([&] { return matrix.write(c.ctx, sink), OPREG_OK; });
        c.peer("SciPy mmwrite", [&] { python.run("io.mmwrite(" + spelled(sink) + ", a)"); });
    } else {
        c.ours([&] { return Matrix(c.ctx, path), OPREG_OK; });
        c.peer("SciPy mmread", [&] { python.run("io.mmread(" + spelled(path) + ", spmatrix=False)"); });
    }
    compare_parts(python, folder, path, matrix);
    c.result.goal = writes ? 0 : 1;
    c.run({});
}

const Family family(sparse_suite, [](Cases &cases) {
    for (const Kind *kind : {&real, &symmetric, &complex, &integer, &pattern})
        for (std::string listing : {"rows", "columns", "random"})
            cases.add(std::string("mtx/read/") + kind->name + '/' + listing,
                      [=](Case &c) { run(c, *kind, listing, false); });
    cases.add("mtx/write/real", [](Case &c) { run(c, real, "rows", true); });
});

} // namespace
} // namespace bench
