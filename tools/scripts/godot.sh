# shellcheck shell=bash
# Finds Godot, and builds, tests and measures the add-on.
