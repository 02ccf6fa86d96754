// Reads and writes Matrix Market and .npy files. These are in a library of their own: opreg::files in CMake,
// and opreg-files in pkg-config. docs/files.md says what each kind of file may hold.
//
// `ctx` lends its threads, and counts the downloads of managed tensors; with NULL, the calling thread does
// all the work. After a failure `reason`, unless it is NULL, names the file and any line at fault. The status
// is OPREG_BAD_FILE for a file that is malformed or cannot be read or written, and OPREG_OUT_OF_MEMORY for a
// tensor that would take over half of the machine's memory.
#ifndef OPREG_FILES_H
#define OPREG_FILES_H

#include <opreg/opreg.h>

/// Reads a Matrix Market file, gzipped or not, into host memory. The matrix is validated and sorted, with its
/// symmetry expanded and its repeats added. The caller releases it; after a failure it is blank.
///
/// `format` is "csr", "coo", "ell", "hybrid", "banded", "rows", or "dense", which gives a tensor in part 0.
/// Values are converted to `dtype` as by astype, but complex ones never to a real dtype; OPREG_NO_DTYPE keeps
/// the file's. `index_dtype` is int32 or int64, and is ignored for "dense".
OPREG_CHECKED_API opreg_status opreg_mtx_read(opreg_context *ctx, const char *path, const char *format,
                                              opreg_dtype dtype, opreg_dtype index_dtype,
                                              opreg_sparse *matrix, opreg_reason *reason);

/// Writes a matrix of any of those formats, on the host or managed, with values that read back exactly. For a
/// tensor of rank 2 or less, see opreg_sparse_of_dense. A failure leaves an existing file as it was.
OPREG_CHECKED_API opreg_status opreg_mtx_write(opreg_context *ctx, const char *path,
                                               const opreg_sparse *matrix, opreg_reason *reason);

/// Reads a .npy file, gzipped or not, into a host tensor of the file's dtype. Fortran order shows in its
/// strides. The caller releases it; after a failure it is blank.
OPREG_CHECKED_API opreg_status opreg_npy_read(const char *path, opreg_tensor *tensor, opreg_reason *reason);

/// Writes a tensor that is on the host or managed. A failure leaves an existing file as it was.
OPREG_CHECKED_API opreg_status opreg_npy_write(opreg_context *ctx, const char *path,
                                               const opreg_tensor *tensor, opreg_reason *reason);

#endif
