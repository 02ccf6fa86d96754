#!/usr/bin/env bash
# Takes the place of `nvcc SOURCE -o IMAGE ...`, and writes an image for the stand-in driver: a standin_image, and
# then a shared library.
set -euo pipefail
source=$1 image=$3
"$(dirname "$0")/../standins/compile.sh" "$source" "$image.so"
bytes=$(stat -c %s "$image.so")
{
    printf 'standin\0'
    for shift in 0 8 16 24 32 40 48 56; do
        printf '%b' "\\x$(printf %02x $((bytes >> shift & 255)))"
    done
    cat "$image.so"
} >"$image"
