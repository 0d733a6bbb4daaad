# shellcheck shell=bash
# tools/dev dist: the archives and packages that a game copies the library from.

# shellcheck source=tools/scripts/dist_recipes.sh
source tools/scripts/dist_recipes.sh

DIST_PLATFORMS=(linux-x86_64 linux-aarch64 windows-x86_64)

# bundle_properties PLATFORM: tells Meson which libraries go into the static library.
bundle_properties() {
    local name files="" names=(boost_filesystem zstd xxhash sqlite3 curl)
    if [[ $1 == linux-* ]]; then names+=(nghttp2 ssl crypto); fi
    for name in "${names[@]}"; do files+="'$CROSS_CACHE/dist/$1/lib/lib$name.a', "; done
    printf '%s\n' "bundled_libraries = [${files%, }]" "triplet = '$(triplet "$1")'"
}

# dist_cross_file PLATFORM: this machine's own platform has one too, so that Meson finds none of the system's libraries.
dist_cross_file() {
    local prefix=$CROSS_CACHE/dist/$1 runner="'env'"
    if [[ $1 == windows-* ]]; then
        windows_cross_file "$prefix" "$(bundle_properties "$1")"
        return
    fi
    if [[ $1 == linux-aarch64 ]]; then runner="'qemu-aarch64', '-L', '/usr/aarch64-linux-gnu'"; fi
    cross_file linux "${1#linux-}" "$(triplet "$1")" "" "$runner"
    cat <<TEXT

[properties]
pkg_config_libdir = '$prefix/lib/pkgconfig'
boost_includedir = '$prefix/include'
boost_librarydir = '$prefix/lib'
$(bundle_properties "$1")

[built-in options]
cpp_args = ['-isystem', '$prefix/include', '-Wno-psabi', '-ffunction-sections', '-fdata-sections', '-fno-gnu-unique']
c_link_args = ['-static-libgcc', '-Wl,--gc-sections']
cpp_link_args = ['-static-libstdc++', '-static-libgcc', '-Wl,--gc-sections', '$prefix/lib/arc4random.o']
TEXT
}

# dist_build PLATFORM GODOT-INTERFACE
dist_build() {
    dist_dependencies "$1"
    keep_cross_file "dist-$1" "$(dist_cross_file "$1")"
    build "dist-$1" --cross-file "$BUILDS/dist-$1.ini" "${RELEASE[@]}" -Dpostgres=disabled -Dpython=disabled -Doptimization=2 \
        --prefix=/ --libdir=lib -Dpkgconfig.relocatable=true -Dgodot_interface="$2"
}

# gather_licences PLATFORM FOLDER
gather_licences() {
    local package name version packages=(libcli11-dev libflatbuffers-dev libfmt-dev nlohmann-json3-dev libstdc++6)
    packages+=(libhowardhinnant-date-dev rapidjson-dev)
    if [[ $1 == windows-* ]]; then packages+=(mingw-w64-common); fi
    mkdir -p "$2"
    cp LICENSE "$2/owstream.txt"
    cp "$DIST_SCRIPTS/about-licenses.txt" "$2/README.txt"
    cp "$CROSS_CACHE/dist/$1"/notices/* "$2"
    # These are headers and compilers' runtimes, which no recipe builds.
    for package in "${packages[@]}"; do
        read -r name version < <(dpkg-query --show --showformat='${source:Package} ${source:Version}\n' "$package")
        notice "$name" "$version" "/usr/share/doc/$package/copyright" >"$2/$name.txt"
    done
    # A copyright file only points to the text of a common licence.
    grep -ohP '/usr/share/common-licenses/\K[\w.-]*\w' "$2"/* | sort -u | while read -r name; do
        if [[ -f /usr/share/common-licenses/$name ]]; then cp "/usr/share/common-licenses/$name" "$2/$name.txt"; fi
    done
}

# dist_stage PLATFORM FOLDER: installs what the platform's archive holds.
dist_stage() {
    meson install -C "$BUILDS/dist-$1" --no-rebuild --quiet --strip --destdir "$2" >&2
    if [[ $1 == windows-* ]]; then
        cp "$BUILDS/dist-$1/src/owstream.def" "$2/lib"
        # Meson installs an import library with every DLL, and nothing links with the add-on.
        rm -f "$2"/share/owstream/godot/addons/owstream/bin/*.dll.a
    fi
    gather_licences "$1" "$2/share/owstream/licenses"
}

# Puts .NET 8 on the PATH. Later SDKs must download .NET Standard 2.1 and .NET 8, which the package is for.
use_dotnet_8() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/owstream/dotnet-8
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
    export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    if [[ $(dotnet --version 2>/dev/null) == 8.* ]]; then return; fi
    if [[ ! -x $prefix/lib/dotnet/dotnet ]]; then
        command -v micromamba >/dev/null ||
            fail "The .NET 8 SDK is not on the PATH. Install it, or install micromamba to fetch it."
        say "Installing the .NET 8 SDK in $prefix"
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge dotnet-sdk=8 >&2 ||
            fail "micromamba could not install dotnet-sdk. Put the .NET 8 SDK on the PATH, then run this again."
    fi
    export DOTNET_ROOT=$prefix/lib/dotnet DOTNET_CLI_HOME=$prefix/home PATH=$prefix/lib/dotnet:$PATH
}

# dist_package PLATFORM...: makes $BUILDS/dist afresh, from the platforms' builds.
dist_package() {
    local stages platform version
    stages=$(realpath "$BUILDS")/dist-stages
    rm -rf "$stages" "$BUILDS/dist"
    mkdir "$BUILDS/dist"
    for platform in "$@"; do dist_stage "$platform" "$stages/$platform"; done
    version=$(sed -n 's/^Version: //p' "$stages/$1/lib/pkgconfig/owstream.pc")
    "$PYTHON" "$DIST_SCRIPTS/package.py" --version "$version" --output "$BUILDS/dist" "$stages"/*
    rm -rf "$stages"
}

# dist_test PLATFORM...
dist_test() {
    if [[ $* == *windows-* ]]; then start_windows; fi
    find_godot
    OWSTREAM_DIST=$(realpath "$BUILDS/dist") OWSTREAM_PLATFORMS=$* OWSTREAM_GODOT=$GODOT \
        PYTHONPATH=$(printf '%s:' "$PWD"/tests/{support,io/http,tools,godot})$PWD/bindings/generator \
        "$PYTHON" -m pytest -q -ra -p no:cacheprovider tests/dist >&2
}

# command_dist [PLATFORM...]: prints the paths of what it made.
command_dist() {
    local platform interface groups=(library tools python tests dist)
    if (($# == 0)); then set -- "${DIST_PLATFORMS[@]}"; fi
    for platform in "$@"; do
        case $platform in
        linux-x86_64) ;;
        linux-aarch64) groups+=(aarch64) ;;
        windows-x86_64) groups+=(windows) ;;
        *) fail "There is no platform '$platform'. Give any of: ${DIST_PLATFORMS[*]}" ;;
        esac
    done
    [[ $(uname -m) == x86_64 && -x /usr/bin/apt-get ]] || fail "The archives are made on Debian for x86-64."
    need "${groups[@]}"
    need_nginx
    use_dotnet_8
    interface=$(godot_interface)
    for platform in "$@"; do dist_build "$platform" "$interface"; done
    dist_package "$@"
    dist_test "$@"
}
