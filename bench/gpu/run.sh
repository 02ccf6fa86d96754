#!/bin/sh
# Times and checks the cuda plugin on this machine's first NVIDIA GPU: run.sh [--quick] [PATTERN]
#
# It writes results.json in the current folder, and fails if a result is wrong. A speed goal that is missed is
# only printed. PATTERN is a glob for the operations to check. CUDA_VISIBLE_DEVICES chooses another GPU.
set -u
bin=$(dirname "$0")/bin
quick='' status=0
if [ "${1:-}" = --quick ]; then
    quick=$1
    shift
fi
case $#:${1:-} in
0: | 1:[!-]*) ;;
*)
    echo "usage: run.sh [--quick] [PATTERN]" >&2
    exit 2
    ;;
esac

# Prints a key, and the JSON of the command that follows, or null if it gave none.
part() {
    printf '"%s": ' "$1"
    echo "run.sh: $1" >&2
    shift
    output=$("$@") || status=1
    case $output in
    *']' | *'}') printf '%s' "$output" ;;
    *) printf null ;;
    esac
}

jobs=$(nproc)
[ "$jobs" -le 8 ] || jobs=8 # Each holds a CUDA context.
{
    printf '{'
    part devices "$bin/opreg" devices --json
    printf ',\n'
    part bench "$bin/opreg-bench-gpu" ${quick:+"$quick"}
    printf ',\n'
    part check "$bin/opreg" check "${1:-*}" --device cuda --jobs "$jobs" --timeout 120 --json ${quick:+"$quick"}
    printf '}\n'
} >results.json.new && mv results.json.new results.json || exit 1

if [ "$status" = 0 ]; then
    echo "run.sh: every result is right; see results.json" >&2
else
    echo "run.sh: something FAILED; see above, and results.json" >&2
fi
exit "$status"
