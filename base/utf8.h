// Tells well-formed UTF-8 from other bytes.
#ifndef OPREG_BASE_UTF8_H
#define OPREG_BASE_UTF8_H

#include <stdint.h>

/// The length of the well-formed UTF-8 sequence of two to four bytes at `text`, or 0 (RFC 3629).
static inline int opr_utf8_length(const unsigned char *text) {
    int length = 2 + (*text >= 0xe0) + (*text >= 0xf0);
    if (*text < 0xc2 || *text > 0xf4)
        return 0;
    uint32_t code = *text & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    return code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
}

#endif
