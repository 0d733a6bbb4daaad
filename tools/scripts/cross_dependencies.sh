# shellcheck shell=bash
# The third-party libraries for other platforms. They come through apt, from the archives that this machine already uses,
# and are kept in $CROSS_CACHE. Nothing here changes the system's own apt state.

CROSS_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/owstream/cross
MINGW=x86_64-w64-mingw32
# A file of this project that a recipe compiles, by the recipe's name.
declare -A RECIPE_FILE=()

# shellcheck source=tools/scripts/cross_recipes.sh
source tools/scripts/cross_recipes.sh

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

# enter_source PACKAGE: goes to the patched source of an installed or installable package, and keeps its notice.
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
    keep_notice "$(dpkg-parsechangelog -S Source)" "$(dpkg-parsechangelog -S Version)" debian/copyright
}

# follow_recipes PLATFORM FOLDER NAME...: builds each library in FOLDER, and again if its recipe changes.
follow_recipes() {
    local PLATFORM=$1 PREFIX=$2 name recipe
    mkdir -p "$PREFIX"/{include,lib/pkgconfig,recipes,notices}
    for name in "${@:3}"; do
        recipe=$(declare -f archive "recipe_$name" && cat /dev/null ${RECIPE_FILE[$name]:+"${RECIPE_FILE[$name]}"})
        if [[ -f $PREFIX/recipes/$name && $(<"$PREFIX/recipes/$name") == "$recipe" ]]; then continue; fi
        say "Building $name for $PLATFORM in $PREFIX"
        ("recipe_$name")
        echo "$recipe" >"$PREFIX/recipes/$name"
    done
    rm -rf "$CROSS_CACHE"/{source,apt-source}
}

# Windows has no such packages, so each library is compiled from the distribution's source.
windows_dependencies() {
    follow_recipes windows-x86_64 "$CROSS_CACHE/windows" \
        headers zstd xxhash boost sqlite zlib minizip png pugixml curl_schannel
}
