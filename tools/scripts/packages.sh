# shellcheck shell=bash
# What each job of tools/dev needs from Debian or Ubuntu, and how to get what is missing.

declare -A PACKAGES=(
    [library]="g++ meson ninja-build pkg-config libzstd-dev libxxhash-dev libflatbuffers-dev flatbuffers-compiler
               libsqlite3-dev ccache"
    [tools]="libcli11-dev libfmt-dev nlohmann-json3-dev libpugixml-dev libpng-dev zlib1g-dev libtiff-dev
             libtinygltf-dev libhowardhinnant-date-dev rapidjson-dev"
    [abi]="gcc libc6-dev python3-pycparser"
    [python]="python3-cffi python3-pycparser"
    [tests]="doctest-dev python3-pytest python3-numpy python3-pycparser cmake luajit mono-mcs openssl assimp-utils"
    [install]="git python3-mesonpy python3-pip python3-venv"
    [s3]="iproute2"
    [bench]="libblosc-dev libleveldb-dev liblmdb-dev libsqlite3-dev"
    [sandbox]="libsdl2-dev libbox2d-dev"
    [engines]="love xvfb xauth libgl1-mesa-dri python3-pil"
    [godot]="python3-pytest python3-numpy python3-pil xvfb xauth libgl1-mesa-dri"
    [dist]="dpkg-dev make tcl cmake mount util-linux python3-pip python3-venv"
    [windows]="g++-mingw-w64-x86-64-posix lld wine wine64 dpkg-dev make tcl"
    [aarch64]="g++-aarch64-linux-gnu qemu-user"
    [fuzz]="clang-19 libclang-rt-19-dev llvm-19"
    [format]="clang-format-19"
    [lint]="clang-19 clang-tidy-19 git mypy shellcheck"
)
# Ubuntu has Chromium only as a snap. A test that needs it says so, and is skipped.
declare -A PACKAGES_WHERE_OFFERED=([tests]="chromium")

installed() { dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed; }

offered() { [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]; }

# Debian's versions of Boost conflict with each other, so stay with the one that is there.
boost_package() {
    local version
    version=$(sed -n 's/^#define BOOST_VERSION //p' /usr/include/boost/version.hpp 2>/dev/null || true)
    if [[ -z $version ]]; then
        echo libboost-filesystem-dev
    elif ((version >= 107400)); then
        echo "libboost-filesystem$((version / 100000)).$((version / 100 % 1000))-dev"
    else
        fail "owstream needs Boost 1.74 or newer, and /usr/include/boost is older. Replace it, then run this again."
    fi
}

# So do its builds of libcurl.
curl_package() {
    local package
    for package in libcurl4-gnutls-dev libcurl4-nss-dev; do
        if installed "$package"; then return; fi
    done
    echo libcurl4-openssl-dev
}

apt_get() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@")
    if ((EUID != 0)); then command=(sudo "${command[@]}"); fi
    "${command[@]}" >&2
}

# need GROUP...: installs the groups' missing packages. It never removes one.
need() {
    if ! command -v apt-get >/dev/null; then
        say "This is not Debian or Ubuntu, so nothing is installed. docs/development.md lists what is needed."
        return
    fi
    local group package wanted missing=() optional=()
    for group in "$@"; do
        wanted=${PACKAGES[$group]}
        if [[ $group == library ]]; then wanted+=" $(boost_package) $(curl_package)"; fi
        for package in $wanted; do installed "$package" || missing+=("$package"); done
        for package in ${PACKAGES_WHERE_OFFERED[$group]:-}; do installed "$package" || optional+=("$package"); done
    done
    if ((${#missing[@]} > 0)); then
        if ((EUID != 0)) && ! command -v sudo >/dev/null; then
            fail "There is no sudo here. As root, run: apt-get install ${missing[*]} ${optional[*]}"
        fi
        apt_get update || say "Some package lists could not be refreshed. Going on with those that are there."
    fi
    for package in "${optional[@]}"; do
        if offered "$package"; then missing+=("$package"); fi
    done
    if ((${#missing[@]} > 0)); then
        say "Installing ${missing[*]}"
        apt_get install --yes --no-remove --no-install-recommends "${missing[@]}" ||
            fail "Could not install these packages: ${missing[*]}"
    fi
}

# Prints the path of ruff, which Debian and Ubuntu do not package.
find_ruff() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/owstream/ruff
    if command -v ruff; then return; fi
    if [[ ! -x $prefix/bin/ruff ]]; then
        command -v micromamba >/dev/null ||
            fail "ruff is not on the PATH. Install it (with 'pipx install ruff', say), or install micromamba to fetch it."
        say "Installing ruff in $prefix"
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge 'ruff=0.16' >&2 ||
            fail "micromamba could not install ruff. Put ruff on the PATH, then run this again."
    fi
    echo "$prefix/bin/ruff"
}

# Unpacks nginx where the tests look for it. To install it would start a web server on every address of this machine.
need_nginx() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/owstream/nginx package
    if ! command -v apt-get >/dev/null || [[ -x /usr/sbin/nginx || -x $prefix/usr/sbin/nginx ]]; then return; fi
    say "Unpacking nginx in $prefix"
    mkdir -p "$prefix"
    offered nginx || apt_get update || say "Some package lists could not be refreshed."
    # Before Debian 12 and Ubuntu 24.04, the program is in nginx-light.
    for package in nginx nginx-light; do
        (cd "$prefix" && apt-get -qq download "$package" >&2 && dpkg-deb --extract "$package"_*.deb . && rm ./*.deb) || true
        if [[ -x $prefix/usr/sbin/nginx ]]; then return; fi
    done
    fail "Could not fetch nginx. Run apt-get update, then run this again."
}

# Prints the path of MinIO, an S3-compatible server that Debian and Ubuntu do not package.
find_minio() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/owstream/minio
    if command -v minio; then return; fi
    if [[ ! -x $prefix/bin/minio ]]; then
        command -v micromamba >/dev/null || fail "minio is not on the PATH. Install it, or install micromamba to fetch it."
        say "Installing MinIO in $prefix"
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge minio-server >&2 ||
            fail "micromamba could not install minio-server. Put minio on the PATH, then run this again."
    fi
    echo "$prefix/bin/minio"
}
