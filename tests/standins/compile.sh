#!/usr/bin/env bash
# Compiles CUDA or HIP for the stand-in drivers: compile.sh SOURCE LIBRARY [FLAG...]
set -euo pipefail
shim=$(dirname "$0")/shim
source=$1 library=$2
shift 2

text=$(g++ -E -std=c++17 -x c++ -I"$shim" -include language.hpp "$@" "$source")
kernel='STANDIN_GLOBAL +(STANDIN_BOUND\(([^()]*)\))? *void +(\w+)'
# A pack that is read from an address that a GPU would refuse ends the process.
{
    echo '#define STANDIN_GLOBAL'
    echo '#define STANDIN_BOUND(largest)'
    echo "$text"
    echo "$text" | grep -v '^#' | tr '\n' ' ' | { grep -oE "$kernel" || true; } |
        sed -E "s/$kernel/extern \"C\" const standin_kernel standin_\\3 = describe_kernel<\\3>(\\3, \\2 + 0);/"
} | g++ -std=c++17 -x c++ -O1 -w -march=native -ffp-contract="${CONTRACTION:-fast}" \
    -fno-strict-aliasing -fno-gnu-unique \
    -fsanitize=alignment -fsanitize-undefined-trap-on-error -shared -fPIC -Wl,-Bsymbolic -nodefaultlibs - \
    -lm -lc -lgcc -o "$library"
