# shellcheck shell=bash
# Finds Godot, and builds, tests and measures the add-on.

GODOT_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/owstream/godot

# Debian has Godot 4 only in its unstable suite, whose C library is newer than this machine's. So the packages are
# unpacked and never installed, and $GODOT_CACHE/godot runs the program through their own loader.
unpack_godot() {
    local root=$GODOT_CACHE/root apt=$GODOT_CACHE/apt package libraries loader
    command -v apt-get >/dev/null || fail "Put Godot 4.6 on the PATH as 'godot', then run this again."
    say "Unpacking Debian's Godot 4 in $GODOT_CACHE"
    rm -rf "$root" "$apt"
    start_apt "$apt" deb
    sed -En '/-security/d; s/^deb ([^ ]+) .*/deb \1 unstable main/p' "$apt/sources/distribution.list" | sort -u >"$apt/list"
    mv "$apt/list" "$apt/sources/distribution.list"
    { private_apt "$apt" update &&
        private_apt "$apt" install --download-only --no-install-recommends godot godot-template-release libgl1 libegl1 \
            libgl1-mesa-dri; } ||
        fail "Could not fetch Godot from Debian's unstable suite. Put Godot 4.6 on the PATH as 'godot'."
    for package in "$apt"/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
    rm -rf "$apt"
    libraries=$(dirname "$root"/usr/lib/*/libc.so.6)
    loader=$(echo "$libraries"/ld-linux*)
    printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s" "$@"\n' \
        "$loader" "$libraries:$libraries/pulseaudio" "$root/usr/bin/godot" >"$GODOT_CACHE/godot"
    chmod +x "$GODOT_CACHE/godot"
}

# Sets GODOT to the program. GODOT_ROOT is where Debian's packages are unpacked, or empty for a Godot on the PATH.
find_godot() {
    local name
    export GODOT GODOT_ROOT=
    for name in godot godot4; do
        GODOT=$(command -v "$name") || continue
        if [[ $("$GODOT" --version 2>/dev/null) =~ ^4\.([6-9]|[1-9][0-9])\. ]]; then return; fi
        say "$GODOT is not Godot 4.6 or a later Godot 4, so it is not used."
    done
    GODOT=$GODOT_CACHE/godot GODOT_ROOT=$GODOT_CACHE/root
    [[ -x $GODOT ]] || unpack_godot
    # The system's Mesa would resize the cache's index while the unpacked one has it mapped.
    export MESA_SHADER_CACHE_DIR=$GODOT_CACHE/shaders
}

# Prints the folder that holds the gdextension_interface.h of that Godot.
godot_interface() {
    local folder
    find_godot
    folder=$GODOT_CACHE/interface/$("$GODOT" --version)
    if [[ ! -s $folder/gdextension_interface.h ]]; then
        mkdir -p "$folder"
        (cd "$folder" && "$GODOT" --headless --dump-gdextension-interface >&2)
        [[ -s $folder/gdextension_interface.h ]] || fail "$GODOT did not write gdextension_interface.h in $folder."
    fi
    echo "$folder"
}

godot_build() {
    need library tools python godot
    find_godot
    local folder interface
    interface=$(godot_interface)
    build godot "${RELEASE[@]}" -Dpostgres=disabled -Dpython=enabled -Dgodot_interface="$interface"
    folder=$(realpath "$BUILDS/godot")
    export GODOT_ADDON=$folder/bindings/godot/addons/owstream GODOT_WORK=$folder/work
    export OWSTREAM_CLI=$folder/tools/cli/owstream OWSTREAM_PYTHONPATH=$folder/bindings/python
    mkdir -p "$GODOT_WORK"
    say "The add-on is $GODOT_ADDON"
}

godot_test() {
    OWSTREAM_GODOT=$GODOT OWSTREAM_GODOT_ROOT=$GODOT_ROOT OWSTREAM_GODOT_ADDON=$GODOT_ADDON \
        PYTHONPATH=$PWD/tests/support:$PWD/tests/godot:$OWSTREAM_PYTHONPATH \
        "$PYTHON" -m pytest -q -rs -p no:cacheprovider tests/godot
}

# shellcheck source=tools/scripts/godot_play.sh
source tools/scripts/godot_play.sh

# command_godot [--json | PART...]: the parts are build, test, play and measure.
command_godot() {
    local part
    if (($# == 0)); then set -- test play measure; fi
    for part in "$@"; do
        [[ $part =~ ^(build|test|play|measure)$ || $* == --json ]] ||
            fail "There is no 'godot $part'. Give --json alone, or any of build, test, play and measure."
    done
    godot_build
    for part in "$@"; do
        case $part in
        build) ;;
        --json) godot_measure --json ;;
        *) run_each godot "$part" ;;
        esac
    done
}
