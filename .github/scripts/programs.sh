# shellcheck shell=bash
# Trying a folder of programs, and keeping one in the runner's tool cache.

# Being there is not enough: a program may be for another architecture, or lack its libraries in a container.
# Leaves the reason in `complaint`.
works() {
    local folder=$1 program
    shift
    for program; do
        complaint=$("$folder/$program" --version 2>&1) || return 1
    done
}

# require_working MESSAGE FOLDER PROGRAM...
require_working() {
    works "${@:2}" || fail "$1: $complaint"
}

tool_cache() {
    echo "${RUNNER_TOOL_CACHE:-$RUNNER_TEMP}/kernlap"
}

# add_to_cache FOLDER PLACE: renamed into place whole, as two jobs may come at once. The cache may also be read-only.
add_to_cache() {
    local staged
    if mkdir -p "${2%/*}" 2>/dev/null && staged=$(mktemp -d "$2.XXXXXX" 2>/dev/null); then
        { cp -R "$1"/* "$staged" && chmod 755 "$staged" && mv -T "$staged" "$2" 2>/dev/null; } || rm -rf "$staged"
    fi
}
