// Reads the plain lines of a Matrix Market file quickly: those that are one valid entry between spaces or
// tabs, with whole numbers in digits, and end in LF or CRLF. It stops before any other line and reports
// nothing, so every tolerance and every message is mtx_read.c's.
#ifndef OPREG_FORMATS_MTX_SCAN_H
#define OPREG_FORMATS_MTX_SCAN_H

#include "tools/formats/matrix.h"
#include "tools/formats/source.h"

typedef struct opr_mtx_line {
    int indices, values; ///< How many numbers of each kind it has.
    bool avoids_diagonal;
} opr_mtx_line;

/// Appends up to `most` entries, which the matrix has room for, from the bytes that the source holds. With
/// `shares`, the matrix's threads take a stretch each, and waste what follows a line that is not plain.
void opr_mtx_scan(opr_source *source, opr_mtx_line line, int64_t most, bool shares, opr_matrix *matrix);

#endif
