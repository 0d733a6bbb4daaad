# shellcheck shell=bash
# tools/dev cross: builds for other platforms, and runs the tests there under Wine and QEMU.

# shellcheck source=tools/scripts/cross_dependencies.sh
source tools/scripts/cross_dependencies.sh

# cross_file SYSTEM CPU TOOL-PREFIX COMPILER-SUFFIX RUNNER [, OPTION...]: starts Meson's description of a platform.
cross_file() {
    local cache=""
    if command -v ccache >/dev/null; then cache="'ccache', "; fi
    cat <<TEXT
[host_machine]
system = '$1'
cpu_family = '$2'
cpu = '$2'
endian = 'little'

[binaries]
c = [$cache'$3-gcc$4'${6:-}]
cpp = [$cache'$3-g++$4'${6:-}]
ar = '$3-ar'
strip = '$3-strip'
pkgconfig = 'pkg-config'
exe_wrapper = [$5]
TEXT
}

# windows_cross_file [PREFIX [PROPERTY]]: for the libraries in PREFIX.
windows_cross_file() {
    local prefix=${1:-$CROSS_CACHE/windows}
    # MinGW's own linker takes minutes over what LLD links in a second, and Debian's GCC ignores -fuse-ld.
    printf '*linker:\nld.lld\n\n' >"$prefix/lld.specs"
    cross_file windows x86_64 $MINGW -posix "'wine'" ", '-specs=$prefix/lld.specs', '-fno-use-linker-plugin'"
    cat <<TEXT

[properties]
needs_exe_wrapper = true
pkg_config_libdir = '$prefix/lib/pkgconfig'
boost_includedir = '$prefix/include'
boost_librarydir = '$prefix/lib'
${2:-}

[built-in options]
cpp_args = ['-isystem', '$prefix/include']
c_link_args = ['-static']
cpp_link_args = ['-static', '-Wl,--gc-sections']
TEXT
}

aarch64_cross_file() {
    local root=$CROSS_CACHE/aarch64
    cross_file linux aarch64 aarch64-linux-gnu "" "'qemu-aarch64', '-L', '$root'"
    cat <<TEXT

[properties]
needs_exe_wrapper = true
sys_root = '$root'
pkg_config_libdir = ['$root/usr/lib/aarch64-linux-gnu/pkgconfig', '$root/usr/lib/pkgconfig', '$root/usr/share/pkgconfig']
boost_includedir = '$root/usr/include'
boost_librarydir = '$root/usr/lib/aarch64-linux-gnu'

[built-in options]
c_args = ['--sysroot=$root']
cpp_args = ['--sysroot=$root', '-Wno-psabi']
c_link_args = ['--sysroot=$root']
cpp_link_args = ['--sysroot=$root']
TEXT
}

# keep_cross_file NAME TEXT: writes $BUILDS/NAME.ini. Meson reads it only once, so a change removes the build NAME.
keep_cross_file() {
    if [[ -f $BUILDS/$1.ini && $(<"$BUILDS/$1.ini") == "$2" ]]; then return; fi
    mkdir -p "$BUILDS"
    rm -rf "${BUILDS:?}/$1"
    echo "$2" >"$BUILDS/$1.ini"
}

# build_and_test PLATFORM
build_and_test() {
    need "$1"
    "$1_dependencies"
    keep_cross_file "$1" "$("$1_cross_file")"
    build "$1" --cross-file "$BUILDS/$1.ini" "${EVERYTHING[@]}" "${UNITY[@]}" -Dpostgres=disabled -Dpython=disabled \
        -Doptimization="${OWSTREAM_CROSS_OPTIMIZATION:-2}"
    "start_$1"
    run_tests "$1" --timeout-multiplier 10
}

# A Windows of its own, with no offer to download Mono or Gecko.
start_windows() {
    export WINEPREFIX=$CROSS_CACHE/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe="
    # Wine takes the encoding of file names from the locale.
    export LC_ALL=C.UTF-8
    # Otherwise each program would start Wine's services afresh, and hand them its output to hold open.
    mkdir -p "$WINEPREFIX"
    if wineserver --persistent </dev/null &>/dev/null; then trap 'wineserver --kill' EXIT; fi
    wine wineboot </dev/null &>/dev/null || fail "Wine does not start. To see why, run: WINEPREFIX=$WINEPREFIX wine wineboot"
}

start_aarch64() { export QEMU_LD_PREFIX=$CROSS_CACHE/aarch64; }

cross_windows() { build_and_test windows; }

cross_aarch64() { build_and_test aarch64; }

# cross PLATFORM...: tests each, and then that they all agree with this machine.
cross() {
    need library tools python tests
    run_each cross "$*"

    local native=${OWSTREAM_NATIVE_BUILD:-$BUILDS/test} platform others=()
    local targets=(tools/cli/owstream tests/platforms/traveller)
    if [[ -z ${OWSTREAM_NATIVE_BUILD:-} ]]; then
        build_for_tests "${targets[@]}"
    else
        ninja -C "$native" -j "$(nproc)" "${targets[@]}" >&2
    fi
    for platform in "$@"; do others+=("--build=$platform=$BUILDS/$platform"); done
    PYTHONPATH=tests/support:tests/io/http:bindings/generator "$PYTHON" -m pytest -q -ra -p no:cacheprovider tests/platforms \
        --build=native="$native" "${others[@]}"
    if [[ " $* " == *" windows "* ]]; then
        say "Built $BUILDS/windows/src/owstream.dll and $BUILDS/windows/tools/cli/owstream.exe"
    fi
}
