# shellcheck shell=bash
# What the packaging scripts share. package.mk runs them from the project's root.
set -euo pipefail
shopt -s inherit_errexit
umask 022
export LC_ALL=C

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "make ${0##*/}: $1" >&2
    exit 2
}

# require PACKAGE PROGRAM...
require() {
    local program
    for program in "${@:2}"; do
        command -v "$program" >/dev/null || fail "this needs $program, from the package $1"
    done
}

# Packages bear the commit's date, so that building one twice gives the same bytes.
set_date() {
    if [ -z "${SOURCE_DATE_EPOCH-}" ]; then
        SOURCE_DATE_EPOCH=$(git --git-dir .git log -1 --format=%ct 2>/dev/null) || SOURCE_DATE_EPOCH=$(stat -c %Y Makefile)
    fi
    export SOURCE_DATE_EPOCH
}

# stage TREE PROGRAM...: lays out an installation in a new folder. Nothing in it depends on where it ends up.
stage() {
    local tree=$1
    shift
    set_date
    install -D --target-directory "$tree/bin" "$@"
    find matrix -name __pycache__ -prune -o -type f -print | copy_into "$tree/share/kernlap"
    find README.md LICENSE docs -type f -print | copy_into "$tree/share/doc/kernlap"
    install -m 644 tools/dashboard/page/uplot/LICENSE "$tree/share/doc/kernlap/LICENSE.uplot"
    tools/package/manual/generate "$tree/share" "$@"
}

# Copies the files named on standard input, with their folders, and readable by all whatever the checkout's umask.
copy_into() {
    local file
    while IFS= read -r file; do
        install -D -m "$([ -x "$file" ] && echo 755 || echo 644)" "$file" "$1/$file"
    done
}

is_elf() {
    [ "$(head -c 4 "$1")" = $'\177ELF' ]
}

is_dynamic() {
    is_elf "$1" && [[ $(readelf --dynamic "$1") == *'(NEEDED)'* ]]
}

is_optional() {
    [[ " $KERNLAP_OPTIONAL_PROGRAMS " == *" ${1##*/} "* ]]
}

strip_programs() {
    local program
    for program in "$1"/bin/*; do
        if is_elf "$program"; then strip --remove-section .comment "$program"; fi
    done
}

# Puts a finished package in the build folder, whole or not at all.
deliver() {
    local target=$2/${1##*/}
    cp "$1" "$target.part"
    mv "$target.part" "$target"
    echo "$target"
}
