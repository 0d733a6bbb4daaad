# shellcheck shell=bash
# How each third-party library becomes a static library, from the distribution's source. A recipe builds for $PLATFORM,
# which is linux-x86_64, linux-aarch64 or windows-x86_64, and leaves its result in $PREFIX.

# triplet PLATFORM: prints what the names of the platform's tools start with.
triplet() { if [[ $1 == windows-* ]]; then echo "$MINGW"; else echo "${1#linux-}-linux-gnu"; fi; }

c_compiler() { if [[ $PLATFORM == windows-* ]]; then echo "$MINGW-gcc-posix"; else echo "$(triplet "$PLATFORM")-gcc"; fi; }

# archive NAME "FLAGS" SOURCE...: compiles a static library that a shared one can hold.
archive() {
    local flags="-O2 -w -DNDEBUG -ffunction-sections"
    if [[ $PLATFORM == linux-* ]]; then
        flags+=" -fPIC -fdata-sections -fvisibility=hidden -fno-gnu-unique -fstack-protector-strong"
    fi
    # shellcheck disable=SC2086 # The flags are several words.
    printf '%s\n' "${@:3}" | xargs -P "$(nproc)" -I {} "$(c_compiler)" $flags $2 -c {} -o {}.o
    printf '%s.o\n' "${@:3}" | xargs "$(triplet "$PLATFORM")-ar" qcs "lib$1.a"
    mv "lib$1.a" "$PREFIX/lib"
}

# notice NAME VERSION FILE: prints a library's copyright file, under a line that names its version.
notice() { printf '%s %s\n\n' "$1" "$2" && cat "$3"; }

keep_notice() { notice "$@" >"$PREFIX/notices/$1.txt"; }

# describe NAME PACKAGE "CFLAGS" "LIBS": writes the pkg-config file, with the version of the distribution's package.
describe() {
    local version
    version=$(LC_ALL=C apt-cache policy "$2" | sed -En 's/^ *Candidate: ([0-9]+:)?([0-9.]*[0-9]).*/\2/p')
    printf '%s\n' "prefix=$PREFIX" "Name: $1" "Description: $1" "Version: $version" "Cflags: -I$PREFIX/include $3" \
        "Libs: -L$PREFIX/lib $4" >"$PREFIX/lib/pkgconfig/$1.pc"
}

# Headers that are the same on every platform are the machine's own.
recipe_headers() {
    ln -sf /usr/include/{boost,CLI,date,doctest,flatbuffers,fmt,nlohmann,rapidjson} "$PREFIX/include"
    describe CLI11 libcli11-dev "" ""
    describe nlohmann_json nlohmann-json3-dev "" ""
    describe date libhowardhinnant-date-dev "" ""
    describe RapidJSON rapidjson-dev "" ""
    describe fmt libfmt-dev -DFMT_HEADER_ONLY ""
}

recipe_zstd() {
    enter_source libzstd-dev
    local assembly=() flags=-DZSTD_DISABLE_ASM
    if [[ $PLATFORM == linux-x86_64 ]]; then assembly=(lib/decompress/*.S) flags=""; fi
    archive zstd "$flags" lib/{common,compress,decompress,dictBuilder}/*.c "${assembly[@]}"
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
    local system="-DBOOST_FILESYSTEM_HAS_STAT_ST_MTIM"
    if [[ $PLATFORM == windows-* ]]; then system="-D_WIN32_WINNT=0x0A00 -DBOOST_FILESYSTEM_HAS_BCRYPT"; fi
    archive boost_filesystem "-I$PREFIX/include -Ilibs/filesystem/src -std=c++20 -DBOOST_FILESYSTEM_STATIC_LINK
        $system" libs/filesystem/src/*.cpp
}

recipe_sqlite() {
    enter_source libsqlite3-dev
    make -s -f Makefile.linux-gcc TOP=. BCC=gcc sqlite3.c >/dev/null
    # Without usleep, SQLite waits for a lock in whole seconds.
    archive sqlite3 "-DSQLITE_OMIT_LOAD_EXTENSION -DHAVE_USLEEP -DHAVE_FDATASYNC" sqlite3.c
    cp sqlite3.h "$PREFIX/include"
    describe sqlite3 libsqlite3-dev "" -lsqlite3
}

# HTTP alone. TLS and the trusted certificates are Windows' own.
recipe_curl_schannel() {
    enter_source libcurl4-openssl-dev
    archive curl "-Iinclude -Ilib -D_WIN32_WINNT=0x0A00 -DBUILDING_LIBCURL -DCURL_STATICLIB -DHTTP_ONLY -DUSE_SCHANNEL
        -DUSE_WINDOWS_SSPI -DUSE_IPV6 -DENABLE_IPV6" lib/*.c lib/v*/*.c
    cp -r include/curl "$PREFIX/include"
    describe libcurl libcurl4-openssl-dev -DCURL_STATICLIB "-lcurl -lws2_32 -lcrypt32 -lbcrypt"
}

recipe_zlib() {
    enter_source zlib1g-dev
    archive z -DHAVE_UNISTD_H ./*.c
    cp zlib.h zconf.h "$PREFIX/include"
    describe zlib zlib1g-dev "" -lz
}

recipe_minizip() {
    enter_source libminizip-dev
    # From Debian 13 on, its source package is zlib's.
    if [[ -d contrib/minizip ]]; then
        cd contrib/minizip || exit
        cp "$PREFIX"/notices/{zlib,minizip}.txt
    fi
    archive minizip "-I$PREFIX/include" ioapi.c unzip.c
    mkdir -p "$PREFIX/include/minizip"
    cp ./*.h "$PREFIX/include/minizip"
    describe minizip libminizip-dev "" "-lminizip -lz"
}

recipe_png() {
    enter_source libpng-dev
    cp scripts/pnglibconf.h.prebuilt pnglibconf.h
    rm pngtest.c
    archive png "-I$PREFIX/include -DPNG_ARM_NEON_OPT=0" png*.c
    cp png.h pngconf.h pnglibconf.h "$PREFIX/include"
    describe libpng libpng-dev "" "-lpng -lz"
}

recipe_pugixml() {
    enter_source libpugixml-dev
    archive pugixml "" src/pugixml.cpp
    cp src/*.hpp "$PREFIX/include"
    describe pugixml libpugixml-dev "" -lpugixml
}
