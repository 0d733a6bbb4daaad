# shellcheck shell=bash
# The archives and packages that a game copies the library from.
