# shellcheck shell=bash
# The third-party libraries for other platforms. They come through apt, from the archives that this machine already uses,
# and are kept in $CROSS_CACHE. Nothing here changes the system's own apt state.

CROSS_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/owstream/cross
MINGW=x86_64-w64-mingw32

# private_apt FOLDER ARGUMENT...: apt-get, with its sources, lists and downloads in FOLDER.
private_apt() {
    apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$1/sources" -o Dir::State="$1" \
        -o Dir::State::status=/dev/null -o Dir::Cache="$1" -o APT::Sandbox::User="$(id -un)" \
        -o Acquire::Languages=none "${@:2}" >&2
}

# start_apt FOLDER TYPE: gives FOLDER the distribution's own archives, as TYPE (deb or deb-src).
start_apt() {
    mkdir -p "$1"/{sources,lists/partial,archives/partial}
    # shellcheck disable=SC2016 # The fields are apt's.
    apt-get indextargets --format '$(ORIGIN) $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
        sed -En "s/^(Debian|Ubuntu) /$2 /p" | sort -u >"$1/sources/distribution.list"
    [[ -s $1/sources/distribution.list ]] || fail "apt knows no Debian or Ubuntu archive. Run 'apt-get update' first."
}

# Arm takes Debian's own arm64 packages, unpacked into a root of their own.
aarch64_dependencies() {
    local root=$CROSS_CACHE/aarch64 apt=$CROSS_CACHE/apt-arm64 package link wanted=(doctest-dev libcurl4-openssl-dev)
    for package in ${PACKAGES[library]} ${PACKAGES[tools]} $(boost_package); do
        if [[ $package == *-dev ]]; then wanted+=("$package"); fi
    done
    if [[ -f $root/packages && $(<"$root/packages") == "${wanted[*]}" ]]; then return; fi

    say "Fetching the arm64 packages into $root"
    local arm64=(-o APT::Architecture=arm64 -o APT::Architectures=arm64)
    rm -rf "$root" "$apt"
    start_apt "$apt" deb
    { private_apt "$apt" "${arm64[@]}" update &&
        private_apt "$apt" "${arm64[@]}" install --download-only --no-install-recommends "${wanted[@]}"; } ||
        fail "Could not fetch the arm64 packages. Debian's archive has them, and Ubuntu's main one does not."
    rm -f "$apt"/archives/libc6-dev_* # The cross compiler has its own, and the two do not mix.
    for package in "$apt"/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
    find "$root" -type l -lname '/*' | while read -r link; do ln -sfn "$root$(readlink "$link")" "$link"; done
    rm -rf "$apt"
    echo "${wanted[*]}" >"$root/packages"
}

# enter_source PACKAGE: goes to the patched source of an installed or installable package.
enter_source() {
    local apt=$CROSS_CACHE/apt-source
    if [[ ! -f $apt/ready ]]; then
        start_apt "$apt" deb-src
        private_apt "$apt" update || fail "Could not fetch the lists of source packages."
        touch "$apt/ready"
    fi
    rm -rf "$CROSS_CACHE/source"
    mkdir "$CROSS_CACHE/source"
    cd "$CROSS_CACHE/source" || exit
    if ! private_apt "$apt" source "$1" 2>/dev/null; then
        # A mirror may list an update and not hold its source.
        local release
        release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
        say "Taking the source of $1 from $release itself, which may lack security fixes."
        private_apt "$apt" source "$1/$release" 2>log || fail "Could not fetch the source of $1: $(<log)"
    fi
    cd ./*/ || exit
}

# archive NAME "FLAGS" SOURCE...: compiles a static library for Windows.
archive() {
    # shellcheck disable=SC2086 # The flags are several words.
    printf '%s\n' "${@:3}" | xargs -P "$(nproc)" -I {} $MINGW-gcc-posix -O2 -w -DNDEBUG -ffunction-sections $2 -c {} -o {}.o
    printf '%s.o\n' "${@:3}" | xargs $MINGW-ar qcs "lib$1.a"
    mv "lib$1.a" "$PREFIX/lib"
}

# describe NAME PACKAGE "CFLAGS" "LIBS": writes the pkg-config file, with the version of the distribution's package.
describe() {
    local version
    version=$(LC_ALL=C apt-cache policy "$2" | sed -En 's/^ *Candidate: ([0-9]+:)?([0-9.]*[0-9]).*/\2/p')
    printf '%s\n' "Name: $1" "Description: $1" "Version: $version" "Cflags: -I$PREFIX/include $3" \
        "Libs: -L$PREFIX/lib $4" >"$PREFIX/lib/pkgconfig/$1.pc"
}

