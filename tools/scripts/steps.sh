# shellcheck shell=bash
# A series of checks, in which a failed one does not stop the others, so that one run shows all there is to mend.

step_results=()
step_status=0

# step COMMAND...
step() {
    local start=$SECONDS result=passed
    echo "== $*"
    "$@" || result=FAILED step_status=1
    step_results+=("$result in $((SECONDS - start)) s: $*")
}

# Lists the results, and fails if any step did.
finish_steps() {
    printf '%s\n' "${step_results[@]}"
    return "$step_status"
}
