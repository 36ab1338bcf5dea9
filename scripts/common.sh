# Sourced by the other scripts: installs missing packages, and configures a build folder.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
preset=${WEFT_PRESET:-release}
build=$root/build/$preset

# CMake remembers the Kokkos that it found, so each gets a folder of its own.
if [[ -n ${Kokkos_ROOT:-} ]]; then
    Kokkos_ROOT=$(cd "$Kokkos_ROOT" && pwd)
    export Kokkos_ROOT
    build+=-$(basename "$Kokkos_ROOT")-$(cksum <<<"$Kokkos_ROOT" | cut -d' ' -f1)
fi

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

has_command() { command -v "$1" >/dev/null; }

has_header() { has_command c++ && c++ -x c++ -E - <<<$'#if !__has_include(<'"$1"$'>)\n#error\n#endif' &>/dev/null; }

# Debian has two packages of it, which conflict, and has moved the headers from trilinos/ to kokkos/.
has_kokkos() {
    [[ -n ${Kokkos_ROOT:-} ]] || has_header trilinos/Kokkos_Core.hpp || has_header kokkos/Kokkos_Core.hpp ||
        has_header Kokkos_Core.hpp
}

# Debian's compiler wrapper comes with mpiexec, and the headers come apart.
has_mpi() { has_command mpiexec && has_command mpicxx && mpicxx -x c++ -E - <<<'#include <mpi.h>' &>/dev/null; }

has_opencl_driver() { [[ -n ${OCL_ICD_VENDORS:-} ]] || compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null; }

# install_packages NAME...: a name may list alternatives as "first|second".
install_packages() {
    (($#)) || return 0
    has_command apt-get || { echo "weft: please install the equivalents of: $*" >&2; return 1; }
    echo "weft: installing missing packages: $*" >&2
    as_root apt-get update -qq >&2 || return
    as_root env DEBIAN_FRONTEND=noninteractive apt-get satisfy -y -qq --no-install-recommends "$@" >&2
}

# install_dependencies [PACKAGE...]: what every build needs, and the caller's extras.
install_dependencies() {
    local needed=("$@") optional=()
    has_command c++ || needed+=(g++)
    has_command cmake || needed+=(cmake)
    has_command ninja || needed+=(ninja-build)
    has_header boost/hana.hpp || needed+=("libboost1.81-dev|libboost-dev")
    has_kokkos || needed+=(libtrilinos-kokkos-dev)
    install_packages "${needed[@]}"

    has_header zlib.h || optional+=(zlib1g-dev)
    has_header CL/opencl.hpp || optional+=(opencl-clhpp-headers)
    has_command c++ && [[ $(c++ -print-file-name=libOpenCL.so) == /* ]] || optional+=(ocl-icd-opencl-dev)
    has_opencl_driver || optional+=(pocl-opencl-icd)
    [[ -n ${Kokkos_ROOT:-} ]] || has_command ccache || optional+=(ccache)
    install_packages "${optional[@]}" || echo "weft: going on without ${optional[*]}" >&2
}

install_mpi() { has_mpi || install_packages libopenmpi-dev openmpi-bin; }

# configure [CMAKE-OPTION...]
configure() {
    cmake -S "$root" -B "$build" --preset "$preset" --log-level=WARNING "$@" >/dev/null
}

# Compilers touch much memory, and huge pages spare them its faults.
build_target() { GLIBC_TUNABLES=glibc.malloc.hugetlb=1 cmake --build "$build" --parallel "$jobs" --target "$@" >&2; }