# Headers that are the same on every platform are the machine's own.
recipe_headers() {
    ln -sf /usr/include/{boost,CLI,doctest,flatbuffers,fmt,nlohmann} "$PREFIX/include"
    describe CLI11 libcli11-dev "" ""
    describe nlohmann_json nlohmann-json3-dev "" ""
    describe fmt libfmt-dev -DFMT_HEADER_ONLY ""
}

recipe_zstd() {
    enter_source libzstd-dev
    archive zstd -DZSTD_DISABLE_ASM lib/{common,compress,decompress,dictBuilder}/*.c
    cp lib/{zstd,zstd_errors,zdict}.h "$PREFIX/include"
    describe libzstd libzstd-dev "" -lzstd
}

recipe_xxhash() {
    enter_source libxxhash-dev
    archive xxhash "" xxhash.c
    cp xxhash.h "$PREFIX/include"
    describe libxxhash libxxhash-dev "" -lxxhash
}

recipe_boost() {
    enter_source "$(boost_package)"
    archive boost_filesystem "-I$PREFIX/include -Ilibs/filesystem/src -std=c++20 -D_WIN32_WINNT=0x0A00
        -DBOOST_FILESYSTEM_STATIC_LINK -DBOOST_FILESYSTEM_HAS_BCRYPT" libs/filesystem/src/*.cpp
}

recipe_sqlite() {
    enter_source libsqlite3-dev
    make -s -f Makefile.linux-gcc TOP=. BCC=gcc sqlite3.c >/dev/null
    archive sqlite3 -DSQLITE_OMIT_LOAD_EXTENSION sqlite3.c
    cp sqlite3.h "$PREFIX/include"
    describe sqlite3 libsqlite3-dev "" -lsqlite3
}

# HTTP alone. TLS and the trusted certificates are Windows' own.
recipe_curl() {
    enter_source libcurl4-openssl-dev
    archive curl "-Iinclude -Ilib -D_WIN32_WINNT=0x0A00 -DBUILDING_LIBCURL -DCURL_STATICLIB -DHTTP_ONLY -DUSE_SCHANNEL
        -DUSE_WINDOWS_SSPI -DUSE_IPV6 -DENABLE_IPV6" lib/*.c lib/v*/*.c
    cp -r include/curl "$PREFIX/include"
    describe libcurl libcurl4-openssl-dev -DCURL_STATICLIB "-lcurl -lws2_32 -lcrypt32 -lbcrypt"
}

recipe_zlib() {
    enter_source zlib1g-dev
    archive z "" ./*.c
    cp zlib.h zconf.h "$PREFIX/include"
    describe zlib zlib1g-dev "" -lz
}

recipe_png() {
    enter_source libpng-dev
    cp scripts/pnglibconf.h.prebuilt pnglibconf.h
    rm pngtest.c
    archive png "-I$PREFIX/include" png*.c
    cp png.h pngconf.h pnglibconf.h "$PREFIX/include"
    describe libpng libpng-dev "" "-lpng -lz"
}

recipe_pugixml() {
    enter_source libpugixml-dev
    archive pugixml "" src/pugixml.cpp
    cp src/*.hpp "$PREFIX/include"
    describe pugixml libpugixml-dev "" -lpugixml
}

# Windows has no such packages, so each library is compiled from the distribution's source, again if its recipe changes.
windows_dependencies() {
    local PREFIX=$CROSS_CACHE/windows name recipe
    mkdir -p "$PREFIX"/{include,lib/pkgconfig,recipes}
    for name in headers zstd xxhash boost sqlite zlib png pugixml curl; do
        recipe=$(declare -f "recipe_$name")
        if [[ -f $PREFIX/recipes/$name && $(<"$PREFIX/recipes/$name") == "$recipe" ]]; then continue; fi
        say "Building $name for Windows in $PREFIX"
        ("recipe_$name")
        echo "$recipe" >"$PREFIX/recipes/$name"
    done
    rm -rf "$CROSS_CACHE"/{source,apt-source}
}
