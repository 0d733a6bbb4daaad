# shellcheck shell=bash
# What each job of tools/dev needs from Debian or Ubuntu, and how to get what is missing.

declare -A PACKAGES=(
    [library]="g++ meson ninja-build pkg-config libzstd-dev libxxhash-dev libflatbuffers-dev flatbuffers-compiler
               libsqlite3-dev libpq-dev ccache"
    [tools]="libcli11-dev libfmt-dev nlohmann-json3-dev libpugixml-dev libpng-dev zlib1g-dev libtiff-dev
             libtinygltf-dev libminizip-dev libhowardhinnant-date-dev rapidjson-dev"
    [abi]="gcc libc6-dev python3-pycparser"
    [python]="python3-cffi python3-pycparser"
    [tests]="doctest-dev python3-pytest python3-numpy python3-pycparser cmake luajit mono-mcs openssl assimp-utils"
    [postgres]="libxml2 tzdata python3-psycopg2"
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

# from_conda PROGRAM PACKAGE ADVICE: prints the path of a program that Debian and Ubuntu do not package.
from_conda() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/owstream/$1
    if command -v "$1"; then return; fi
    if [[ ! -x $prefix/bin/$1 ]]; then
        command -v micromamba >/dev/null || fail "$1 is not on the PATH. $3, or install micromamba to fetch it."
        say "Installing $1 in $prefix"
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$2" >&2 ||
            fail "micromamba could not install $2. Put $1 on the PATH, then run this again."
    fi
    echo "$prefix/bin/$1"
}

find_ruff() { from_conda ruff 'ruff=0.16' "Install it (with 'pipx install ruff', say)"; }

# MinIO is an S3-compatible server.
find_minio() { from_conda minio minio-server "Install it"; }

# Unpacks PostgreSQL where tools/scripts/postgres.py looks for it. To install it would leave a server running. It does not
# run as root, so for root it goes where others can read it.
need_postgres() {
    need postgres
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/owstream/postgres package root
    if ((EUID == 0)); then prefix=/var/cache/owstream/postgres; fi
    command -v apt-get >/dev/null || return 0
    for root in "$prefix" ""; do
        if compgen -G "$root/usr/lib/postgresql/*/bin/postgres" >/dev/null; then return; fi
    done
    say "Unpacking PostgreSQL in $prefix"
    offered postgresql || apt_get update || say "Some package lists could not be refreshed."
    package=$(apt-cache depends postgresql | sed -n 's/.*Depends: \(postgresql-[0-9]*\)$/\1/p')
    mkdir -p "$prefix"
    (cd "$prefix" && apt-get -qq download "$package" >&2 && dpkg-deb --extract "$package"_*.deb . && rm ./*.deb) ||
        fail "Could not fetch PostgreSQL. Run apt-get update, then run this again."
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

# Unpacks Varnish in the same way and for the same reason, with the allocator that it links.
need_varnish() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/owstream/varnish
    if ! command -v apt-get >/dev/null || [[ -x /usr/sbin/varnishd || -x $prefix/usr/sbin/varnishd ]]; then return; fi
    say "Unpacking Varnish in $prefix"
    mkdir -p "$prefix"
    offered varnish || apt_get update || say "Some package lists could not be refreshed."
    (cd "$prefix" && apt-get -qq download libjemalloc2 varnish >&2 && dpkg-deb --extract libjemalloc2_*.deb . &&
        dpkg-deb --extract varnish_*.deb . && rm ./*.deb) ||
        fail "Could not fetch Varnish. Run apt-get update, then run this again."
}
