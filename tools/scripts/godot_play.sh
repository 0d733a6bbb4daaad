# shellcheck shell=bash
# Plays, exports and measures the Godot example. godot.sh sets OWSTREAM_CLI and the GODOT variables that this reads.

GODOT_WINDOW=(--rendering-driver opengl3 --audio-driver Dummy)
# Debian's release template prints this, and a line more, for each Container that is freed, in any game.
GODOT_TEMPLATE_FAULT="nonexistent connection .* Signal: '(size_flags|visibility)_changed', callable: ''"

# without_errors COMMAND...: Godot's exit status does not tell of errors in scripts, so its output is searched too.
without_errors() {
    local log=$GODOT_WORK/last-run.log
    timeout 900 "$@" 2>&1 | sed -Eu "/$GODOT_TEMPLATE_FAULT/,+1d" | tee "$log" || fail "This failed: $*"
    if grep -q ERROR "$log"; then fail "This printed errors: $*"; fi
}

# Copies the example with the add-on to $GODOT_WORK/example, and generates its island. Saves stay under $GODOT_WORK.
prepare_example() {
    local project=$GODOT_WORK/example
    export XDG_DATA_HOME=$GODOT_WORK/user-data
    rm -rf "$project" "$XDG_DATA_HOME"
    mkdir -p "$project"/{addons,.godot}
    tar -C examples/godot --exclude={./.godot,./addons,./generated} -c . | tar -C "$project" -x
    cp -r "$GODOT_ADDON" "$project/addons/owstream"
    # Godot aborts at the end of a headless import that discovers an extension, so it is told of this one beforehand.
    echo res://addons/owstream/owstream.gdextension >"$project/.godot/extension_list.cfg"
    without_errors "$GODOT" --headless --path "$project" --script generator/generate.gd -- "$OWSTREAM_CLI"
    without_errors "$GODOT" --headless --path "$project" --import --quiet
}

# play_tour NAME COMMAND...: plays both parts of the tour from a new game, each in a process of its own.
play_tour() {
    local pictures=$GODOT_WORK/pictures/$1 part
    shift
    rm -rf "$XDG_DATA_HOME" "$pictures"
    mkdir -p "$pictures"
    for part in first second; do
        without_errors xvfb-run -a "$@" "${GODOT_WINDOW[@]}" -- "--tour=$part" "$pictures"
    done
}

play_export() {
    local project=$GODOT_WORK/example folder=$GODOT_WORK/export template=${GODOT_TEMPLATE:-} libraries
    if [[ -n $GODOT_ROOT ]]; then template=$GODOT_ROOT/usr/bin/godot-template-release; fi
    if [[ -z $template ]]; then
        say "The export is skipped. Set GODOT_TEMPLATE to the release template of $GODOT."
        return
    fi
    rm -rf "$folder"
    mkdir -p "$folder"
    sed -i -e "s|^custom_template/release=.*|custom_template/release=\"$template\"|" \
        -e "s|x86_64|$(uname -m | sed s/aarch64/arm64/)|" "$project/export_presets.cfg"
    without_errors "$GODOT" --headless --path "$project" --quiet --export-release Linux "$folder/island"
    if [[ -z $GODOT_ROOT ]]; then
        play_tour export "$folder/island"
        return
    fi
    # An unpacked Godot runs through its loader, and looks for the game's data beside that and under its name.
    libraries=$(dirname "$GODOT_ROOT"/usr/lib/*/libc.so.6)
    mv "$folder/island" "$folder/program"
    cp "$libraries"/ld-linux* "$folder/island"
    play_tour export "$folder/island" --library-path "$libraries:$libraries/pulseaudio" "$folder/program"
}

# Truck Town stands on the level floor of the Cerdanya valley.
fly_over_real_data() {
    local data folder=$GODOT_WORK/pyrenees pictures=$GODOT_WORK/pictures/pyrenees
    data=$(realpath -m ../shared/data)
    if [[ ! -d $data/terrain/srtm-pyrenees || ! -d $data/scenes/truck-town ]]; then
        say "The flight over the Pyrenees and Truck Town is skipped: $data is absent."
        return
    fi
    rm -rf "$folder"
    mkdir -p "$folder" "$pictures"
    ln -s "$data/terrain/srtm-pyrenees" "$data/scenes/truck-town" "$folder"
    cat >"$folder/pyrenees.json" <<'JSON'
{"inputs": [
  {"path": "srtm-pyrenees", "layer": "terrain", "cell-size": [16, 0, 16]},
  {"path": "truck-town/town_model.gltf", "layer": "town", "offset": [73130, 1084, 66760]}
]}
JSON
    "$OWSTREAM_CLI" pack "$folder/pyrenees.json" -o "$folder/pyrenees.ows"
    without_errors xvfb-run -a "$GODOT" --path "$GODOT_WORK/example" "${GODOT_WINDOW[@]}" --script fly_over.gd -- \
        "$folder/pyrenees.ows" "$pictures" 60000,3300,52000 73060,1118,66660
}

godot_play() (
    prepare_example
    play_tour editor "$GODOT" --path "$GODOT_WORK/example"
    play_export
    fly_over_real_data
    say "The pictures are in $GODOT_WORK/pictures"
)

# godot_measure [--json]
godot_measure() (
    prepare_example >&2
    without_errors "$GODOT" --headless --path "$GODOT_WORK/example" --script benchmark/make_cells.gd >&2
    "$PYTHON" tools/scripts/godot_measure.py "$GODOT" "$GODOT_WORK/example" "$@"
)
