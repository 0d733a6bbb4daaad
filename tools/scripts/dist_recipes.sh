# shellcheck shell=bash
# The libraries that the archives hold beyond those of cross_recipes.sh, which says how a recipe works.

DIST_SCRIPTS=$PWD/tools/scripts/dist
RECIPE_FILE+=([curl_openssl]=$DIST_SCRIPTS/system_certificates.h [arc4random]=$DIST_SCRIPTS/arc4random.c)

# probe_with_cmake OPTION...: has the source's own CMake files write its configuration headers, under probe/.
probe_with_cmake() {
    local system=Linux
    if [[ $PLATFORM == windows-* ]]; then system=Windows; fi
    export PKG_CONFIG_LIBDIR=$PREFIX/lib/pkgconfig
    cmake -S . -B probe -G Ninja -DCMAKE_SYSTEM_NAME=$system -DCMAKE_SYSTEM_PROCESSOR="${PLATFORM#*-}" \
        -DCMAKE_C_COMPILER="$(c_compiler)" -DCMAKE_CXX_COMPILER="$(c_compiler | sed s/gcc/g++/)" \
        -DCMAKE_FIND_ROOT_PATH="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY \
        -DBUILD_SHARED_LIBS=OFF "$@" &>probe.log ||
        fail "CMake could not configure $PWD: $(tail -n 30 probe.log)"
}

# With its own codecs, such as LZW, and with Deflate and zstd.
recipe_tiff() {
    enter_source libtiff-dev
    sed -i '/^include(PkgConfig)/d' CMakeLists.txt # It fails with MinGW.
    probe_with_cmake -DCMath_LIBRARY:STRING=m -Dtiff-{tools,tests,contrib,docs,opengl}=OFF \
        -D{cxx,sphinx,libdeflate,jbig,jpeg,lerc,lzma,webp}=OFF
    if [[ $PLATFORM == windows-* ]]; then rm libtiff/tif_unix.c; else rm libtiff/tif_win32.c; fi
    archive tiff "-Iprobe/libtiff -Ilibtiff -I$PREFIX/include" libtiff/tif_*.c
    cp libtiff/tiff{,io,vers}.h "$PREFIX/include"
    cp probe/libtiff/tiff*.h "$PREFIX/include"
    describe libtiff-4 libtiff-dev "" "-ltiff -lzstd -lz"
}

# The command copies a scene's pictures and never decodes them.
recipe_tinygltf() {
    local flags="-DTINYGLTF_NO_STB_IMAGE -DTINYGLTF_NO_STB_IMAGE_WRITE"
    enter_source libtinygltf-dev
    archive tinygltf "-I$PREFIX/include -O1 $flags" tiny_gltf.cc
    cp tiny_gltf.h "$PREFIX/include"
    describe tinygltf libtinygltf-dev "$flags" -ltinygltf
}

# The distribution's own static libraries, which are position-independent.
recipe_openssl() {
    local apt=$CROSS_CACHE/source triplet architecture
    triplet=$(triplet "$PLATFORM")
    architecture=$(dpkg-architecture --host-type "$triplet" --query DEB_HOST_ARCH 2>/dev/null)
    local options=(-o APT::Architecture="$architecture" -o APT::Architectures="$architecture")
    rm -rf "$apt"
    start_apt "$apt" deb
    cd "$apt" || exit
    { private_apt "$apt" "${options[@]}" update && private_apt "$apt" "${options[@]}" download libssl-dev; } ||
        fail "Could not fetch libssl-dev for $architecture."
    dpkg-deb --extract libssl-dev_*.deb .
    cp -r usr/include/openssl "usr/include/$triplet/openssl" "$PREFIX/include"
    cp "usr/lib/$triplet"/lib{ssl,crypto}.a "$PREFIX/lib"
    keep_notice openssl "$(dpkg-deb --field libssl-dev_*.deb Version)" usr/share/doc/libssl-dev/copyright
}

recipe_nghttp2() {
    enter_source libnghttp2-dev
    probe_with_cmake -DENABLE_LIB_ONLY=ON -DENABLE_DOC=OFF
    archive nghttp2 "-DHAVE_CONFIG_H -DNGHTTP2_STATICLIB -Iprobe -Iprobe/lib/includes -Ilib/includes" lib/*.c
    mkdir -p "$PREFIX/include/nghttp2"
    cp {.,probe}/lib/includes/nghttp2/*.h "$PREFIX/include/nghttp2"
}

# HTTP/1.1 and HTTP/2. It reads no openssl.cnf, which would be meant for the system's OpenSSL.
recipe_curl_openssl() {
    enter_source libcurl4-openssl-dev
    probe_with_cmake -D{HTTP_ONLY,CURL_USE_OPENSSL,USE_NGHTTP2,CURL_DISABLE_OPENSSL_AUTO_LOAD_CONFIG,CURL_DISABLE_NTLM}=ON \
        -D{BUILD_CURL_EXE,BUILD_TESTING,CURL_ZLIB,USE_LIBIDN2,CURL_USE_LIBPSL,CURL_USE_LIBSSH2}=OFF -DCURL_CA_{BUNDLE,PATH}=none
    # This file gives each transfer its defaults.
    sed -i '/^#include "curl_setup.h"/a #include "system_certificates.h"' lib/url.c
    archive curl "-Iprobe/lib -Iinclude -Ilib -I$PREFIX/include -I$DIST_SCRIPTS -DHAVE_CONFIG_H -DBUILDING_LIBCURL
        -DCURL_STATICLIB" lib/*.c lib/v*/*.c
    cp -r include/curl "$PREFIX/include"
    describe libcurl libcurl4-openssl-dev -DCURL_STATICLIB "-lcurl -lnghttp2 -lssl -lcrypto"
}

recipe_arc4random() { "$(c_compiler)" -O2 -fPIC -c "$DIST_SCRIPTS/arc4random.c" -o "$PREFIX/lib/arc4random.o"; }

# dist_dependencies PLATFORM
dist_dependencies() {
    local names=(headers zstd xxhash boost sqlite zlib minizip png pugixml tiff tinygltf)
    if [[ $1 == windows-* ]]; then names+=(curl_schannel); else names+=(openssl nghttp2 curl_openssl arc4random); fi
    follow_recipes "$1" "$CROSS_CACHE/dist/$1" "${names[@]}"
}
