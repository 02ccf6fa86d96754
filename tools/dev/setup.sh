# Installs what ./dev lacks: Debian's packages, a Python environment, and the benchmarks' peers.
# shellcheck shell=bash

cache=${XDG_CACHE_HOME:-$HOME/.cache}/opreg
venv=$cache/venv
peers=${OPREG_PEERS:-$cache/peers}

say() {
    echo "dev: $*" >&2
}

fail() {
    say "$*"
    exit 1
}

misuse() {
    usage >&2
    exit 2
}

has() {
    command -v "$1" >/dev/null
}

# Whether a need is met: a command, or one of pc:MODULE, py:MODULE, so:LIBRARY and file:PATH.
is_met() {
    case $1 in
    pc:*) pkg-config --exists "${1#pc:}" 2>/dev/null ;;
    py:*) python3 -c "import ${1#py:}" 2>/dev/null ;;
    so:*) [[ $(/sbin/ldconfig -p) == *"${1#so:} "* ]] ;;
    file:*) [[ -e ${1#file:} ]] ;;
    *) has "$1" ;;
    esac
}

# Takes pairs of NEED=PACKAGE, and installs the packages whose need is not met. Fails if it cannot.
provide() {
    local pair packages=() as_root=()
    for pair; do
        is_met "${pair%=*}" || packages+=("${pair##*=}")
    done
    [[ ${#packages[@]} -gt 0 ]] || return 0
    [[ $EUID == 0 ]] || as_root=(sudo)
    if ! has apt-get || ! has "${as_root[0]:-true}"; then
        say "these are missing (by Debian's names for them): ${packages[*]}"
        return 1
    fi
    say "installing with apt-get: ${packages[*]}"
    "${as_root[@]}" apt-get update -qq >&2 || say "the package lists could not all be updated"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}" >&2
}

need() {
    provide "$@" || fail "install them, and run this again"
}

need_for_build() {
    need cc=gcc file:/usr/include/stdio.h=libc6-dev cmake=cmake ninja=ninja-build pkg-config=pkg-config \
        pc:libcjson=libcjson-dev pc:zlib=zlib1g-dev "$@"
}

need_for_opencl() {
    need file:/usr/include/CL/cl.h=ocl-icd-opencl-dev file:/etc/OpenCL/vendors/pocl.icd=pocl-opencl-icd "$@"
}

# Without HIP's toolchain, its plugin is left out and its tests are skipped. CUDA's is used where it is found.
want_hip() {
    has hipcc || { [[ $(uname -m) == x86_64 ]] && provide hipcc=hipcc file:/usr/include/hip/hiprtc.h=libamdhip64-dev \
        file:/usr/share/doc/rocm-device-libs=rocm-device-libs; } || say "hipcc is missing, so the hip plugin is left out"
}

find_conda() {
    command -v micromamba || command -v mamba || command -v conda
}

# Fails where there is no conda.
conda_create() {
    local conda
    conda=$(find_conda) || return
    say "installing from conda-forge into $1: ${*:2}"
    "$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# The build looks for wgpu in this folder. lavapipe is an adapter for the CPU.
provide_webgpu() {
    [[ -e $cache/webgpu/include/wgpu.h ]] || conda_create "$cache/webgpu" wgpu-native=27 webgpu-headers || return
    provide so:libvulkan.so.1=libvulkan1 so:libvulkan_lvp.so=mesa-vulkan-drivers
}

need_for_tests() {
    need_for_opencl oclgrind=oclgrind
    want_hip
    provide_webgpu || say "wgpu-native, which takes micromamba, or lavapipe is missing, so webgpu's tests are skipped"
    need so:libopenblas.so.0=libopenblas0-pthread abidw=abigail-tools
    provide zsh=zsh fish=fish groff=groff-base || say "zsh, fish or groff is missing, so a test of each is skipped"
    provide so:libRmath.so.1=r-mathlib || say "r-mathlib is missing, so the comparisons with R are skipped"
    provide pc:mpi-c=libopenmpi-dev mpirun=openmpi-bin || say "MPI is missing, so the tests on several ranks are skipped"
    need_for_python c++=g++ pc:check=check file:/usr/share/i18n/locales=locales "$@"
}

need_for_python() {
    need_for_build python3=python3 py:ensurepip=python3-venv "$@"
    need "file:$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h=python3-dev"
    if ! cmp -s requirements-dev.txt "$venv/requirements.txt" || ! "$venv/bin/python" -c '' 2>/dev/null; then
        say "installing the packages of requirements-dev.txt into $venv"
        "$venv/bin/python" -m pip --version >/dev/null 2>&1 || python3 -m venv --clear "$venv"
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt >&2
        cp requirements-dev.txt "$venv/requirements.txt"
    fi
}

# Without these, the tests of other processors are skipped.
need_for_emulation() {
    [[ $(uname -m) == x86_64 ]] &&
        provide qemu-aarch64=qemu-user aarch64-linux-gnu-gcc=gcc-aarch64-linux-gnu \
            file:/usr/aarch64-linux-gnu/include/stdio.h=libc6-dev-arm64-cross
}

# Other versions of clang's tools lay code out differently and know other checks, so 14 is used where it exists.
pinned() {
    command -v "$1-14" || command -v "$1"
}

clang_suffix() {
    if has clang-tidy-14 || apt-cache show clang-tidy-14 >/dev/null 2>&1; then
        echo -14
    fi
}

need_for_fuzzing() {
    local version
    version=$(clang_suffix)
    need_for_python pc:check=check "clang$version=clang$version"
    local resources
    resources=$("$(pinned clang)" -print-resource-dir)
    need "file:$resources/lib/linux/libclang_rt.fuzzer-$(uname -m).a=libclang-rt$version-dev" \
        "file:$resources/include/omp.h=libomp$version-dev"
}

need_for_lint() {
    local version
    version=$(clang_suffix)
    need_for_tests "clang-format$version=clang-format$version" "clang-tidy$version=clang-tidy$version" \
        shellcheck=shellcheck
    CLANG_TIDY=$(pinned clang-tidy)
    export CLANG_TIDY
}

need_conda_peers() {
    local packages=(pytorch-cpu mkl-devel onednn pytest ml_dtypes scipy)
    [[ -e $peers/lib/libtorch_cpu.so && -e $peers/include/mkl.h && -e $peers/include/dnnl.h &&
        -e $peers/bin/pytest && -n $(compgen -G "$peers/lib/python3*/site-packages/scipy") ]] && return
    conda_create "$peers" "${packages[@]}" ||
        fail "the peers come from conda-forge: install micromamba, or set OPREG_PEERS to an environment" \
            "that has ${packages[*]}"
}

# torchvision, which timm imports, must match PyTorch, so it comes from conda-forge too.
need_peers() {
    need_conda_peers
    local wheels=(transformers timm onnx onnxscript onnxruntime) missing
    missing=$("$peers/bin/python" -c 'import importlib.util as u, sys; print(*(n for n in sys.argv[1:] if not u.find_spec(n)))' \
        torchvision "${wheels[@]}")
    [[ -n $missing ]] || return 0
    say "installing into $peers: $missing"
    if [[ $missing == torchvision* ]]; then
        local conda
        conda=$(find_conda) || fail "install micromamba, or add torchvision to $peers"
        "$conda" install --quiet --yes --prefix "$peers" --override-channels --channel conda-forge --freeze-installed \
            torchvision >&2
    fi
    "$peers/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action ignore "${wheels[@]}" >&2
}

need_for_bench() {
    need_for_build c++=g++
    need_for_opencl file:/usr/include/clblast.h=libclblast-dev file:/usr/include/Rmath.h=r-mathlib
    need_peers
}

# Only the two commands that name sycl call this.
need_sycl() {
    sycl=$cache/sycl
    [[ -x $sycl/bin/icpx && -e $sycl/etc/OpenCL/vendors/intel-ocl-cpu.icd ]] && return
    say "oneAPI's DPC++ and its CPU runtime take 3.4 GB, and are under Intel's own licence, not opreg's"
    conda_create "$sycl" dpcpp_linux-64=2025.3.2 intel-opencl-rt=2025.3.2 ||
        fail "DPC++ comes from conda-forge: install micromamba"
}
